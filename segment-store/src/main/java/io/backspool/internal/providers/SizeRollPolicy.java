package io.backspool.internal.providers;

import io.backspool.spi.BatchInfo;
import io.backspool.spi.RollPolicy;
import io.backspool.spi.SegmentInfo;
import io.backspool.spi.Settings;
import java.util.Set;

/** The {@code size} policy: rolls before a batch that would take the log past {@code segment.bytes}. */
public final class SizeRollPolicy implements RollPolicy {
    private static final String SEGMENT_BYTES = "segment.bytes";
    private static final long DEFAULT_BYTES = 1L << 30;
    private static final long MIN_BYTES = 1024;

    private long segmentBytes = DEFAULT_BYTES;

    @Override
    public String name() {
        return "size";
    }

    @Override
    public Set<String> settingNames() {
        return Set.of(SEGMENT_BYTES);
    }

    @Override
    public void configure(Settings settings) {
        segmentBytes = settings.getLong(SEGMENT_BYTES, DEFAULT_BYTES, MIN_BYTES, Integer.MAX_VALUE);
    }

    @Override
    public boolean shouldRoll(SegmentInfo active, BatchInfo next, long nowMillis) {
        return active.sizeBytes() + next.sizeBytes() > segmentBytes;
    }
}
