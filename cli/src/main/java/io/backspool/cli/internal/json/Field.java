package io.backspool.cli.internal.json;

import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.io.SerializedString;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The fields of a line. */
enum Field {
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

    private static final Map<String, Field> BY_NAME =
            Arrays.stream(values()).collect(Collectors.toMap(Field::jsonName, field -> field));
    private static final List<SerializableString> NAMES = Arrays.stream(values())
            .<SerializableString>map(field -> new SerializedString(field.jsonName))
            .toList();
    private static final List<SerializableString> PREFIXES = Arrays.stream(values())
            .<SerializableString>map(field -> new SerializedString("," + field.quoted() + ":"))
            .toList();

    private final String jsonName = name().toLowerCase(Locale.ROOT);

    static @Nullable Field named(String name) {
        return BY_NAME.get(name);
    }

    /** The field that another tool's name for it, or another spelling, stands for. */
    static @Nullable Field meantBy(String name) {
        String plain = name.strip().toLowerCase(Locale.ROOT).replaceAll("[-_ @]", "");
        return switch (plain) {
            case "value" -> PAYLOAD;
            case "valueencoding" -> PAYLOAD_ENCODING;
            case "timestamp", "time" -> TS;
            case "timestamptype" -> TSTYPE;
            case "header" -> HEADERS;
            default -> named(plain.replace("encoding", "_encoding"));
        };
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
