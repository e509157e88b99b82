package io.backspool.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.cluster.Broker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedCluster.Resolver.class)
class RetentionIT {
    private final SharedCluster shared;
    private final Broker broker;

    RetentionIT(SharedCluster shared) {
        this.shared = shared;
        broker = shared.cluster().broker();
    }

    @Test
    void oldRecordsExpireAndAreNotFetchedAgain() throws IOException {
        try (ArchivedTopic topic = new ArchivedTopic(shared, "expiring", 1, Map.of("retention.ms", "-1"))) {
            broker.produce(new Orders("expiring", 1).next(100));
            topic.startConnector(
                    Map.of("segment.ms", "500", "retention.ms", "86400000", "retention.check.interval.ms", "200"));
            topic.awaitCommitted();
            Path partition = topic.store().resolve("expiring-0");
            topic.await(
                    "delete the log with its indexes",
                    () -> Stream.of(Objects.requireNonNull(partition.toFile().list()))
                            .noneMatch(name -> name.startsWith("00000000000000000000.")));
            assertThat(topic.archived()).isEmpty();

            topic.stopConnector();
            broker.produce(List.of(new ProducerRecord<>("expiring", "fresh".getBytes(UTF_8))));
            shared.worker().resume("expiring");
            topic.awaitCommitted();
            assertThat(topic.archived()).isEqualTo(topic.source().subList(100, 101));
        }
    }

    @Test
    void compactionKeepsTheLastValueOfEachKey() throws IOException {
        try (ArchivedTopic topic = new ArchivedTopic(shared, "squeezed", 1, Map.of())) {
            broker.produce(IntStream.range(0, 1_000)
                    .mapToObj(i -> new ProducerRecord<>(
                            "squeezed", ("key-" + i % 10).getBytes(UTF_8), ("value-" + i).getBytes(UTF_8)))
                    .toList());
            topic.startConnector(Map.of(
                    "cleanup.policy",
                    "compact",
                    "segment.bytes",
                    "2000",
                    "segment.ms",
                    "500",
                    "min.cleanable.dirty.ratio",
                    "0",
                    "retention.check.interval.ms",
                    "200"));
            topic.awaitCommitted();
            topic.await("compact", () -> topic.archived().size() <= 10);
            assertThat(topic.archived()).isEqualTo(topic.source().subList(990, 1_000));
        }
    }
}
