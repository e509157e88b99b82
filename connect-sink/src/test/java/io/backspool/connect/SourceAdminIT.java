package io.backspool.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.cluster.Broker;
import io.backspool.cluster.LocalCluster;
import io.backspool.cluster.Worker;
import io.backspool.clusterstate.internal.Commit;
import io.backspool.clusterstate.internal.Snapshot;
import io.backspool.clusterstate.internal.SnapshotHistory;
import io.backspool.model.PartitionSummary;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Snapshots and topic IDs in a real worker. */
@ExtendWith(SharedCluster.Resolver.class)
class SourceAdminIT {
    private final SharedCluster shared;
    private final Broker broker;
    private final Worker worker;

    SourceAdminIT(SharedCluster shared) {
        this.shared = shared;
        broker = shared.cluster().broker();
        worker = shared.worker();
    }

    @Test
    void oneTaskTakesSnapshotsOfAllTopicsOverSaslAndTls() throws Exception {
        broker.createTopic("snap.empty", 2, Map.of("cleanup.policy", "compact"));
        try (ArchivedTopic topic = new ArchivedTopic(shared, "snap", 3, Map.of())) {
            broker.produce(new Orders("snap", 3).next(30));
            commit("billing", 7);
            Map<String, String> settings = shared.secure().sourceAdmin(broker);
            settings.putAll(Map.of(
                    "topics", "", "topics.regex", "snap.*", "tasks.max", "2", "consumer.override.group.id", "own"));
            topic.startConnector(settings);
            topic.await("commit", () -> !broker.committedOffsets("own").isEmpty());

            Snapshot snapshot = nextSnapshot(topic);
            assertThat(snapshot.topics()).containsOnlyKeys("snap", "snap.empty");
            assertThat(snapshot.topics().get("snap.empty").config()).containsEntry("cleanup.policy", "compact");
            assertThat(snapshot.commits()).containsExactly(new Commit("billing", "snap", 0, 7, "", idOf("snap")));

            // Whichever of the two has the job, one of these takes it away.
            for (int task = 0; task < 2; task++) {
                worker.request("POST", "/connectors/snap/tasks/" + task + "/restart", null);
                commit("billing", 8 + task);
                assertThat(nextSnapshot(topic).commits()).map(Commit::offset).containsExactly(8L + task);
            }
            topic.await(
                    "label",
                    () -> topic.generations().stream()
                            .allMatch(it -> it.topicId().isPresent()));
            for (PartitionSummary generation : topic.generations()) {
                assertThat(generation.topicId()).contains(idOf(generation.topic()));
            }
            try (Archive logs = Archive.open(broker.logDir())) {
                assertThat(logs.partitions(Query.topics("snap")).get(0).topicId())
                        .contains(idOf("snap"));
            }
            assertThat(topic.store().toFile().list())
                    .filteredOn(it -> it.startsWith(SnapshotHistory.TOPIC))
                    .hasSize(1);
            SecureListener.assertNoSecret(worker, "snap", topic.store());
            try (Archive archive = Archive.open(topic.store());
                    var replay = archive.replay(Query.topics(SnapshotHistory.TOPIC))) {
                assertThat(replay.stream().map(record -> new String(record.value(), UTF_8)))
                        .isNotEmpty()
                        .noneMatch(text -> text.contains(SecureListener.SECRET));
            }
        }
    }

    @Test
    void topicThatIsRecreatedWithTheSameRecordsIsANewGeneration() throws Exception {
        try (ArchivedTopic topic = new ArchivedTopic(shared, "twin", 1, Map.of())) {
            broker.produce(new Orders("twin", 1).next(20));
            topic.startConnector(Map.of());
            topic.awaitCommitted();
            // The store is from before there were IDs.
            topic.startConnector(Map.of("source.admin.bootstrap.servers", broker.bootstrapServers()));
            topic.await("label", () -> topic.generations().get(0).topicId().isPresent());
            String first = idOf("twin");

            topic.stopConnector();
            String second = recreateTwin(25);
            worker.resume("twin");
            topic.await("archive the second", () -> records(topic).equals(List.of(20L, 25L)));
            String third = recreateTwin(25);
            topic.await("archive the third", () -> records(topic).equals(List.of(20L, 25L, 25L)));

            assertThat(topic.generations())
                    .map(it -> it.topicId().orElseThrow())
                    .containsExactly(first, second, third);
            assertThat(topic.generations().get(0).notes()).isEmpty();
            assertThat(topic.generations().get(2).notes()).isEmpty();
        }
    }

    @Test
    void recreatedTopicThatStaysEmptyMovesTheGroupToItsStart() throws Exception {
        try (ArchivedTopic topic = new ArchivedTopic(shared, "hush", 1, Map.of())) {
            broker.produce(new Orders("hush", 1).next(20));
            topic.startConnector(
                    Map.of("resume.from", "group", "source.admin.bootstrap.servers", broker.bootstrapServers()));
            topic.awaitCommitted();

            broker.deleteTopic("hush");
            broker.createTopic("hush", 1);

            // The broker drops the old offset, unless the task commits it again. Only a commit gives this one.
            topic.await("commit the start", () -> topic.committed().containsValue(0L));
            assertThat(records(topic)).containsExactly(20L, 0L);
        }
    }

    @Test
    void wrongPasswordIsOneWarningForEachJobAndShowsNoSecret() throws Exception {
        try (ArchivedTopic topic = new ArchivedTopic(shared, "denied", 1, Map.of())) {
            Map<String, String> settings = shared.secure().sourceAdmin(broker);
            settings.put("source.admin.sasl.jaas.config", SecureListener.login(SecureListener.SECRET + "-wrong"));
            assertArchivesAndWarns("denied", topic, settings, "Check the credentials");

            // The parser's own message would quote this word.
            settings.put("source.admin.sasl.jaas.config", "Module required password=a " + SecureListener.SECRET + ";");
            topic.startConnector(settings);
            topic.await("warn", () -> warnings("denied", "sasl.jaas.config is missing or malformed") == 2);
            SecureListener.assertNoSecret(worker, "denied", topic.store());

            settings.putAll(ExampleSettings.of("denied", "denied", topic.store()));
            settings.put("source.admin.request.timeout.ms", SecureListener.SECRET);
            settings.put("source.admin.ssl.truststore.pasword", SecureListener.SECRET);
            assertThat(worker.request("PUT", "/connector-plugins/BackspoolSinkConnector/config/validate", settings))
                    .asString()
                    .contains("source.admin.request.timeout.ms is not valid", "Did you mean")
                    .doesNotContain(SecureListener.SECRET);
        }
    }

    @Test
    void anotherClusterIsNoticedAndAFrozenOneHoldsUpNothing(@TempDir Path dir) throws Exception {
        try (LocalCluster other = LocalCluster.start(dir);
                ArchivedTopic topic = new ArchivedTopic(shared, "astray", 1, Map.of())) {
            other.broker().createTopic("astray", 1);
            Map<String, String> settings = Map.of(
                    "source.admin.bootstrap.servers", other.broker().bootstrapServers(), "snapshot.interval.ms", "200");
            assertArchivesAndWarns("astray", topic, settings, "seems to name another cluster");
            assertThat(topic.generations()).map(PartitionSummary::topicId).containsExactly(Optional.empty());
            assertThat(topic.latestSnapshot()).isEmpty();

            other.broker().freeze();
            topic.restartTask();
            broker.produce(new Orders("astray", 1).next(10));
            topic.awaitCommitted();
            topic.stopConnector();
            assertThat(topic.archived()).hasSize(30);
            assertThat(worker.log()).doesNotContain("Graceful stop of task astray");
        }
    }

    private void assertArchivesAndWarns(String name, ArchivedTopic topic, Map<String, String> settings, String cause)
            throws IOException {
        broker.produce(new Orders(name, 1).next(20));
        topic.startConnector(new HashMap<>(settings));
        topic.awaitCommitted();
        topic.await("warn of snapshots and of IDs", () -> warnings(name, cause) == 2);
        assertThat(topic.archived()).isEqualTo(topic.source());
    }

    private long warnings(String connector, String cause) {
        return worker.log()
                .lines()
                .filter(line -> line.contains("WARN [" + connector + "|task-0]") && line.contains(cause))
                .count();
    }

    private void commit(String group, long offset) throws Exception {
        broker.admin()
                .alterConsumerGroupOffsets(group, Map.of(new TopicPartition("snap", 0), new OffsetAndMetadata(offset)))
                .all()
                .get();
    }

    /** A snapshot that was begun after this call. */
    private static Snapshot nextSnapshot(ArchivedTopic topic) {
        for (int snapshots = 0; snapshots < 2; snapshots++) {
            Instant now = Instant.now();
            topic.await(
                    "take a snapshot",
                    () -> topic.latestSnapshot()
                            .filter(it -> it.time().isAfter(now))
                            .isPresent());
        }
        return topic.latestSnapshot().orElseThrow();
    }

    private String recreateTwin(int records) throws Exception {
        broker.deleteTopic("twin");
        broker.createTopic("twin", 1);
        broker.produce(new Orders("twin", 1).next(records));
        return idOf("twin");
    }

    private static List<Long> records(ArchivedTopic topic) {
        return topic.generations().stream().map(PartitionSummary::records).toList();
    }

    private String idOf(String topic) throws Exception {
        return broker.admin()
                .describeTopics(List.of(topic))
                .allTopicNames()
                .get()
                .get(topic)
                .topicId()
                .toString();
    }
}
