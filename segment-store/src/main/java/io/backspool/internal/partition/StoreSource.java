package io.backspool.internal.partition;

import io.backspool.internal.segment.LogDirectory;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.Isolation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A store, as a {@link Source}. It remembers what it has read of each manifest. */
public final class StoreSource implements Source {
    private final StoreDirectory store;
    private final SegmentCache cache;
    private final Map<Path, LogReader> readers = new ConcurrentHashMap<>();

    /** A source that keeps its files in this cache. */
    public StoreSource(StoreDirectory store, SegmentCache cache) {
        this.store = store;
        this.cache = cache;
    }

    @Override
    public Path path() {
        return store.path();
    }

    @Override
    public List<TopicPartition> partitions() throws IOException {
        return store.partitions();
    }

    /** The generations are listed before any is read, so one that has a successor is seen whole. */
    @Override
    public List<Snapshot> look(TopicPartition partition, Isolation isolation) throws IOException {
        List<Snapshot> snapshots = new ArrayList<>();
        for (LogDirectory directory : store.generations(partition)) {
            LogReader log = readers.computeIfAbsent(directory.path(), path -> new LogReader(directory, cache));
            snapshots.add(new StoreSnapshot(log, log.view()));
        }
        return snapshots;
    }
}
