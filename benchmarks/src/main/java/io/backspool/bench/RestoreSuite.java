package io.backspool.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.cluster.Broker;
import io.backspool.cluster.LocalCluster;
import io.backspool.cluster.ToolResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** {@code backspool restore} beside Kafka's {@code ProducerPerformance}, as whole processes that send to one broker. */
final class RestoreSuite implements Suite {
    private static final int PARTITIONS = 4;
    private static final int MAX_ROUNDS = 3;
    private static final int PAYLOADS = 1000;
    private static final double TARGET = 0.8;
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final Pattern PACE = Pattern.compile("(?s).*records sent, ([\\d.]+) records/sec");

    private final Command.Source source;

    RestoreSuite(Command.Source source) {
        this.source = source;
    }

    @Override
    public void run(Lab lab) throws IOException, InterruptedException, ExecutionException {
        Command backspool = source.in(lab);
        Path directory = lab.emptyDirectory();
        Path store = directory.resolve("store");
        Orders orders = new Orders(lab.scaled(6_000_000), PARTITIONS);
        orders.store(store);
        // ProducerPerformance sends no keys, so its values are as long as a key and a value together.
        Path payloads = Files.write(
                directory.resolve("payloads"),
                IntStream.range(0, PAYLOADS)
                        .mapToObj(i -> new String(orders.key(i), UTF_8) + new String(orders.value(i), UTF_8))
                        .toList());
        Samples ours = new Samples();
        Samples theirs = new Samples();
        Samples theirOwn = new Samples();
        System.setProperty("backspool.cluster.optimize", "true");
        try (LocalCluster cluster =
                LocalCluster.start(directory.resolve("cluster"), Map.of("log.segment.delete.delay.ms", "0"))) {
            Broker broker = cluster.broker();
            // The first round warms the broker up.
            for (int round = 0; round <= Math.min(MAX_ROUNDS, lab.rounds()); round++) {
                String restored = "restored-" + round;
                broker.createTopic(restored, PARTITIONS);
                double restoring = backspool.seconds(
                        directory.resolve("plan"),
                        "restore",
                        "--store",
                        store.toString(),
                        "-t",
                        Orders.TOPIC,
                        "--rename",
                        Orders.TOPIC + "=" + restored,
                        "-b",
                        broker.bootstrapServers(),
                        "--execute");
                if (round == 0) {
                    audit(broker, restored, orders);
                }
                countAndDelete(broker, restored, orders);

                String produced = "produced-" + round;
                broker.createTopic(produced, PARTITIONS);
                long start = System.nanoTime();
                double recordsPerSecond = produce(cluster, produced, orders, payloads);
                double nanos = (double) (System.nanoTime() - start);
                countAndDelete(broker, produced, orders);
                if (round > 0) {
                    ours.add(restoring * 1e9 / orders.records());
                    theirs.add(nanos / orders.records());
                    theirOwn.add(1e9 / recordsPerSecond);
                }
            }
        }
        lab.compare("restore, with its plan", "ns/record", ours, "ProducerPerformance", theirs, TARGET);
        lab.compare(
                "the same, beside the pace that the peer prints",
                "ns/record",
                ours,
                "ProducerPerformance",
                theirOwn,
                Double.NaN);
    }

    /**
     * With the producer settings that a restore uses. Returns the pace that the tool prints, which leaves out its
     * start.
     */
    private static double produce(LocalCluster cluster, String topic, Orders orders, Path payloads) throws IOException {
        ToolResult result = cluster.runTool(
                "org.apache.kafka.tools.ProducerPerformance",
                "--bootstrap-server=" + cluster.broker().bootstrapServers(),
                "--topic=" + topic,
                "--num-records=" + orders.records(),
                "--throughput=-1",
                "--payload-file=" + payloads,
                "--command-property",
                "acks=all",
                "enable.idempotence=true",
                "batch.size=262144");
        Matcher pace = PACE.matcher(result.stdout());
        if (result.exitCode() != 0 || !pace.lookingAt()) {
            throw new IllegalStateException("ProducerPerformance failed: " + result.stdout() + result.stderr());
        }
        return Double.parseDouble(pace.group(1));
    }

    private static List<TopicPartition> partitions(String topic) {
        return IntStream.range(0, PARTITIONS)
                .mapToObj(partition -> new TopicPartition(topic, partition))
                .toList();
    }

    private static void countAndDelete(Broker broker, String topic, Orders orders)
            throws InterruptedException, ExecutionException {
        var ends = broker.admin()
                .listOffsets(partitions(topic).stream()
                        .collect(Collectors.toMap(partition -> partition, partition -> OffsetSpec.latest())))
                .all()
                .get();
        Lab.check(
                "The number of records in " + topic,
                ends.values().stream().mapToLong(end -> end.offset()).sum(),
                orders.records());
        broker.deleteTopic(topic);
    }

    private static void audit(Broker broker, String topic, Orders orders) {
        try (KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", broker.bootstrapServers(), "auto.offset.reset", "earliest"),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer())) {
            consumer.assign(partitions(topic));
            for (int count = 0; count < orders.records(); ) {
                var records = consumer.poll(PATIENCE);
                if (records.isEmpty()) {
                    throw new IllegalStateException(topic + " ends after " + count + " records");
                }
                records.forEach(record -> orders.check(
                        topic, record.partition(), record.offset(), record.timestamp(), record.key(), record.value()));
                count += records.count();
            }
        }
    }
}
