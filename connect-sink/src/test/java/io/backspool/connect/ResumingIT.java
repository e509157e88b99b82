package io.backspool.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.Archive;
import io.backspool.cluster.Broker;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(SharedCluster.Resolver.class)
class ResumingIT {
    private final SharedCluster shared;
    private final Broker broker;

    ResumingIT(SharedCluster shared) {
        this.shared = shared;
        broker = shared.cluster().broker();
    }

    @Test
    void archiveEqualsTheCommittedTopicAfterTheWorkerIsKilledMidstream() throws Exception {
        try (ArchivedTopic topic = new ArchivedTopic(shared, "killed", 3, Map.of())) {
            topic.startConnector(
                    Map.of("tasks.max", "2", "segment.bytes", "100000", "source.check.interval.ms", "2000"));
            AtomicBoolean producing = new AtomicBoolean(true);
            CompletableFuture<Integer> aborted = CompletableFuture.supplyAsync(() -> transactions("killed", producing));
            try {
                topic.await(
                        "get under way",
                        () -> topic.committed().values().stream()
                                        .filter(offset -> offset > 500)
                                        .count()
                                == 3);
                shared.worker().kill();
            } finally {
                producing.set(false);
            }
            assertThat(aborted.get()).isPositive();
            List<ArchivedRecord> source = topic.source();
            List<ArchivedRecord> survivors = topic.archived();
            assertThat(survivors).hasSizeLessThan(source.size());
            topic.committed()
                    .forEach((partition, next) -> assertThat(survivors)
                            .as("the last committed record of %s", partition)
                            .anyMatch(record ->
                                    record.partition() == partition.partition() && record.offset() >= next - 1));

            shared.worker().restart();
            topic.awaitCommitted();

            assertThat(topic.archived()).isEqualTo(source);
            try (Archive archive = Archive.open(topic.store())) {
                assertThat(archive.partitions())
                        .hasSize(3)
                        .allSatisfy(partition -> assertThat(partition.notes()).isEmpty());
            }
        }
    }

    @Test
    void wipedStoreIsFilledAgainThoughTheGroupHasCommitted() throws IOException {
        Orders orders = new Orders("wiped", 1);
        try (ArchivedTopic topic = new ArchivedTopic(shared, "wiped", 1, Map.of())) {
            broker.produce(orders.next(100));
            topic.startConnector(Map.of());
            topic.awaitCommitted();
            topic.stopConnector();
            Files.move(topic.store(), topic.store().resolveSibling("wiped-before"));
            assertThat(topic.committed()).containsValue(100L);

            broker.produce(orders.next(20));
            shared.worker().resume("wiped");
            topic.awaitCommitted();
            assertThat(topic.archived()).hasSize(120).isEqualTo(topic.source());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"store", "group"})
    void groupThatWasRewoundCausesNoDuplicates(String resumeFrom) throws IOException {
        String name = "rewound-" + resumeFrom;
        Orders orders = new Orders(name, 1);
        try (ArchivedTopic topic = new ArchivedTopic(shared, name, 1, Map.of())) {
            broker.produce(orders.next(100));
            topic.startConnector(Map.of("resume.from", resumeFrom));
            topic.awaitCommitted();
            topic.stopConnector();
            // The broker refuses until the stopped task's consumer has left the group.
            topic.await(
                    "leave its group",
                    () -> broker.admin()
                            .alterConsumerGroupOffsets(
                                    "connect-" + name, Map.of(new TopicPartition(name, 0), new OffsetAndMetadata(50)))
                            .all()
                            .toCompletionStage()
                            .handle((done, refusal) -> refusal == null)
                            .toCompletableFuture()
                            .join());
            assertThat(topic.committed()).containsValue(50L);

            broker.produce(orders.next(50));
            shared.worker().resume(name);
            topic.awaitCommitted();
            assertThat(topic.archived()).hasSize(150).isEqualTo(topic.source());
        }
    }

    /** Aborts every third transaction, commits a last one when told to stop, and returns how many it aborted. */
    private int transactions(String topic, AtomicBoolean producing) {
        Orders orders = new Orders(topic, 3);
        int aborted = 0;
        try (Producer<byte[], byte[]> producer = broker.producer(Map.of("transactional.id", topic))) {
            producer.initTransactions();
            boolean last = false;
            for (int i = 0; !last; i++) {
                last = !producing.get();
                producer.beginTransaction();
                orders.next(90).forEach(producer::send);
                producer.flush();
                if (i % 3 == 1 && !last) {
                    producer.abortTransaction();
                    aborted++;
                } else {
                    producer.commitTransaction();
                }
            }
            // A commit returns before its markers are written, and the next transaction waits for them.
            producer.beginTransaction();
            orders.next(3).forEach(producer::send);
            producer.flush();
            producer.abortTransaction();
        }
        return aborted;
    }
}
