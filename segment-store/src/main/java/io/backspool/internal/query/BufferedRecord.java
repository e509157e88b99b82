package io.backspool.internal.query;

/**
 * A record that has been copied out of its batch, to wait for its turn.
 *
 * @param origin the number that a {@link RecordCopier} gave its directory
 * @param content its key, value and headers, as a batch encodes them
 */
@SuppressWarnings("ArrayRecordComponent") // Nothing compares or changes it.
record BufferedRecord(SortKey key, int origin, long offset, long timestamp, boolean logAppendTime, byte[] content) {
    private static final int OVERHEAD_BYTES = 112;

    /** About how much memory it takes. */
    long weight() {
        return OVERHEAD_BYTES + (long) content.length;
    }

    BufferedRecord at(SortKey other) {
        return new BufferedRecord(other, origin, offset, timestamp, logAppendTime, content);
    }
}
