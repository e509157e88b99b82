package io.backspool.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.clusterstate.internal.Snapshot;
import io.backspool.model.ArchivedRecord;
import io.backspool.restore.Restore;
import io.backspool.restore.RestorePlan;
import io.backspool.restore.RestoreRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;

/** A restore creates each topic as a snapshot has it. */
class RestoreSettingsIT extends RecoveryFixture {
    private static Map<String, String> own(String name) throws Exception {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, name);
        return broker.admin().describeConfigs(List.of(resource)).all().get().get(resource).entries().stream()
                .filter(entry -> entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG)
                .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
    }

    private static int partitions(String name) throws Exception {
        return broker.admin()
                .describeTopics(List.of(name))
                .allTopicNames()
                .get()
                .get(name)
                .partitions()
                .size();
    }

    @Test
    void everyTopicComesBackAsItWasEvenIfOnlyASnapshotKnowsIt() throws Exception {
        List<ArchivedRecord> records = archive(at(0, 1, 5));
        Map<String, String> compacted = Map.of("cleanup.policy", "compact", "max.compaction.lag.ms", "60000");
        Map<String, String> brief = Map.of("retention.ms", "1000", "message.timestamp.type", "LogAppendTime");
        String empty = topic + "-empty";
        snapshot(new Snapshot(
                Instant.ofEpochMilli(now),
                "lost",
                Map.of(topic, state(compacted, 6, 0, 0), empty, state(brief, 0, 0)),
                List.of()));
        String servers = broker.bootstrapServers();

        assertThat(run("", "restore", "--store", store(), "-t", empty, "--rename", empty + "=other", "-b", servers)
                        .succeeded()
                        .out())
                .contains(empty + " -> other: no records")
                .doesNotContain(topic + " ->");
        Run run = run("", "restore", "--store", store(), "--all-topics", "--groups", ".*", "-b", servers, "--execute");

        assertThat(run.succeeded().out()).doesNotContain("does not know");
        assertThat(run.err()).contains("No group will be set");
        assertThat(own(topic)).isEqualTo(compacted);
        assertThat(own(empty)).isEqualTo(brief);
        assertThat(List.of(partitions(topic), partitions(empty))).containsExactly(3, 2);
        assertThat(consumed(topic)).isEqualTo(expected(records));
    }

    @Test
    void settingsThatWouldHarmTheRecordsFollowThemEvenAfterAnInterruption() throws Exception {
        List<ArchivedRecord> records = new ArrayList<>(orders(3, 1, now - 30 * DAY, 1));
        records.add(
                order(0, now + 2 * DAY, "ahead").key(null).value(new byte[5000]).build());
        records.add(order(0, now + 2 * DAY, "last").build());
        archive(records);
        Map<String, String> recorded = Map.of(
                "cleanup.policy", "compact",
                "message.timestamp.type", "LogAppendTime",
                "message.timestamp.before.max.ms", "1000",
                "max.message.bytes", "1000",
                "segment.ms", "7777777");
        snapshot(now, state(recorded, 5));
        try (Archive archive = Archive.open(store());
                Restore restore = Restore.connect(
                        RestoreRequest.of(broker.bootstrapServers()).speed(1), line -> {});
                RestorePlan plan = restore.plan(archive, Query.topics(topic), () -> {})) {
            RestorePlan.Outcome outcome = plan.execute(sent -> {
                if (sent == 3) {
                    Thread.currentThread().interrupt();
                }
            });
            assertThat(outcome.failure()).isPresent();
        }
        assertThat(own(topic)).containsEntry("cleanup.policy", "delete").containsEntry("retention.ms", "-1");

        assertThat(restore("--execute", "--resume").succeeded().out()).contains("After the records it gets");

        assertThat(own(topic)).isEqualTo(recorded);
        assertThat(consumed(topic)).isEqualTo(expected(records));
        assertThat(restore("--execute", "--resume").succeeded().out()).doesNotContain("After the records");
    }

    @Test
    void retentionThatWouldDeleteTheRecordsIsLeftForACommand() throws Exception {
        archive(orders(50, 1, now - 10 * DAY, 1));
        snapshot(now - MINUTE, state(Map.of("retention.ms", "86400000", "retention.bytes", "100"), 50));
        String command = "kafka-configs.sh --bootstrap-server " + broker.bootstrapServers()
                + " --alter --entity-type topics --entity-name " + topic;

        for (Run run : List.of(restore("--execute"), restore("--execute", "--resume"))) {
            assertThat(run.succeeded().err())
                    .contains(command + " --add-config retention.bytes=100,retention.ms=86400000\n");
        }
        assertThat(own(topic)).isEqualTo(Map.of("retention.ms", "-1", "retention.bytes", "-1"));

        snapshot(now, state(Map.of("retention.bytes", "100000"), 50));
        assertThat(restore("--execute", "--rename", topic + "=" + topic + "-b")
                        .succeeded()
                        .err())
                .contains(command + "-b --delete-config retention.ms\n");
        assertThat(own(topic + "-b")).isEqualTo(Map.of("retention.ms", "-1", "retention.bytes", "100000"));
    }

    @Test
    void whatTheClusterCannotTakeIsListedAndFlagsWin() throws Exception {
        archive(at(0));
        Map<String, String> recorded = Map.of(
                "min.insync.replicas", "2",
                "leader.replication.throttled.replicas", "0:101",
                "vendor.tiering", "true",
                "retention.ms", "86400000",
                "segment.ms", "7777777");
        snapshot(now, state("id", 3, recorded, 1));

        Run run = restore("--execute", "--topic-config", "segment.ms=8888888");

        assertThat(run.succeeded().out())
                .contains(
                        "Left out: replication factor 3",
                        "Left out: min.insync.replicas=2",
                        "Left out: leader.replication.throttled.replicas=0:101",
                        "Left out: vendor.tiering=true. The cluster rejects it");
        assertThat(own(topic))
                .isEqualTo(Map.of("min.insync.replicas", "1", "retention.ms", "86400000", "segment.ms", "8888888"));
        restore("--rename", topic + "=" + topic + "-b", "--replication-factor", 2)
                .refused("Cannot create", "replication factor");
        restore("--rename", topic + "=" + topic + "-b", "--topic-config", "no.such=1")
                .refused("Cannot create", "no.such");
    }

    @Test
    void aTopicThatExistsKeepsItsSettingsEvenOnAResume() throws Exception {
        archive(at(0, 1));
        snapshot(now, state(Map.of("cleanup.policy", "compact"), 2));
        Map<String, String> chosen = Map.of("cleanup.policy", "delete", "retention.ms", "-1");
        broker.createTopic(topic, 1, chosen);

        Run run = restore("--execute", "--resume").succeeded();

        assertThat(run.out()).contains("does not get the old topic's cleanup.policy=compact");
        assertThat(run.err()).contains("Warning: A topic that exists keeps its cleanup.policy");
        assertThat(own(topic)).isEqualTo(chosen);
    }

    @Test
    void damagedSnapshotsStopThePlanUnlessSkipped() throws Exception {
        archive(at(0));
        snapshot(now, state(Map.of("cleanup.policy", "compact"), 1));
        try (Stream<Path> files = Files.walk(store())) {
            Path log = files.filter(file -> file.toString().matches(".*__backspool_snapshots.*\\.log"))
                    .findFirst()
                    .orElseThrow();
            byte[] bytes = Files.readAllBytes(log);
            bytes[bytes.length - 3] ^= 1;
            Files.write(log, bytes);
        }

        assertThat(restore("--execute").exitCode()).isEqualTo(1);
        assertThat(exists(topic)).isFalse();

        Run skipping = restore("--execute", "--skip-damaged");
        assertThat(skipping.exitCode()).isEqualTo(1);
        assertThat(skipping.err()).contains("the snapshots are damaged", "Restored 1 record");
    }
}
