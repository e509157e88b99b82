package io.backspool.internal.batch;

import io.backspool.model.ArchivedRecord;
import io.backspool.spi.Span;

/** A span that grows in place, so that keeping count allocates nothing. */
public class Tally implements Span {
    private long baseOffset;
    private long lastOffset;
    private long recordCount;
    private long sizeBytes;
    private long minTimestamp;
    private long maxTimestamp;

    /** A tally that goes on from a span. */
    public Tally(Span start) {
        reset(start.baseOffset());
        add(start);
    }

    /** Starts again, with no records. */
    public final void reset(long baseOffset) {
        this.baseOffset = baseOffset;
        lastOffset = baseOffset - 1;
        recordCount = 0;
        sizeBytes = 0;
        minTimestamp = Long.MAX_VALUE;
        maxTimestamp = ArchivedRecord.NO_TIMESTAMP;
    }

    /** Adds the span that follows. */
    public final void add(Span next) {
        lastOffset = next.lastOffset();
        recordCount += next.recordCount();
        sizeBytes += next.sizeBytes();
        minTimestamp = Math.min(minTimestamp, next.minTimestamp());
        maxTimestamp = Math.max(maxTimestamp, next.maxTimestamp());
    }

    final void addRecord(long offset, long timestamp) {
        lastOffset = offset;
        recordCount++;
        maxTimestamp = Math.max(maxTimestamp, timestamp);
        if (timestamp < minTimestamp && timestamp >= 0) {
            minTimestamp = timestamp;
        }
    }

    final void close(long lastOffset, long sizeBytes) {
        this.lastOffset = lastOffset;
        this.sizeBytes = sizeBytes;
    }

    @Override
    public final long baseOffset() {
        return baseOffset;
    }

    @Override
    public final long lastOffset() {
        return lastOffset;
    }

    @Override
    public final long recordCount() {
        return recordCount;
    }

    @Override
    public final long sizeBytes() {
        return sizeBytes;
    }

    @Override
    public final long minTimestamp() {
        return minTimestamp;
    }

    @Override
    public final long maxTimestamp() {
        return maxTimestamp;
    }
}
