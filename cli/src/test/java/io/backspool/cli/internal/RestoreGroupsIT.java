package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.clusterstate.internal.Commit;
import io.backspool.clusterstate.internal.Snapshot;
import io.backspool.clusterstate.internal.TopicState;
import io.backspool.model.ArchivedRecord;
import io.backspool.restore.Restore;
import io.backspool.restore.RestorePlan;
import io.backspool.restore.RestoreRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A restore sets each group at the first record that it had not read. */
class RestoreGroupsIT extends RecoveryFixture {
    private Run recover(Object... options) {
        return restore(
                Stream.concat(Stream.of("--groups", ".*"), Stream.of(options)).toArray());
    }

    private Long position(String name) {
        return broker.committedOffsets(name).get(first);
    }

    /** A member of this test's group, which reads another topic and commits nothing. */
    private Consumer<byte[], byte[]> member() {
        broker.createTopic(topic + "-other", 1);
        Consumer<byte[], byte[]> consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        broker.bootstrapServers(),
                        "group.id",
                        group,
                        "enable.auto.commit",
                        "false",
                        "fetch.max.wait.ms",
                        "50"),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer());
        consumer.subscribe(List.of(topic + "-other"));
        await().pollInSameThread().until(() -> {
            consumer.poll(Duration.ofMillis(50));
            return !consumer.assignment().isEmpty();
        });
        return consumer;
    }

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("backspool.seeds", 3));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void afterAResumeEachGroupReadsExactlyWhatItHadNot(int seed) throws Exception {
        Random random = new Random(seed * 7919L);
        long[] offsets =
                LongStream.range(3, 60).filter(offset -> random.nextInt(3) > 0).toArray();
        archive(at(offsets));
        List<Commit> commits = IntStream.range(0, 8)
                .mapToObj(i -> commit(group + i, random.nextInt(64)))
                .toList();
        snapshot(now - 2 * MINUTE, state(Map.of(), offsets[offsets.length - 1] + 1), commits.toArray(Commit[]::new));
        if (seed % 2 == 1) {
            broker.createTopic(topic, 1);
            broker.produce(List.of(new ProducerRecord<>(topic, new byte[0]), new ProducerRecord<>(topic, new byte[0])));
            broker.admin()
                    .deleteRecords(Map.of(first, RecordsToDelete.beforeOffset(2)))
                    .all()
                    .get();
        }
        int from = random.nextInt(20);
        long fromTime = now - HOUR + from * 1000L;
        Path map = dir.resolve("map.jsonl");

        restore("--execute", "--from", fromTime, "-c", 1 + random.nextInt(20)).succeeded();
        recover("--execute", "--from", fromTime, "--resume", "--offset-map", map)
                .succeeded();

        List<ConsumerRecord<byte[], byte[]>> restored = broker.readCommitted(topic);
        for (Commit commit : commits) {
            long position = position(commit.group());
            assertThat(restored.stream()
                            .filter(record -> record.offset() >= position)
                            .map(record -> new String(record.value(), UTF_8)))
                    .containsExactlyElementsOf(LongStream.of(offsets)
                            .filter(offset -> offset >= Math.max(from, commit.offset()))
                            .mapToObj(offset -> "value " + offset)
                            .toList());
            assertThat(position)
                    .isBetween(restored.get(0).offset(), restored.get(0).offset() + restored.size());
            assertThat(byTheManualsRule(Files.readAllLines(map), commit.offset()))
                    .isEqualTo(position);
        }
    }

    private static long byTheManualsRule(List<String> map, long old) {
        String line = map.stream()
                .filter(run -> run.contains("\"end\":true") || old < field(run, "old_offset") + field(run, "records"))
                .findFirst()
                .orElseThrow();
        return field(line, "new_offset")
                + Math.min(field(line, "records"), Math.max(0, old - field(line, "old_offset")));
    }

    private static long field(String line, String name) {
        return Long.parseLong(line.replaceFirst(".*\"" + name + "\":(\\d+).*", "$1"));
    }

    @Test
    void thePlanShowsPositionsAndLossesAndChangesNothing() throws Exception {
        archive(at(10, 11, 14, 15));
        snapshot(new Snapshot(
                Instant.ofEpochMilli(now),
                "lost",
                Map.of(topic, state(Map.of(), 16), "unselected", state(Map.of(), 0)),
                List.of(
                        new Commit(group, topic, 0, 12, "stream time", ""),
                        new Commit(group, "unselected", 0, 0, "", ""),
                        commit(group + "-slow\033", 4),
                        commit(group + "-done", 17),
                        commit(group + "-ahead", 30))));
        Path map = dir.resolve("map.jsonl");

        Run plan = recover("--offset-map", map).succeeded();

        assertThat(plan.out())
                .contains("Snapshot: " + printed(now), "Not carried over: 1 commit of " + group + " in unselected")
                .containsPattern(group + " +" + topic + " +0 +12 +2 +2\n")
                .doesNotContain("\033");
        assertThat(plan.err())
                .contains(
                        "-slow\\u001B stood at 4", "archive starts at 10", "-ahead stood at 30", "archive's end at 16")
                .doesNotContain("-done");
        assertThat(exists(topic)).isFalse();
        assertThat(dir.toFile().list()).containsExactly("store");

        assertThat(recover("--execute").succeeded().err()).contains("Set 4 groups.");

        assertThat(broker.admin()
                        .listConsumerGroupOffsets(group)
                        .partitionsToOffsetAndMetadata()
                        .get())
                .isEqualTo(Map.of(first, new OffsetAndMetadata(2, "stream time")));
        assertThat(Stream.of("-slow\033", "-done", "-ahead").map(name -> position(group + name)))
                .containsExactly(0L, 4L, 4L);
    }

    @Test
    void theSnapshotIsTheNewestByThenThatTheArchiveHasCaughtUpWith() throws Exception {
        archive(at(0, 1, 2, 3, 4, 5));
        long start = now - HOUR;
        snapshot(start + 2500, state(Map.of(), 3), commit(group, 1));
        snapshot(start + 9000, state(Map.of(), 6), commit(group, 4));
        snapshot(start + 20_000, state(Map.of(), 9), commit(group, 8));

        assertThat(recover().succeeded().out())
                .contains("Snapshot: " + printed(start + 9000), "not caught up with later ones")
                .containsPattern(" 0 +4 +4 +2\n");
        assertThat(recover("--to", start + 3500).succeeded().out()).containsPattern(" 0 +1 +1 +3\n");
        assertThat(recover("--groups-at", start + 3500).succeeded().out())
                .contains("Snapshot for groups: " + printed(start + 2500))
                .containsPattern(" 0 +1 +1 +5\n");
        assertThat(recover("--from", start + 5000).succeeded().err()).contains("the selection starts at 5");
        assertThat(recover("--to", start + 2500, "--groups-at", now).succeeded().err())
                .contains("past the selection's end at 3");
        recover("--to", start + 1000).refused("no snapshot from that time", "--groups-at");
    }

    @Test
    void withNoSnapshotCaughtUpWithItWarnsAndTakesTheNewest() throws Exception {
        archive(at(0, 1));
        snapshot(now - MINUTE, state(Map.of(), 5), commit(group, 1));
        snapshot(
                now, new TopicState("id", 1, Map.of(), List.of(new TopicState.Offsets(0, 9, 9, 12))), commit(group, 7));

        assertThat(recover("--execute").succeeded().err())
                .contains("not caught up with any snapshot", "past the archive's end", "A transaction was open");

        assertThat(position(group)).isEqualTo(2);
    }

    @Test
    void aTopicDeletedLongAgoDoesNotTakeTheOthersBack() throws Exception {
        archive(at(0, 1, 2));
        String gone = topic + "-gone";
        for (int end : new int[] {0, 7}) {
            snapshot(new Snapshot(
                    Instant.ofEpochMilli(now - DAY + end),
                    "lost",
                    Map.of(topic, state(Map.of(), 0), gone, state(Map.of(), end)),
                    List.of(commit(group, 0))));
        }
        snapshot(now, state(Map.of(), 3), commit(group, 2));

        assertThat(recover("-t", gone).succeeded().out())
                .contains(printed(now) + ", of the cluster lost, for " + topic + ".", "for " + gone + ".")
                .containsPattern(" 0 +2 +2 +1\n");
    }

    @Test
    void aRecreatedTopicGetsOnlyTheCommitsAndSettingsOfTheGenerationThatIsRestored() throws Exception {
        archive(at(0, 2, 4));
        archive(IntStream.range(0, 9)
                .mapToObj(i -> order(0, now - 5 * MINUTE, "again").generation(1).build())
                .toList());
        snapshot(now - 30 * MINUTE, state("old", 1, Map.of("segment.ms", "7777777"), 5), commit(group, 3));
        snapshot(new Snapshot(
                Instant.ofEpochMilli(now),
                "replacement",
                Map.of(topic, state("new", 1, Map.of(), 9, 0)),
                List.of(commit(group, 1))));

        recover("--generation", 1, "--groups-at", now - 20 * MINUTE).refused("another generation", group);
        recover("--generation", 0, "--execute").succeeded();

        assertThat(position(group)).isEqualTo(2);
        assertThat(setting(topic, "segment.ms")).isEqualTo("7777777");
    }

    @Test
    void aLaterLifeThatWasNeverArchivedGivesNoCommitsAndAStaleOneIsReplaced() throws Exception {
        archive(at(0, 2, 4));
        snapshot(now - MINUTE, state("old", 1, Map.of(), 5), commit(group, 3));
        snapshot(now, state("new", 1, Map.of(), 2), commit(group, 1));
        broker.createTopic(topic, 1);
        commitInCluster(group, first, 77);

        Run run = recover("--execute").succeeded();

        assertThat(run.out()).contains("Recreated since: " + topic).containsPattern(" 0 +3 +2 +1 +77\n");
        assertThat(run.err()).contains("They are replaced");
        assertThat(position(group)).isEqualTo(2);
    }

    @Test
    void whatCannotBeTranslatedIsRefusedBeforeAnythingIsSent() throws Exception {
        archive(at(0, 1));
        archive(List.of(ArchivedRecord.builder(topic + "-b", 0).timestamp(now).build()));
        recover("--execute").refused("no snapshots and no __consumer_offsets");
        snapshot(now, state(Map.of(), 2), commit(group, 1));

        recover("--execute", "--order", "time").refused("--order time");
        recover("--execute", "--partitioning", "key").refused("--partitioning key");
        recover("--execute", "--generation", "all").refused("--generation all");
        recover("--execute", "--append").refused("--append");
        recover("--execute", "-t", topic + "-b", "--rename", topic + "-b=" + topic)
                .refused("several topics");
        restore("--execute", "--offset-map", dir.resolve("map"), "--order", "time")
                .refused("--order time");
        restore("--execute", "--offset-map", dir.resolve("missing/map")).refused("no such directory");
        restore("--execute", "--groups", "billing").refused("matches 'billing'", group);
        restore("--execute", "--groups-at", now).refused("--groups");
        restore("--execute", "-t", "__backspool_snapshots").refused("holds the archive's snapshots");
        run("", "restore", "--from-file", "-", "--groups", ".*", "-b", broker.bootstrapServers())
                .refused("need --store");
        assertThat(exists(topic)).isFalse();
    }

    @Test
    void aGroupThatGetsMembersIsLeftForAResumeWhichNeverRewinds() throws Exception {
        archive(at(0, 2, 4));
        snapshot(
                now,
                state(Map.of("message.timestamp.type", "LogAppendTime"), 5),
                commit(group, 2),
                commit(group + "-idle", 4));
        RestoreRequest request = RestoreRequest.of(broker.bootstrapServers()).groups(Pattern.compile(".*"));
        try (Archive archive = Archive.open(store());
                Restore restore = Restore.connect(request, warning -> {});
                RestorePlan plan = restore.plan(archive, Query.topics(topic), () -> {});
                Consumer<byte[], byte[]> member = member()) {
            recover("--execute").refused(group, "has members");

            RestorePlan.Outcome outcome = plan.execute(sent -> {});

            assertThat(outcome.failure().orElseThrow()).contains("Cannot set 1 group", group + ": It has members");
            assertThat(outcome.resumable() && plan.hasStoredAll()).isTrue();
            assertThat(member.assignment()).isNotEmpty();
        }
        assertThat(position(group)).isNull();
        assertThat(position(group + "-idle")).isEqualTo(2);

        assertThat(recover("--execute", "--resume").succeeded().err()).contains("Restored 0 records");
        assertThat(position(group)).isEqualTo(1);

        commitInCluster(group, first, 3);
        recover("--execute", "--resume").refused("would rewind the group " + group + " ");
        assertThat(position(group)).isEqualTo(3);
    }

    @Test
    void aCommitThatTheClusterRejectsExitsWithOneAndNamesItsGroup() throws Exception {
        archive(at(0, 2));
        snapshot(now, state(Map.of(), 3), new Commit(group, topic, 0, 2, "x".repeat(5000), ""), commit(group + 2, 2));

        Run run = recover("--execute");

        assertThat(run.exitCode()).isEqualTo(1);
        assertThat(run.err()).contains("Cannot set 1 group", group + ": ", "All records are restored", "--resume");
        assertThat(position(group + 2)).isEqualTo(1);
    }

    @Test
    void aLiveTopicThatGetsNoRecordsKeepsItsGroups() throws Exception {
        archive(List.of(ArchivedRecord.builder(topic + "-b", 0).timestamp(now).build()));
        snapshot(now, state(Map.of(), 0), commit(group, 0));
        broker.createTopic(topic, 1);
        broker.produce(List.of(new ProducerRecord<>(topic, new byte[0])));
        commitInCluster(group, first, 1);

        recover("--execute", "-t", topic + "-b").refused(topic + " already holds");

        assertThat(position(group)).isEqualTo(1);
    }

    @Test
    void aThousandGroupsGetALineEach() throws IOException {
        archive(at(0, 2));
        List<Commit> commits = new ArrayList<>();
        for (int i = 0; i < 10_000; i++) {
            commits.add(new Commit(group + i / 10, topic, i % 10, i % 10 == 0 ? 2 : 9, "", ""));
        }
        snapshot(now, state(Map.of(), 3, 0, 0, 0, 0, 0, 0, 0, 0, 0), commits.toArray(Commit[]::new));

        Run plan = recover().succeeded();

        assertThat(plan.out().lines()).hasSizeBetween(1000, 1020).allMatch(line -> line.length() < 160);
        assertThat(plan.out()).containsPattern(group + "999 +1 +" + topic + "-0: 2 -> 1, .* and 7 more\n");
        assertThat(plan.err().lines()).hasSizeLessThan(25);
        assertThat(plan.err()).contains("980 more groups", "set 1,000 groups");
    }

    @Test
    void aBrokersDirectoryGivesTheCommitsAndARenameLeavesTheOldTopicsAlone() throws Exception {
        broker.createTopic(topic, 1);
        try (Producer<byte[], byte[]> producer = broker.producer(Map.of("transactional.id", topic))) {
            producer.initTransactions();
            for (String value : List.of("read", "aborted", "unread")) {
                producer.beginTransaction();
                producer.send(new ProducerRecord<>(topic, value.getBytes(UTF_8)))
                        .get();
                if (value.equals("aborted")) {
                    producer.abortTransaction();
                } else {
                    producer.commitTransaction();
                }
            }
        }
        await().until(() -> broker.readCommitted(topic).size() == 2);
        commitInCluster(group, first, 2);
        commitInCluster("connect-" + topic, first, 5);
        commitInCluster("connect-" + topic, new TopicPartition("__consumer_offsets", 0), 1);
        String copy = topic + "-copy";

        Run run = run(
                "",
                "restore",
                "--store",
                broker.logDir(),
                "-t",
                topic,
                "--rename",
                topic + "=" + copy,
                "--groups",
                ".*" + topic + "(-billing)?",
                "-b",
                broker.bootstrapServers(),
                "--execute");

        assertThat(run.succeeded().out()).contains("__consumer_offsets", "the archiving connector's own group");
        assertThat(broker.committedOffsets(group)).isEqualTo(Map.of(first, 2L, new TopicPartition(copy, 0), 1L));
        assertThat(broker.committedOffsets("connect-" + topic)).hasSize(2);
    }
}
