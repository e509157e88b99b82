package io.backspool.restore.internal;

import io.backspool.model.ReplayedRecord;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** The last record of each partition of some targets: what a restore that resumes holds against the archive. */
final class LastTargetRecords {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final Duration POLL = Duration.ofMillis(100);

    private final Map<TopicPartition, SentRecordHash> found = new HashMap<>();

    /** Reads them, with no consumer group. A partition that ends in a transaction's marker has none. */
    void read(ClientSettings settings, Collection<TargetTopic> targets) throws IOException {
        Map<TopicPartition, Long> wanted = new HashMap<>();
        for (TargetTopic target : targets) {
            IntStream.range(0, target.partitions())
                    .filter(partition -> target.held(partition) > 0)
                    .forEach(partition -> wanted.put(
                            new TopicPartition(target.name(), partition),
                            target.ends().get(partition) - 1));
        }
        if (wanted.isEmpty()) {
            return;
        }
        try (KafkaConsumer<byte[], byte[]> consumer = settings.consumer(Map.of("auto.offset.reset", "earliest"))) {
            consumer.assign(wanted.keySet());
            wanted.forEach(consumer::seek);
            long deadline = System.nanoTime() + PATIENCE.toNanos();
            while (wanted.entrySet().stream().anyMatch(last -> consumer.position(last.getKey()) <= last.getValue())) {
                if (System.nanoTime() - deadline > 0) {
                    throw new IOException("The cluster did not serve the last records of its topics within a minute.");
                }
                consumer.poll(POLL).forEach(record -> note(record, wanted));
            }
        } catch (KafkaException e) {
            throw new IOException("Cannot read the topics' last records: " + settings.explain(e));
        }
    }

    private void note(ConsumerRecord<byte[], byte[]> record, Map<TopicPartition, Long> wanted) {
        TopicPartition partition = new TopicPartition(record.topic(), record.partition());
        if (Long.valueOf(record.offset()).equals(wanted.get(partition))) {
            found.put(partition, SentRecordHash.of(record));
        }
    }

    /** Whether a partition ends in this archived record. */
    boolean endsIn(String topic, int partition, ReplayedRecord record, boolean byTimestampToo) {
        SentRecordHash last = found.get(new TopicPartition(topic, partition));
        return last != null && SentRecordHash.of(record, byTimestampToo).matches(last);
    }
}
