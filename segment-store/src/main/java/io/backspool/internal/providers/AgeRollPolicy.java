package io.backspool.internal.providers;

import io.backspool.spi.BatchInfo;
import io.backspool.spi.RollPolicy;
import io.backspool.spi.SegmentInfo;
import io.backspool.spi.Settings;
import java.time.Duration;
import java.util.Set;

/**
 * The {@code age} policy: rolls {@code segment.ms} after a segment's first append, less up to
 * {@code segment.jitter.ms}, so that partitions that began together do not all roll together.
 *
 * <p>Age goes by the wall clock. Record timestamps play no part, because late events would make tiny files.
 */
public final class AgeRollPolicy implements RollPolicy {
    private static final String SEGMENT_MS = "segment.ms";
    private static final String JITTER_MS = "segment.jitter.ms";
    private static final long DEFAULT_MILLIS = Duration.ofDays(7).toMillis();

    /** 2^64 divided by the golden ratio: multiplying by it spreads neighbouring numbers evenly. */
    private static final long SPREAD = 0x9e3779b97f4a7c15L;

    private long segmentMillis = DEFAULT_MILLIS;
    private long maxJitterMillis;

    @Override
    public String name() {
        return "age";
    }

    @Override
    public Set<String> settingNames() {
        return Set.of(SEGMENT_MS, JITTER_MS);
    }

    @Override
    public void configure(Settings settings) {
        segmentMillis = settings.getLong(SEGMENT_MS, DEFAULT_MILLIS, 1, Long.MAX_VALUE);
        // As in Kafka, a jitter above the age counts as the age.
        maxJitterMillis = Math.min(settings.getLong(JITTER_MS, 0, 0, Long.MAX_VALUE), segmentMillis);
    }

    @Override
    public boolean shouldRoll(SegmentInfo active, BatchInfo next, long nowMillis) {
        return nowMillis - active.firstAppendMillis() >= segmentMillis - jitterMillis(active);
    }

    /** A hash rather than a random number, so that a restart does not move the deadline. */
    private long jitterMillis(SegmentInfo segment) {
        if (maxJitterMillis == 0) {
            return 0;
        }
        long hash = segment.topic().hashCode() * SPREAD;
        hash = (hash + segment.partition()) * SPREAD;
        hash = (hash + segment.baseOffset()) * SPREAD;
        return Math.floorMod(hash ^ (hash >>> 32), maxJitterMillis);
    }
}
