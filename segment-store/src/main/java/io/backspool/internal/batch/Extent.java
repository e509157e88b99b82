package io.backspool.internal.batch;

import io.backspool.model.ArchivedRecord;
import io.backspool.spi.Span;

/** The offsets, size and time bounds of a run of records. */
public record Extent(
        long baseOffset, long lastOffset, long recordCount, long sizeBytes, long minTimestamp, long maxTimestamp)
        implements Span {

    /** No records yet, at an offset. */
    public static Extent empty(long baseOffset) {
        return new Extent(baseOffset, baseOffset - 1, 0, 0, Long.MAX_VALUE, ArchivedRecord.NO_TIMESTAMP);
    }

    /** The span as it is now. */
    public static Extent of(Span span) {
        return new Extent(
                span.baseOffset(),
                span.lastOffset(),
                span.recordCount(),
                span.sizeBytes(),
                span.minTimestamp(),
                span.maxTimestamp());
    }

    /** This extent with another end. */
    public Extent reaching(long lastOffset, long sizeBytes) {
        return new Extent(baseOffset, lastOffset, recordCount, sizeBytes, minTimestamp, maxTimestamp);
    }
}
