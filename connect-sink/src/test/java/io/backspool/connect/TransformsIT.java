package io.backspool.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.cluster.Broker;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedCluster.Resolver.class)
class TransformsIT {
    private static final String TRANSFORMS = "org.apache.kafka.connect.transforms.";

    private final SharedCluster shared;
    private final Broker broker;

    TransformsIT(SharedCluster shared) {
        this.shared = shared;
        broker = shared.cluster().broker();
    }

    @Test
    void renamedTopicIsFiledAndCommittedUnderItsOriginalName() throws IOException {
        try (ArchivedTopic topic = new ArchivedTopic(shared, "routed", 1, Map.of())) {
            broker.produce(new Orders("routed", 1).next(50));
            topic.startConnector(Map.of(
                    "transforms", "route",
                    "transforms.route.type", TRANSFORMS + "RegexRouter",
                    "transforms.route.regex", "(.*)",
                    "transforms.route.replacement", "renamed-$1"));
            topic.awaitCommitted();

            assertThat(topic.committed()).isEqualTo(Map.of(new TopicPartition("routed", 0), 50L));
            assertThat(topic.archived()).isEqualTo(topic.source());
        }
    }

    @Test
    void transformedRecordsAreNotTakenForAChangedSourceOnceTheTransformIsGone() throws IOException {
        Orders orders = new Orders("stripped", 1);
        try (ArchivedTopic topic = new ArchivedTopic(shared, "stripped", 1, Map.of())) {
            broker.produce(orders.next(50));
            topic.startConnector(Map.of(
                    "transforms", "strip",
                    "transforms.strip.type", TRANSFORMS + "DropHeaders",
                    "transforms.strip.headers", "trace"));
            topic.awaitCommitted();
            List<ArchivedRecord> stripped = topic.archived();
            assertThat(stripped).hasSize(50).allMatch(record -> record.headers().isEmpty());

            topic.stopConnector();
            broker.produce(orders.next(20));
            shared.worker().putConnector("stripped", ExampleSettings.of("stripped", "stripped", topic.store()));
            shared.worker().resume("stripped");
            topic.awaitCommitted();

            assertThat(topic.archived())
                    .isEqualTo(Stream.concat(
                                    stripped.stream(), topic.source().stream().skip(50))
                            .toList());
            assertThat(topic.notes()).isEmpty();
        }
    }
}
