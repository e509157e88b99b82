package io.backspool.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.cluster.Broker;
import io.backspool.cluster.Worker;
import io.backspool.internal.log.ManifestNote;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Note;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Offsets that a task never receives: which of them are gaps, and which are not. */
@ExtendWith(SharedCluster.Resolver.class)
class SkippedOffsetsIT {
    private static final Map<String, String> QUICK_FETCHES = Map.of("consumer.override.fetch.max.wait.ms", "50");

    private final SharedCluster shared;
    private final Broker broker;
    private final Worker worker;

    SkippedOffsetsIT(SharedCluster shared) {
        this.shared = shared;
        broker = shared.cluster().broker();
        worker = shared.worker();
    }

    @ParameterizedTest
    @ValueSource(strings = {"store", "group"})
    void jumpIsStillAGapAfterTheTaskRestarts(String resumeFrom) throws Exception {
        String name = "jumped-" + resumeFrom;
        Orders orders = new Orders(name, 1);
        try (ArchivedTopic topic = new ArchivedTopic(shared, name, 1, Map.of())) {
            broker.produce(orders.next(100));
            topic.startConnector(with("resume.from", resumeFrom, "source.check.interval.ms", "3600000"));
            topic.awaitCommitted();
            worker.pause(name);
            // A fetch that was under way at the pause may take the first of these, but not the rest.
            broker.produce(orders.next(1));
            broker.produce(orders.next(1_099));
            topic.trim(1_100);
            worker.resume(name);
            topic.awaitCommitted();
            topic.restartTask();
            broker.produce(orders.next(1));
            topic.awaitCommitted();

            List<ArchivedRecord> archived = topic.archived();
            assertThat(archived).hasSizeBetween(201, 202);
            assertThat(topic.notes())
                    .filteredOn(note -> note.kind() == Note.Kind.GAP)
                    .containsExactly(new ManifestNote(Note.Kind.GAP, archived.size() - 101, 1_099));
        }
    }

    @Test
    void sourceTrimmedPastTheGroupWhileNoTaskRunsLeavesAGapInTheNextStore() throws Exception {
        String name = "trimmed-group";
        Orders orders = new Orders(name, 1);
        try (ArchivedTopic topic = new ArchivedTopic(shared, name, 1, Map.of())) {
            broker.produce(orders.next(50));
            Map<String, String> settings = with("resume.from", "group");
            Map<String, String> elsewhere = new HashMap<>(settings);
            elsewhere.put("store.dir", shared.store(name + "-before").toString());
            topic.startConnector(elsewhere);
            topic.awaitCommitted();
            topic.stopConnector();
            broker.produce(orders.next(50));
            topic.trim(80);

            settings.putAll(ExampleSettings.of(name, name, topic.store()));
            worker.putConnector(name, settings);
            worker.resume(name);
            topic.awaitCommitted();
            assertThat(topic.archived()).isEqualTo(topic.source());
            assertThat(topic.notes()).containsExactly(new ManifestNote(Note.Kind.GAP, 50, 79));
        }
    }

    @Test
    void checkOfACompactedTopicReadsLittleAndNotesNothing() throws Exception {
        String name = "hot-keys";
        int cold = Boolean.getBoolean("backspool.full") ? 500_000 : 20_000;
        AlterConfigOp eager =
                new AlterConfigOp(new ConfigEntry("log.cleaner.backoff.ms", "200"), AlterConfigOp.OpType.SET);
        broker.admin()
                .incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.BROKER, ""), List.of(eager)))
                .all()
                .get();
        Map<String, String> compacted =
                Map.of("cleanup.policy", "compact", "segment.ms", "200", "min.cleanable.dirty.ratio", "0");
        try (ArchivedTopic topic = new ArchivedTopic(shared, name, 1, compacted)) {
            broker.produce(keyed(name, "cold", cold));
            broker.produce(keyed(name, "hot", 10));
            topic.startConnector(with("source.check.interval.ms", "3600000"));
            topic.awaitCommitted();
            // The check after a restart makes the last record, of a hot key, the mark.
            topic.restartTask();
            broker.produce(keyed(name, "hot", 10));
            topic.awaitCommitted();
            topic.stopConnector();
            topic.await("compact the archived hot keys away", () -> {
                broker.produce(keyed(name, "hot", 10));
                return topic.source().get(cold).offset() >= cold + 20;
            });

            worker.resume(name);
            topic.awaitCommitted();
            assertThat(topic.notes()).isEmpty();
            List<ArchivedRecord> source = topic.source();
            assertThat(topic.archived()).endsWith(source.get(source.size() - 1));
            assertThat(WorkerBeans.read(worker.pid(), shared.dir()))
                    .filteredOn(line -> line.contains("connector=" + name) && line.contains("sink-record-read-total="))
                    .singleElement()
                    .satisfies(line -> assertThat(Double.parseDouble(line.substring(line.lastIndexOf('=') + 1)))
                            .isLessThan(5_000));
        }
    }

    @Test
    void filteredRecordsAreCommittedAndTheirExpiryLeavesNoNote() throws Exception {
        String name = "filtered";
        try (ArchivedTopic topic = new ArchivedTopic(shared, name, 1, Map.of())) {
            topic.startConnector(with(
                    "transforms", "drop",
                    "transforms.drop.type", "org.apache.kafka.connect.transforms.Filter",
                    "transforms.drop.predicate", "tombstone",
                    "predicates", "tombstone",
                    "predicates.tombstone.type", "org.apache.kafka.connect.transforms.predicates.RecordIsTombstone"));
            ProducerRecord<byte[], byte[]> kept = new ProducerRecord<>(name, new byte[1]);
            ProducerRecord<byte[], byte[]> dropped = new ProducerRecord<>(name, null);
            broker.produce(List.of(kept, dropped, dropped));
            broker.produce(List.of(dropped, kept, dropped, dropped, kept, dropped, dropped, dropped));
            topic.awaitCommitted();
            topic.stopConnector();
            topic.trim(11);
            broker.produce(List.of(kept));

            worker.resume(name);
            topic.awaitCommitted();
            assertThat(topic.archived()).extracting(ArchivedRecord::offset).containsExactly(0L, 4L, 7L, 11L);
            assertThat(topic.notes()).isEmpty();
        }
    }

    @Test
    void expiredMarkerIsAnUnverifiedJoinAndAnExpiredAbortedTransactionIsAGap() throws Exception {
        String name = "quiet-transactions";
        Orders orders = new Orders(name, 1);
        try (ArchivedTopic topic = new ArchivedTopic(shared, name, 1, Map.of());
                Producer<byte[], byte[]> producer = broker.producer(Map.of("transactional.id", name))) {
            producer.initTransactions();
            transact(producer, orders, true);
            transact(producer, orders, false);
            transact(producer, orders, true);
            awaitRecords(topic, 6);
            topic.startConnector(QUICK_FETCHES);
            topic.awaitCommitted();

            topic.stopConnector();
            transact(producer, orders, true);
            awaitRecords(topic, 9);
            topic.trim(12);
            worker.resume(name);
            topic.awaitCommitted();
            Note join = new ManifestNote(Note.Kind.UNVERIFIED_JOIN, 11, 11);
            assertThat(topic.notes()).containsExactly(join);

            topic.stopConnector();
            transact(producer, orders, false);
            transact(producer, orders, true);
            awaitRecords(topic, 6);
            topic.trim(20);
            worker.resume(name);
            topic.awaitCommitted();
            assertThat(topic.archived()).hasSize(12);
            assertThat(topic.notes())
                    .filteredOn(note -> note.kind() == Note.Kind.GAP)
                    .containsExactly(new ManifestNote(Note.Kind.GAP, 15, 19));
        }
    }

    /** Takes four offsets: three records and a marker. */
    private static void transact(Producer<byte[], byte[]> producer, Orders orders, boolean commit) {
        producer.beginTransaction();
        orders.next(3).forEach(producer::send);
        producer.flush();
        if (commit) {
            producer.commitTransaction();
        } else {
            producer.abortTransaction();
        }
    }

    /** A commit returns before its marker is written. */
    private static void awaitRecords(ArchivedTopic topic, int count) {
        topic.await("see the markers", () -> topic.source().size() == count);
    }

    private static List<ProducerRecord<byte[], byte[]>> keyed(String topic, String prefix, int keys) {
        return IntStream.range(0, keys)
                .mapToObj(key -> new ProducerRecord<>(topic, (prefix + key).getBytes(UTF_8), new byte[1]))
                .toList();
    }

    private static Map<String, String> with(String... namesAndValues) {
        Map<String, String> settings = new HashMap<>(QUICK_FETCHES);
        for (int i = 0; i < namesAndValues.length; i += 2) {
            settings.put(namesAndValues[i], namesAndValues[i + 1]);
        }
        return settings;
    }
}
