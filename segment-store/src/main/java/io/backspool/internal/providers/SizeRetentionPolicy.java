package io.backspool.internal.providers;

import io.backspool.spi.RetentionPolicy;
import io.backspool.spi.SegmentInfo;
import io.backspool.spi.Settings;
import java.util.List;
import java.util.Set;

/** The {@code size} policy: deletes the oldest sealed segments while at least {@code retention.bytes} remain. */
public final class SizeRetentionPolicy implements RetentionPolicy {
    private static final String RETENTION_BYTES = "retention.bytes";
    private static final long UNLIMITED = -1;

    private long retentionBytes = UNLIMITED;

    @Override
    public String name() {
        return "size";
    }

    @Override
    public Set<String> settingNames() {
        return Set.of(RETENTION_BYTES);
    }

    @Override
    public void configure(Settings settings) {
        retentionBytes = settings.getLong(RETENTION_BYTES, UNLIMITED, UNLIMITED, Long.MAX_VALUE);
    }

    @Override
    public void plan(Partition partition, Plan plan) {
        if (retentionBytes == UNLIMITED) {
            return;
        }
        List<SegmentInfo> sealed = partition.sealed();
        long remaining = sealed.stream().mapToLong(SegmentInfo::sizeBytes).sum()
                + partition.active().map(SegmentInfo::sizeBytes).orElse(0L);
        int count = 0;
        for (SegmentInfo segment : sealed) {
            remaining -= segment.sizeBytes();
            if (remaining < retentionBytes) {
                break;
            }
            count++;
        }
        if (count > 0) {
            plan.deleteOldest(count);
        }
    }
}
