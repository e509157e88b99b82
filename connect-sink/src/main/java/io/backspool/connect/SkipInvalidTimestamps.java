package io.backspool.connect;

import io.backspool.connect.internal.InvalidTimestamps;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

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
            if (InvalidTimestamps.isInvalid(record)) {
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
                            .map(record ->
                                    InvalidTimestamps.isInvalid(record) ? InvalidTimestamps.flagged(record) : record)
                            .toList());
        }
        return new ConsumerRecords<>(all);
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
}
