package io.backspool.connect.internal;

/** The states of a {@link SinkOffsetTracker}. */
enum TrackerState {
    /** Waits for the first record of a stretch that does not continue this store's last. */
    FOLLOW,
    /** That record has come after a jump. Waits for the source's first record, to see whether any were lost. */
    LOCATE,
    /** Waits for the mark. */
    ANCHOR,
    /** Trusts the source, and archives what it delivers. */
    APPEND,
    /** The mark is gone. Reads the source's first record and those around the mark instead. */
    PROBE,
    /** The source has changed. Reads it from its start, to find where it diverges from the archive. */
    COMPARE;

    /** Whether it waits for records that a filter may hold back, and so needs to hear of the consumer's position. */
    boolean isChecking() {
        return this == ANCHOR || isProbing();
    }

    /** Whether the consumer may be far behind the mark. */
    boolean isProbing() {
        return this == PROBE || this == LOCATE;
    }
}
