package io.backspool.connect;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.backspool.cluster.Broker;
import io.backspool.cluster.ConnectorStatus;
import io.backspool.cluster.Worker;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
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
        }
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
