package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.ArchiveWriter;
import io.backspool.cluster.Broker;
import io.backspool.cluster.LocalCluster;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Header;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A store and a topic's name for each test, and one real broker with Kafka's usual retention for all of them. */
@Timeout(120)
abstract class RestoreFixture {
    static final String PASSWORD = "correct-horse-9";
    static final long HOUR = Duration.ofHours(1).toMillis();
    static final long DAY = 24 * HOUR;

    private static final AtomicInteger TOPICS = new AtomicInteger();

    static LocalCluster sharedCluster;
    static Broker broker;

    @RegisterExtension
    static final BeforeAllCallback ONE_BROKER = context -> {
        sharedCluster = context.getStore(
                        ExtensionContext.StoreScope.LAUNCHER_SESSION, ExtensionContext.Namespace.GLOBAL)
                .getOrComputeIfAbsent(Running.class, type -> new Running(), Running.class)
                .cluster;
        broker = sharedCluster.broker();
    };

    final String topic = "orders" + TOPICS.incrementAndGet();
    final long now = System.currentTimeMillis();

    @TempDir
    Path dir;

    /** JUnit closes it after the fork's last test. With several forks, its root context lasts for only one class. */
    private static final class Running implements AutoCloseable {
        private final LocalCluster cluster;

        Running() {
            try {
                cluster = LocalCluster.start(
                        Files.createTempDirectory(Path.of("target"), "restore-cluster-"),
                        Map.of(
                                "log.retention.ms",
                                Long.toString(7 * DAY),
                                "log.cleaner.backoff.ms",
                                "100",
                                "sasl.enabled.mechanisms",
                                "PLAIN",
                                "listener.name.sasl_plaintext.plain.sasl.jaas.config",
                                "org.apache.kafka.common.security.plain.PlainLoginModule required user_restorer=\""
                                        + PASSWORD + "\";"));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public void close() {
            cluster.close();
        }
    }

    Path store() {
        return dir.resolve("store");
    }

    ArchivedRecord.Builder order(int partition, long timestamp, String name) {
        return ArchivedRecord.builder(topic, partition)
                .timestamp(timestamp)
                .key(("key " + name).getBytes(UTF_8))
                .value(("value " + name).getBytes(UTF_8));
    }

    /** Records that take turns with the partitions, the first at {@code start}. */
    List<ArchivedRecord> orders(int count, int partitions, long start, long stepMillis) {
        return IntStream.range(0, count)
                .mapToObj(i -> order(i % partitions, start + i * stepMillis, Integer.toString(i))
                        .build())
                .toList();
    }

    /** Records of about 200 bytes, so old that a broker forgets their producer whenever it looks. */
    List<ArchivedRecord> yearOldOrders(int count, int partitions) {
        return IntStream.range(0, count)
                .mapToObj(i -> order(i % partitions, now - 365 * DAY + i, Integer.toString(i))
                        .header("padding", new byte[170])
                        .build())
                .toList();
    }

    List<ArchivedRecord> archive(List<ArchivedRecord> records) throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(store(), Map.of())) {
            for (ArchivedRecord record : records) {
                writer.append(record);
            }
        }
        return records;
    }

    /** The command line for this test's store and topic, with more options. */
    List<String> arguments(Object... options) {
        return argumentsFor(broker.bootstrapServers(), options);
    }

    List<String> argumentsFor(String servers, Object... options) {
        return Stream.concat(Stream.of("restore", "--store", store(), "-t", topic, "-b", servers), Stream.of(options))
                .map(Object::toString)
                .toList();
    }

    Run restoreTo(String servers, Object... options) {
        return run("", argumentsFor(servers, options).toArray());
    }

    /** A file for {@code --command-config}. */
    Path clientConfig(String... lines) throws IOException {
        return Files.write(dir.resolve("client.properties"), List.of(lines));
    }

    Run restore(Object... options) {
        return run("", arguments(options).toArray());
    }

    static Run run(String input, Object... args) {
        return Run.at(InstantSource.system(), input.getBytes(UTF_8), args);
    }

    Process fork(String heap, Object... options) throws IOException {
        return new ProcessBuilder(Run.forked("-Xmx" + heap, arguments(options)))
                .redirectErrorStream(true)
                .redirectOutput(dir.resolve("output").toFile())
                .start();
    }

    static boolean exists(String name) throws ExecutionException, InterruptedException {
        return broker.admin().listTopics().names().get().contains(name);
    }

    static String setting(String name, String setting) throws ExecutionException, InterruptedException {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, name);
        return broker.admin()
                .describeConfigs(List.of(resource))
                .all()
                .get()
                .get(resource)
                .get(setting)
                .value();
    }

    /** What a consumer reads of a topic, by partition and then in order. */
    static List<Seen> consumed(String name) {
        return consumed(broker, name);
    }

    static List<Seen> consumed(Broker from, String name) {
        return from.readCommitted(name).stream().map(Seen::of).toList();
    }

    /** What it should read. */
    static List<Seen> expected(List<ArchivedRecord> records) {
        return records.stream()
                .map(Seen::of)
                .sorted(Comparator.comparingInt(Seen::partition))
                .toList();
    }

    /** Compares long lists without printing them. */
    static void assertSameRecords(List<Seen> actual, List<Seen> expected) {
        assertThat(actual.size()).as("the number of records").isEqualTo(expected.size());
        for (int i = 0; i < actual.size(); i++) {
            assertThat(actual.get(i)).isEqualTo(expected.get(i));
        }
    }

    /** All of a record that a restore keeps. */
    record Seen(
            int partition,
            long timestamp,
            @Nullable ByteBuffer key,
            @Nullable ByteBuffer value,
            List<Header> headers) {
        static Seen of(ArchivedRecord record) {
            return new Seen(
                    record.partition(), record.timestamp(), wrap(record.key()), wrap(record.value()), record.headers());
        }

        static Seen of(ConsumerRecord<byte[], byte[]> record) {
            return new Seen(
                    record.partition(),
                    record.timestamp(),
                    wrap(record.key()),
                    wrap(record.value()),
                    Stream.of(record.headers().toArray())
                            .map(header -> Header.of(header.key(), header.value()))
                            .toList());
        }

        private static @Nullable ByteBuffer wrap(byte @Nullable [] bytes) {
            return bytes == null ? null : ByteBuffer.wrap(bytes);
        }
    }
}
