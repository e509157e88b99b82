package io.backspool.internal.snapshots;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.internal.config.SnapshotTopic;
import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.io.Closeables;
import io.backspool.internal.io.Disk;
import io.backspool.internal.io.SmallFiles;
import io.backspool.internal.log.LogReader;
import io.backspool.internal.log.LogWriter;
import io.backspool.internal.log.PartitionWriter;
import io.backspool.internal.log.StoreWriter;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.LockedException;
import io.backspool.model.TimestampType;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * Owns one writer's partition of the snapshot topic. Its segments roll and expire only when the caller says so, since
 * each must start with a full snapshot. After an {@link IOException}, close it and open another.
 */
public final class SnapshotLogWriter implements Closeable {
    private static final String ID_FILE = "snapshots.id";
    private static final int MAX_ID_BYTES = 4096;

    private final StoreWriter store;
    private final PartitionWriter partition;

    private SnapshotLogWriter(StoreWriter store, PartitionWriter partition) {
        this.store = store;
        this.partition = partition;
    }

    /**
     * Locks and recovers the partition of the writer with this name, and creates it and the store if need be.
     *
     * @throws LockedException if a writer of that name has the store open
     */
    public static SnapshotLogWriter open(Disk disk, Path path, String writer) throws IOException {
        StoreWriter store =
                new StoreWriter(disk, InstantSource.system(), path, StoreSettings.parse(Map.of()), Runnable::run);
        try {
            long hash = UUID.nameUUIDFromBytes((storeId(disk, path) + writer).getBytes(UTF_8))
                    .getLeastSignificantBits();
            PartitionWriter partition =
                    store.open(new TopicPartition(SnapshotTopic.NAME, (int) hash & Integer.MAX_VALUE));
            partition.restoreIndexes();
            return new SnapshotLogWriter(store, partition);
        } catch (IOException | RuntimeException e) {
            Closeables.closeAfter(e, store);
            throw e;
        }
    }

    /** A checkpoint does not copy this file, so its writers get other partitions than those of its original. */
    private static String storeId(Disk disk, Path store) throws IOException {
        Path file = store.resolve(ID_FILE);
        if (disk.size(file) == Disk.ABSENT) {
            Closeable lock = disk.tryLock(store.resolve("snapshots.lock"))
                    .orElseThrow(() -> new LockedException(
                            "Another writer is just starting the snapshots of " + store + ". Try again."));
            try (lock) {
                if (disk.size(file) == Disk.ABSENT) {
                    Path staged = store.resolve(ID_FILE + ".new");
                    disk.delete(staged);
                    SmallFiles.create(disk, staged, UTF_8.encode(UUID.randomUUID() + "\n"));
                    disk.rename(staged, file);
                    disk.syncDirectory(store);
                }
            }
        }
        return new String(SmallFiles.read(disk, file, MAX_ID_BYTES), UTF_8);
    }

    /** A reader of what the partition holds now, which warns of damage and skips it. The caller closes the cache. */
    public SnapshotLogReader reader(SegmentCache cache, Consumer<String> warnings) throws IOException {
        return new SnapshotLogReader(new LogReader(partition.directory(), cache).snapshot(), cache, warnings, true);
    }

    /** The offset of the last record, if the next one would follow it in its segment; otherwise -1. */
    public long activeOffset() {
        return partition.state().active().isPresent() ? partition.lastOffset() : -1;
    }

    /** Makes the next record the first of a segment. */
    public void roll() throws IOException {
        log().seal();
    }

    /** Adds records with one timestamp, and fsyncs them. */
    public void append(long timestamp, List<byte[]> values) throws IOException {
        for (byte[] value : values) {
            partition.append(partition.lastOffset() + 1, timestamp, TimestampType.CREATE, null, value, List.of());
        }
        partition.sync();
    }

    /** Whether {@link #deleteBefore} may find anything to delete. */
    public boolean hasSegmentBefore(long timestamp) {
        List<Segment> segments = partition.state().segments();
        return segments.size() > 1 && segments.get(0).span().maxTimestamp() < timestamp;
    }

    /** Deletes the oldest segments whose records are all older than a time, and lie before a record's offset. */
    public void deleteBefore(long timestamp, long offset) throws IOException {
        List<Segment> expired = partition.state().segments().stream()
                .takeWhile(segment -> segment.span().maxTimestamp() < timestamp && segment.lastOffset() < offset)
                .toList();
        if (!expired.isEmpty()) {
            log().replace(expired, List.of(), List.of());
        }
    }

    private LogWriter log() throws IOException {
        return partition.partition().writer(partition.directory());
    }

    @Override
    public void close() throws IOException {
        store.close();
    }
}
