package io.backspool.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * One step in the life of an order.
 *
 * @param time when it happened, which is the record's timestamp
 * @param arrival when it reached Kafka, which decides its offset
 * @param source the system that sent it
 */
record OrderEvent(Instant time, Instant arrival, String orderId, String source, String json) {
    static final String SOURCE_HEADER = "source";

    ProducerRecord<byte[], byte[]> toRecord(String topic) {
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(topic, null, time.toEpochMilli(), orderId.getBytes(UTF_8), json.getBytes(UTF_8));
        record.headers().add(SOURCE_HEADER, source.getBytes(UTF_8));
        return record;
    }
}
