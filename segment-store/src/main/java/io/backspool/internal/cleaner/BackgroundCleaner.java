package io.backspool.internal.cleaner;

import io.backspool.internal.io.BackgroundThreads;
import io.backspool.internal.io.Closeables;
import io.backspool.internal.io.IoRunnable;
import io.backspool.internal.log.IndexRebuilder;
import io.backspool.internal.log.LockedPartition;
import io.backspool.internal.log.LogWriter;
import io.backspool.internal.log.PartitionWriter;
import io.backspool.internal.log.StoreWriter;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.model.LockedException;
import java.io.IOException;
import java.time.InstantSource;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The writer's log cleaner thread: it applies open partitions' retention policies, repacks their segments, and rebuilds bad indexes. */
public final class BackgroundCleaner implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundCleaner.class);
    private static final long CLOSE_WAIT_SECONDS = 3;

    private final InstantSource clock;
    private final AtomicLong errors = new AtomicLong();
    private final ScheduledThreadPoolExecutor executor = new ScheduledThreadPoolExecutor(
            1, BackgroundThreads.threads("backspool-cleaner"), new ThreadPoolExecutor.DiscardPolicy());
    private final RepackQueue repacks = new RepackQueue(executor);

    /** A cleaner with no partitions. Its thread starts with the first. */
    public BackgroundCleaner(InstantSource clock) {
        this.clock = clock;
        executor.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    }

    /** Cleans a partition now, and then on its interval until it closes. All of its indexes are checked meanwhile. */
    public void add(PartitionWriter writer) {
        LockedPartition partition = writer.partition();
        RetentionEnforcer retention = retention(partition);
        executor.execute(() -> {
            check(partition, retention);
            for (GenerationDirectory directory : partition.directories()) {
                if (partition.hasWriter(directory)) {
                    attempt(
                            partition,
                            () -> checkIndexes(
                                    partition,
                                    new IndexRebuilder(partition, partition.writer(directory), /* checksums= */ true)));
                }
            }
        });
    }

    /** Each segment goes to the back of the queue, so that a large archive holds up no partition's retention. */
    private void checkIndexes(LockedPartition partition, IndexRebuilder indexes) {
        executor.execute(() -> attempt(partition, () -> {
            if (indexes.next()) {
                checkIndexes(partition, indexes);
            }
        }));
    }

    /**
     * Deletes the expired segments of a partition whose writer has failed or cannot be opened. This takes no free
     * space. It runs on the caller's thread, so that the lock is free again for the caller's next try.
     */
    public void cleanPaused(StoreWriter store, TopicPartition name) {
        try {
            if (store.has(name)) {
                try (LockedPartition partition = store.lock(name)) {
                    RetentionEnforcer retention = retention(partition);
                    for (GenerationDirectory directory : partition.directories()) {
                        attempt(partition, () -> retention.applyWithoutWriter(partition, directory));
                    }
                }
            }
        } catch (LockedException e) {
            LOG.debug("{} is left to the writer that has it", name, e);
        } catch (IOException | RuntimeException e) {
            report(name, e);
        }
    }

    /** Cleans a partition on its interval until it closes, starting one interval from now. */
    public void addLater(PartitionWriter writer) {
        schedule(writer.partition(), retention(writer.partition()));
    }

    private RetentionEnforcer retention(LockedPartition partition) {
        return new RetentionEnforcer(
                partition.settings().newLocalRetentionPolicies(),
                clock,
                false,
                step -> LOG.info(
                        "The policy '{}' removed {} records from {} in generation {}, within offsets {} to {}",
                        step.policy(),
                        step.records(),
                        partition.name(),
                        step.generation(),
                        step.firstOffset(),
                        step.lastOffset()));
    }

    private void check(LockedPartition partition, RetentionEnforcer retention) {
        for (GenerationDirectory directory : partition.directories()) {
            attempt(partition, () -> clean(partition, directory, retention));
        }
        schedule(partition, retention);
    }

    private void clean(LockedPartition partition, GenerationDirectory directory, RetentionEnforcer retention)
            throws IOException {
        try {
            LogWriter log = partition.writer(directory);
            log.tick();
            retention.apply(partition, log);
            repacks.offer(partition, log);
        } catch (IOException | RuntimeException e) {
            if (!partition.hasWriter(directory)) {
                Closeables.closeAfter(e, () -> retention.applyWithoutWriter(partition, directory));
            }
            throw e;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A check reports its own failures.
    private void schedule(LockedPartition partition, RetentionEnforcer retention) {
        if (!partition.isClosed()) {
            long interval = partition.settings().retentionCheckIntervalMillis();
            executor.schedule(() -> check(partition, retention), interval, TimeUnit.MILLISECONDS);
        }
    }

    /** No failure ends the thread: the next check tries again. */
    private void attempt(LockedPartition partition, IoRunnable step) {
        try {
            partition.maintain(() -> {
                step.run();
                return true;
            });
        } catch (IOException | RuntimeException | Error e) {
            if (!partition.isClosed()) {
                report(partition.name(), e);
            }
        }
    }

    private void report(TopicPartition name, Throwable failure) {
        errors.incrementAndGet();
        LOG.error(
                "Cleaning {} failed, and will be tried again at the next check: {}",
                name,
                failure.getMessage(),
                failure);
    }

    /** How often a partition's maintenance has failed. */
    public long errors() {
        return errors.get();
    }

    /** Ends the thread. Close the partitions first: that is what stops a pass that is under way. */
    @Override
    public void close() {
        // An executor that has had no task has no thread, and needs none for this.
        if (executor.getPoolSize() > 0) {
            executor.execute(repacks::close);
        }
        executor.shutdown();
        try {
            if (!executor.awaitTermination(CLOSE_WAIT_SECONDS, TimeUnit.SECONDS)) {
                LOG.warn("A retention policy is still busy. What it decides will be ignored");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
