package io.backspool.connect.internal;

import io.backspool.connect.internal.SharedMBeans.Gauge;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.MDC;

/**
 * What a task runs beside its archiving if {@code source.admin} is set: a thread for topic IDs, one for snapshots, and
 * their JMX metrics, which cover a connector's tasks in a worker.
 */
final class SourceAdmin implements AutoCloseable {
    /** A thread that is stuck, as in a DNS lookup, is left to end by itself. */
    private static final long STOP_WAIT_MILLIS = 250;

    private static final SharedMBeans<SourceAdmin> BEANS = new SharedMBeans<>(
            "snapshots",
            List.of(
                    new Gauge<>(
                            "last-snapshot-age-ms",
                            "The time since the last good snapshot, or -1 if another worker takes them",
                            tasks -> tasks.stream()
                                    .mapToLong(task -> task.snapshots.ageMillis())
                                    .max()
                                    .orElse(-1)),
                    sum("snapshots-total", "Good snapshots", task -> task.snapshots.taken()),
                    sum("snapshot-errors-total", "Snapshots that failed", task -> task.snapshots.failures()),
                    sum("topic-id-errors-total", "Lookups of topic IDs that failed", task -> task.ids.failures())));

    /** The work of one thread. */
    interface Job extends Runnable {
        /** Tells it to end, just before its thread is interrupted. */
        void stop();
    }

    private final String beanName;
    private final TopicIdFetcher ids;
    private final SnapshotTaker snapshots;
    private final List<Thread> threads;

    /** Starts the threads, which get the caller's context class loader, as Kafka's clients need for their plugins. */
    SourceAdmin(
            SourceAdminConfig config,
            Path store,
            TopicIdFetcher ids,
            Supplier<Map<TopicPartition, Long>> appended,
            InstantSource clock) {
        this.ids = ids;
        snapshots = new SnapshotTaker(config, store, appended, clock);
        beanName = BEANS.name(config.connectorName());
        threads = List.of(start("backspool-topic-ids", ids), start("backspool-snapshots", snapshots));
        BEANS.join(beanName, this);
    }

    private static Thread start(String name, Runnable work) {
        Map<String, String> logContext = MDC.getCopyOfContextMap();
        Thread thread = new Thread(
                () -> {
                    // The worker's log then names the connector and the task.
                    if (logContext != null) {
                        MDC.setContextMap(logContext);
                    }
                    work.run();
                },
                name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private static Gauge<SourceAdmin> sum(String name, String description, ToLongFunction<SourceAdmin> share) {
        return new Gauge<>(
                name, description, tasks -> tasks.stream().mapToLong(share).sum());
    }

    @Override
    public void close() {
        BEANS.leave(beanName, this);
        ids.stop();
        snapshots.stop();
        threads.forEach(Thread::interrupt);
        try {
            for (Thread thread : threads) {
                thread.join(STOP_WAIT_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
