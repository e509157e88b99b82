package io.backspool.internal.lifecycle;

import io.backspool.internal.disk.Background;
import io.backspool.internal.disk.IoStep;
import io.backspool.internal.writer.Generations;
import io.backspool.internal.writer.IndexMending;
import io.backspool.internal.writer.LogWriter;
import io.backspool.internal.writer.PartitionWriter;
import java.io.IOException;
import java.time.InstantSource;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks after open partitions on a background thread: it mends their indexes, and applies their retention policies. */
public final class Cleaner implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Cleaner.class);
    private static final long CLOSE_WAIT_SECONDS = 3;

    private final InstantSource clock;
    private final AtomicLong errors = new AtomicLong();
    private final ScheduledThreadPoolExecutor executor = new ScheduledThreadPoolExecutor(
            1, Background.threads("backspool-cleaner"), new ThreadPoolExecutor.DiscardPolicy());

    /** A cleaner with no partitions. Its thread starts with the first. */
    public Cleaner(InstantSource clock) {
        this.clock = clock;
        executor.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    }

    /** Checks all of a partition's indexes and cleans it now, and then cleans it on its interval until it closes. */
    public void add(PartitionWriter writer) {
        Generations partition = writer.generations();
        Retention retention = retention(partition);
        executor.execute(() -> {
            onEach(partition, log -> IndexMending.mend(partition, log));
            check(partition, retention);
        });
    }

    /** Cleans a partition on its interval until it closes, starting one interval from now. */
    public void addLater(PartitionWriter writer) {
        schedule(writer.generations(), retention(writer.generations()));
    }

    private Retention retention(Generations partition) {
        return new Retention(
                partition.settings(),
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

    private void check(Generations partition, Retention retention) {
        onEach(partition, log -> {
            log.tick();
            retention.apply(partition, log);
        });
        schedule(partition, retention);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A check reports its own failures.
    private void schedule(Generations partition, Retention retention) {
        if (!partition.isClosed()) {
            long interval = partition.settings().retentionCheckIntervalMillis();
            executor.schedule(() -> check(partition, retention), interval, TimeUnit.MILLISECONDS);
        }
    }

    private void onEach(Generations partition, Chore chore) {
        attempt(partition, () -> partition.all().forEach(log -> attempt(partition, () -> chore.run(log))));
    }

    /** No failure ends the thread: the next check tries again. */
    private void attempt(Generations partition, IoStep step) {
        try {
            step.run();
        } catch (IOException | RuntimeException | Error e) {
            if (!partition.isClosed()) {
                errors.incrementAndGet();
                LOG.error(
                        "Cleaning {} failed, and will be tried again at the next check: {}",
                        partition.name(),
                        e.getMessage(),
                        e);
            }
        }
    }

    /** How often looking after a partition has failed. */
    public long errors() {
        return errors.get();
    }

    /** Ends the thread. Close the partitions first: that is what stops a pass that is under way. */
    @Override
    public void close() {
        executor.shutdown();
        try {
            if (!executor.awaitTermination(CLOSE_WAIT_SECONDS, TimeUnit.SECONDS)) {
                LOG.warn("A retention policy is still busy. What it decides will be ignored");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private interface Chore {
        void run(LogWriter log) throws IOException;
    }
}
