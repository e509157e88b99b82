package io.backspool.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.connect.internal.SinkRecords;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;

/**
 * Lets the sink skip records with a timestamp below -1, and note a gap for each. Brokers accept such records, but the
 * Connect runtime fails a task that fetches one. Name this class in {@code consumer.override.interceptor.classes}.
 */
public final class SkipInvalidTimestamps implements ConsumerInterceptor<byte[], byte[]> {
    /** Called by the task's consumer. */
    public SkipInvalidTimestamps() {}

    @Override
    public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
        for (ConsumerRecord<byte[], byte[]> record : records) {
            if (isInvalid(record)) {
                return flagged(records);
            }
        }
        return records;
    }

    // Kafka 3.9 has no other constructor, and Connect uses nothing that this one drops.
    @SuppressWarnings("removal")
    private static ConsumerRecords<byte[], byte[]> flagged(ConsumerRecords<byte[], byte[]> records) {
        Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> all = new LinkedHashMap<>();
        for (TopicPartition partition : records.partitions()) {
            all.put(
                    partition,
                    records.records(partition).stream()
                            .map(record -> isInvalid(record) ? flagged(record) : record)
                            .toList());
        }
        return new ConsumerRecords<>(all);
    }

    /** Whether the runtime would fail the task on this record. */
    private static boolean isInvalid(ConsumerRecord<?, ?> record) {
        return record.timestamp() < ConsumerRecord.NO_TIMESTAMP;
    }

    /** The record with no timestamp, so that the runtime passes it, and with the flag by which the task skips it. */
    private static <K, V> ConsumerRecord<K, V> flagged(ConsumerRecord<K, V> record) {
        Headers headers = new RecordHeaders(record.headers().toArray())
                .add(
                        SinkRecords.INVALID_TIMESTAMP_HEADER,
                        Long.toString(record.timestamp()).getBytes(UTF_8));
        return new ConsumerRecord<>(
                record.topic(),
                record.partition(),
                record.offset(),
                ConsumerRecord.NO_TIMESTAMP,
                record.timestampType(),
                record.serializedKeySize(),
                record.serializedValueSize(),
                record.key(),
                record.value(),
                headers,
                record.leaderEpoch());
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
}
