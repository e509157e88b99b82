package io.backspool.internal.providers;

import io.backspool.spi.RetentionPolicy;
import io.backspool.spi.SegmentInfo;
import io.backspool.spi.Settings;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** The {@code time} policy: deletes the oldest segments, up to the first that is younger than {@code retention.ms}. */
public final class TimeRetentionPolicy implements RetentionPolicy {
    private static final String RETENTION_MS = "retention.ms";
    private static final long UNLIMITED = -1;

    private long retentionMillis = UNLIMITED;

    @Override
    public String name() {
        return "time";
    }

    @Override
    public Set<String> settingNames() {
        return Set.of(RETENTION_MS);
    }

    @Override
    public void configure(Settings settings) {
        retentionMillis = settings.getLong(RETENTION_MS, UNLIMITED, UNLIMITED, Long.MAX_VALUE);
    }

    @Override
    public void plan(Partition partition, Plan plan) {
        if (retentionMillis == UNLIMITED) {
            return;
        }
        long now = partition.nowMillis();
        Predicate<SegmentInfo> expired = segment -> ageMillis(segment, now) >= retentionMillis;
        List<SegmentInfo> sealed = partition.sealed();
        int count = (int) sealed.stream().takeWhile(expired).count();
        if (count > 0) {
            plan.deleteOldest(count);
        }
        Optional<SegmentInfo> active = partition.active().filter(segment -> segment.recordCount() > 0);
        if (count == sealed.size() && active.filter(expired).isPresent()) {
            plan.sealActive();
        }
    }

    /**
     * The time since the segment's highest timestamp. The last append caps that timestamp, so that one record dated in
     * the future cannot keep the segment young, and stands in for it where no record has one.
     */
    static long ageMillis(SegmentInfo segment, long nowMillis) {
        long newest = segment.maxTimestamp() < 0
                ? segment.lastAppendMillis()
                : Math.min(segment.maxTimestamp(), segment.lastAppendMillis());
        return Math.max(0, nowMillis - newest);
    }
}
