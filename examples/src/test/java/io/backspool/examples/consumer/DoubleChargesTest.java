package io.backspool.examples.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.Archive;
import io.backspool.ArchiveWriter;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Turns an incident into a regression test that needs no broker. */
class DoubleChargesTest {
    /** Yours would be a store under src/test/resources, cut from the archive with {@code replay | import}. */
    @TempDir
    static Path store;

    @BeforeAll
    static void archiveTheIncident() throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of())) {
            writer.append(payment("09:01", "order-1", "charged"));
            writer.append(payment("09:02", "order-2", "charged"));
            writer.append(payment("09:03", "order-2", "refunded"));
            writer.append(payment("09:04", "order-2", "charged"));
            writer.append(payment("09:20", "order-2", "charged"));
            writer.append(payment("09:05", "order-1", "charged"));
        }
    }

    @Test
    void findsTheRetryThatArrivedLate() throws IOException {
        DoubleCharges logic = new DoubleCharges();

        try (Archive archive = Archive.open(store);
                Replay replay = archive.replay(
                        Query.topics("payments").from(at("09:00")).to(at("09:17")));
                Deserializer<String> text = new StringDeserializer()) {
            replay.forEach(record -> logic.accept(asConsumed(record, text, text)));
        }

        assertThat(logic.orders()).containsExactly("order-1");
    }

    /** The record as a consumer with these deserializers would have polled it. */
    private static <K, V> ConsumerRecord<K, V> asConsumed(
            ArchivedRecord record, Deserializer<K> keys, Deserializer<V> values) {
        RecordHeaders headers = new RecordHeaders();
        record.headers().forEach(header -> headers.add(header.name(), header.value()));
        byte[] key = record.key();
        byte[] value = record.value();
        return new ConsumerRecord<>(
                record.topic(),
                record.partition(),
                record.offset(),
                record.timestamp(),
                switch (record.timestampType()) {
                    case CREATE -> TimestampType.CREATE_TIME;
                    case LOG_APPEND -> TimestampType.LOG_APPEND_TIME;
                    case UNKNOWN -> TimestampType.NO_TIMESTAMP_TYPE;
                },
                key == null ? ConsumerRecord.NULL_SIZE : key.length,
                value == null ? ConsumerRecord.NULL_SIZE : value.length,
                key == null ? null : keys.deserialize(record.topic(), headers, key),
                value == null ? null : values.deserialize(record.topic(), headers, value),
                headers,
                Optional.empty());
    }

    private static ArchivedRecord payment(String time, String order, String event) {
        return ArchivedRecord.builder("payments", 0)
                .timestamp(at(time).toEpochMilli())
                .key(order.getBytes(UTF_8))
                .value(event.getBytes(UTF_8))
                .build();
    }

    private static Instant at(String time) {
        return Instant.parse("2026-12-25T" + time + ":00Z");
    }
}
