package io.backspool.internal.providers;

import io.backspool.internal.providers.CompactionCheckpoint.TombstoneRange;
import io.backspool.spi.Bytes;
import io.backspool.spi.RecordView;
import io.backspool.spi.RetentionPolicy;
import io.backspool.spi.SegmentInfo;
import io.backspool.spi.Settings;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The {@code compact} policy: keeps the last record of each key, and every record that has no key.
 *
 * <p>A pass reads keys from the clean offset until its offset map is full, and removes what they supersede. A tombstone
 * goes only once the checkpoint shows that an earlier pass over it succeeded. By then no older value of its key is left, so a
 * rewrite that a crash leaves half done cannot bring one back.
 */
public final class CompactRetentionPolicy implements RetentionPolicy {
    private static final String DELETE_RETENTION_MS = "delete.retention.ms";
    private static final String MIN_DIRTY_RATIO = "min.cleanable.dirty.ratio";
    private static final String MIN_LAG_MS = "min.compaction.lag.ms";
    private static final long DEFAULT_TOMBSTONE_MILLIS = Duration.ofDays(1).toMillis();
    private static final double DEFAULT_DIRTY_RATIO = 0.5;
    private static final int KEY_BUDGET_BYTES = 64 << 20;

    private final int keyBudgetBytes;
    private long tombstoneMillis = DEFAULT_TOMBSTONE_MILLIS;
    private double minDirtyRatio = DEFAULT_DIRTY_RATIO;
    private long minLagMillis;

    /** A policy whose offset map takes up to 64 MiB during a pass. */
    public CompactRetentionPolicy() {
        this(KEY_BUDGET_BYTES);
    }

    CompactRetentionPolicy(int keyBudgetBytes) {
        this.keyBudgetBytes = keyBudgetBytes;
    }

    @Override
    public String name() {
        return "compact";
    }

    @Override
    public Set<String> settingNames() {
        return Set.of(DELETE_RETENTION_MS, MIN_DIRTY_RATIO, MIN_LAG_MS);
    }

    @Override
    public void configure(Settings settings) {
        tombstoneMillis = settings.getLong(DELETE_RETENTION_MS, DEFAULT_TOMBSTONE_MILLIS, 0, Long.MAX_VALUE);
        minDirtyRatio = settings.getDouble(MIN_DIRTY_RATIO, DEFAULT_DIRTY_RATIO, 0, 1);
        minLagMillis = settings.getLong(MIN_LAG_MS, 0, 0, Long.MAX_VALUE);
    }

    @Override
    public void plan(Partition partition, Plan plan) throws IOException {
        long now = partition.nowMillis();
        CompactionCheckpoint before =
                partition.memo().map(CompactionCheckpoint::parse).orElse(CompactionCheckpoint.NONE);
        List<TombstoneRange> expired = before.compactedBy(now - tombstoneMillis);
        CompactionCheckpoint after = before.withoutOldest(expired.size());
        KeyOffsetMap keys = new KeyOffsetMap(keyBudgetBytes);
        Predicate<SegmentInfo> affected = segment -> expired.stream().anyMatch(range -> range.overlaps(segment));

        OptionalLong limit = dueUpTo(partition.sealed(), before, now);
        if (limit.isPresent()) {
            KeyOffsetScan scan = new KeyOffsetScan(keys, limit.getAsLong());
            partition.scan(before.cleanOffset(), scan);
            after = after.advanced(scan.endOffset, limit.getAsLong(), scan.tombstones(now));
            affected = segment -> segment.baseOffset() < scan.endOffset;
            if (after.unfinished()) {
                plan.passAgain();
            }
        }

        List<SegmentInfo> segments =
                partition.sealed().stream().filter(affected).toList();
        if (!segments.isEmpty()) {
            long lastExpired =
                    expired.isEmpty() ? -1 : expired.get(expired.size() - 1).lastOffset();
            plan.rewrite(segments, record -> survives(record, keys, lastExpired));
        }
        if (!after.equals(before)) {
            plan.remember(after.text());
        }
    }

    /** The offset below which records may be compacted, if it is time to do so. */
    private OptionalLong dueUpTo(List<SegmentInfo> sealed, CompactionCheckpoint checkpoint, long now) {
        long cleanBytes = 0;
        long dirtyBytes = 0;
        long limit = 0;
        for (SegmentInfo segment : sealed) {
            if (segment.lastOffset() < checkpoint.cleanOffset()) {
                cleanBytes += segment.sizeBytes();
            } else if (TimeRetentionPolicy.ageMillis(segment, now) >= minLagMillis) {
                dirtyBytes += segment.sizeBytes();
                limit = segment.lastOffset() + 1;
            } else {
                break;
            }
        }
        boolean due =
                dirtyBytes > 0 && (checkpoint.unfinished() || dirtyBytes >= minDirtyRatio * (cleanBytes + dirtyBytes));
        return due ? OptionalLong.of(limit) : OptionalLong.empty();
    }

    private static boolean survives(RecordView record, KeyOffsetMap keys, long lastExpiredTombstone) {
        Bytes key = record.key();
        if (key == null) {
            return true;
        }
        boolean expired = record.offset() <= lastExpiredTombstone && record.value() == null;
        return !expired && keys.get(key) <= record.offset();
    }

    /** Fills a compaction pass's {@link KeyOffsetMap} from the records below an offset, until the map is full. */
    private static final class KeyOffsetScan implements RetentionPolicy.RecordFilter {
        private final KeyOffsetMap keys;
        private long firstTombstone = -1;
        private long lastTombstone = -1;

        /** The first offset that the map does not cover. */
        private long endOffset;

        KeyOffsetScan(KeyOffsetMap keys, long limit) {
            this.keys = keys;
            endOffset = limit;
        }

        @Override
        public boolean test(RecordView record) {
            long offset = record.offset();
            if (offset >= endOffset) {
                return false;
            }
            Bytes key = record.key();
            if (key == null) {
                return true;
            }
            if (!keys.put(key, offset)) {
                endOffset = offset;
                return false;
            }
            if (record.value() == null) {
                firstTombstone = firstTombstone < 0 ? offset : firstTombstone;
                lastTombstone = offset;
            }
            return true;
        }

        /** Where the tombstones that were seen lie. */
        Optional<TombstoneRange> tombstones(long nowMillis) {
            return firstTombstone < 0
                    ? Optional.empty()
                    : Optional.of(new TombstoneRange(firstTombstone, lastTombstone, nowMillis));
        }
    }
}
