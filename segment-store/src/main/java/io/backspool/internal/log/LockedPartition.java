package io.backspool.internal.log;

import io.backspool.internal.config.TopicSettings;
import io.backspool.internal.io.Closeables;
import io.backspool.internal.io.IoCallable;
import io.backspool.internal.io.IoRunnable;
import io.backspool.internal.segment.GenerationDirectory;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A partition's lock, and the writers of its generations, none of which outlives it. Thread-safe. */
public final class LockedPartition implements Closeable {
    private final WriterResources resources;
    private final StoreDirectory store;
    private final TopicPartition name;
    private final TopicSettings settings;
    private final Closeable lock;
    private final boolean archives;
    private final List<GenerationDirectory> directories = new ArrayList<>();
    private final Map<Integer, LogWriter> open = new HashMap<>();
    private final Object maintenance = new Object();
    private volatile boolean closed;

    /**
     * Takes over the lock, and finds the generations.
     *
     * @param archives whether the settings are the topic's lasting ones, as those of a one-off tool are not
     */
    LockedPartition(
            WriterResources resources,
            StoreDirectory store,
            TopicPartition name,
            TopicSettings settings,
            Closeable lock,
            boolean archives)
            throws IOException {
        this.resources = resources;
        this.store = store;
        this.name = name;
        this.settings = settings;
        this.lock = lock;
        this.archives = archives;
        try {
            directories.addAll(store.generations(name));
        } catch (IOException | RuntimeException e) {
            Closeables.closeAfter(e, lock);
            throw e;
        }
    }

    /** Recovers the newest generation. The older ones wait until maintenance needs them. */
    synchronized LogWriter openNewest() throws IOException {
        LogWriter newest = open(directories.get(directories.size() - 1));
        if (archives && !BucketMemo.guardedBy(newest.state()).equals(settings.remoteUrl())) {
            // The newest goes last, so that its mark stands for all.
            for (LogWriter log : writers()) {
                markBucket(log);
            }
        }
        return marked(newest);
    }

    synchronized LogWriter start(int generation) throws IOException {
        GenerationDirectory directory = store.generation(name, generation);
        store.disk().createDirectory(directory.path());
        directories.add(directory);
        return marked(open(directory));
    }

    private LogWriter marked(LogWriter log) throws IOException {
        PolicyMark.save(log, settings.compacts(), archives);
        if (archives) {
            markBucket(log);
        }
        return log;
    }

    private void markBucket(LogWriter log) throws IOException {
        Optional<String> url = settings.remoteUrl();
        if (!BucketMemo.guardedBy(log.state()).equals(url)) {
            log.change(state -> BucketMemo.marking(state, url));
        }
        if (url.isPresent()) {
            BucketMemo.saveUrl(log.directory(), url.get());
            UploadState.recover(log.directory(), url.get(), log.state().lastOffset() + 1);
        }
    }

    private LogWriter open(GenerationDirectory directory) throws IOException {
        LogWriter log = new LogWriter(resources, directory, settings);
        open.put(directory.generation(), log);
        return log;
    }

    /** The writer of each generation, oldest first. There are none once the partition is closed. */
    public synchronized List<LogWriter> writers() throws IOException {
        List<LogWriter> logs = new ArrayList<>();
        for (GenerationDirectory directory : directories()) {
            logs.add(writer(directory));
        }
        return logs;
    }

    /** The directory of each generation, oldest first. There are none once the partition is closed. */
    public synchronized List<GenerationDirectory> directories() {
        return closed ? List.of() : List.copyOf(directories);
    }

    /** One generation's writer. The generation is recovered if need be. */
    public synchronized LogWriter writer(GenerationDirectory directory) throws IOException {
        checkLocked();
        LogWriter log = open.get(directory.generation());
        // If the newest has failed, that is for the appending thread to find out.
        boolean newest = directory.equals(directories.get(directories.size() - 1));
        return log == null || (log.isClosed() && !newest) ? open(directory) : log;
    }

    /** Closes one generation's writer, if it has one, so that the next is a new one. Nothing may be appending. */
    public synchronized void closeWriter(GenerationDirectory directory) throws IOException {
        LogWriter log = open.remove(directory.generation());
        if (log != null) {
            log.close();
        }
    }

    /** Whether a generation has a writer that has not failed. */
    public synchronized boolean hasWriter(GenerationDirectory directory) {
        LogWriter log = open.get(directory.generation());
        return log != null && !log.isClosed();
    }

    /** Changes the files of a generation that has no writer. The lock is held meanwhile. */
    public synchronized void withoutWriter(GenerationDirectory directory, IoRunnable change) throws IOException {
        checkLocked();
        if (hasWriter(directory)) {
            throw new IllegalStateException(directory + " has a writer.");
        }
        change.run();
    }

    /** Runs work that removes or replaces segments, while no other such work runs. Appends go on meanwhile. */
    public <T> T maintain(IoCallable<T> work) throws IOException {
        synchronized (maintenance) {
            return work.call();
        }
    }

    private void checkLocked() throws IOException {
        if (closed) {
            throw new IOException("The writer of " + name + " is closed.");
        }
    }

    /** The partition. */
    public TopicPartition name() {
        return name;
    }

    /** The settings in force for the partition. */
    public TopicSettings settings() {
        return settings;
    }

    /** What the partition shares with the others of its store. */
    public WriterResources resources() {
        return resources;
    }

    /** Whether the lock has been released. */
    public boolean isClosed() {
        return closed;
    }

    @Override
    public synchronized void close() throws IOException {
        if (!closed) {
            closed = true;
            Closeables.closeAll(
                    Stream.concat(open.values().stream(), Stream.of(lock)).toList());
        }
    }
}
