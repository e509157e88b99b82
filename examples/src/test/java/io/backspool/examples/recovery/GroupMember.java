package io.backspool.examples.recovery;

import io.backspool.cluster.Broker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** An ordinary consumer, the only member of its group. It remembers the keys of what it has read. */
final class GroupMember implements AutoCloseable {
    private final Consumer<String, String> consumer;
    private final List<String> keys = new ArrayList<>();

    /** With {@code reset} "none", it fails where its group has no valid position. */
    GroupMember(Broker broker, String group, String topic, String reset) {
        consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers", broker.bootstrapServers(),
                        "group.id", group,
                        "isolation.level", "read_committed",
                        "auto.offset.reset", reset,
                        "enable.auto.commit", "false",
                        "max.poll.records", "1",
                        "fetch.max.wait.ms", "20"),
                new StringDeserializer(),
                new StringDeserializer());
        consumer.subscribe(List.of(topic));
    }

    /** Reads this many more records and commits. Returns the keys of all that it has read. */
    List<String> read(int records) {
        int goal = keys.size() + records;
        while (keys.size() < goal) {
            poll();
        }
        consumer.commitSync();
        return List.copyOf(keys);
    }

    /** Reads to the topic's end and commits. Returns the keys of all that it has read. */
    List<String> readToEnd() {
        while (consumer.assignment().isEmpty()) {
            poll();
        }
        consumer.endOffsets(consumer.assignment()).forEach((partition, end) -> {
            while (consumer.position(partition) < end) {
                poll();
            }
        });
        return read(0);
    }

    private void poll() {
        consumer.poll(Duration.ofMillis(50)).forEach(record -> keys.add(record.key()));
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
