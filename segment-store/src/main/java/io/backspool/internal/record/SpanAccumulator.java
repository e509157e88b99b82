package io.backspool.internal.record;

import io.backspool.model.ArchivedRecord;
import io.backspool.spi.Span;

/** A mutable {@link RangeStats}, with which writers and scans add up batches without allocating. */
public class SpanAccumulator implements Span {
    private long baseOffset;
    private long lastOffset;
    private long recordCount;
    private long sizeBytes;
    private long minTimestamp;
    private long maxTimestamp;
    private boolean allTimed;

    /** An accumulator that continues from a span. */
    public SpanAccumulator(RangeStats start) {
        reset(start.baseOffset());
        add(start);
    }

    /** Starts again, with no records. */
    public final void reset(long baseOffset) {
        this.baseOffset = baseOffset;
        lastOffset = baseOffset - 1;
        recordCount = 0;
        allTimed = true;
        sizeBytes = 0;
        minTimestamp = Long.MAX_VALUE;
        maxTimestamp = ArchivedRecord.NO_TIMESTAMP;
    }

    /** Adds the span that follows. */
    public final void add(RangeStats next) {
        add(next, next.allTimed());
    }

    /** Adds the span that follows. */
    public final void add(SpanAccumulator next) {
        add(next, next.allTimed);
    }

    private void add(Span next, boolean timed) {
        allTimed &= timed;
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
        if (timestamp < minTimestamp) {
            if (timestamp >= 0) {
                minTimestamp = timestamp;
            } else {
                allTimed = false;
            }
        }
    }

    final boolean allTimed() {
        return allTimed;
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
