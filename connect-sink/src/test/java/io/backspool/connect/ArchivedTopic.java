package io.backspool.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.Archive;
import io.backspool.Bucket;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.cluster.Broker;
import io.backspool.cluster.Worker;
import io.backspool.clusterstate.internal.Snapshot;
import io.backspool.clusterstate.internal.SnapshotHistory;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Note;
import io.backspool.model.Order;
import io.backspool.model.PartitionSummary;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** A topic on the shared cluster, with a connector and a store of the same name. */
final class ArchivedTopic implements AutoCloseable {
    private final String name;
    private final Broker broker;
    private final Worker worker;
    private final Path store;

    ArchivedTopic(SharedCluster shared, String name, int partitions, Map<String, String> topicSettings) {
        this.name = name;
        broker = shared.cluster().broker();
        worker = shared.worker();
        store = shared.store(name);
        broker.createTopic(name, partitions, topicSettings);
    }

    Path store() {
        return store;
    }

    void startConnector(Map<String, String> extra) throws IOException {
        Map<String, String> settings = ExampleSettings.of(name, name, store);
        settings.putAll(extra);
        worker.putConnector(name, settings);
        worker.awaitRunning(name);
    }

    /** Stops the connector, and waits until its tasks are gone. Its group's offsets stay. */
    void stopConnector() {
        worker.request("PUT", "/connectors/" + name + "/stop", null);
        await("stop", () -> worker.status(name).orElseThrow().tasks().isEmpty());
    }

    void restartTask() {
        worker.request("POST", "/connectors/" + name + "/tasks/0/restart", null);
    }

    /** Moves the start of partition 0, which is all that a consumer sees of retention. */
    void trim(long start) throws InterruptedException, ExecutionException {
        broker.admin()
                .deleteRecords(Map.of(new TopicPartition(name, 0), RecordsToDelete.beforeOffset(start)))
                .all()
                .get();
    }

    Map<TopicPartition, Long> committed() {
        return broker.committedOffsets("connect-" + name);
    }

    void await(String goal, BooleanSupplier condition) {
        worker.await(name, goal, condition);
    }

    /** Waits until the connector has committed all of the topic. */
    void awaitCommitted() {
        Map<TopicPartition, Long> ends = new HashMap<>();
        source().forEach(record -> ends.put(new TopicPartition(name, record.partition()), record.offset() + 1));
        await("commit " + ends, () -> committed().entrySet().containsAll(ends.entrySet()));
    }

    /** Waits until the worker's metrics say that the bucket has all of the topic. */
    void awaitUploaded() {
        Map<Integer, Long> lasts = new HashMap<>();
        source().forEach(record -> lasts.put(record.partition(), record.offset()));
        lasts.forEach((partition, last) -> await(
                "upload offset " + last + " of partition " + partition,
                () -> partitionMetric(partition, "uploaded-offset") == last));
    }

    /** An attribute of a partition's bean, or {@link Long#MIN_VALUE} if the worker has no such bean. */
    long partitionMetric(int partition, String attribute) {
        return metric("partition,connector=" + name + ",topic=" + name + ",partition=" + partition + " " + attribute);
    }

    /** Likewise of the store's bean. */
    long storeMetric(String attribute) {
        return metric("store,connector=" + name + " " + attribute);
    }

    private long metric(String typeAndAttribute) {
        String prefix = "io.backspool:type=" + typeAndAttribute + "=";
        try {
            return WorkerBeans.read(
                            worker.pid(),
                            Files.createTempDirectory(worker.logFile().getParent(), "beans"))
                    .stream()
                    .filter(line -> line.startsWith(prefix))
                    .mapToLong(line -> Long.parseLong(line.substring(prefix.length())))
                    .findFirst()
                    .orElse(Long.MIN_VALUE);
        } catch (Exception e) {
            throw new IllegalStateException("The worker's beans cannot be read.", e);
        }
    }

    /** What a read_committed consumer reads, by partition and offset. */
    List<ArchivedRecord> source() {
        return broker.readCommitted(name).stream().map(ArchivedTopic::convert).toList();
    }

    /** What the store holds, by partition and offset. */
    List<ArchivedRecord> archived() {
        return archived(Query.allTopics());
    }

    List<ArchivedRecord> archived(Query query) {
        if (!Files.exists(store.resolve(name + "-0/manifest"))) {
            return List.of();
        }
        try (Archive archive = Archive.open(store);
                Replay replay = archive.replay(query.order(Order.OFFSET))) {
            return replay.stream().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** What a bucket holds, by partition and offset. Its replay must give no warning. */
    List<ArchivedRecord> uploaded(String url) throws IOException {
        List<String> warnings = new ArrayList<>();
        try (Archive archive = Archive.open(List.of(Bucket.at(url).path()), warnings::add);
                Replay replay = archive.replay(Query.allTopics().order(Order.OFFSET))) {
            List<ArchivedRecord> records = replay.stream().toList();
            assertThat(warnings).isEmpty();
            return records;
        }
    }

    List<PartitionSummary> generations() {
        try (Archive archive = Archive.open(store)) {
            return archive.partitions();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Optional<Snapshot> latestSnapshot() {
        try (Archive archive = Archive.open(store)) {
            return SnapshotHistory.of(archive).latest();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The notes on every partition and generation. */
    List<Note> notes() throws IOException {
        try (Archive archive = Archive.open(store)) {
            return archive.partitions().stream()
                    .flatMap(partition -> partition.notes().stream())
                    .toList();
        }
    }

    private static ArchivedRecord convert(ConsumerRecord<byte[], byte[]> record) {
        TimestampType type = switch (record.timestampType()) {
            case LOG_APPEND_TIME -> TimestampType.LOG_APPEND;
            case CREATE_TIME, NO_TIMESTAMP_TYPE ->
                record.timestamp() == -1 ? TimestampType.UNKNOWN : TimestampType.CREATE;
        };
        ArchivedRecord.Builder builder = ArchivedRecord.builder(record.topic(), record.partition())
                .offset(record.offset())
                .timestamp(record.timestamp(), type)
                .key(record.key())
                .value(record.value());
        record.headers().forEach(header -> builder.header(header.key(), header.value()));
        return builder.build();
    }

    @Override
    public void close() {
        if (worker.status(name).isPresent()) {
            worker.deleteConnector(name);
        }
    }
}
