package io.backspool.internal.log;

import io.backspool.internal.io.Disk;
import io.backspool.internal.io.IoCallable;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.Isolation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A store, as an {@link ArchiveSource}. It remembers what it has read of each directory and each manifest. */
public final class StoreSource implements ArchiveSource {
    private final StoreDirectory store;
    private final SegmentCache cache;
    private final DirectoryCache<List<TopicPartition>> partitions;
    private final Map<TopicPartition, DirectoryCache<List<LogReader>>> generations = new ConcurrentHashMap<>();
    private final Map<Path, LogReader> readers = new ConcurrentHashMap<>();

    /** A source that keeps its files in this cache. */
    public StoreSource(StoreDirectory store, SegmentCache cache) {
        this.store = store;
        this.cache = cache;
        partitions = new DirectoryCache<>(store.path());
    }

    @Override
    public Path path() {
        return store.path();
    }

    @Override
    public List<TopicPartition> partitions() throws IOException {
        return partitions.get(store::partitions);
    }

    /** The generations are listed before any is read, so one that has a successor is seen whole. */
    @Override
    public List<LogSnapshot> snapshots(TopicPartition partition, Isolation isolation) throws IOException {
        List<LogSnapshot> snapshots = new ArrayList<>();
        for (LogReader log : logs(partition)) {
            snapshots.add(log.snapshot());
        }
        return snapshots;
    }

    private List<LogReader> logs(TopicPartition partition) throws IOException {
        return generations
                .computeIfAbsent(
                        partition, name -> new DirectoryCache<>(store.path().resolve(name.toString())))
                .get(() -> store.generations(partition).stream()
                        .map(directory ->
                                readers.computeIfAbsent(directory.path(), path -> new LogReader(directory, cache)))
                        .toList());
    }

    /** There is none if the generation has anything to warn of, or is changing just now. */
    @Override
    public Optional<ReusableSnapshot> reusable(TopicPartition partition) throws IOException {
        Disk disk = store.disk();
        Path root = store.path().resolve(partition.toString());
        long rootStamp = disk.stamp(root);
        List<LogReader> logs = logs(partition);
        if (logs.isEmpty() || rootStamp == Disk.NO_STAMP) {
            return Optional.empty();
        }
        LogReader log = logs.get(logs.size() - 1);
        GenerationDirectory own = log.location();
        long ownStamp = disk.stamp(own.path());
        if (ownStamp == Disk.NO_STAMP) {
            return Optional.empty();
        }
        LogSnapshot snapshot = log.snapshot();
        if (!snapshot.manifestWarnings().isEmpty()
                || !snapshot.state().notes().isEmpty()
                || !snapshot.remoteOnly().isEmpty()) {
            return Optional.empty();
        }
        // All but an append creates or renames a file, and so changes a stamp.
        return Optional.of(new ReusableSnapshot(
                snapshot,
                () -> disk.stamp(root) == rootStamp && (own.generation() == 0 || disk.stamp(own.path()) == ownStamp)));
    }

    private record Stamped<T>(long stamp, T value) {}

    /** A value that is derived from a directory's listing, and is worked out again unless that is as it was. */
    private final class DirectoryCache<T> {
        private final Path directory;
        private volatile @Nullable Stamped<T> last;

        DirectoryCache(Path directory) {
            this.directory = directory;
        }

        T get(IoCallable<T> work) throws IOException {
            long stamp = store.disk().stamp(directory);
            Stamped<T> known = last;
            if (known == null || stamp == Disk.NO_STAMP || known.stamp() != stamp) {
                known = new Stamped<>(stamp, work.call());
                last = known;
            }
            return known.value();
        }
    }
}
