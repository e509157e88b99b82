package io.backspool.gateway.internal.admin;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.clusterstate.internal.Snapshot;
import io.backspool.clusterstate.internal.SnapshotHistory;
import io.backspool.clusterstate.internal.SnapshotWriter;
import io.backspool.clusterstate.internal.TopicState;
import io.backspool.gateway.internal.Gateway;
import io.backspool.gateway.internal.TestGateway;
import io.backspool.gateway.internal.net.ListenerSettings;
import io.backspool.gateway.internal.protocol.Api;
import io.backspool.gateway.internal.protocol.Request;
import io.backspool.internal.fetch.ServedArchive;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.UnknownTopicIdException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.MessageUtil;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class ClusterDescriptionTest {
    private static final InetSocketAddress CLIENT = new InetSocketAddress("127.0.0.1", 1);

    @TempDir
    Path store;

    @BeforeEach
    void fill() throws IOException {
        TestGateway.write(store, "orders", 2, 1);
    }

    private static Admin admin(TestGateway gateway) {
        return Admin.create(Map.of("bootstrap.servers", gateway.bootstrap()));
    }

    private static TopicDescription describe(Admin admin, String topic) throws Exception {
        return requireNonNull(
                admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic));
    }

    private static Map<String, String> settings(Admin admin, ConfigResource.Type type, String name) throws Exception {
        ConfigResource resource = new ConfigResource(type, name);
        return requireNonNull(
                        admin.describeConfigs(List.of(resource)).all().get().get(resource))
                .entries()
                .stream()
                .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
    }

    private static TopicState topic(String id, int partitions, String retention) {
        return new TopicState(
                id,
                3,
                Map.of("retention.ms", retention),
                Collections.nCopies(partitions, new TopicState.Offsets(0, 0, 0)));
    }

    private static void snapshot(Path store, int second, Map<String, TopicState> topics) throws IOException {
        try (SnapshotWriter writer = SnapshotWriter.open(store, "test")) {
            writer.write(new Snapshot(Instant.ofEpochSecond(second), "cluster", topics, List.of()));
        }
    }

    @Test
    void oneBrokerLeadsAllAndIdsSurviveARestart() throws Exception {
        Uuid id;
        try (TestGateway gateway = TestGateway.start(store);
                Admin admin = admin(gateway)) {
            Node node = admin.describeCluster().controller().get();
            assertThat(node.host() + ":" + node.port()).isEqualTo(gateway.bootstrap());
            assertThat(admin.describeCluster().clusterId().get()).isEqualTo("backspool");
            assertThat(describe(admin, "orders").partitions()).hasSize(2).allMatch(each -> node.equals(each.leader()));
            assertThat(settings(admin, ConfigResource.Type.BROKER, "1"))
                    .containsEntry("auto.create.topics.enable", "false");
            id = describe(admin, "orders").topicId();
        }
        try (TestGateway gateway = TestGateway.start(store);
                Admin admin = admin(gateway)) {
            assertThat(admin.describeTopics(TopicCollection.ofTopicIds(List.of(id)))
                            .allTopicIds()
                            .get())
                    .hasEntrySatisfying(id, found -> assertThat(found.name()).isEqualTo("orders"));
            assertThatThrownBy(admin.describeTopics(TopicCollection.ofTopicIds(List.of(new Uuid(7, 7))))
                            .allTopicIds()::get)
                    .hasCauseInstanceOf(UnknownTopicIdException.class);
            assertThatThrownBy(() -> describe(admin, "other"))
                    .hasCauseInstanceOf(UnknownTopicOrPartitionException.class);
            assertThatThrownBy(() -> settings(admin, ConfigResource.Type.TOPIC, "other"))
                    .hasCauseInstanceOf(UnknownTopicOrPartitionException.class);
        }
    }

    @Test
    void everyVersionOfMetadataListsTheTopicsWithNoLeaderEpoch() throws Exception {
        try (Archive archive = Archive.open(store);
                ServedArchive served = ServedArchive.open(archive, Query.allTopics(), false);
                ClusterDescription cluster =
                        new ClusterDescription(archive, Query.allTopics(), served, Thread::new, warning -> {})) {
            Api metadata = cluster.apis().get(0);
            for (short version = 0; version <= metadata.maxVersion(); version++) {
                MetadataRequestData all = new MetadataRequestData().setTopics(version == 0 ? List.of() : null);
                ApiMessage answer = metadata.handler()
                        .handle(new Request(all, version, "", "", CLIENT, "host", 1))
                        .get();

                var read = new MetadataResponseData(MessageUtil.toByteBufferAccessor(answer, version), version);
                assertThat(read.topics().find("orders").partitions())
                        .hasSize(2)
                        .allMatch(each -> each.leaderEpoch() == -1);
            }
        }
    }

    @Test
    void theNewestSnapshotGivesSettingsPartitionsAndEmptyTopics() throws Exception {
        snapshot(store, 1, Map.of("orders", topic("", 2, "1")));
        snapshot(
                store,
                2,
                Map.of("orders", topic("", 4, "2"), "empty", topic("", 1, "3"), "unselected", topic("", 1, "4")));
        Query query = Query.allTopics().exclude(Pattern.compile("unselected"));
        try (TestGateway gateway = TestGateway.start(store, query, ListenerSettings.loopback());
                Admin admin = admin(gateway)) {
            assertThat(settings(admin, ConfigResource.Type.TOPIC, "orders")).isEqualTo(Map.of("retention.ms", "2"));
            assertThat(describe(admin, "orders").partitions()).hasSize(4);
            assertThat(admin.listTopics().names().get()).containsExactlyInAnyOrder("orders", "empty");
            assertThatThrownBy(() -> settings(admin, ConfigResource.Type.TOPIC, "unselected"))
                    .hasCauseInstanceOf(UnknownTopicOrPartitionException.class);
        }
    }

    @Test
    void aSnapshotOfAnotherLifeIsNotUsed(@TempDir Path broker) throws Exception {
        String id = new Uuid(1, 1).toString();
        Path partition = Files.createDirectory(broker.resolve("users-0"));
        Files.writeString(partition.resolve("partition.metadata"), "version: 0\ntopic_id: " + id + "\n");
        Files.copy(store.resolve("orders-0/00000000000000000000.log"), partition.resolve("00000000000000000000.log"));
        snapshot(store, 1, Map.of("users", topic(id, 2, "1")));
        snapshot(store, 2, Map.of("users", topic(new Uuid(2, 2).toString(), 5, "2")));
        Query newest = Query.topics("users");
        for (Query query : List.of(newest, newest.generation(0))) {
            Archive archive = Archive.open(List.of(store, broker), warning -> {});
            try (TestGateway gateway = new TestGateway(
                            archive,
                            Gateway.start(archive, query, false, ListenerSettings.loopback(), warning -> {}),
                            List.of());
                    Admin admin = admin(gateway)) {
                boolean looksBack = query.generation().isPresent();
                assertThat(settings(admin, ConfigResource.Type.TOPIC, "users"))
                        .isEqualTo(looksBack ? Map.of("retention.ms", "1") : Map.of());
                assertThat(describe(admin, "users").partitions()).hasSize(looksBack ? 2 : 1);
                assertThat(describe(admin, "users").topicId()).hasToString(id);
            }
        }
    }

    private void damageASnapshot() throws IOException {
        snapshot(store, 1, Map.of("orders", topic("", 4, "1")));
        try (Stream<Path> files = Files.walk(store)) {
            for (Path log : files.filter(file -> file.toString().matches(".*" + SnapshotHistory.TOPIC + ".*\\.log"))
                    .toList()) {
                Files.write(log, new byte[(int) Files.size(log)]);
            }
        }
    }

    @Test
    void noTopicIsCalledUnknownBeforeTheSnapshotsAreRead() throws Exception {
        // The warning of the damage holds the loader up.
        damageASnapshot();
        CompletableFuture<Void> goOn = new CompletableFuture<>();
        try (Archive archive = Archive.open(store);
                ServedArchive served = ServedArchive.open(archive, Query.allTopics(), false);
                ClusterDescription cluster = new ClusterDescription(
                        archive, Query.allTopics(), served, Thread::new, warning -> goOn.join())) {
            Future<?> unknown = metadata(cluster, "other");
            metadata(cluster, "orders").get();
            assertThat(unknown.isDone()).isFalse();
            goOn.complete(null);
            unknown.get();
        }
    }

    private static Future<?> metadata(ClusterDescription cluster, String topic) {
        var asked = new MetadataRequestData()
                .setTopics(List.of(new MetadataRequestData.MetadataRequestTopic().setName(topic)));
        return cluster.apis().get(0).handler().handle(new Request(asked, (short) 12, "", "", CLIENT, "host", 1));
    }

    @Test
    void damagedSnapshotsCostOnlyAWarning() throws Exception {
        damageASnapshot();
        try (TestGateway gateway = TestGateway.start(store);
                Admin admin = admin(gateway)) {
            assertThat(settings(admin, ConfigResource.Type.TOPIC, "orders")).isEmpty();
            assertThat(describe(admin, "orders").partitions()).hasSize(2);
            assertThat(gateway.warnings()).anyMatch(warning -> warning.startsWith("The snapshots cannot be read"));
        }
    }
}
