package io.backspool.spi.testkit;

import io.backspool.spi.SegmentInfo;
import java.util.List;

/** A segment of partition 0 of the topic {@code orders}. */
public final class SampleSegment implements SegmentInfo {
    private final List<SampleBatch> batches;
    private final long firstAppendMillis;
    private final long lastAppendMillis;

    /** A segment of at least one batch, which was written between two times of the wall clock. */
    public SampleSegment(List<SampleBatch> batches, long firstAppendMillis, long lastAppendMillis) {
        if (batches.isEmpty()) {
            throw new IllegalArgumentException("A provider never sees a segment without a batch.");
        }
        this.batches = List.copyOf(batches);
        this.firstAppendMillis = firstAppendMillis;
        this.lastAppendMillis = lastAppendMillis;
    }

    @Override
    public String topic() {
        return "orders";
    }

    @Override
    public int partition() {
        return 0;
    }

    @Override
    public long firstAppendMillis() {
        return firstAppendMillis;
    }

    @Override
    public long lastAppendMillis() {
        return lastAppendMillis;
    }

    @Override
    public long baseOffset() {
        return batches.get(0).baseOffset();
    }

    @Override
    public long lastOffset() {
        return batches.get(batches.size() - 1).lastOffset();
    }

    @Override
    public long recordCount() {
        return batches.stream().mapToLong(SampleBatch::recordCount).sum();
    }

    @Override
    public long sizeBytes() {
        return SampleBatch.end(batches);
    }

    @Override
    public long minTimestamp() {
        return batches.stream().mapToLong(SampleBatch::minTimestamp).min().orElseThrow();
    }

    @Override
    public long maxTimestamp() {
        return batches.stream().mapToLong(SampleBatch::maxTimestamp).max().orElseThrow();
    }

    @Override
    public String toString() {
        return "the segment of offsets " + baseOffset() + " to " + lastOffset();
    }
}
