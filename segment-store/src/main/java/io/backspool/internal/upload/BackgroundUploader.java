package io.backspool.internal.upload;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.config.BucketAddress;
import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.config.TopicSettings;
import io.backspool.internal.config.UploadSettings;
import io.backspool.internal.io.BackgroundThreads;
import io.backspool.internal.log.BucketMemo;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.log.UploadState;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.model.BackspoolException;
import java.io.Closeable;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a task's buckets up to date. It uploads the task's own partitions and the store's snapshots on the interval, and
 * also what any task has left behind in the store. Archiving never waits for it, but for a moment when a partition opens.
 */
public final class BackgroundUploader implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundUploader.class);
    private static final int THREADS = 8;
    private static final int JOIN_THREADS = 16;
    /** After so long, a partition with a backlog lets the others have their turn. */
    private static final long TURN_NANOS = TimeUnit.SECONDS.toNanos(10);
    /** A task stops waiting for its catalogs once none has come for so long. */
    private static final long JOIN_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(5);
    /** The same for an empty store, which would otherwise read its whole topic again. */
    private static final long EMPTY_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private static final long LOCK_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long LOCK_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    /** Connect gives a task five seconds to stop. */
    private static final long CLOSE_WAIT_NANOS = TimeUnit.SECONDS.toNanos(3);
    /** After so many failures in a row the bucket is away, and the other partitions wait for the next round. */
    private static final int MAX_FAILURES = 8;

    private static final long LEFTOVER_MILLIS = 5_000;

    private final StoreDirectory store;
    private final StoreSettings settings;
    private final InstantSource clock;
    private final Uploader uploader;
    private final UploadFailures failures;
    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, BackgroundThreads.threads("backspool-upload"));
    private final Executor uploads = BackgroundThreads.pool("backspool-upload", THREADS);
    private final Executor joins = BackgroundThreads.pool("backspool-upload", JOIN_THREADS);
    private final Map<TopicPartition, UploadedPartition> own = new ConcurrentHashMap<>();
    /** The uploads that wait or run, by partition and URL, with whether each has been asked for since it began. */
    private final Map<List<Object>, Boolean> queued = new ConcurrentHashMap<>();

    private final Map<List<Object>, Long> dueMillis = new ConcurrentHashMap<>();
    private final long roundMillis;
    private volatile long joinedNanos;
    /** Whether the task is stopping, so that no merge may hold up its last records. */
    private volatile boolean stopping;

    private volatile boolean closed;

    /** An uploader that does nothing until it is started, and nothing at all if no topic has a bucket. */
    public BackgroundUploader(StoreDirectory store, StoreSettings settings, InstantSource clock) {
        this.store = store;
        this.settings = settings;
        this.clock = clock;
        uploader = new Uploader(store, clock);
        failures = new UploadFailures(clock);
        roundMillis = settings.uploads().stream()
                .mapToLong(topic ->
                        Math.min(requireNonNull(topic.upload()).intervalMillis(), topic.retentionCheckIntervalMillis()))
                .min()
                .orElse(0);
    }

    /** Starts the rounds. */
    @SuppressWarnings("FutureReturnValueIgnored") // A round reports its own failures.
    public void start() {
        if (roundMillis > 0) {
            timer.scheduleWithFixedDelay(this::round, roundMillis, roundMillis, TimeUnit.MILLISECONDS);
        }
    }

    /** Takes in a partition that the task has locked, if it has a bucket, and sets out to read its catalog. */
    public Optional<UploadedPartition> open(TopicPartition name) {
        TopicSettings topic = settings.forTopic(name.topic());
        UploadSettings upload = topic.upload();
        if (upload == null) {
            return Optional.empty();
        }
        UploadedPartition partition = new UploadedPartition(this, name, upload, clock);
        own.put(name, partition);
        joinedNanos = System.nanoTime();

        Uploader.Job job = new Uploader.Job(name, topic, upload, Uploader.Purpose.JOIN);
        joins.execute(() -> {
            Optional<UploadResult> result = attempt(job);
            if (result.isPresent()) {
                joinedNanos = System.nanoTime();
            }
            partition.joining.complete(result);
        });
        return Optional.of(partition);
    }

    /** Waits for a partition's catalog, for as long as any keep coming. */
    Optional<UploadResult> await(Future<Optional<UploadResult>> joining, boolean isEmpty) throws IOException {
        while (true) {
            long left = joinedNanos + (isEmpty ? EMPTY_PATIENCE_NANOS : JOIN_PATIENCE_NANOS) - System.nanoTime();
            try {
                return joining.get(Math.max(0, left), TimeUnit.NANOSECONDS);
            } catch (TimeoutException e) {
                if (left <= 0) {
                    return Optional.empty();
                }
            } catch (ExecutionException e) {
                throw new IOException(e.getCause());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return Optional.empty();
            }
        }
    }

    /** Lets a partition go, and uploads its last records. */
    void release(UploadedPartition partition) {
        if (own.remove(partition.name(), partition)) {
            submit(partition.name(), partition.upload(), Uploader.Purpose.RECORDS);
        }
    }

    /** Queues all that is due, in a random order, so that a few partitions that always fail cannot starve the rest. */
    private void round() {
        try {
            failures.startRound();
            List<TopicPartition> partitions = new ArrayList<>(store.partitions());
            Collections.shuffle(partitions);
            boolean leftovers = isDue(List.of("leftovers"), LEFTOVER_MILLIS);
            for (TopicPartition name : partitions) {
                TopicSettings topic = settings.forTopic(name.topic());
                UploadSettings upload = topic.upload();
                UploadedPartition partition = own.get(name);
                if (LocalGeneration.isSnapshots(name)) {
                    submitSnapshots(name, false);
                } else if (partition != null) {
                    submitOwn(partition, topic);
                } else if (upload != null && leftovers && isLeftBehind(name, upload)) {
                    submit(name, upload, Uploader.Purpose.RECORDS);
                }
            }
        } catch (IOException | RuntimeException | Error e) {
            failures.report(store.path().toString(), null, e);
        }
    }

    /** Runs a round in which all is due, and waits for it. */
    public void uploadNow() {
        awaitIdle(Long.MAX_VALUE);
        dueMillis.clear();
        round();
        awaitIdle(Long.MAX_VALUE);
    }

    private void submitOwn(UploadedPartition partition, TopicSettings topic) {
        TopicPartition name = partition.name();
        if (queued.containsKey(key(name, partition.upload()))) {
            return;
        }
        if (!partition.hasSeenCatalog()) {
            submit(name, partition.upload(), Uploader.Purpose.JOIN);
        } else if (isDue(List.of(name), topic.retentionCheckIntervalMillis())) {
            submit(name, partition.upload(), Uploader.Purpose.RETENTION);
        } else if (isDue(key(name, partition.upload()), partition.upload().intervalMillis())) {
            submit(name, partition.upload(), Uploader.Purpose.RECORDS);
        }
    }

    private void submitSnapshots(TopicPartition name, boolean now) {
        for (TopicSettings topic : settings.uploads()) {
            UploadSettings upload = requireNonNull(topic.upload());
            if (now || isDue(key(name, upload), upload.intervalMillis())) {
                submit(name, upload, Uploader.Purpose.RECORDS);
            }
        }
    }

    /** Half a round early is on time, or a round that comes a moment too soon would double the interval. */
    private boolean isDue(List<Object> what, long intervalMillis) {
        long now = clock.millis();
        Long last = dueMillis.get(what);
        boolean due = last == null || Math.abs(now - last) >= intervalMillis - roundMillis / 2;
        if (due) {
            dueMillis.put(what, now);
        }
        return due;
    }

    /** Whether a connector has had the partition with this bucket, and no task has uploaded it for a while. */
    private boolean isLeftBehind(TopicPartition name, UploadSettings upload) {
        try {
            List<GenerationDirectory> generations = store.generations(name);
            if (generations.isEmpty()) {
                return false;
            }
            GenerationDirectory newest = generations.get(generations.size() - 1);
            long idleMillis = clock.millis()
                    - UploadState.read(newest, upload.bucket().url()).uploadedMillis();
            return Math.abs(idleMillis) >= 2 * upload.intervalMillis()
                    && BucketMemo.guardedBy(newest)
                            .equals(Optional.of(upload.bucket().url()));
        } catch (IOException | BackspoolException e) {
            failures.report(name.toString(), null, e);
            return false;
        }
    }

    private static List<Object> key(TopicPartition name, UploadSettings upload) {
        return List.of(name, upload.bucket().url());
    }

    /** Queues an upload. One that is running may have read the store already, so it is run again. */
    void submit(TopicPartition name, UploadSettings upload, Uploader.Purpose purpose) {
        if (!closed && queued.put(key(name, upload), true) == null) {
            uploads.execute(() -> runQueued(new Uploader.Job(name, settings.forTopic(name.topic()), upload, purpose)));
        }
    }

    private void runQueued(Uploader.Job job) {
        List<Object> key = key(job.partition(), job.upload());
        queued.put(key, false);
        boolean unfinished = attempt(job).filter(result -> !result.finished()).isPresent();
        if (unfinished || !queued.remove(key, false)) {
            uploads.execute(() -> runQueued(job));
        }
    }

    /** Runs an upload, unless the bucket has been given up for this round or another uploader keeps the lock. */
    private Optional<UploadResult> attempt(Uploader.Job job) {
        long start = System.nanoTime();
        try {
            while (!closed
                    && failures.inARow(job.upload().bucket()) < MAX_FAILURES
                    && System.nanoTime() - start < LOCK_PATIENCE_NANOS) {
                Optional<UploadResult> result = run(job);
                if (result.isPresent()) {
                    return result;
                }
                LockSupport.parkNanos(LOCK_RETRY_NANOS);
            }
        } catch (IOException | RuntimeException | Error e) {
            if (!closed) {
                failures.report(job.partition().toString(), job.upload().bucket(), e);
            }
        }
        return Optional.empty();
    }

    private Optional<UploadResult> run(Uploader.Job job) throws IOException {
        long startMillis = clock.millis();
        long start = System.nanoTime();
        UploadedPartition partition = own.get(job.partition());
        Optional<UploadResult> result = uploader.run(job, () -> stopping || System.nanoTime() - start > TURN_NANOS);
        result.ifPresent(done -> {
            failures.succeeded(job.upload().bucket(), done);
            if (partition != null) {
                partition.uploaded(done, startMillis);
            }
        });
        return result;
    }

    /** Whether the last upload to a bucket has failed. */
    public boolean isAway(BucketAddress bucket) {
        return failures.inARow(bucket) > 0;
    }

    Uploader uploader() {
        return uploader;
    }

    /** How many uploads have failed. Any thread may ask. */
    public long failures() {
        return failures.count();
    }

    /** Waits until no upload is queued, for so long at most, and says whether none is. */
    private boolean awaitIdle(long nanos) {
        long start = System.nanoTime();
        while (!queued.isEmpty()
                && System.nanoTime() - start < nanos
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        }
        return queued.isEmpty();
    }

    /** Gives the last uploads a moment. Close the partitions first. What is left, the next owner fetches from Kafka. */
    @Override
    public void close() throws IOException {
        stopping = true;
        timer.shutdownNow();
        try {
            if (roundMillis > 0) {
                store.partitions().stream()
                        .filter(LocalGeneration::isSnapshots)
                        .forEach(name -> submitSnapshots(name, true));
                if (!awaitIdle(CLOSE_WAIT_NANOS)) {
                    LOG.warn(
                            "The last records of {} partitions are not uploaded yet, and stay in {}",
                            queued.size(),
                            store.path());
                }
            }
        } finally {
            closed = true;
            uploader.close();
        }
    }
}
