package io.backspool.internal.replay;

/**
 * A record that has been copied out of its batch, to wait for its turn.
 *
 * @param origin the number that a {@link Shelf} gave its directory
 * @param content its key, value and headers, as a batch encodes them
 */
@SuppressWarnings("ArrayRecordComponent") // Nothing compares or changes it.
record Held(SortKey key, int origin, long offset, long timestamp, boolean logAppendTime, byte[] content) {
    private static final int OVERHEAD_BYTES = 112;

    /** About how much memory it takes. */
    long weight() {
        return OVERHEAD_BYTES + (long) content.length;
    }

    Held at(SortKey other) {
        return new Held(other, origin, offset, timestamp, logAppendTime, content);
    }
}
