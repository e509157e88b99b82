package io.backspool.internal.broker;

import io.backspool.internal.io.Disk;
import io.backspool.internal.log.ArchiveSource;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.Isolation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A stopped or copied broker's log directory, for replays. Nothing is locked, mapped or written. Thread-safe. */
public final class BrokerDirectory implements ArchiveSource {
    private static final int MAX_LISTED = 50;

    private final StoreDirectory layout;
    private final SegmentCache cache;
    private final Consumer<String> warnings;
    private final OffsetCheckpoint starts;
    private final OffsetCheckpoint recoveryPoints;
    private final OffsetCheckpoint highWatermarks;
    private final OffsetCheckpoint cleaned;

    /** Finding the open transactions may read a whole segment, so it is done again only if the log has changed. */
    private final Map<TopicPartition, BrokerLogSnapshot> committed = new ConcurrentHashMap<>();

    /** Reads the broker's checkpoints. */
    public BrokerDirectory(Disk disk, Path path, SegmentCache cache, Consumer<String> warnings) throws IOException {
        this.cache = cache;
        this.warnings = warnings;
        layout = new StoreDirectory(disk, path);
        starts = OffsetCheckpoint.read(disk, path.resolve("log-start-offset-checkpoint"), warnings);
        recoveryPoints = OffsetCheckpoint.read(disk, path.resolve("recovery-point-offset-checkpoint"), warnings);
        highWatermarks = OffsetCheckpoint.read(disk, path.resolve("replication-offset-checkpoint"), warnings);
        cleaned = OffsetCheckpoint.read(disk, path.resolve("cleaner-offset-checkpoint"), warnings);
    }

    @Override
    public Path path() {
        return layout.path();
    }

    /** A directory that ends in {@code -delete}, {@code -stray} or {@code -future} has no partition's name. */
    @Override
    public List<TopicPartition> partitions() throws IOException {
        return layout.partitions();
    }

    @Override
    public List<LogSnapshot> snapshots(TopicPartition partition, Isolation isolation) throws IOException {
        return exists(partition) ? List.of(snapshot(partition, isolation)) : List.of();
    }

    /** Checks each partition in turn. */
    public List<BrokerCheck> check() throws IOException {
        warnOfAbsentPartitions();
        List<BrokerCheck> checks = new ArrayList<>();
        for (TopicPartition partition : partitions()) {
            if (exists(partition)) {
                checks.add(BrokerCheck.of(snapshot(partition, Isolation.READ_UNCOMMITTED), warnings));
            }
        }
        return checks;
    }

    /** That is no damage, because a copy may be meant to have only some partitions. */
    private void warnOfAbsentPartitions() throws IOException {
        Set<String> present =
                partitions().stream().map(TopicPartition::toString).collect(Collectors.toSet());
        List<String> absent = recoveryPoints.nonZero().stream()
                .filter(name -> !present.contains(name))
                .toList();
        if (!absent.isEmpty()) {
            warnings.accept(path() + " has no directory for these partitions, which its checkpoint lists: "
                    + String.join(", ", absent.subList(0, Math.min(absent.size(), MAX_LISTED)))
                    + (absent.size() > MAX_LISTED ? " and " + (absent.size() - MAX_LISTED) + " more." : "."));
        }
    }

    private boolean exists(TopicPartition partition) throws IOException {
        return layout.disk().isDirectory(path().resolve(partition.toString()));
    }

    BrokerLogSnapshot snapshot(TopicPartition partition, Isolation isolation) throws IOException {
        Path root = path().resolve(partition.toString());
        BrokerLog log = BrokerLog.list(
                new GenerationDirectory(layout.disk(), path(), root, partition.topic(), partition.partition(), 0),
                cache,
                new BrokerLog.Checkpoints(
                        starts.of(partition),
                        recoveryPoints.of(partition).orElse(0),
                        highWatermarks.of(partition).orElse(0),
                        cleaned.of(partition).orElse(0)));
        try (ReadContext context = new ReadContext(cache, warnings, true)) {
            LogEndOffset end = LogEndOffset.of(context, log);
            if (isolation == Isolation.READ_UNCOMMITTED) {
                return new BrokerLogSnapshot(log, end, LastStableOffset.none(end.offset()), isolation, warnings);
            }
            BrokerLogSnapshot known = committed.get(partition);
            if (known == null || !known.log.equals(log) || !known.end.equals(end)) {
                known = new BrokerLogSnapshot(
                        log, end, LastStableOffset.of(context, log, end.offset()), isolation, warnings);
                committed.put(partition, known);
            }
            return known;
        }
    }
}
