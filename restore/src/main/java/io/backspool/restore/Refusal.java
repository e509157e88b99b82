package io.backspool.restore;

import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * One reason not to restore, for a front end to put into words.
 *
 * @param kind what is wrong
 * @param topic the target, unless the kind says otherwise
 * @param facts the values that the kind names
 */
public record Refusal(Kind kind, String topic, Map<String, String> facts) {
    /**
     * What is wrong. Each names its facts. A conflict also has the {@code setting}, its {@code value}, a value that
     * would {@code fit}, and whether the target {@code exists}.
     */
    public enum Kind {
        /** Only Kafka writes to the target of {@code source}. */
        INTERNAL_TOPIC,
        /** The topic is renamed, and is not among those {@code selected}. */
        RENAME_NOT_SELECTED,
        /** The archived topic has a {@code partition} that no Kafka topic can have. */
        PARTITION_TOO_HIGH,
        /** The target has been written to since the plan. */
        CONCURRENT_WRITER,
        /** A resume {@code point} cannot be parsed. The topic is empty. */
        POINT_MALFORMED,
        /** A {@code partition} has two resume points. */
        POINT_REPEATED,
        /** A {@code partition} that gets records has no resume point. */
        POINT_MISSING,
        /** A {@code partition} that gets no records has a resume point. */
        POINT_UNUSED,
        /** A resume {@code point} counts more records than are {@code selected}. */
        POINT_BEYOND_SELECTION,
        /** A resume {@code point} counts records, and the target does not exist. */
        POINT_WITHOUT_TOPIC,
        /** A {@code partition} does not have the selected record number {@code count} just before {@code offset}. */
        POINT_MISMATCH,
        /**
         * A {@code partition} holds {@code count} of the records, but that is in doubt for a {@code reason}, which is a
         * sentence.
         */
        POINT_UNCERTAIN,
        /** The selection has several {@code generations} of the archived topic. */
        SEVERAL_GENERATIONS,
        /** The target has fewer {@code partitions} than are {@code needed}. */
        TOO_FEW_PARTITIONS,
        /** The target of {@code source} has up to {@code held} records. */
        NOT_EMPTY,
        /** The target is compacted, so archived values would replace newer ones. */
        APPEND_TO_COMPACTED,
        /** The target is compacted, and {@code count} records have no key. */
        KEYLESS_RECORDS,
        /**
         * The records {@code held} in a {@code partition} from the offset {@code start} are not the first of those
         * {@code selected}.
         */
        RESUME_MISMATCH,
        /** A conflict: the target would replace the timestamps. */
        TIMESTAMPS_REPLACED,
        /** A conflict: the target would at once delete records that are {@code amount} milliseconds old. */
        EXPIRED,
        /** A conflict: the target would reject records that are {@code amount} milliseconds old. */
        TOO_OLD,
        /** A conflict: the target would reject timestamps that are {@code amount} milliseconds ahead. */
        TOO_NEW,
        /** A conflict: the target would reject a record of {@code amount} bytes. */
        TOO_LARGE
    }

    /** Copies the facts. */
    public Refusal {
        facts = Collections.unmodifiableMap(new TreeMap<>(facts));
    }

    /** A fact that the kind names. */
    public String fact(String name) {
        return Objects.requireNonNull(facts.get(name), name);
    }

    /** A fact that is a whole number. */
    public long number(String name) {
        return Long.parseLong(fact(name));
    }
}
