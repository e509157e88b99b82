package io.backspool.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A forked Kafka broker. It creates no topic unasked, and by default expires no record. */
public final class Broker {
    private final ChildJvm jvm;
    private final Path config;
    private final Path logDir;
    private final String address;
    private final String saslAddress;
    private final Admin admin;
    private volatile ChildProcess process;

    /** What the brokers of one cluster share. Broker 1 is also its only controller. */
    record Quorum(Uuid clusterId, String controller) {}

    Broker(ChildJvm jvm, Path dir, Quorum quorum, int id, Map<String, String> overrides) throws IOException {
        // Kafka opens no OAuth URL that a system property does not allow.
        String keys = overrides.get("sasl.oauthbearer.jwks.endpoint.url");
        this.jvm = keys == null ? jvm : jvm.withProperty("org.apache.kafka.sasl.oauthbearer.allowed.urls", keys);
        address = Loopback.freeAddress();
        saslAddress = Loopback.freeAddress();
        logDir = dir.resolve("data");
        String clients = "PLAINTEXT://" + address
                + (overrides.containsKey("sasl.enabled.mechanisms") ? ",SASL_PLAINTEXT://" + saslAddress : "");
        Map<String, String> own = Map.of(
                "node.id",
                Integer.toString(id),
                "process.roles",
                id == 1 ? "broker,controller" : "broker",
                "listeners",
                id == 1 ? clients + ",CONTROLLER://" + quorum.controller() : clients,
                "advertised.listeners",
                clients,
                "controller.quorum.voters",
                "1@" + quorum.controller(),
                "log.dirs",
                logDir.toString());
        config = ServerConfig.write(dir.resolve("broker.properties"), "broker.properties", own, overrides);
        ToolResult format = jvm.tool(
                "kafka.tools.StorageTool",
                List.of("format", "--cluster-id=" + quorum.clusterId(), "--config=" + config));
        if (format.exitCode() != 0) {
            throw new ClusterException("Could not format " + logDir + ":\n" + format.stdout() + format.stderr());
        }
        process = launch(this.jvm, config);
        admin = Admin.create(Map.of("bootstrap.servers", address));
    }

    private static ChildProcess launch(ChildJvm jvm, Path config) throws IOException {
        Path log = config.resolveSibling("broker.log");
        int earlier = Files.exists(log) ? ChildProcess.text(log).length() : 0;
        ChildProcess process = jvm.server("broker", log, "kafka.Kafka", List.of(config));
        try {
            process.await("start", () -> ChildProcess.text(log).indexOf("Kafka Server started", earlier) >= 0);
            return process;
        } catch (RuntimeException e) {
            process.close();
            throw e;
        }
    }

    /** The {@code host:port} for clients. */
    public String bootstrapServers() {
        return address;
    }

    /** The {@code host:port} that asks for SASL, if the broker was given {@code sasl.enabled.mechanisms}. */
    public String saslBootstrapServers() {
        return saslAddress;
    }

    /** The directory that holds the partitions. */
    public Path logDir() {
        return logDir;
    }

    /** The process ID. */
    public long pid() {
        return process.pid();
    }

    /** A shared client, which closes with the broker. */
    public Admin admin() {
        return admin;
    }

    /** Creates a topic, and waits until every partition has its leader. */
    public void createTopic(String topic, int partitions) {
        createTopic(topic, partitions, Map.of());
    }

    /** As {@link #createTopic(String, int)}, with topic settings. */
    public void createTopic(String topic, int partitions, Map<String, String> settings) {
        result(admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1).configs(settings)))
                .all());
        Map<TopicPartition, OffsetSpec> ends = IntStream.range(0, partitions)
                .boxed()
                .collect(Collectors.toMap(
                        partition -> new TopicPartition(topic, partition), partition -> OffsetSpec.latest()));
        process.await("lead " + topic, () -> succeeds(admin.listOffsets(ends).all()));
    }

    /** Deletes a topic, and waits until the broker no longer lists it. */
    public void deleteTopic(String topic) {
        result(admin.deleteTopics(List.of(topic)).all());
        process.await(
                "delete " + topic, () -> !result(admin.listTopics().names()).contains(topic));
    }

    /** A new producer with these settings, for the caller to close. */
    public Producer<byte[], byte[]> producer(Map<String, String> settings) {
        return new KafkaProducer<>(clientSettings(settings), new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** Sends the records in order, and waits until all are acknowledged. */
    public List<RecordMetadata> produce(List<ProducerRecord<byte[], byte[]>> records) {
        try (Producer<byte[], byte[]> producer = producer(Map.of())) {
            List<Future<RecordMetadata>> sends =
                    records.stream().map(producer::send).toList();
            return sends.stream().map(Broker::result).toList();
        }
    }

    /** All that a {@code read_committed} consumer can read of a topic now, by partition and then by offset. */
    public List<ConsumerRecord<byte[], byte[]>> readCommitted(String topic) {
        Map<String, Object> settings = clientSettings(Map.of(
                "isolation.level", "read_committed", "auto.offset.reset", "earliest", "fetch.max.wait.ms", "50"));
        try (Consumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                    .map(info -> new TopicPartition(topic, info.partition()))
                    .toList();
            if (partitions.isEmpty()) {
                throw new ClusterException("The broker has no topic " + topic + ".");
            }
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
            process.await("serve all of " + topic, () -> drain(consumer, ends, records));
            records.sort(Comparator.<ConsumerRecord<byte[], byte[]>>comparingInt(ConsumerRecord::partition)
                    .thenComparingLong(ConsumerRecord::offset));
            return records;
        }
    }

    /** The offsets that a group has committed. A sink connector's group is {@code connect-<name>}. */
    public Map<TopicPartition, Long> committedOffsets(String group) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        result(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
                .forEach((partition, committed) -> {
                    if (committed != null) {
                        offsets.put(partition, committed.offset());
                    }
                });
        return offsets;
    }

    /** Shuts the broker down in good order. Its directory stays. */
    public void stop() {
        admin.close(Duration.ZERO);
        process.stop();
    }

    /** Kills the broker with SIGKILL, and returns once it serves clients again, at the same address. */
    public void crashAndRestart() throws IOException {
        process.close();
        process = launch(jvm, config);
    }

    /** Freezes the broker with SIGSTOP. Its connections stay open. */
    public void freeze() throws IOException {
        process.signal("STOP");
    }

    /** Lets a frozen broker go on. */
    public void thaw() throws IOException {
        process.signal("CONT");
    }

    void kill() {
        admin.close(Duration.ZERO);
        process.close();
    }

    private Map<String, Object> clientSettings(Map<String, String> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.put("bootstrap.servers", address);
        return all;
    }

    /** Reads while records keep coming, and says whether every partition has reached its end. */
    private static boolean drain(
            Consumer<byte[], byte[]> consumer,
            Map<TopicPartition, Long> ends,
            List<ConsumerRecord<byte[], byte[]>> records) {
        while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
            int before = records.size();
            consumer.poll(Duration.ofMillis(200)).forEach(records::add);
            if (records.size() == before) {
                return false;
            }
        }
        return true;
    }

    private static boolean succeeds(Future<?> request) {
        try {
            result(request);
            return true;
        } catch (ClusterException e) {
            if (e.getCause() instanceof RetriableException) {
                return false;
            }
            throw e;
        }
    }

    private static <T> T result(Future<T> request) {
        try {
            return request.get();
        } catch (ExecutionException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            throw new ClusterException("A request to the broker failed: " + cause.getMessage(), cause);
        } catch (InterruptedException e) {
            throw ClusterException.interrupted(e);
        }
    }
}
