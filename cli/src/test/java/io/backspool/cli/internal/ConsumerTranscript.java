package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * Asks a server about a topic through Kafka's consumer, and writes the answers down, so that a gateway's can be held
 * against a broker's. It uses only the JDK and what the clients of Kafka 3.9 and 4.4 have in common.
 */
public final class ConsumerTranscript {
    private static final Duration POLL = Duration.ofMillis(20);

    private final String server;
    private final String topic;
    private final String isolation;
    private final List<String> lines = new ArrayList<>();

    private ConsumerTranscript(String server, String topic, String isolation) {
        this.server = server;
        this.topic = topic;
        this.isolation = isolation;
    }

    /** The answers, a line each. */
    public static List<String> of(String server, String topic, String isolation) {
        ConsumerTranscript transcript = new ConsumerTranscript(server, topic, isolation);
        transcript.assign();
        transcript.subscribe();
        List.of("earliest", "latest", "none").forEach(transcript::seekOutOfRange);
        return transcript.lines;
    }

    /** A loader of this class and of Kafka 3.9's jars. */
    static URLClassLoader kafka39() throws IOException {
        List<URL> urls = new ArrayList<>();
        urls.add(ConsumerTranscript.class.getProtectionDomain().getCodeSource().getLocation());
        try (InputStream jars =
                ConsumerTranscript.class.getResourceAsStream("/io/backspool/cluster/kafka-3.9.classpath")) {
            for (String jar : new String(jars.readAllBytes(), UTF_8).strip().split(File.pathSeparator, -1)) {
                urls.add(Path.of(jar).toUri().toURL());
            }
        }
        return new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    }

    /** As {@link #of}, with the client of another loader. */
    static Object of(ClassLoader loader, String server, String topic, String isolation)
            throws ReflectiveOperationException {
        ClassLoader own = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(loader);
        try {
            return loader.loadClass(ConsumerTranscript.class.getName())
                    .getMethod("of", String.class, String.class, String.class)
                    .invoke(null, server, topic, isolation);
        } finally {
            Thread.currentThread().setContextClassLoader(own);
        }
    }

    static KafkaConsumer<String, String> consumer(String server, Map<String, String> settings) {
        Map<String, Object> all = new HashMap<>(Map.of(
                "bootstrap.servers", server,
                "auto.offset.reset", "earliest",
                "enable.auto.commit", "false",
                "fetch.max.wait.ms", "10",
                "retry.backoff.ms", "10"));
        all.putAll(settings);
        return new KafkaConsumer<>(all, new StringDeserializer(), new StringDeserializer());
    }

    static List<TopicPartition> partitions(KafkaConsumer<?, ?> consumer, String topic) {
        return consumer.partitionsFor(topic).stream()
                .map(info -> new TopicPartition(topic, info.partition()))
                .sorted(Comparator.comparingInt(TopicPartition::partition))
                .toList();
    }

    /** Polls until every assigned partition is at its end. The records are by partition, and then as they came. */
    static List<ConsumerRecord<String, String>> readToEnd(KafkaConsumer<String, String> consumer) {
        List<ConsumerRecord<String, String>> records = new ArrayList<>();
        while (consumer.assignment().isEmpty()) {
            consumer.poll(POLL).forEach(records::add);
        }
        Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
        while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
            consumer.poll(POLL).forEach(records::add);
        }
        records.sort(Comparator.comparingInt(ConsumerRecord::partition));
        return records;
    }

    private KafkaConsumer<String, String> consumer(Map<String, String> settings) {
        Map<String, String> all = new HashMap<>(settings);
        all.put("isolation.level", isolation);
        return consumer(server, all);
    }

    /** The fetch limits are below the size of most batches. */
    private void assign() {
        try (var consumer = consumer(Map.of("max.partition.fetch.bytes", "300", "fetch.max.bytes", "500"))) {
            for (TopicPartition partition : partitions(consumer, topic)) {
                consumer.assign(List.of(partition));
                lines.add("start " + consumer.beginningOffsets(List.of(partition)));
                lines.add("end " + consumer.endOffsets(List.of(partition)));
                List<ConsumerRecord<String, String>> records = readToEnd(consumer);
                records.forEach(record -> lines.add("assigned " + describe(record)));
                lines.add("position " + consumer.position(partition));
                lookUp(consumer, partition, 0, records);
                for (int i = 0; i < records.size(); i += 1 + records.size() / 4) {
                    lookUp(consumer, partition, records.get(i).timestamp(), records);
                    lookUp(consumer, partition, records.get(i).timestamp() + 1, records);
                    consumer.seek(partition, records.get(i).offset() + 1);
                    lines.add("after a seek " + offsets(readToEnd(consumer)));
                }
                lookUp(consumer, partition, Long.MAX_VALUE, records);
            }
        }
    }

    /** A broker may answer with a marker or an aborted record, so this notes what a consumer reads from there. */
    private void lookUp(
            KafkaConsumer<String, String> consumer,
            TopicPartition partition,
            long time,
            List<ConsumerRecord<String, String>> records) {
        OffsetAndTimestamp found =
                consumer.offsetsForTimes(Map.of(partition, time)).get(partition);
        lines.add("at " + time + " "
                + records.stream()
                        .filter(record -> found != null && record.offset() >= found.offset())
                        .findFirst()
                        .map(record -> record.offset()
                                + (record.offset() == found.offset() && record.timestamp() != found.timestamp()
                                        ? " with another timestamp"
                                        : "")));
    }

    private void subscribe() {
        try (var consumer = consumer(Map.of("group.id", topic + UUID.randomUUID()))) {
            consumer.subscribe(List.of(topic));
            readToEnd(consumer).forEach(record -> lines.add("subscribed " + describe(record)));
            consumer.commitSync();
            for (TopicPartition partition : partitions(consumer, topic)) {
                lines.add("committed "
                        + Objects.requireNonNull(
                                        consumer.committed(Set.of(partition)).get(partition))
                                .offset());
            }
        }
    }

    private void seekOutOfRange(String policy) {
        TopicPartition partition = new TopicPartition(topic, 0);
        try (var consumer = consumer(Map.of("auto.offset.reset", policy))) {
            consumer.assign(List.of(partition));
            long start = Objects.requireNonNull(
                    consumer.beginningOffsets(List.of(partition)).get(partition));
            for (long offset : start == 0 ? List.of(1_000_000L) : List.of(1_000_000L, start - 1)) {
                consumer.seek(partition, offset);
                List<ConsumerRecord<String, String>> records = new ArrayList<>();
                try {
                    while (consumer.position(partition) == offset) {
                        consumer.poll(POLL).forEach(records::add);
                    }
                    records.addAll(readToEnd(consumer));
                    lines.add(policy + " from " + offset + ": " + offsets(records));
                } catch (OffsetOutOfRangeException e) {
                    lines.add(policy + " from " + offset + ": out of range");
                }
            }
        }
    }

    private static List<Long> offsets(List<ConsumerRecord<String, String>> records) {
        return records.stream().map(ConsumerRecord::offset).toList();
    }

    private static String describe(ConsumerRecord<String, String> record) {
        return record.partition() + "@" + record.offset() + " " + record.timestampType() + " " + record.timestamp()
                + " " + record.key() + " " + record.serializedValueSize() + " " + Objects.hashCode(record.value()) + " "
                + List.of(record.headers().toArray());
    }
}
