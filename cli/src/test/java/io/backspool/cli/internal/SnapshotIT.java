package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.backspool.Archive;
import io.backspool.cluster.Broker;
import io.backspool.clusterstate.internal.ClientSettings;
import io.backspool.clusterstate.internal.Commit;
import io.backspool.clusterstate.internal.Snapshot;
import io.backspool.clusterstate.internal.SnapshotHistory;
import io.backspool.clusterstate.internal.SnapshotPoller;
import io.backspool.clusterstate.internal.SnapshotRecorder;
import io.backspool.clusterstate.internal.SnapshotWriter;
import io.backspool.clusterstate.internal.TopicState.Offsets;
import io.backspool.model.LockedException;
import java.io.File;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class SnapshotIT extends SnapshotFixture {
    private static final boolean FULL = Boolean.getBoolean("backspool.full");

    private Run snapshot(Object... options) {
        return snapshotOf(broker.bootstrapServers(), options);
    }

    private SnapshotRecorder connector(String servers) {
        return new SnapshotRecorder(
                store(),
                new SnapshotWriter.Identity("connector", Set.of(group("connector")), SnapshotWriter.KEEP_ALL),
                new ClientSettings(servers, Map.of(), "the settings", SnapshotPoller.PURPOSE),
                InstantSource.system(),
                warning -> {});
    }

    /** Markers are written after a commit or an abort has returned. */
    private void awaitEnd(int partition, long end) {
        TopicPartition name = new TopicPartition(topic, partition);
        await().until(() -> broker.admin()
                        .listOffsets(Map.of(name, OffsetSpec.latest()))
                        .partitionResult(name)
                        .get()
                        .offset()
                == end);
    }

    private Consumer<byte[], byte[]> member(String protocol) {
        Consumer<byte[], byte[]> consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        broker.bootstrapServers(),
                        "group.id",
                        group(protocol),
                        "group.protocol",
                        protocol,
                        "auto.offset.reset",
                        "earliest",
                        "fetch.max.wait.ms",
                        "50",
                        "enable.auto.commit",
                        "false"),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer());
        consumer.subscribe(List.of(topic));
        await().pollInSameThread()
                .atMost(Duration.ofMinutes(1))
                .until(() -> !consumer.poll(Duration.ofMillis(100)).isEmpty());
        consumer.commitSync(Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(2)));
        return consumer;
    }

    @Test
    void theCommandRecordsTheStoresTopicsAndEveryKindOfGroupBesideAConnector() throws Exception {
        broker.createTopic(topic, 2, Map.of("cleanup.policy", "compact"));
        broker.createTopic(topic + "-empty", 1);
        broker.createTopic(topic + "-other", 1);
        broker.produce(List.of(record(0), record(0), record(0)));
        archive(orders(1, 1, now, 1));
        commit(broker, "simple", 1);
        commit(broker, "connector", 3);
        commit(broker, "unwanted", 3);
        try (SnapshotRecorder connector = connector(broker.bootstrapServers());
                SnapshotRecorder otherTask = connector(broker.bootstrapServers())) {
            connector.record(List.of(), (topic + "-empty")::equals);
            assertThatThrownBy(() -> otherTask.record(List.of(topic), null)).isInstanceOf(LockedException.class);
            Consumer<byte[], byte[]> classic = member("classic");
            try (classic) {
                member("consumer").close();
                assertThat(snapshot("--exclude-group", group("unwanted"))
                                .succeeded()
                                .err())
                        .contains("2 topics, and 3 commits of 3 groups.");
            }
        }

        String id = broker.admin()
                .describeTopics(List.of(topic))
                .allTopicNames()
                .get()
                .values()
                .iterator()
                .next()
                .topicId()
                .toString();
        assertThat(latest().topics()).containsOnlyKeys(topic, topic + "-empty");
        assertThat(latest().clusterId())
                .isEqualTo(broker.admin().describeCluster().clusterId().get());
        assertThat(state().config()).isEqualTo(Map.of("cleanup.policy", "compact"));
        assertThat(state().replicationFactor()).isEqualTo(1);
        assertThat(state().partitions()).containsExactly(new Offsets(0, 3, 3), new Offsets(0, 0, 0));
        assertThat(commits()).containsExactly("classic@2", "consumer@2", "simple@1");
        assertThat(latest().commits()).contains(new Commit(group("simple"), topic, 0, 1, "by simple", id));
    }

    @Test
    void badInputWritesNothing() {
        snapshot().refused("no such directory");
        snapshot("--include", "no such topic").refused("matches 'no such topic'");
        snapshot("-t", "a/b").refused("not a legal topic name");
        snapshot("-t", SnapshotHistory.TOPIC).refused("reserved");
        assertThat(store()).doesNotExist();
    }

    @Test
    void markersAndAbortedRecordsAreNotRecordsAndAnOpenTransactionIsWaitedForOnce() throws Exception {
        broker.createTopic(topic, 4);
        List<ApiKeys> requests = new CopyOnWriteArrayList<>();
        try (Producer<byte[], byte[]> producer = broker.producer(Map.of("transactional.id", topic));
                BrokerProxy proxy = counting(requests);
                SnapshotRecorder recorder = connector(proxy.address())) {
            producer.initTransactions();
            producer.beginTransaction();
            List.of(0, 1, 3).forEach(partition -> send(producer, partition, 2));
            producer.commitTransaction();
            producer.beginTransaction();
            List.of(1, 2).forEach(partition -> send(producer, partition, 100));
            producer.abortTransaction();
            producer.beginTransaction();
            send(producer, 3, 5);
            awaitEnd(1, 104);
            awaitEnd(2, 101);

            recorder.record(List.of(topic), null);
            List<Offsets> expected = List.of(
                    new Offsets(0, 2, 3), new Offsets(0, 2, 104), new Offsets(0, 0, 101), new Offsets(0, 2, 3, 8));
            assertThat(state().partitions()).isEqualTo(expected);

            requests.clear();
            recorder.record(List.of(topic), null);
            assertThat(state().partitions()).isEqualTo(expected);
            assertThat(requests).doesNotContain(ApiKeys.FETCH);
            assertThat(Collections.frequency(requests, ApiKeys.LIST_OFFSETS)).isEqualTo(3);

            producer.abortTransaction();
            awaitEnd(3, 9);
            recorder.record(List.of(topic), null);
            assertThat(state().partitions().get(3)).isEqualTo(new Offsets(0, 2, 9));

            broker.deleteTopic(topic);
            broker.createTopic(topic, 1);
            broker.produce(Collections.nCopies(3, record(0)));
            assertThat(recorder.record(List.of(topic), null).warnings()).isEmpty();
            assertThat(state().partitions()).containsExactly(new Offsets(0, 3, 3));
        }
    }

    @Test
    void aTransactionThatEndsSoonIsPartOfTheSnapshot() throws Exception {
        broker.createTopic(topic, 1);
        AtomicInteger asked = new AtomicInteger();
        try (Producer<byte[], byte[]> producer = broker.producer(Map.of("transactional.id", topic));
                BrokerProxy proxy = new BrokerProxy(
                        exchange -> {
                            // The first two ask for the high watermark and the last stable offset.
                            if (exchange.is(ApiKeys.LIST_OFFSETS) && asked.incrementAndGet() == 3) {
                                producer.commitTransaction();
                                awaitEnd(0, 6);
                            }
                        },
                        broker)) {
            producer.initTransactions();
            producer.beginTransaction();
            send(producer, 0, 5);

            snapshotOf(proxy.address(), "-t", topic).succeeded();
        }

        assertThat(state().partitions()).containsExactly(new Offsets(0, 5, 6));
    }

    private void send(Producer<byte[], byte[]> producer, int partition, int count) {
        for (int i = 0; i < count; i++) {
            producer.send(
                    record(partition), (sent, failure) -> assertThat(failure).isNull());
        }
        producer.flush();
    }

    private static BrokerProxy counting(List<ApiKeys> requests) throws Exception {
        return new BrokerProxy(
                exchange -> requests.add(
                        ApiKeys.forId(ByteBuffer.wrap(exchange.request).getShort())),
                broker);
    }

    @Test
    @Timeout(900)
    void manyGroupsOnManyPartitionsCostAFewRequestsWithTheGroupsFirst() throws Exception {
        int partitions = FULL ? 1000 : 30;
        int groups = FULL ? 1000 : 260;
        broker.createTopic(topic, partitions);
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        List<KafkaFuture<Void>> sent = new ArrayList<>();
        for (int i = 0; i < partitions; i++) {
            offsets.put(new TopicPartition(topic, i), new OffsetAndMetadata(i));
        }
        broker.produce(offsets.keySet().stream()
                .map(partition -> record(partition.partition()))
                .toList());
        for (int i = 0; i < groups; i++) {
            sent.add(broker.admin()
                    .alterConsumerGroupOffsets(group("g" + i), offsets)
                    .all());
            sent.get(Math.max(0, i - 20)).get();
        }
        KafkaFuture.allOf(sent.toArray(KafkaFuture<?>[]::new)).get();

        List<ApiKeys> requests = new CopyOnWriteArrayList<>();
        try (BrokerProxy proxy = counting(requests)) {
            snapshotOf(proxy.address(), "-t", topic).succeeded();
        } finally {
            broker.deleteTopic(topic);
        }

        assertThat(latest().commits().size()).isEqualTo(partitions * groups);
        assertThat(latest().commits().stream().allMatch(commit -> commit.offset() == commit.partition()))
                .isTrue();
        assertThat(requests).hasSizeLessThan(50);
        assertThat(requests.lastIndexOf(ApiKeys.OFFSET_FETCH)).isBetween(0, requests.indexOf(ApiKeys.LIST_OFFSETS));
    }

    @Test
    void aCoordinatorOrLeaderThatDoesNotAnswerErasesNothingButADeletedGroupGoes() throws Exception {
        broker.createTopic(topic, 1);
        commit(broker, "kept", 1);
        commit(broker, "deleted", 2);
        snapshot("-t", topic).succeeded();
        Snapshot first = latest();
        broker.admin().deleteConsumerGroups(List.of(group("deleted"))).all().get();
        broker.produce(List.of(record(0)));

        assertThat(snapshotWithout(ApiKeys.LIST_OFFSETS)).contains("Cannot read the offsets of the partition " + topic);
        assertThat(latest().origins()).isEqualTo(first.origins());
        assertThat(snapshotWithout(ApiKeys.OFFSET_FETCH)).contains("Cannot read the commits of the groups");
        assertThat(commits()).containsExactly("deleted@2", "kept@1");
        assertThat(state().partitions()).containsExactly(new Offsets(0, 1, 1));
        assertThat(snapshotWithout(ApiKeys.LIST_GROUPS)).contains("Cannot list all groups");
        assertThat(commits()).containsExactly("kept@1");
        assertThat(latest().lastComplete(topic)).contains(first.time());
        assertThat(latest().problems()).hasSize(1);

        snapshot().succeeded();
        assertThat(latest().lastComplete(topic)).contains(latest().time());
        assertThat(latest().problems()).isEmpty();
    }

    @Test
    void aRunningConnectorAsksForAGroupThatOnlyTheCommandCanList() throws Exception {
        broker.createTopic(topic, 1);
        commit(broker, "hidden", 1);
        try (BrokerProxy proxy = new BrokerProxy(
                        exchange -> {
                            if (exchange.is(ApiKeys.LIST_GROUPS)) {
                                byte[] answer = exchange.forward();
                                String names = new String(answer, ISO_8859_1).replace("-hidden", "-others");
                                System.arraycopy(names.getBytes(ISO_8859_1), 0, answer, 0, answer.length);
                            }
                        },
                        broker);
                SnapshotRecorder connector = connector(proxy.address())) {
            connector.record(List.of(topic), null);
            assertThat(commits()).isEmpty();
            snapshot().succeeded();
            commit(broker, "hidden", 2);

            connector.record(List.of(topic), null);
        }

        assertThat(commits()).containsExactly("hidden@2");
    }

    private String snapshotWithout(ApiKeys api) throws Exception {
        try (BrokerProxy proxy = new BrokerProxy(
                exchange -> {
                    if (exchange.is(api)) {
                        exchange.cut();
                    }
                },
                broker)) {
            // Retries, and not a short timeout, end the call, so that a slow machine fails no other.
            Run run = snapshotOf(proxy.address(), "--command-config", clientConfig("retries=2"));
            assertThat(run.exitCode()).as(run.err()).isEqualTo(1);
            assertThat(run.err()).contains("partial snapshot");
            return run.err();
        }
    }

    @Test
    void aTopicThatIsRecreatedEvenDuringAPollKeepsItsLastState() throws Exception {
        broker.createTopic(topic, 1, Map.of("retention.ms", "-1"));
        archive(orders(1, 1, now, 1));
        commit(broker, "billing", 17);
        snapshot().succeeded();
        Snapshot before = latest();
        String id = state().id();
        AtomicBoolean recreated = new AtomicBoolean();
        try (BrokerProxy proxy = new BrokerProxy(
                exchange -> {
                    if (exchange.is(ApiKeys.LIST_GROUPS) && !recreated.getAndSet(true)) {
                        broker.deleteTopic(topic);
                        broker.createTopic(topic, 1);
                    }
                },
                broker)) {
            assertThat(snapshotOf(proxy.address()).err()).contains("was recreated while");
        }
        broker.deleteTopic(topic);
        Run gone = snapshot();
        assertThat(gone.exitCode()).isEqualTo(1);
        assertThat(gone.err()).contains("does not have the topic " + topic);
        assertThat(latest()).isEqualTo(before);

        broker.createTopic(topic, 1);
        snapshot().succeeded();
        assertThat(state().id()).isNotEqualTo(id);
        assertThat(commits()).isEmpty();
        try (Archive archive = Archive.open(store())) {
            assertThat(SnapshotHistory.of(archive)
                            .newest(
                                    Instant.MAX,
                                    snapshot -> snapshot.topics().values().stream()
                                            .anyMatch(state -> state.id().equals(id))))
                    .contains(before);
        }
    }

    @Test
    void theClientOfAKafka39WorkerIsEnough() throws Exception {
        broker.createTopic(topic, 1);
        broker.produce(List.of(record(0)));
        commit(broker, "billing", 1);
        String oldClient;
        try (InputStream jars = Objects.requireNonNull(Broker.class.getResourceAsStream("kafka-3.9.classpath"))) {
            oldClient = Stream.of(new String(jars.readAllBytes(), UTF_8).strip().split(File.pathSeparator))
                    .filter(jar -> jar.endsWith("kafka-clients-3.9.1.jar"))
                    .findFirst()
                    .orElseThrow();
        }
        List<String> command = new ArrayList<>(Run.forked(
                "-XX:TieredStopAtLevel=1",
                List.of("snapshot", "--store", store().toString(), "-b", broker.bootstrapServers(), "-t", topic)));
        List<String> classPath =
                new ArrayList<>(List.of(System.getProperty("java.class.path").split(File.pathSeparator)));
        assertThat(classPath.removeIf(jar -> jar.contains("kafka-clients-"))).isTrue();
        classPath.add(0, oldClient);
        command.set(command.indexOf("-cp") + 1, String.join(File.pathSeparator, classPath));
        Path output = dir.resolve("output");

        int exitCode = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start()
                .waitFor();

        assertThat(exitCode).as(Files.readString(output)).isZero();
        assertThat(output).content().doesNotContain("Warning");
        assertThat(commits()).containsExactly("billing@1");
        assertThat(state().partitions()).containsExactly(new Offsets(0, 1, 1));
    }
}
