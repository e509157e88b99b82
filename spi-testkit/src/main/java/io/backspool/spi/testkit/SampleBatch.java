package io.backspool.spi.testkit;

import io.backspool.spi.BatchInfo;
import java.util.List;

/**
 * A batch of records with consecutive offsets.
 *
 * @param timestamps one for each record, or -1 for a record that has none
 */
public record SampleBatch(long position, long sizeBytes, long baseOffset, List<Long> timestamps) implements BatchInfo {
    /** Copies the timestamps. */
    public SampleBatch {
        timestamps = List.copyOf(timestamps);
    }

    /** The length of a log that consists of these batches. */
    public static long end(List<SampleBatch> log) {
        if (log.isEmpty()) {
            return 0;
        }
        SampleBatch last = log.get(log.size() - 1);
        return last.position() + last.sizeBytes();
    }

    @Override
    public long lastOffset() {
        return baseOffset + timestamps.size() - 1;
    }

    @Override
    public long recordCount() {
        return timestamps.size();
    }

    @Override
    public long minTimestamp() {
        return timestamps.stream().filter(t -> t >= 0).min(Long::compare).orElse(Long.MAX_VALUE);
    }

    @Override
    public long maxTimestamp() {
        return timestamps.stream().max(Long::compare).orElse(-1L);
    }
}
