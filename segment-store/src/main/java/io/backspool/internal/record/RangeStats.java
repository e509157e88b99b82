package io.backspool.internal.record;

import io.backspool.model.ArchivedRecord;
import io.backspool.spi.Span;

/**
 * The offset range, record count, size and timestamp range of a batch or a segment.
 *
 * @param allTimed whether every record is known to have a timestamp, and so to lie within the time bounds
 */
public record RangeStats(
        long baseOffset,
        long lastOffset,
        long recordCount,
        long sizeBytes,
        long minTimestamp,
        long maxTimestamp,
        boolean allTimed)
        implements Span {

    /** No records yet, at an offset. */
    public static RangeStats empty(long baseOffset) {
        return new RangeStats(baseOffset, baseOffset - 1, 0, 0, Long.MAX_VALUE, ArchivedRecord.NO_TIMESTAMP, true);
    }

    /** The span as it is now. */
    public static RangeStats of(SpanAccumulator span) {
        return new RangeStats(
                span.baseOffset(),
                span.lastOffset(),
                span.recordCount(),
                span.sizeBytes(),
                span.minTimestamp(),
                span.maxTimestamp(),
                span.allTimed());
    }

    /** This span with another end. */
    public RangeStats reaching(long lastOffset, long sizeBytes) {
        return new RangeStats(baseOffset, lastOffset, recordCount, sizeBytes, minTimestamp, maxTimestamp, allTimed);
    }

    /** Whether all that this span claims is true of one that was counted from the records. */
    public boolean describes(RangeStats found) {
        return (found.allTimed || !allTimed)
                && found.equals(new RangeStats(
                        baseOffset, lastOffset, recordCount, sizeBytes, minTimestamp, maxTimestamp, found.allTimed));
    }
}
