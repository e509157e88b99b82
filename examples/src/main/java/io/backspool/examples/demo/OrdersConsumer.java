package io.backspool.examples.demo;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** The demo's application: a member of a consumer group with Kafka's default settings. It knows nothing of Backspool. */
final class OrdersConsumer {
    static final String GROUP = "billing";

    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private OrdersConsumer() {}

    /** Reads until the group has no lag. */
    static List<ConsumerRecord<String, String>> read(String server, String topic) {
        Map<String, Object> settings = Map.of("bootstrap.servers", server, "group.id", GROUP);
        List<ConsumerRecord<String, String>> records = new ArrayList<>();
        Instant deadline = Instant.now().plus(PATIENCE);
        try (KafkaConsumer<String, String> consumer =
                new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of(topic));
            while (!caughtUp(consumer)) {
                if (Instant.now().isAfter(deadline)) {
                    throw new IllegalStateException(
                            "The consumer did not reach the end of " + topic + " at " + server + ".");
                }
                consumer.poll(Duration.ofMillis(100)).forEach(records::add);
            }
        }
        return records;
    }

    private static boolean caughtUp(KafkaConsumer<?, ?> consumer) {
        return !consumer.assignment().isEmpty()
                && consumer.assignment().stream()
                        .allMatch(partition -> consumer.currentLag(partition).orElse(1) == 0);
    }
}
