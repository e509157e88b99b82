package io.backspool.internal.log;

import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.config.TopicSettings;
import io.backspool.internal.io.AppendFiles;
import io.backspool.internal.io.BackgroundThreads;
import io.backspool.internal.io.Closeables;
import io.backspool.internal.io.Disk;
import io.backspool.internal.io.IoTask;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.LockedException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens a store's partitions for writing, and owns what they share. One thread uses it at a time. */
public final class StoreWriter implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(StoreWriter.class);

    /** They mostly wait, and a file system serves fsyncs that wait together with one commit of its journal. */
    private static final int THREADS = 16;

    private final StoreDirectory directory;
    private final StoreSettings settings;
    private final WriterResources resources;
    private final Map<TopicPartition, PartitionWriter> partitions = new LinkedHashMap<>();
    private final Map<TopicPartition, IoTask<PartitionWriter>> opening = new HashMap<>();
    private boolean isTool;
    private volatile boolean closed;

    /** Opens a store whose background writes and fsyncs are done by an executor, or else when they are needed. */
    public StoreWriter(Disk disk, InstantSource clock, Path store, StoreSettings settings, Executor background)
            throws IOException {
        this.settings = settings;
        directory = StoreDirectory.create(disk, store);
        if (!settings.uploads().isEmpty()) {
            directory.allowBucket();
        }
        resources = new WriterResources(
                new AppendFiles(disk), clock, background, new EncoderPool(background), new SegmentCache());
    }

    /** Opens a store, and creates it if the directory is missing or empty. */
    public static StoreWriter open(Disk disk, InstantSource clock, Path store, StoreSettings settings)
            throws IOException {
        return new StoreWriter(disk, clock, store, settings, BackgroundThreads.pool("backspool-write", THREADS));
    }

    /**
     * Makes this the writer of a one-off tool, whose settings are not the topics' own. Each partition keeps its latest
     * index format, unless the settings name one.
     */
    public StoreWriter asTool() {
        isTool = true;
        return this;
    }

    /**
     * Locks and recovers a partition, and creates it if it is new.
     *
     * @throws LockedException if another writer has it
     */
    public PartitionWriter open(TopicPartition partition) throws IOException {
        IoTask<PartitionWriter> started = opening.remove(partition);
        PartitionWriter writer = started == null ? new PartitionWriter(lock(partition)) : started.finish();
        partitions.put(partition, writer);
        return writer;
    }

    /**
     * Locks a partition and recovers it in the background, so that many wait for the disk together. The next {@link
     * #open} of it gives the outcome.
     *
     * @throws LockedException if another writer has it
     */
    public void startOpen(TopicPartition partition) throws IOException {
        LockedPartition locked = lock(partition);
        opening.put(partition, IoTask.fetch(resources.background(), () -> new PartitionWriter(locked)));
    }

    /** Whether the store has a directory for a partition. */
    public boolean has(TopicPartition partition) throws IOException {
        return !directory.generations(partition).isEmpty();
    }

    /**
     * Locks a partition without recovering it, which takes no space. The caller closes it.
     *
     * @throws LockedException if another writer has it
     */
    public LockedPartition lock(TopicPartition partition) throws IOException {
        checkOpen();
        boolean keepsFormat = isTool && !settings.forTopic(partition.topic()).namesIndexFormat();
        return locked(partition, directory.lock(partition), keepsFormat);
    }

    /**
     * Locks a partition for a moment, unless someone has it. A writer that wants it meanwhile waits, and is not
     * refused. It keeps its index format. Any thread may call this, and the caller closes the partition.
     */
    public Optional<LockedPartition> borrow(TopicPartition partition) throws IOException {
        checkOpen();
        Optional<Closeable> lock = PartitionLocks.borrow(directory.disk(), directory.lockFile(partition));
        return lock.isEmpty() ? Optional.empty() : Optional.of(locked(partition, lock.get(), true));
    }

    private LockedPartition locked(TopicPartition partition, Closeable lock, boolean keepsFormat) throws IOException {
        TopicSettings chosen = settings.forTopic(partition.topic());
        try {
            chosen = keepsFormat ? withLatestIndexFormat(partition, chosen) : chosen;
        } catch (IOException | RuntimeException e) {
            Closeables.closeAfter(e, lock);
            throw e;
        }
        return new LockedPartition(resources, directory, partition, chosen, lock, !isTool);
    }

    private TopicSettings withLatestIndexFormat(TopicPartition partition, TopicSettings given) throws IOException {
        TopicSettings latest = given;
        String wanted = given.indexFormat();
        for (GenerationDirectory generation : directory.generations(partition)) {
            Manifest manifest = Manifest.read(generation, null);
            ManifestState state =
                    manifest == null ? ManifestState.EMPTY : manifest.state().advancedBy(manifest.hints());
            for (Segment segment : state.segments()) {
                String format = segment.indexes().format();
                latest = format.equals(latest.indexFormat()) ? latest : latest.withIndexFormatIfUsable(format);
                wanted = segment.indexes().isNone() ? wanted : format;
            }
        }
        if (!wanted.equals(latest.indexFormat())) {
            LOG.warn(
                    "The index format '{}' of {} is not installed, or lacks its settings. What is indexed now gets '{}'",
                    wanted,
                    partition,
                    latest.indexFormat());
        }
        return latest;
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("The writer of " + directory.path() + " is closed.");
        }
    }

    /** The store's layout. */
    public StoreDirectory directory() {
        return directory;
    }

    /** Syncs and closes every partition that is still open. */
    @Override
    public void close() throws IOException {
        closed = true;
        List<Closeable> all = new ArrayList<>(partitions.values());
        partitions.clear();
        opening.values().forEach(recovery -> all.add(() -> recovery.finish().close()));
        opening.clear();
        all.addAll(List.of(resources.encoders()::close, resources.cache(), resources.files()));
        Closeables.closeAll(all);
    }
}
