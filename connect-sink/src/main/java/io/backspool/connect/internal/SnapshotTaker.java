package io.backspool.connect.internal;

import io.backspool.clusterstate.internal.ClientSettings;
import io.backspool.clusterstate.internal.ClusterConnection;
import io.backspool.clusterstate.internal.Poll;
import io.backspool.clusterstate.internal.SnapshotRecorder;
import io.backspool.clusterstate.internal.SnapshotWriter;
import io.backspool.model.LockedException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a connector's snapshots on the thread that runs it. Every task has one, and the one that gets the lock of the
 * connector's snapshot partition does the work for that store.
 */
final class SnapshotTaker implements SourceAdmin.Job {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotTaker.class);
    private static final long ELECTION_MILLIS = 2_000;
    private static final int MAX_REMEMBERED_WARNINGS = 1_000;

    /** How long the task's consumer may take to join its group, and how often the group is asked meanwhile. */
    private static final long JOIN_MILLIS = 30_000;

    private static final long JOIN_CHECK_MILLIS = 500;

    private final SourceAdminConfig config;
    private final Supplier<Map<TopicPartition, Long>> archived;
    private final InstantSource clock;
    private final SnapshotRecorder recorder;
    private final SameClusterCheck sameCluster;
    private final JobFailures failures;
    private final Set<String> warnings = new HashSet<>();
    private final AtomicLong taken = new AtomicLong();
    private final long startMillis;
    private volatile boolean stopped;

    /** Whether another task has the lock. */
    private volatile boolean standby;

    /** The time of the last good snapshot, or else of taking on the job. */
    private volatile long goodMillis;

    /** A job that learns from {@code archived} the last offsets that its task has appended. */
    SnapshotTaker(
            SourceAdminConfig config, Path store, Supplier<Map<TopicPartition, Long>> archived, InstantSource clock) {
        this.config = config;
        this.archived = archived;
        this.clock = clock;
        ClientSettings client = config.newClient();
        SnapshotWriter.Identity identity = new SnapshotWriter.Identity(
                "connector:" + config.connectorName(), Set.of(config.group()), config.retentionMillis());
        recorder = new SnapshotRecorder(store, identity, client, clock, this::warnOnce);
        sameCluster = new SameClusterCheck(config);
        failures = new JobFailures("Snapshots", client, clock);
        startMillis = clock.millis();
        goodMillis = startMillis;
    }

    @Override
    public void run() {
        try (recorder) {
            while (!stopped) {
                try {
                    Thread.sleep(attempt());
                } catch (InterruptedException e) {
                    stopped = true;
                }
            }
            // Kafka's clients do not close in good order on an interrupted thread.
            Thread.interrupted();
        } catch (IOException | RuntimeException e) {
            LOG.warn("The snapshots did not close cleanly: {}", e.getClass().getName());
        }
    }

    /** Returns how long to wait for the next. */
    private long attempt() {
        try {
            return takeSnapshot();
        } catch (LockedException e) {
            standby = true;
            goodMillis = clock.millis();
            return Math.min(ELECTION_MILLIS, config.intervalMillis());
        } catch (IOException | RuntimeException | LinkageError e) {
            if (stopped) {
                return 0;
            }
            standby = false;
            // A client that has lost its cluster would go on logging.
            recorder.disconnect();
            return failures.failed(e);
        }
    }

    private long takeSnapshot() throws IOException {
        long start = System.nanoTime();
        recorder.lock();
        standby = false;
        ClusterConnection cluster = recorder.connection();
        if (!sameCluster.hasOwnGroup(cluster)) {
            if (clock.millis() - startMillis < JOIN_MILLIS && archived.get().isEmpty()) {
                return JOIN_CHECK_MILLIS;
            }
            // Asked again, since the consumer may have joined and delivered in between.
            if (!sameCluster.hasOwnGroup(cluster)) {
                throw sameCluster.lacksOwnGroup(cluster);
            }
        }
        Map<TopicPartition, Long> offsets = archived.get();
        Poll poll = recorder.record(config.topics(), config.pattern());
        sameCluster.checkOffsets(cluster, poll, offsets);
        poll.warnings().forEach(this::warnOnce);
        if (poll.isPartial()) {
            failures.report("are incomplete", String.join(" ", poll.snapshot().problems()));
        } else {
            failures.succeeded();
            goodMillis = clock.millis();
            taken.incrementAndGet();
        }
        long spent = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
        // A cluster that takes longer than the interval to answer still gets a rest.
        return Math.max(config.intervalMillis() - spent, config.intervalMillis() / 10);
    }

    private void warnOnce(String warning) {
        if (warnings.size() >= MAX_REMEMBERED_WARNINGS) {
            warnings.clear();
        }
        if (warnings.add(warning)) {
            LOG.warn("Snapshots: {}", warning);
        }
    }

    @Override
    public void stop() {
        stopped = true;
    }

    /** The time since the last good snapshot, or -1 if another task has the job. Any thread may ask. */
    long ageMillis() {
        return standby ? -1 : Math.max(0, clock.millis() - goodMillis);
    }

    long taken() {
        return taken.get();
    }

    long failures() {
        return failures.count();
    }
}
