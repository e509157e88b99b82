package io.backspool.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.ArchiveWriter;
import io.backspool.Query;
import io.backspool.cluster.Broker;
import io.backspool.cluster.Worker;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Partitions that come to a task, leave it, or cannot be opened. */
@ExtendWith(SharedCluster.Resolver.class)
class AssignmentIT {
    private final SharedCluster shared;
    private final Broker broker;
    private final Worker worker;

    AssignmentIT(SharedCluster shared) {
        this.shared = shared;
        broker = shared.cluster().broker();
        worker = shared.worker();
    }

    @ParameterizedTest
    @ValueSource(classes = {RangeAssignor.class, CooperativeStickyAssignor.class})
    void twoPartitionsGoOnWhileTheThirdIsRevoked(Class<?> assignor) throws IOException {
        String name = "revoked-" + assignor.getSimpleName();
        Orders orders = new Orders(name, 3);
        try (ArchivedTopic topic = new ArchivedTopic(shared, name, 3, Map.of())) {
            broker.produce(orders.next(30));
            topic.startConnector(Map.of("consumer.override.partition.assignment.strategy", assignor.getName()));
            topic.awaitCommitted();

            try (Consumer<byte[], byte[]> rival = rival(name, assignor)) {
                topic.await("give up a partition", () -> {
                    rival.poll(Duration.ofMillis(50));
                    return !rival.assignment().isEmpty();
                });
                assertThat(rival.assignment()).hasSize(1);
                int revoked = rival.assignment().iterator().next().partition();
                broker.produce(orders.next(30));
                topic.await(
                        "commit the other two",
                        () -> Collections.frequency(topic.committed().values(), 20L) == 2);
                assertThat(topic.archived())
                        .isEqualTo(topic.source().stream()
                                .filter(record -> record.partition() != revoked || record.offset() < 10)
                                .toList());
                // Another task can write the partition only if this one has let go of its lock.
                try (ArchiveWriter writer = ArchiveWriter.open(topic.store(), Map.of())) {
                    assertThat(writer.partition(name, revoked).nextOffset()).isEqualTo(10);
                }
            }

            topic.awaitCommitted();
            assertThat(topic.archived()).hasSize(60).isEqualTo(topic.source());
            assertThat(topic.notes()).isEmpty();
        }
    }

    @Test
    void partitionsMoveBetweenTasksMidstreamWithoutLossOrDuplicates() throws IOException {
        Orders orders = new Orders("rescaled", 3);
        try (ArchivedTopic topic = new ArchivedTopic(shared, "rescaled", 3, Map.of())) {
            for (int tasks : new int[] {1, 3, 2}) {
                int before = topic.archived().size();
                topic.startConnector(Map.of("tasks.max", Integer.toString(tasks)));
                topic.await("archive with " + tasks + " tasks", () -> {
                    broker.produce(orders.next(30));
                    return worker.status("rescaled").orElseThrow().tasks().size() == tasks
                            && topic.archived().size() > before + 300;
                });
            }
            topic.awaitCommitted();
            assertThat(topic.archived()).isEqualTo(topic.source());
            assertThat(topic.notes()).isEmpty();
        }
    }

    @Test
    void lockedPartitionWaitsForItsLockWhileTheOtherGoesOn() throws IOException {
        try (ArchivedTopic topic = new ArchivedTopic(shared, "locked", 2, Map.of())) {
            broker.produce(new Orders("locked", 2).next(40));
            try (ArchiveWriter other = ArchiveWriter.open(topic.store(), Map.of())) {
                other.partition("locked", 0);
                topic.startConnector(Map.of());
                topic.await("commit the free partition", () -> topic.committed().containsValue(20L));

                assertThat(topic.committed()).doesNotContainEntry(new TopicPartition("locked", 0), 20L);
                assertThat(topic.archived()).hasSize(20).allMatch(record -> record.partition() == 1);
                assertThat(worker.log().lines())
                        .anyMatch(line -> line.contains("locked-0 is paused") && line.contains("LockedException"));
            }
            topic.awaitCommitted();
            assertThat(topic.archived()).hasSize(40).isEqualTo(topic.source());
        }
    }

    @Test
    void patternTakesInATopicThatIsCreatedLater() throws IOException {
        try (ArchivedTopic topic = new ArchivedTopic(shared, "pattern.a", 1, Map.of());
                ArchivedTopic unmatched = new ArchivedTopic(shared, "pattern-b", 1, Map.of())) {
            broker.produce(new Orders("pattern.a", 1).next(20));
            broker.produce(new Orders("pattern-b", 1).next(20));
            Map<String, String> settings = ExampleSettings.of("pattern.a", "", topic.store());
            settings.remove("topics");
            settings.put("topics.regex", "pattern\\..*");
            settings.put("consumer.override.metadata.max.age.ms", "250");
            worker.putConnector("pattern.a", settings);
            topic.awaitCommitted();

            try (ArchivedTopic later = new ArchivedTopic(shared, "pattern.c", 1, Map.of())) {
                broker.produce(new Orders("pattern.c", 1).next(30));
                topic.await("commit the new topic", () -> topic.committed().containsValue(30L));
                assertThat(topic.archived(Query.topics("pattern.a"))).isEqualTo(topic.source());
                assertThat(topic.archived(Query.topics("pattern.c"))).isEqualTo(later.source());
                assertThat(topic.archived()).hasSize(50).doesNotContainAnyElementsOf(unmatched.source());
            }
        }
    }

    /** Joins the connector's group and commits nothing. Its ID sorts last, so a range gives it the smaller share. */
    private Consumer<byte[], byte[]> rival(String name, Class<?> assignor) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                broker.bootstrapServers(),
                "group.id",
                "connect-" + name,
                "client.id",
                "rival",
                "enable.auto.commit",
                "false",
                "heartbeat.interval.ms",
                "100",
                "partition.assignment.strategy",
                assignor.getName());
        Consumer<byte[], byte[]> rival =
                new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        rival.subscribe(List.of(name));
        return rival;
    }
}
