package io.backspool.connect.internal;

import io.backspool.connect.internal.SharedMBeans.Gauge;
import io.backspool.internal.ingest.IngestStore;
import io.backspool.internal.ingest.IngestStore.BudgetStats;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.TopicPartition;

/**
 * A task's JMX metrics: those of its partitions, and its share of the store's, which sum a connector's tasks in a
 * worker.
 */
final class TaskMetrics implements AutoCloseable {
    private static final SharedMBeans<TaskMetrics> BEANS = new SharedMBeans<>(
            "store",
            List.of(
                    new Gauge<>(
                            "free-bytes",
                            "The space that the worker can still use on the store's disk",
                            tasks -> tasks.get(tasks.size() - 1).store.toFile().getUsableSpace()),
                    sum("paused-partitions", "Partitions that wait for a lock or the disk", TaskMetrics::paused),
                    sum(
                            "cleaner-errors-total",
                            "Failures of retention, compaction and index checks",
                            task -> task.ingest.cleanerErrors()),
                    sum("upload-errors-total", "Uploads to a bucket that failed", task -> task.ingest.uploadFailures()),
                    new Gauge<>(
                            "upload-lag-ms",
                            "The most by which the upload of any partition is behind, or -1 without a bucket",
                            tasks -> tasks.stream()
                                    .flatMap(task -> task.partitions.values().stream())
                                    .mapToLong(PartitionMetrics::uploadLagMillis)
                                    .max()
                                    .orElse(-1)),
                    latest("stored-bytes", "The logs and indexes of the whole store", BudgetStats::storedBytes),
                    latest(
                            "oldest-timestamp",
                            "The oldest time that is kept, in the topics that store.max.bytes does not spare",
                            BudgetStats::oldestMillis),
                    new Gauge<>(
                            "over-budget-bytes",
                            "The bytes beyond store.max.bytes that cannot be deleted",
                            tasks -> tasks.stream()
                                    .mapToLong(task -> task.ingest.budgetStats().excessBytes())
                                    .max()
                                    .orElse(0))));

    private final String connector;
    private final Path store;
    private final InstantSource clock;
    private final IngestStore ingest;
    private final Map<TopicPartition, PartitionMetrics> partitions = new ConcurrentHashMap<>();

    /** Publishes the metrics until they are closed. */
    TaskMetrics(SinkConfig config, InstantSource clock, IngestStore ingest) {
        connector = config.connectorName();
        store = config.storeDir();
        this.clock = clock;
        this.ingest = ingest;
        BEANS.join(BEANS.name(connector), this);
    }

    private static Gauge<TaskMetrics> sum(String name, String description, ToLongFunction<TaskMetrics> share) {
        return new Gauge<>(
                name, description, tasks -> tasks.stream().mapToLong(share).sum());
    }

    /** Each task measures the whole store, so the last to have done so knows best. */
    private static Gauge<TaskMetrics> latest(String name, String description, ToLongFunction<BudgetStats> figure) {
        return new Gauge<>(
                name,
                description,
                tasks -> figure.applyAsLong(tasks.stream()
                        .map(task -> task.ingest.budgetStats())
                        .max(Comparator.comparingLong(BudgetStats::checkedMillis))
                        .orElseThrow()));
    }

    /** A partition's metrics, which are published from the first call until it is revoked. */
    PartitionMetrics of(TopicPartition id) {
        return partitions.computeIfAbsent(id, key -> new PartitionMetrics(connector, key, clock));
    }

    void revoked(TopicPartition id) {
        PartitionMetrics metrics = partitions.remove(id);
        if (metrics != null) {
            metrics.close();
        }
    }

    Map<TopicPartition, Long> appendedOffsets() {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        partitions.forEach((id, metrics) -> metrics.appendedOffset().ifPresent(offset -> offsets.put(id, offset)));
        return offsets;
    }

    private long paused() {
        return partitions.values().stream().filter(PartitionMetrics::isPaused).count();
    }

    @Override
    public void close() {
        List.copyOf(partitions.keySet()).forEach(this::revoked);
        BEANS.leave(BEANS.name(connector), this);
    }
}
