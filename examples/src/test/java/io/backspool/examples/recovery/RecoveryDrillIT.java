package io.backspool.examples.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.backspool.cluster.Broker;
import io.backspool.cluster.LocalCluster;
import io.backspool.cluster.S3Identity;
import io.backspool.cluster.S3Proxy;
import io.backspool.cluster.S3Server;
import io.backspool.cluster.Worker;
import io.backspool.examples.InstalledCli;
import io.backspool.examples.InstalledCli.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ConfigEntry.ConfigSource;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * Follows docs/recovery.md: kills a cluster and its worker under load, deletes their disks, restores the bucket into a new
 * cluster with read-only access, and starts the applications.
 */
@Timeout(400)
@DisabledOnOs(OS.WINDOWS)
class RecoveryDrillIT {
    private static final String CUSTOMERS = "customers";
    private static final int CUSTOMER_COUNT = 20;

    @TempDir
    Path dir;

    private InstalledCli cli;

    /** What each group had read when the cluster was lost. */
    private final Map<String, List<String>> read = new HashMap<>();

    private Map<String, Map<String, String>> topics;
    private List<String> firstPayments;
    private List<String> archivedPayments;
    private List<String> allPayments;

    @Test
    void applicationsGoOnInANewClusterFromWhereTheyStopped() throws Exception {
        try (S3Server s3 = S3Server.start(dir.resolve("s3"));
                S3Proxy readOnly = S3Proxy.start(s3)) {
            s3.createBucket(Runbook.BUCKET);
            readOnly.readOnly(true);
            cli = new InstalledCli(dir, readOnly.environment(S3Identity.READER));

            runAndLoseACluster(s3);
            delete(dir.resolve("old"));
            delete(dir.resolve("store"));
            recover();

            assertThat(readOnly.requests()).isNotEmpty().noneMatch(S3Proxy.Request::writes);
        }
    }

    private void recover() throws Exception {
        try (LocalCluster cluster = LocalCluster.start(dir.resolve("new"))) {
            Broker broker = cluster.broker();
            Run verify = cli.run(runbook(broker).command("verify .*"));
            assertThat(verify.exitCode()).as(verify.out() + verify.err()).isZero();
            Run restore = cli.run(runbook(broker).command("restore .* --execute"));
            assertThat(restore.exitCode()).as(restore.out() + restore.err()).isZero();

            assertThat(describeTopics(broker)).isEqualTo(topics);
            List<String> restored = keys(broker, Payments.TOPIC);
            assertThat(restored)
                    .doesNotHaveDuplicates()
                    .containsAll(archivedPayments)
                    .isSubsetOf(allPayments);
            checkConsumers(broker, restored);
            checkStreams(broker, restored);
        }
    }

    private void runAndLoseACluster(S3Server s3) throws Exception {
        LocalCluster cluster = LocalCluster.start(dir.resolve("old"), Map.of("log.cleaner.backoff.ms", "100"));
        Broker broker = cluster.broker();
        try (cluster) {
            createTopics(broker);
            try (StatementsApp app = new StatementsApp(broker.bootstrapServers(), dir.resolve("app"));
                    Payments payments = new Payments(broker, "old-");
                    GroupMember fraud = new GroupMember(broker, "fraud", Payments.TOPIC, "earliest")) {
                Worker worker =
                        cluster.startWorker(Path.of("../connect-sink/target/plugin"), Map.of(), s3.environment());
                Map<String, String> connector = runbook(broker).connector();
                connector.putAll(Map.of(
                        "snapshot.interval.ms",
                        "1000",
                        "remote.upload.interval.ms",
                        "1000",
                        "consumer.override.metadata.max.age.ms",
                        "1000"));
                worker.putConnector("archive", connector);

                IntStream.range(0, 3).forEach(round -> payments.sendRound());
                firstPayments = payments.committed();
                readAndStop(broker, "billing", Payments.TOPIC, 22);
                readAndStop(broker, "audit", Payments.TOPIC, firstPayments.size());
                readAndStop(broker, "mailing", CUSTOMERS, 7);
                fraud.readToEnd();
                worker.await("archive", "see statements", () -> stated(broker).containsAll(firstPayments));
                assertThat(app.input()).containsAll(firstPayments);
                payments.sendRound();
                archivedPayments = payments.committed();
                awaitCurrentArchive(broker);
                topics = describeTopics(broker);

                for (int round = 0; round < 10; round++) {
                    payments.sendRound();
                    read.put("fraud", fraud.read(10));
                }
                payments.leaveOpen();
                allPayments = payments.committed();
                cluster.close();
            }
        }
    }

    /** Compaction leaves holes in the customers before they are archived. */
    private static void createTopics(Broker broker) throws InterruptedException {
        broker.createTopic(Payments.TOPIC, Payments.PARTITIONS, Map.of("max.message.bytes", "2000000"));
        broker.createTopic(StatementsApp.OUTPUT, 2);
        broker.createTopic("refunds", 4, Map.of("retention.ms", "86400000"));
        broker.createTopic("_schemas", 1, Map.of("cleanup.policy", "compact"));
        broker.createTopic(
                CUSTOMERS, 1, Map.of("cleanup.policy", "compact", "segment.ms", "1", "min.cleanable.dirty.ratio", "0"));
        broker.produce(List.of(keyed("_schemas", "payment")));
        broker.produce(IntStream.range(0, 2 * CUSTOMER_COUNT)
                .mapToObj(i -> keyed(CUSTOMERS, "customer-" + i / 2))
                .toList());
        Thread.sleep(10);
        broker.produce(List.of(keyed(CUSTOMERS, "rolls-the-segment")));
        while (keys(broker, CUSTOMERS).size() > CUSTOMER_COUNT + 1) {
            Thread.sleep(100);
        }
    }

    private void readAndStop(Broker broker, String group, String topic, int records) {
        try (GroupMember member = new GroupMember(broker, group, topic, "earliest")) {
            read.put(group, member.read(records));
        }
    }

    /** Waits until the bucket lacks no record, and a snapshot has the positions that the groups have now. */
    private void awaitCurrentArchive(Broker broker) throws Exception {
        Map<String, Long> positions = new HashMap<>();
        for (String group : List.of("billing", "audit", "mailing", "fraud", StatementsApp.ID)) {
            broker.committedOffsets(group).forEach((partition, offset) -> positions.put(group + partition, offset));
        }
        while (!positions.isEmpty()) {
            Run groups = cli.run(runbook(broker).command("groups .*") + " --json");
            for (JsonNode commit : new ObjectMapper().readTree(groups.out())) {
                positions.computeIfPresent(
                        commit.get("group").asText() + commit.get("topic").asText() + "-" + commit.get("partition"),
                        (name, offset) -> commit.get("offset").asLong() >= offset ? null : offset);
            }
        }
        String status = runbook(broker).command("status .*") + " --max-lag 1ms";
        Run last = cli.run(status);
        for (int tries = 0; tries < 20 && last.exitCode() != 0; tries++) {
            last = cli.run(status);
        }
        assertThat(last.exitCode()).as(last.out() + last.err()).isZero();
    }

    private void checkConsumers(Broker broker, List<String> restored) {
        // These had stopped before the last snapshot, so they neither skip nor repeat.
        for (String group : List.of("billing", "audit")) {
            assertThat(join(read.get(group), readOn(broker, group, Payments.TOPIC)))
                    .as(group)
                    .containsExactlyInAnyOrderElementsOf(restored);
        }
        assertThat(join(read.get("mailing"), readOn(broker, "mailing", CUSTOMERS)))
                .hasSize(CUSTOMER_COUNT + 1)
                .isEqualTo(keys(broker, CUSTOMERS));

        // This one was reading, so it may repeat what it read after the last snapshot.
        List<String> readOn = readOn(broker, "fraud", Payments.TOPIC);
        assertThat(join(read.get("fraud"), readOn)).containsAll(restored);
        assertThat(readOn).doesNotContainAnyElementsOf(firstPayments);
    }

    private void checkStreams(Broker broker, List<String> restored) throws Exception {
        delete(dir.resolve("app/state"));
        try (StatementsApp app = new StatementsApp(broker.bootstrapServers(), dir.resolve("app"));
                Payments payments = new Payments(broker, "new-")) {
            payments.sendRound();
            while (!stated(broker).containsAll(payments.committed())) {
                Thread.sleep(200);
            }
            // Every account has had a new payment, so each statement is this process's work.
            assertThat(stated(broker)).containsAll(restored).isSubsetOf(join(allPayments, payments.committed()));
            assertThat(app.input()).doesNotContainAnyElementsOf(firstPayments);
        }
    }

    private static void delete(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    private static List<String> readOn(Broker broker, String group, String topic) {
        try (GroupMember member = new GroupMember(broker, group, topic, "none")) {
            return member.readToEnd();
        }
    }

    /** The payments in each account's latest statement. */
    private static Set<String> stated(Broker broker) {
        Map<String, String> latest = new HashMap<>();
        broker.readCommitted(StatementsApp.OUTPUT)
                .forEach(record -> latest.put(new String(record.key(), UTF_8), new String(record.value(), UTF_8)));
        Set<String> payments = new HashSet<>();
        latest.values().forEach(statement -> payments.addAll(List.of(statement.split(" "))));
        return payments;
    }

    /** Each topic's own settings and partition count, apart from Kafka's and Connect's topics. */
    private static Map<String, Map<String, String>> describeTopics(Broker broker) throws Exception {
        List<String> names = broker.admin().listTopics().names().get().stream()
                .filter(name -> !name.startsWith("__"))
                .toList();
        Map<String, Map<String, String>> described = new TreeMap<>();
        for (var topic :
                broker.admin().describeTopics(names).allTopicNames().get().values()) {
            ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic.name());
            Map<String, String> settings =
                    new TreeMap<>(Map.of("partitions", "" + topic.partitions().size()));
            broker.admin().describeConfigs(List.of(resource)).all().get().get(resource).entries().stream()
                    .filter(entry -> entry.source() == ConfigSource.DYNAMIC_TOPIC_CONFIG)
                    .forEach(entry -> settings.put(entry.name(), entry.value()));
            described.put(topic.name(), settings);
        }
        return described;
    }

    private Runbook runbook(Broker broker) {
        return new Runbook(dir.resolve("store"), broker.bootstrapServers());
    }

    private static List<String> keys(Broker broker, String topic) {
        return broker.readCommitted(topic).stream()
                .map(record -> new String(record.key(), UTF_8))
                .toList();
    }

    private static ProducerRecord<byte[], byte[]> keyed(String topic, String key) {
        return new ProducerRecord<>(topic, key.getBytes(UTF_8), "a value".getBytes(UTF_8));
    }

    private static List<String> join(List<String> first, List<String> second) {
        List<String> both = new ArrayList<>(first);
        both.addAll(second);
        return both;
    }
}
