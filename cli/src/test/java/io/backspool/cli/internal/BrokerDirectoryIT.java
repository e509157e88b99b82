package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.backspool.cluster.Broker;
import io.backspool.cluster.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads what a real broker wrote: a copy taken while it ran, and its directory after a clean shutdown. */
class BrokerDirectoryIT {
    private static final long START = Instant.parse("2026-01-01T00:00:00Z").toEpochMilli();
    private static final int ROUNDS = 6;
    private static final int PER_BATCH = 5;
    private static final List<String> TOPICS = List.of("payments", "trimmed");
    private static final Map<String, List<ConsumerRecord<byte[], byte[]>>> CONSUMED = new HashMap<>();
    private static final Map<Path, String> FILES = new HashMap<>();

    @TempDir
    static Path dir;

    private static int sent;

    @BeforeAll
    static void runABroker() throws IOException, ExecutionException, InterruptedException {
        try (LocalCluster cluster = LocalCluster.start(
                dir.resolve("cluster"),
                Map.of("log.initial.task.delay.ms", "0", "log.flush.start.offset.checkpoint.interval.ms", "200"))) {
            Broker broker = cluster.broker();
            // Records are a second apart, so that a segment rolls every few batches.
            broker.createTopic(
                    "payments",
                    1,
                    Map.of("segment.ms", "20000", "segment.index.bytes", "4096", "index.interval.bytes", "64"));
            broker.createTopic(
                    "trimmed",
                    1,
                    Map.of("preallocate", "true", "segment.bytes", "1048576", "segment.index.bytes", "4096"));
            broker.createTopic("deleted", 1);
            broker.deleteTopic("deleted");
            try (var plain = broker.producer(Map.of("compression.type", "lz4"));
                    var first = broker.producer(Map.of("transactional.id", "first", "compression.type", "zstd"));
                    var second = broker.producer(Map.of("transactional.id", "second"))) {
                send(plain, "trimmed");
                send(plain, "trimmed");
                broker.admin()
                        .deleteRecords(Map.of(new TopicPartition("trimmed", 0), RecordsToDelete.beforeOffset(3)))
                        .all()
                        .get();
                transact(first, second, plain);
                for (String topic : TOPICS) {
                    CONSUMED.put(topic, broker.readCommitted(topic));
                }
                copy(broker.logDir(), dir.resolve("running"));
                broker.stop();
                // An orderly close would wait for ever to abort the open transactions.
                List.of(first, second, plain).forEach(producer -> producer.close(Duration.ZERO));
            }
            Files.move(broker.logDir(), dir.resolve("stopped"));
        }
        FILES.putAll(files());
    }

    /** In each round one producer commits and the other aborts. A last transaction stays open. */
    private static void transact(
            Producer<byte[], byte[]> first, Producer<byte[], byte[]> second, Producer<byte[], byte[]> plain) {
        first.initTransactions();
        second.initTransactions();
        for (int round = 0; round < ROUNDS; round++) {
            first.beginTransaction();
            second.beginTransaction();
            List.of(first, second, plain).forEach(producer -> send(producer, "payments"));
            (round % 2 == 0 ? first : second).commitTransaction();
            (round % 2 == 0 ? second : first).abortTransaction();
        }
        // A producer's next send waits for its last marker, which the broker writes after it has answered.
        second.beginTransaction();
        send(second, "trimmed");
        first.beginTransaction();
        send(first, "payments");
        for (int i = 0; i < 6; i++) {
            send(plain, "payments");
        }
    }

    private static void send(Producer<byte[], byte[]> producer, String topic) {
        List<Future<?>> sends = new ArrayList<>();
        for (int i = 0; i < PER_BATCH; i++, sent++) {
            sends.add(producer.send(
                    new ProducerRecord<>(topic, 0, START + sent * 1000L, null, ("v" + sent).getBytes(UTF_8))));
        }
        producer.flush();
        sends.forEach(send -> assertThat(send).succeedsWithin(Duration.ofMinutes(1)));
    }

    @AfterAll
    static void noByteHasChanged() throws IOException {
        assertThat(files()).isEqualTo(FILES);
    }

    @ParameterizedTest
    @ValueSource(strings = {"running", "stopped"})
    void replaysWhatAConsumerRead(String copy) {
        for (String topic : TOPICS) {
            var consumed = Objects.requireNonNull(CONSUMED.get(topic));
            Run run = Run.replay(dir.resolve(copy), "--topic", topic).succeeded();
            assertThat(run.offsets())
                    .isNotEmpty()
                    .isEqualTo(consumed.stream().map(ConsumerRecord::offset).toList());
            assertThat(run.out())
                    .containsSubsequence(consumed.stream()
                            .map(record -> '"' + new String(record.value(), UTF_8) + '"')
                            .toList());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"running", "stopped"})
    void saysWhatIsHiddenAndShowsItWhenAsked(String copy) {
        assertThat(Run.replay(dir.resolve(copy), "--topic", "payments").err())
                .contains(
                        "hides " + ROUNDS * PER_BATCH + " records of aborted",
                        "hides " + 7 * PER_BATCH + " records from offset");
        Run all = Run.replay(dir.resolve(copy), "--topic", "payments", "--isolation-level", "read_uncommitted");
        assertThat(all.succeeded().offsets()).hasSize((3 * ROUNDS + 7) * PER_BATCH);
        assertThat(all.err()).doesNotContain("hides");
    }

    @ParameterizedTest
    @ValueSource(strings = {"running", "stopped"})
    void replaysAWindow(String copy) {
        long from = START + 62_000;
        Run run = Run.replay(dir.resolve(copy), "--topic", "payments", "--from", Instant.ofEpochMilli(from));

        assertThat(run.succeeded().offsets())
                .isNotEmpty()
                .isEqualTo(Objects.requireNonNull(CONSUMED.get("payments")).stream()
                        .filter(record -> record.timestamp() >= from)
                        .map(ConsumerRecord::offset)
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"running", "stopped"})
    void listsAndVerifies(String copy) {
        assertThat(Run.of("ls", "--store", dir.resolve(copy)).succeeded().out())
                .containsPattern("trimmed-0 +3-9 ")
                .doesNotContain("deleted");
        assertThat(Run.of("verify", "--store", dir.resolve(copy)).succeeded().err())
                .contains("all is sound");
    }

    @Test
    void commandsThatWriteRefuseIt() {
        Path logs = dir.resolve("stopped");
        String cause = "a Kafka broker's log directory";

        Run.importing(logs, Run.json("{'topic':'t','partition':0,'offset':0,'payload':'x'}"))
                .refused(cause);
        Run.of("clean", "--store", logs, "--all-topics", "--config", "retention.ms=1", "--execute")
                .refused(cause);
        Run.of("repair", "--store", logs, "--execute").refused(cause);
        Run.of("checkpoint", "--store", logs, dir.resolve("checkpoint")).refused(cause);
    }

    @Test
    void aPartitionsDirectoryPointsToItsParent() {
        Run.replay(dir.resolve("stopped/payments-0"))
                .refused("one partition of a broker", dir.resolve("stopped") + ".");
    }

    private static void copy(Path from, Path to) throws IOException {
        Path starts = from.resolve("log-start-offset-checkpoint");
        await().until(() -> Files.readString(starts).contains("trimmed"));
        Files.createDirectories(to);
        Files.copy(starts, to.resolve(starts.getFileName()));
        for (String topic : TOPICS) {
            try (Stream<Path> files = Files.walk(from.resolve(topic + "-0"))) {
                for (Path file : files.toList()) {
                    Files.copy(file, to.resolve(from.relativize(file)));
                }
            }
        }
    }

    private static Map<Path, String> files() throws IOException {
        Map<Path, String> files = new HashMap<>();
        for (String copy : List.of("running", "stopped")) {
            try (Stream<Path> paths = Files.walk(dir.resolve(copy))) {
                for (Path path : paths.toList()) {
                    int content = Files.isDirectory(path) ? 0 : Arrays.hashCode(Files.readAllBytes(path));
                    files.put(path, Files.getLastModifiedTime(path) + " " + content);
                }
            }
        }
        return files;
    }
}
