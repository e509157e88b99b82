package io.backspool.text.internal.json;

import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.io.SerializedString;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The fields of a line. */
enum RecordField {
    TOPIC,
    PARTITION,
    GENERATION,
    OFFSET,
    TSTYPE,
    TS,
    HEADERS,
    HEADERS_ENCODING,
    KEY,
    KEY_ENCODING,
    PAYLOAD,
    PAYLOAD_ENCODING;

    /** The names in the output of rpk, and in the exports of Redpanda Console. */
    private static final Map<RecordField, String> ALIASES =
            Map.of(PAYLOAD, "value", TS, "timestamp", PARTITION, "partitionID");

    private static final Pattern QUALIFIED =
            Pattern.compile("(?:kafka|message|msg|record|source)*(.+?)(?:id|number|num|ms|millis)?");
    private static final Pattern SEPARATORS = Pattern.compile("[-_ @.]");
    private static final Map<String, RecordField> BY_NAME = byName();
    private static final List<SerializableString> NAMES = Arrays.stream(values())
            .<SerializableString>map(field -> new SerializedString(field.jsonName))
            .toList();
    private static final List<SerializableString> PREFIXES = Arrays.stream(values())
            .<SerializableString>map(field -> new SerializedString("," + field.quoted() + ":"))
            .toList();

    private final String jsonName = name().toLowerCase(Locale.ROOT);

    private static Map<String, RecordField> byName() {
        Map<String, RecordField> fields = new HashMap<>();
        Arrays.stream(values()).forEach(field -> fields.put(field.jsonName, field));
        ALIASES.forEach((field, alias) -> fields.put(alias, field));
        return fields;
    }

    static @Nullable RecordField named(String name) {
        return BY_NAME.get(name);
    }

    /** The field that another tool's name for it, or another spelling, stands for. */
    static @Nullable RecordField meantBy(String name) {
        String plain = plain(name);
        return switch (plain) {
            case "valueencoding" -> PAYLOAD_ENCODING;
            case "time", "createtime", "logappendtime" -> TS;
            case "timestamptype" -> TSTYPE;
            case "header" -> HEADERS;
            default -> named(plain.replace("encoding", "_encoding"));
        };
    }

    /** The field that a name such as {@code kafka_offset} may stand for, on a line that lacks that field. */
    static @Nullable RecordField resembledBy(String name) {
        String plain = plain(name);
        if (plain.contains(PARTITION.jsonName)) {
            return PARTITION;
        }
        Matcher parts = QUALIFIED.matcher(plain);
        return parts.matches() ? meantBy(parts.group(1)) : null;
    }

    private static String plain(String name) {
        return SEPARATORS.matcher(name.strip().toLowerCase(Locale.ROOT)).replaceAll("");
    }

    /** Another tool's name for the field, which is read too. */
    @Nullable
    String alias() {
        return ALIASES.get(this);
    }

    String jsonName() {
        return jsonName;
    }

    /** The name, as a parser can compare it with its input. */
    @SuppressWarnings("EnumOrdinal") // The list is built from values().
    SerializableString encodedName() {
        return NAMES.get(ordinal());
    }

    /** What stands between the previous value and this field's. */
    @SuppressWarnings("EnumOrdinal") // The list is built from values().
    SerializableString prefix() {
        return PREFIXES.get(ordinal());
    }

    String quoted() {
        return '"' + jsonName + '"';
    }
}
