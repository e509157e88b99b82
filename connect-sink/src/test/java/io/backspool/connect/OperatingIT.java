package io.backspool.connect;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.backspool.cluster.Broker;
import io.backspool.cluster.ConnectorStatus;
import io.backspool.cluster.Worker;
import io.backspool.internal.log.ManifestNote;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Note;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedCluster.Resolver.class)
class OperatingIT {
    /** Only a tombstone gets through this converter as bytes. */
    private static final Map<String, String> TEXT_VALUES =
            Map.of("strict.validation", "false", "value.converter", "org.apache.kafka.connect.storage.StringConverter");

    private final SharedCluster shared;
    private final Broker broker;
    private final Worker worker;

    OperatingIT(SharedCluster shared) {
        this.shared = shared;
        broker = shared.cluster().broker();
        worker = shared.worker();
    }

    @Test
    void theWorkersJmxServerHasTheMetrics() throws Exception {
        try (ArchivedTopic topic = new ArchivedTopic(shared, "measured", 1, Map.of())) {
            broker.produce(new Orders("measured", 1).next(40));
            topic.startConnector(Map.of());
            topic.awaitCommitted();

            String partition = "io.backspool:type=partition,connector=measured,topic=measured,partition=0 ";
            String store = "io.backspool:type=store,connector=measured ";
            assertThat(WorkerBeans.read(worker.pid(), shared.dir()))
                    .contains(
                            partition + "records-total=40",
                            partition + "last-offset=39",
                            partition + "segments=1",
                            partition + "gaps=0",
                            partition + "generation=0",
                            partition + "paused=0",
                            store + "paused-partitions=0",
                            store + "cleaner-errors-total=0")
                    .anyMatch(line -> line.matches(partition + "stored-bytes=[1-9]\\d*"))
                    .anyMatch(line -> line.matches(store + "free-bytes=[1-9]\\d*"));
        }
    }

    @Test
    void recordsThatAreNotBytesGoToTheDeadLetterQueue() throws IOException {
        try (ArchivedTopic topic = new ArchivedTopic(shared, "errant", 1, Map.of())) {
            broker.produce(new Orders("errant", 1).next(40));
            Map<String, String> settings = new HashMap<>(TEXT_VALUES);
            settings.put("errors.tolerance", "all");
            settings.put("errors.deadletterqueue.topic.name", "errant-letters");
            settings.put("errors.deadletterqueue.topic.replication.factor", "1");
            topic.startConnector(settings);
            topic.awaitCommitted();

            assertThat(topic.archived()).extracting(ArchivedRecord::offset).containsExactly(16L, 33L);
            assertThat(broker.readCommitted("errant-letters"))
                    .extracting(letter -> letter.value())
                    .containsExactlyElementsOf(topic.source().stream()
                            .map(ArchivedRecord::value)
                            .filter(Objects::nonNull)
                            .toList());
            assertThat(topic.notes()).containsExactly(gap(0, 15), gap(17, 32), gap(34, 39));
        }
    }

    @Test
    void rejectedRecordThatIsTooLargeForTheDeadLetterQueueIsNotedInTheStore() throws IOException {
        String name = "oversized";
        try (ArchivedTopic topic = new ArchivedTopic(shared, name, 1, Map.of("max.message.bytes", "4000000"));
                Producer<byte[], byte[]> producer = broker.producer(Map.of("max.request.size", "4000000"))) {
            Stream.of(null, new byte[2 << 20], null)
                    .map(value -> new ProducerRecord<byte[], byte[]>(name, value))
                    .forEach(producer::send);
            producer.flush();
            Map<String, String> settings = new HashMap<>(TEXT_VALUES);
            settings.put("errors.tolerance", "all");
            settings.put("errors.deadletterqueue.topic.name", "oversized-letters");
            settings.put("errors.deadletterqueue.topic.replication.factor", "1");
            topic.startConnector(settings);
            topic.awaitCommitted();

            assertThat(broker.readCommitted("oversized-letters")).isEmpty();
            assertThat(topic.archived()).extracting(ArchivedRecord::offset).containsExactly(0L, 2L);
            assertThat(topic.notes()).containsExactly(gap(1, 1));
        }
    }

    @Test
    void recordWithANegativeTimestampFailsTheTaskUntilTheManualsLineIsAdded() throws IOException {
        String name = "negative";
        Orders orders = new Orders(name, 1);
        try (ArchivedTopic topic = new ArchivedTopic(shared, name, 1, Map.of())) {
            topic.startConnector(Map.of());
            broker.produce(orders.next(5));
            RawProducer.send(broker, name, -86_400_000);
            broker.produce(orders.next(5));
            Optional<String> failure = await().atMost(1, MINUTES)
                    .until(() -> worker.status(name).flatMap(ConnectorStatus::failure), Optional::isPresent);
            assertThat(failure.orElseThrow()).contains("Invalid record timestamp -86400000");

            String[] line = Files.readAllLines(Path.of("../docs/operating.md")).stream()
                    .filter(text -> text.startsWith("consumer.override.interceptor.classes="))
                    .findFirst()
                    .orElseThrow()
                    .split("=", -1);
            Map<String, String> settings = ExampleSettings.of(name, name, topic.store());
            settings.put(line[0], line[1]);
            worker.putConnector(name, settings);
            await().atMost(1, MINUTES).until(() -> topic.committed().containsValue(11L));
            // The check after a restart fetches the record again.
            topic.restartTask();
            broker.produce(orders.next(1));
            topic.await("commit", () -> topic.committed().containsValue(12L));

            assertThat(topic.archived())
                    .extracting(ArchivedRecord::offset)
                    .containsExactly(0L, 1L, 2L, 3L, 4L, 6L, 7L, 8L, 9L, 10L, 11L);
            assertThat(topic.notes()).containsExactly(gap(5, 5));
        }
    }

    @Test
    void taskThatIsPausedAndResumedWhileItStartsGoesOn() throws IOException {
        String name = "woken";
        Orders orders = new Orders(name, 3);
        try (ArchivedTopic topic = new ArchivedTopic(shared, name, 3, Map.of())) {
            topic.startConnector(Map.of());
            for (int round = 0; round < 5; round++) {
                broker.produce(orders.next(30));
                topic.restartTask();
                for (int i = 0; i < 6; i++) {
                    worker.request("PUT", "/connectors/woken/pause", null);
                    worker.request("PUT", "/connectors/woken/resume", null);
                }
                broker.produce(orders.next(30));
                topic.awaitCommitted();
            }
            assertThat(topic.archived()).hasSize(300).isEqualTo(topic.source());
            assertThat(topic.notes()).isEmpty();
        }
    }

    @Test
    void riskySettingsAreWarnedOfInTheWorkersLog() throws IOException {
        String name = "risky";
        try (ArchivedTopic topic = new ArchivedTopic(shared, name, 1, Map.of())) {
            topic.startConnector(Map.of(
                    "topics", "",
                    "topics.regex", "risky|connect-.*",
                    "consumer.override.enable.auto.commit", "true"));
            assertThat(worker.log().lines().filter(line -> line.contains("WARN")))
                    .anyMatch(line -> line.contains("topics.regex=risky|connect-.*") && line.contains("secrets"))
                    .anyMatch(line -> line.contains("enable.auto.commit=true") && line.contains("fsynced"));
        }
    }

    private static Note gap(long first, long last) {
        return new ManifestNote(Note.Kind.GAP, first, last);
    }

    @Test
    void recordThatIsNotBytesFailsATaskWithNoReporter() throws IOException {
        try (ArchivedTopic topic = new ArchivedTopic(shared, "unreported", 1, Map.of())) {
            topic.startConnector(TEXT_VALUES);
            broker.produce(new Orders("unreported", 1).next(1));
            Optional<String> failure = await().atMost(1, MINUTES)
                    .until(() -> worker.status("unreported").flatMap(ConnectorStatus::failure), Optional::isPresent);
            assertThat(failure.orElseThrow()).contains("offset 0 of unreported-0", "only bytes can be archived");
        }
    }

    @Test
    void offsetsCanBeAlteredOnlyIfTasksStartFromThem() throws IOException {
        Map<String, Object> change = Map.of(
                "offsets",
                List.of(Map.of(
                        "partition", Map.of("kafka_topic", "altered", "kafka_partition", 0),
                        "offset", Map.of("kafka_offset", 30))));
        try (ArchivedTopic topic = new ArchivedTopic(shared, "altered", 1, Map.of())) {
            Orders orders = new Orders("altered", 1);
            broker.produce(orders.next(10));
            topic.startConnector(Map.of());
            topic.awaitCommitted();
            topic.stopConnector();
            broker.produce(orders.next(40));
            assertThatThrownBy(() -> worker.request("PATCH", "/connectors/altered/offsets", change))
                    .hasMessageContainingAll("would have no effect", "resume.from=group");
            assertThat(topic.committed()).containsValue(10L);

            Map<String, String> settings = ExampleSettings.of("altered", "altered", topic.store());
            settings.put("resume.from", "group");
            worker.putConnector("altered", settings);
            worker.request("PATCH", "/connectors/altered/offsets", change);
            worker.resume("altered");
            topic.awaitCommitted();
            assertThat(topic.archived())
                    .isEqualTo(topic.source().stream()
                            .filter(record -> record.offset() < 10 || record.offset() >= 30)
                            .toList());
        }
    }
}
