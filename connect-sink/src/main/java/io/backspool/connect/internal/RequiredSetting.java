package io.backspool.connect.internal;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The converter and consumer settings without which a worker's defaults would change, add or skip records. A connector
 * cannot set them itself.
 *
 * @param accepted the values that will do, the advised one first
 */
record RequiredSetting(String key, List<String> accepted, String reason) {
    private static final String OFFSET_RESET = "consumer.override.auto.offset.reset";

    /** A worker also knows a plugin by these two short names. */
    private static final List<String> BYTE_ARRAY =
            List.of("org.apache.kafka.connect.converters.ByteArrayConverter", "ByteArrayConverter", "ByteArray");

    static final List<RequiredSetting> ALL = List.of(
            new RequiredSetting("key.converter", BYTE_ARRAY, "other converters can change a key's bytes"),
            new RequiredSetting("value.converter", BYTE_ARRAY, "other converters can change a value's bytes"),
            new RequiredSetting("header.converter", BYTE_ARRAY, "other converters can change a header's bytes"),
            new RequiredSetting(
                    "consumer.override.isolation.level",
                    List.of("read_committed", "read_uncommitted"),
                    "a worker's default also delivers aborted records (set read_uncommitted if you want them)"),
            new RequiredSetting(
                    OFFSET_RESET,
                    List.of("earliest"),
                    "anything else skips records or stops when a topic is trimmed or recreated"));

    /** What is wrong with the property's value, which is null if it is absent. */
    Optional<String> problem(@Nullable String value, boolean strict) {
        String line = key + "=" + accepted.get(0);
        if (value == null) {
            return strict ? Optional.of("Add the line " + line + " because " + reason + ".") : Optional.empty();
        }
        // A converter that does not yield bytes fails on the first record, but a wrong reset would go unnoticed.
        if (accepted.contains(value.strip()) || (!strict && !key.equals(OFFSET_RESET))) {
            return Optional.empty();
        }
        return Optional.of("Replace " + key + "=" + value + " with " + line + " because " + reason + ".");
    }
}
