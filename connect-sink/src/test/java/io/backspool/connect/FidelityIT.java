package io.backspool.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.cluster.Broker;
import io.backspool.cluster.ClusterException;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Header;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedCluster.Resolver.class)
class FidelityIT {
    private static final byte[] EMPTY = {};

    private final SharedCluster shared;
    private final Broker broker;

    FidelityIT(SharedCluster shared) {
        this.shared = shared;
        broker = shared.cluster().broker();
    }

    @Test
    void nullsEmptiesHeadersAndMissingTimestampsComeBackAsTheyWere() throws Exception {
        List<Header> headers = List.of(
                Header.of("a", null),
                Header.of("b", EMPTY),
                Header.of("c", bytes("1")),
                Header.of("c", bytes("2")),
                Header.of("agent", bytes("007")),
                Header.of("price", bytes("1.10")),
                Header.of("word", bytes("null")),
                Header.of("raw", new byte[] {(byte) 0xff, (byte) 0xfe}));
        ProducerRecord<byte[], byte[]> withHeaders = new ProducerRecord<>("odd", bytes("v"));
        headers.forEach(header -> withHeaders.headers().add(header.name(), header.value()));
        try (ArchivedTopic topic = new ArchivedTopic(shared, "odd", 1, Map.of())) {
            broker.produce(List.of(
                    new ProducerRecord<>("odd", null, null),
                    new ProducerRecord<>("odd", null, EMPTY),
                    new ProducerRecord<>("odd", EMPTY, null),
                    new ProducerRecord<>("odd", EMPTY, EMPTY),
                    withHeaders,
                    withoutTimestamp("odd")));
            topic.startConnector(Map.of());
            topic.awaitCommitted();

            List<ArchivedRecord> archived = topic.archived();
            assertThat(archived).isEqualTo(topic.source());
            assertThat(archived.subList(0, 4)).map(ArchivedRecord::key).containsExactly(null, null, EMPTY, EMPTY);
            assertThat(archived.subList(0, 4)).map(ArchivedRecord::value).containsExactly(null, EMPTY, null, EMPTY);
            assertThat(archived.get(4).headers()).isEqualTo(headers);
            assertThat(archived.get(5).timestamp()).isEqualTo(-1);
            assertThat(archived.get(5).timestampType()).isEqualTo(TimestampType.UNKNOWN);
        }
    }

    @Test
    void brokerTimestampsKeepTheirType() throws IOException {
        try (ArchivedTopic topic =
                new ArchivedTopic(shared, "stamped", 1, Map.of("message.timestamp.type", "LogAppendTime"))) {
            broker.produce(List.of(new ProducerRecord<>("stamped", bytes("a"))));
            broker.produce(List.of(new ProducerRecord<>("stamped", bytes("b"))));
            topic.startConnector(Map.of());
            topic.awaitCommitted();
            assertThat(topic.archived())
                    .isEqualTo(topic.source())
                    .map(ArchivedRecord::timestampType)
                    .containsExactly(TimestampType.LOG_APPEND, TimestampType.LOG_APPEND);
        }
    }

    @Test
    void workerRefusesAConnectorThatWouldNotBeFaithfulAndPrintsTheLinesToAdd() {
        Path store = shared.dir().resolve("refused");
        Map<String, String> bare = Map.of(
                "connector.class",
                BackspoolSinkConnector.class.getName(),
                "topics",
                "orders",
                "store.dir",
                store.toString(),
                "log.segment.bytes",
                "4096");
        assertThat(shared.worker().validate(bare)).hasSize(6);
        assertThatThrownBy(() -> shared.worker().putConnector("refused", bare))
                .isInstanceOf(ClusterException.class)
                .hasMessageContainingAll(
                        "key.converter=org.apache.kafka.connect.converters.ByteArrayConverter",
                        "value.converter=org.apache.kafka.connect.converters.ByteArrayConverter",
                        "header.converter=org.apache.kafka.connect.converters.ByteArrayConverter",
                        "consumer.override.isolation.level=read_committed",
                        "consumer.override.auto.offset.reset=earliest",
                        "Did you mean segment.bytes?");
        assertThat(store).doesNotExist();
    }

    /** The constructor refuses -1, which clients in other languages do send. */
    private static ProducerRecord<byte[], byte[]> withoutTimestamp(String topic) {
        return new ProducerRecord<>(topic, bytes("timeless")) {
            @Override
            public Long timestamp() {
                return -1L;
            }
        };
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
