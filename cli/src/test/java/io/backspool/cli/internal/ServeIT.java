package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;
import static org.awaitility.Awaitility.await;

import io.backspool.cluster.ToolResult;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Holds what Kafka's own clients and tools get from the gateway against what they get from a broker. */
class ServeIT extends SnapshotFixture {
    private static URLClassLoader kafka39;

    private int sent;

    @BeforeAll
    static void loadTheOlderClient() throws IOException {
        kafka39 = ConsumerTranscript.kafka39();
        assertThat(kafka39.getResource("org/apache/kafka/clients/consumer/KafkaConsumer.class"))
                .asString()
                .contains("kafka-clients-3.9");
    }

    @AfterAll
    static void unload() throws IOException {
        kafka39.close();
    }

    @Test
    void aStoreAnswersAsItsBrokerDoes() throws Exception {
        archiveATopic();

        try (Serving serving = new Serving(store())) {
            assertThat(sameAnswers(serving, "read_uncommitted"))
                    .contains("start {" + topic + "-0=5}", "end {" + topic + "-2=0}", "none from 4: out of range")
                    .anyMatch(line -> line.contains(" 300000 "));
        }
    }

    @Test
    void aBrokersDirectoryAnswersAsItsBrokerDoes() throws Exception {
        broker.createTopic(topic, 1, Map.of("segment.ms", "30000", "segment.index.bytes", "4096"));
        try (var plain = broker.producer(Map.of("compression.type", "lz4"));
                var first = broker.producer(Map.of("transactional.id", topic + "a", "compression.type", "zstd"));
                var second = broker.producer(Map.of("transactional.id", topic, "transaction.timeout.ms", "600000"))) {
            first.initTransactions();
            second.initTransactions();
            transact(first, second, plain, 4);
            compact();
            transact(first, second, plain, 2);
            // A producer's next send waits for its last marker. The first's goes elsewhere, and the second's stays
            // open.
            broker.createTopic(topic + "-other", 1);
            first.beginTransaction();
            first.send(new ProducerRecord<>(topic + "-other", new byte[1])).get();
            second.beginTransaction();
            send(second);
            send(plain);
            Path copy = copyOfPartition();

            try (Serving serving = new Serving(copy)) {
                long committed = records(sameAnswers(serving, "read_committed"));
                long uncommitted = records(sameAnswers(serving, "read_uncommitted"));
                assertThat(committed).isPositive().isLessThan(uncommitted - 10);
                assertThat(uncommitted).isLessThan(sent);
                assertThat(answersMovedOn(serving, "read_uncommitted")).isZero();
                assertThat(answersMovedOn(serving, "read_committed")).isPositive();
            }
            try (Serving serving = new Serving(copy, "--isolation-level", "read_committed")) {
                assertThat(serving.read(topic))
                        .isEqualTo(broker.readCommitted(topic).stream()
                                .map(record -> "0@" + record.offset() + "=" + new String(record.value(), UTF_8))
                                .toList());
            }
            first.abortTransaction();
            second.abortTransaction();
        }
    }

    @Test
    void aLongPollWaitsForItsMinimumAndWakesAsOnItsBroker() throws Exception {
        broker.createTopic(topic, 1);
        produceAndArchive("first");
        try (Serving serving = new Serving(store())) {
            List<String> servers = List.of(broker.bootstrapServers(), serving.server());
            for (String server : servers) {
                var consumer = longPoller(server, 1_000_000, 500);
                long start = System.nanoTime();
                assertThat(consumer.poll(Duration.ofMinutes(1)))
                        .extracting(ConsumerRecord::value)
                        .containsExactly("first");
                // A busy machine can only make the wait longer.
                assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(490));
                consumer.close(CloseOptions.timeout(Duration.ZERO));
            }
            var waiting = servers.stream()
                    .map(server -> longPoller(server, 1, 29_000))
                    .toList();
            for (var consumer : waiting) {
                assertThat(consumer.poll(Duration.ofMinutes(1))).hasSize(1);
                assertThat(consumer.poll(Duration.ofMillis(100))).isEmpty();
            }
            produceAndArchive("second");
            for (var consumer : waiting) {
                assertThat(consumer.poll(Duration.ofSeconds(20)))
                        .extracting(ConsumerRecord::value)
                        .containsExactly("second");
                consumer.close(CloseOptions.timeout(Duration.ZERO));
            }
        }
    }

    private KafkaConsumer<String, String> longPoller(String server, int minBytes, int waitMillis) {
        var consumer = ConsumerTranscript.consumer(
                server, Map.of("fetch.min.bytes", "" + minBytes, "fetch.max.wait.ms", "" + waitMillis));
        var partition = new TopicPartition(topic, 0);
        consumer.assign(List.of(partition));
        assertThat(consumer.position(partition)).isZero();
        return consumer;
    }

    private void produceAndArchive(String value) throws Exception {
        broker.produce(List.of(new ProducerRecord<>(topic, 0, null, value.getBytes(UTF_8))));
        var records = broker.readCommitted(topic);
        archive(List.of(archived(records.get(records.size() - 1))));
    }

    /**
     * Searches by the time of every record that was sent. The gateway must name the first record that the level shows
     * at or after the broker's answer. Returns how often that is not the broker's answer itself.
     */
    private int answersMovedOn(Serving serving, String isolation) {
        Map<String, String> level = Map.of("isolation.level", isolation);
        var partition = new TopicPartition(topic, 0);
        int moved = 0;
        try (var theirs = ConsumerTranscript.consumer(broker.bootstrapServers(), level);
                var ours = serving.consumer(level)) {
            theirs.assign(List.of(partition));
            var shown = ConsumerTranscript.readToEnd(theirs);
            for (int i = 0; i <= sent; i++) {
                var search = Map.of(partition, timeOf(i));
                OffsetAndTimestamp answer = theirs.offsetsForTimes(search).get(partition);
                List<Long> expected = shown.stream()
                        .filter(record -> answer != null && record.offset() >= answer.offset())
                        .findFirst()
                        .map(record -> List.of(record.offset(), record.timestamp()))
                        .orElse(List.of());
                assertThat(offsetAndTime(ours.offsetsForTimes(search).get(partition)))
                        .as("%s at the time of record %d", isolation, i)
                        .isEqualTo(expected);
                moved += expected.equals(offsetAndTime(answer)) ? 0 : 1;
            }
        }
        return moved;
    }

    private static List<Long> offsetAndTime(@Nullable OffsetAndTimestamp answer) {
        return answer == null ? List.of() : List.of(answer.offset(), answer.timestamp());
    }

    private long timeOf(int record) {
        return now + HOUR / 2 + record * 1000L;
    }

    @Test
    void kafkasToolsDescribeAndReadIt() throws Exception {
        archiveATopic();
        try (Serving serving = new Serving(store())) {
            String server = serving.server();
            try (var member = serving.consumer(Map.of("group.id", "billing"))) {
                member.subscribe(List.of(topic));
                ConsumerTranscript.readToEnd(member);
                member.commitSync();
            }
            var described = tool("TopicCommand", server, "--describe");
            var offsets = tool("GetOffsetShell", server, "--topic", topic);
            var settings = tool("ConfigCommand", server, "--describe", "--topic", topic);
            var groups = tool("consumer.group.ConsumerGroupCommand", server, "--describe", "--group", "billing");
            var consumed = tool("consumer.ConsoleConsumer", server, "--topic", topic, "--max-messages", "195");

            assertThat(output(described))
                    .contains("Topic: " + topic, "PartitionCount: 3", "retention.ms=86400000", "Leader: 1");
            assertThat(output(offsets).lines()).containsExactly(topic + ":0:100", topic + ":1:100", topic + ":2:0");
            assertThat(output(settings)).contains("retention.ms=86400000");
            assertThat(output(groups)).containsPattern("billing +" + topic + " +1 +100 +100 +0");
            assertThat(output(consumed).lines().sorted().toList())
                    .isEqualTo(broker.readCommitted(topic).stream()
                            .map(record -> record.value() == null ? "null" : new String(record.value(), UTF_8))
                            .sorted()
                            .toList());
            assertThat(serving.err()).doesNotContain("Error");
        }
    }

    private static Future<ToolResult> tool(String name, String server, String... options) {
        String[] args = Stream.concat(Stream.of("--bootstrap-server", server), Stream.of(options))
                .toArray(String[]::new);
        var run = new FutureTask<>(() -> sharedCluster.runTool("org.apache.kafka.tools." + name, args));
        new Thread(run).start();
        return run;
    }

    private static String output(Future<ToolResult> run) throws Exception {
        ToolResult result = run.get();
        assertThat(result.exitCode()).as(result.stderr()).isZero();
        assertThat(result.stderr() + result.stdout()).doesNotContain("WARN", "ERROR", "Exception");
        return result.stdout();
    }

    private List<String> sameAnswers(Serving serving, String isolation) throws ReflectiveOperationException {
        List<String> expected = ConsumerTranscript.of(broker.bootstrapServers(), topic, isolation);
        assertThat(ConsumerTranscript.of(serving.server(), topic, isolation)).containsExactlyElementsOf(expected);
        assertThat(ConsumerTranscript.of(kafka39, serving.server(), topic, isolation))
                .asInstanceOf(LIST)
                .containsExactlyElementsOf(expected);
        return expected;
    }

    private static long records(List<String> transcript) {
        return transcript.stream().filter(line -> line.startsWith("assigned")).count();
    }

    /** Disordered times, nulls, one large record, a trimmed partition, and an empty one that only the snapshot has. */
    private void archiveATopic() throws Exception {
        broker.createTopic(topic, 3, Map.of("retention.ms", "86400000"));
        Random random = new Random(14);
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            byte[] key = i % 7 == 0 ? null : ("k" + i).getBytes(UTF_8);
            byte[] value = i % 11 == 0 ? null : (i == 60 ? "x".repeat(300_000) : "v" + i).getBytes(UTF_8);
            var record = new ProducerRecord<>(topic, i % 2, now - HOUR + i * 100 + random.nextInt(5000), key, value);
            record.headers().add("n", i % 3 == 0 ? null : new byte[] {(byte) i});
            records.add(record);
        }
        broker.produce(records);
        broker.admin()
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(5)))
                .all()
                .get();
        archive(broker.readCommitted(topic).stream().map(ServeIT::archived).toList());
        snapshotOf(broker.bootstrapServers()).succeeded();
    }

    private static ArchivedRecord archived(ConsumerRecord<byte[], byte[]> record) {
        ArchivedRecord.Builder copy = ArchivedRecord.builder(record.topic(), record.partition())
                .offset(record.offset())
                .timestamp(record.timestamp())
                .key(record.key())
                .value(record.value());
        record.headers().forEach(header -> copy.header(header.key(), header.value()));
        return copy.build();
    }

    /** In each round one producer commits and the other aborts. */
    private void transact(
            Producer<byte[], byte[]> first,
            Producer<byte[], byte[]> second,
            Producer<byte[], byte[]> plain,
            int rounds) {
        for (int round = 0; round < rounds; round++) {
            first.beginTransaction();
            second.beginTransaction();
            List.of(first, second, plain).forEach(this::send);
            (round % 2 == 0 ? first : second).commitTransaction();
            (round % 2 == 0 ? second : first).abortTransaction();
        }
    }

    /** Records are a second apart, so that segments roll, and later than any marker, which has the clock's time. */
    private void send(Producer<byte[], byte[]> producer) {
        List<Future<?>> sends = new ArrayList<>();
        for (int i = 0; i < 5; i++, sent++) {
            byte[] key = ("k" + (sent % 3 == 0 ? sent : sent % 4)).getBytes(UTF_8);
            sends.add(producer.send(new ProducerRecord<>(topic, 0, timeOf(sent), key, ("v" + sent).getBytes(UTF_8))));
        }
        producer.flush();
        sends.forEach(send -> assertThat(send).succeedsWithin(Duration.ofMinutes(1)));
    }

    /** Lets the cleaner make a pass, and then keeps it away, so that the broker and the copy hold the same. */
    private void compact() throws Exception {
        set("cleanup.policy", "compact");
        Path checkpoint = broker.logDir().resolve("cleaner-offset-checkpoint");
        await().atMost(Duration.ofMinutes(1))
                .until(() -> Files.readString(checkpoint).contains("\n" + topic + " 0 "));
        set("cleanup.policy", "delete");
        await().until(() -> setting(topic, "cleanup.policy").equals("delete"));
    }

    private void set(String name, String value) throws Exception {
        broker.admin()
                .incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.TOPIC, topic),
                        List.of(new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET))))
                .all()
                .get();
    }

    private Path copyOfPartition() throws IOException {
        Path copy = Files.createDirectories(dir.resolve("logs").resolve(topic + "-0"));
        try (Stream<Path> files = Files.list(broker.logDir().resolve(topic + "-0"))) {
            for (Path file :
                    files.filter(file -> !file.toString().endsWith(".deleted")).toList()) {
                Files.copy(file, copy.resolve(file.getFileName()));
            }
        }
        return dir.resolve("logs");
    }
}
