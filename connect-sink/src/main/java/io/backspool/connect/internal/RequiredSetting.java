package io.backspool.connect.internal;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The converter and consumer settings without which a worker's defaults would change, add or skip records. A connector
 * cannot set them itself.
 */
enum RequiredSetting {
    KEY_CONVERTER("key.converter", "other converters can change a key's bytes"),
    VALUE_CONVERTER("value.converter", "other converters can change a value's bytes"),
    HEADER_CONVERTER("header.converter", "other converters can change a header's bytes"),
    ISOLATION_LEVEL(
            "consumer.override.isolation.level",
            List.of("read_committed", "read_uncommitted"),
            "a worker's default also delivers aborted records (set read_uncommitted if you want them)"),
    OFFSET_RESET(
            "consumer.override.auto.offset.reset",
            List.of("earliest"),
            "anything else skips records or stops when a topic is trimmed or recreated");

    private final String key;
    private final String advised;

    @SuppressWarnings("ImmutableEnumChecker") // Set.copyOf makes it immutable.
    private final Set<String> accepted;

    private final String reason;

    RequiredSetting(String key, String reason) {
        // A worker also knows a plugin by these two short names.
        this(
                key,
                List.of("org.apache.kafka.connect.converters.ByteArrayConverter", "ByteArrayConverter", "ByteArray"),
                reason);
    }

    RequiredSetting(String key, List<String> accepted, String reason) {
        this.key = key;
        this.advised = accepted.get(0);
        this.accepted = Set.copyOf(accepted);
        this.reason = reason;
    }

    String key() {
        return key;
    }

    /** What is wrong with the line's value, which is null if the line is absent. */
    Optional<String> problem(@Nullable String value, boolean strict) {
        String line = key + "=" + advised;
        if (value == null) {
            return strict ? Optional.of("Add the line " + line + " because " + reason + ".") : Optional.empty();
        }
        // A converter that does not yield bytes fails on the first record, but a wrong reset would go unnoticed.
        if (accepted.contains(value.strip()) || (!strict && this != OFFSET_RESET)) {
            return Optional.empty();
        }
        return Optional.of("Replace " + key + "=" + value + " with " + line + " because " + reason + ".");
    }
}
