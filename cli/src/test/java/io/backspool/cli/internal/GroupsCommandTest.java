package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.backspool.ArchiveWriter;
import io.backspool.clusterstate.internal.Commit;
import io.backspool.clusterstate.internal.Snapshot;
import io.backspool.clusterstate.internal.SnapshotWriter;
import io.backspool.clusterstate.internal.TopicState;
import io.backspool.internal.ingest.ArchivedPartition;
import io.backspool.internal.ingest.IngestStore;
import io.backspool.internal.io.Disk;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.TopicIdLabel;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Histories of {@code __consumer_offsets} that a broker does not write on demand. {@link GroupsIT} has a real one. */
class GroupsCommandTest {
    private static final String OFFSETS = "__consumer_offsets";
    private static final long START = Instant.parse("2026-12-25T09:00:00Z").toEpochMilli();
    private static final Uuid TOPIC_ID = new Uuid(7, -9);

    @TempDir
    Path dir;

    private static byte[] key(int type, String group, String topic) {
        ByteBuffer key = ByteBuffer.allocate(200).putShort((short) type);
        Stream.of(group, topic)
                .map(text -> text.getBytes(UTF_8))
                .forEach(text -> key.putShort((short) text.length).put(text));
        return written(key.putInt(0));
    }

    private static byte[] value(int version, long offset) {
        ByteBuffer value = ByteBuffer.allocate(100).putShort((short) version).putLong(offset);
        if (version >= 3) {
            value.putInt(2);
        }
        (version >= 4 ? value.put((byte) 3) : value.putShort((short) 2)).put("é".getBytes(UTF_8));
        value.putLong(START);
        if (version == 1) {
            value.putLong(Long.MAX_VALUE);
        }
        if (version >= 4) {
            value.put(new byte[] {2, 0, 16})
                    .putLong(TOPIC_ID.getMostSignificantBits())
                    .putLong(TOPIC_ID.getLeastSignificantBits())
                    .put(new byte[] {9, 1, 42});
        }
        return written(value);
    }

    private static byte[] written(ByteBuffer buffer) {
        return Arrays.copyOf(buffer.array(), buffer.position());
    }

    private static ArchivedRecord.Builder record(long offset, int second, byte[] key, byte @Nullable [] value) {
        return ArchivedRecord.builder(OFFSETS, 0)
                .offset(offset)
                .timestamp(time(second).toEpochMilli())
                .key(key)
                .value(value);
    }

    /** A commit in {@code orders-0}, or a tombstone if the position is negative. */
    private static ArchivedRecord.Builder commit(long offset, int second, String group, long position) {
        return record(offset, second, key(1, group, "orders"), position < 0 ? null : value(3, position));
    }

    private static Instant time(int second) {
        return Instant.ofEpochMilli(START).plusSeconds(second);
    }

    private Path store(String name, ArchivedRecord.Builder... records) throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(dir.resolve(name), Map.of())) {
            for (ArchivedRecord.Builder record : records) {
                writer.append(record.build());
            }
        }
        return dir.resolve(name);
    }

    @Test
    void commitsThatAStoreHasLeftToItsBucketCountOnlyWithThatBucket() throws IOException {
        WorkerStore worker = WorkerStore.in(dir, "worker")
                .archive(List.of(
                        commit(0, 1, "idle", 5).build(), commit(1, 2, "busy", 6).build()))
                .upload()
                .makeRoom()
                .archive(List.of(
                        commit(2, 3, "busy", 7).build(), commit(3, 9, "new", 8).build()));
        Path whole = store(
                "whole",
                commit(0, 1, "idle", 5),
                commit(1, 2, "busy", 6),
                commit(2, 3, "busy", 7),
                commit(3, 9, "new", 8));

        Run alone = Run.of("groups", "--store", worker.path());

        assertThat(alone.exitCode()).isOne();
        assertThat(alone.err()).contains("--store " + worker.url());
        for (Instant at : List.of(time(2), time(5), time(9))) {
            Run both = Run.of("groups", "--store", worker.path(), "--store", worker.url(), "--at", at);
            assertThat(both.out()).contains("idle");
            assertThat(both)
                    .isEqualTo(Run.of("groups", "--store", whole, "--at", at).succeeded());
        }
        worker.upload();
        assertThat(Run.of("groups", "--store", worker.url())).isEqualTo(Run.of("groups", "--store", whole));
    }

    /** A store's logs are in a broker's format. Each group's commit is in the partition that Kafka would choose. */
    private Path broker(String name, int partitions, String... groups) throws IOException {
        Path store = store(
                name + "-store",
                Stream.of(groups)
                        .map(group -> ArchivedRecord.builder(OFFSETS, Math.abs(group.hashCode() % partitions))
                                .timestamp(START)
                                .key(key(1, group, "orders"))
                                .value(value(3, 1)))
                        .toArray(ArchivedRecord.Builder[]::new));
        try (Stream<Path> files = Files.walk(store)) {
            for (Path log :
                    files.filter(file -> file.toString().endsWith(".log")).toList()) {
                Path copy = dir.resolve(name).resolve(store.relativize(log));
                Files.createDirectories(copy.getParent());
                Files.copy(log, copy);
            }
        }
        return Files.createFile(dir.resolve(name).resolve("meta.properties")).getParent();
    }

    private static void snapshot(Path store, int second, Map<String, Long> positions) throws IOException {
        TopicState orders = new TopicState("", 1, Map.of(), List.of(new TopicState.Offsets(0, 0, 0)));
        List<Commit> commits = positions.entrySet().stream()
                .map(at -> new Commit(at.getKey(), "orders", 0, at.getValue(), "é", ""))
                .toList();
        try (SnapshotWriter writer = SnapshotWriter.open(store, "test")) {
            writer.write(new Snapshot(time(second), "cluster", Map.of("orders", orders), commits));
        }
    }

    private static Run groups(Path store, Object... options) {
        return Run.of(Stream.concat(Stream.of("groups", "--json", "--store", store), Stream.of(options))
                .toArray());
    }

    private static Map<String, Long> positions(Run run) throws IOException {
        Map<String, Long> positions = new TreeMap<>();
        for (JsonNode row : new ObjectMapper().readTree(run.out())) {
            positions.put(row.get("group").asText(), row.get("offset").asLong());
        }
        return positions;
    }

    @Test
    void everyVersionIsDecodedAndOtherRecordsAreSkipped() throws IOException {
        Path store = store(
                "store",
                record(0, 0, key(0, "v0", "orders"), value(0, 10)),
                record(1, 1, key(1, "v1", "orders"), value(1, 11)),
                record(2, 2, key(1, "v2", "orders"), value(2, 12)),
                record(3, 3, key(1, "v3", "orders"), value(3, 13)),
                record(4, 4, key(1, "v4", "orders"), value(4, 14)),
                record(5, 5, new byte[] {0, 2, 0, 1, 'g'}, new byte[] {0, 99}),
                ArchivedRecord.builder("orders", 0).offset(19));

        Run run = groups(store).succeeded();

        assertThat(positions(run)).isEqualTo(Map.of("v0", 10L, "v1", 11L, "v2", 12L, "v3", 13L, "v4", 14L));
        JsonNode rows = new ObjectMapper().readTree(run.out());
        assertThat(rows.findValuesAsText("metadata")).containsOnly("é");
        assertThat(rows.get(4).toString().replace('"', '\''))
                .isEqualTo("{'group':'v4','topic':'orders','partition':0,'offset':14,'metadata':'é','topic_id':'"
                        + TOPIC_ID + "','ts':" + (START + 4000)
                        + ",'source':'archive','archive_end_offset':20,'behind':6,'deleted_ts':null}");
    }

    @Test
    void anUnknownVersionOrAMalformedRecordMakesTheAnswerIncomplete() throws IOException {
        List<ArchivedRecord.Builder> bad = List.of(
                record(1, 10, key(1, "a", "orders"), value(5, 2)),
                record(1, 10, key(1, "a", "orders"), Arrays.copyOf(value(4, 2), 30)),
                record(1, 10, new byte[] {0, 1, 127, 0}, value(3, 2)));
        for (int i = 0; i < bad.size(); i++) {
            Path store = store("store" + i, commit(0, 0, "a", 1), bad.get(i));

            Run run = groups(store);

            assertThat(run.exitCode()).isOne();
            assertThat(run.err()).contains("cannot be decoded", "offset 1");
            assertThat(positions(run)).isEqualTo(Map.of("a", 1L));
            groups(store, "--at", time(5)).succeeded();
        }
    }

    @Test
    void overlappingStoresAgreeWithAPlainModelWhateverTheClocksDid() throws IOException {
        Random random = new Random(1);
        List<ArchivedRecord.Builder> log = new ArrayList<>();
        Map<Integer, Map<String, Long>> model = new TreeMap<>();
        for (int offset = 0; offset < 200; offset++) {
            int second = offset + random.nextInt(40);
            String group = "g" + random.nextInt(6);
            long position = random.nextInt(5) == 0 ? -1 : random.nextInt(1000);
            log.add(commit(offset, second, group, position));
            for (int at = 130; at <= 240; at += 10) {
                if (second <= at) {
                    model.computeIfAbsent(at, any -> new TreeMap<>())
                            .compute(group, (name, old) -> position < 0 ? null : position);
                }
            }
        }
        Path behind = store("behind", log.subList(0, 190).toArray(ArchivedRecord.Builder[]::new));
        Path later = store("later", log.subList(100, 200).toArray(ArchivedRecord.Builder[]::new));

        for (Map.Entry<Integer, Map<String, Long>> at : model.entrySet()) {
            assertThat(positions(groups(later, "--store", behind, "--at", time(at.getKey()))
                            .succeeded()))
                    .as("at %d", at.getKey())
                    .isEqualTo(at.getValue());
        }
    }

    @Test
    void aTimeThatCompactionHasErasedIsSaidToBeUnknown() throws IOException {
        Path store = store(
                "store",
                commit(3, 3, "idle", 1),
                commit(50, 50, "busy", 50),
                commit(51, 51, "busy", 51),
                commit(52, 52, "new", 0));

        Run run = groups(store, "--at", time(20));

        assertThat(run.exitCode()).isOne();
        assertThat(run.err()).contains("compacted", "group 'busy' then stood in orders-0.");
        assertThat(positions(run)).isEqualTo(Map.of("idle", 1L));
        groups(store, "--at", time(20), "-g", "idle").succeeded();
        assertThat(positions(groups(store, "--at", time(50)).succeeded())).isEqualTo(Map.of("idle", 1L, "busy", 50L));
        snapshot(store, 15, Map.of("idle", 1L, "busy", 15L));
        assertThat(positions(groups(store, "--at", time(20)).succeeded())).isEqualTo(Map.of("idle", 1L, "busy", 15L));
    }

    @Test
    void inASinksStoreOnlyALongHoleIsTakenForCompaction() throws IOException {
        Path store = store(
                "store", commit(0, 0, "a", 1), commit(2, 10, "a", 2), commit(6, 20, "a", 3), commit(5000, 30, "a", 4));
        try (IngestStore sink =
                IngestStore.LOCAL.open(InstantSource.system(), store, new IngestStore.Config(Map.of(), Set.of()))) {
            ArchivedPartition partition = sink.open(OFFSETS, 0, record -> {});
            partition.mark(partition.last().orElseThrow());
            partition.sync();
        }

        assertThat(groups(store, "--at", time(5)).succeeded().err()).isEmpty();
        assertThat(groups(store, "--at", time(15)).succeeded().err())
                .contains("Warning: The store lacks a few offsets");
        assertThat(groups(store, "--at", time(25)).exitCode()).isOne();
    }

    @Test
    void aRecreatedOffsetsTopicEndsTheEarlierCommits() throws IOException {
        Path store = store(
                "store",
                commit(0, 0, "gone", 5),
                commit(1, 1, "kept", 900),
                commit(0, 60, "kept", 2).generation(1));

        Run run = groups(store).succeeded();

        assertThat(positions(run)).isEqualTo(Map.of("kept", 2L));
        assertThat(run.err()).contains("began anew");
        assertThat(positions(groups(store, "--deleted"))).isEqualTo(Map.of("kept", 2L, "gone", 5L));
        assertThat(positions(groups(store, "--at", time(30)).succeeded())).isEqualTo(Map.of("kept", 900L, "gone", 5L));
    }

    @Test
    void theLaterOfASnapshotAndACommitWins() throws IOException {
        Path store = store(
                "store",
                commit(0, 1, "stale", 1),
                commit(1, 2, "dropped", 1),
                commit(2, 20, "moved", 8),
                commit(3, 21, "deleted", -1),
                record(4, 3, key(1, "elsewhere", "other"), value(3, 4)));
        snapshot(store, 10, Map.of("stale", 5L, "moved", 6L, "deleted", 7L));

        assertThat(positions(groups(store).succeeded())).isEqualTo(Map.of("stale", 5L, "moved", 8L, "elsewhere", 4L));
        assertThat(positions(groups(store, "--deleted", "--groups", "d.*")))
                .isEqualTo(Map.of("dropped", 1L, "deleted", 7L));
        assertThat(positions(groups(store, "--at", time(10), "-t", "orders").succeeded()))
                .isEqualTo(Map.of("stale", 5L, "moved", 6L, "deleted", 7L));
    }

    @Test
    void aBrokerThatHoldsOnlySomePartitionsSaysSo() throws IOException {
        // With three partitions, the groups c, a and b are in 0, 1 and 2.
        Path some = broker("some", 3, "c", "b");
        Path rest = broker("rest", 3, "a");

        Run run = groups(some);

        assertThat(run.exitCode()).isOne();
        assertThat(run.err()).contains("Only 2 of what seem to be 3 partitions");
        assertThat(positions(run)).containsOnlyKeys("b", "c");
        groups(some, "--group", "b").succeeded();
        assertThat(positions(groups(some, "--store", rest).succeeded())).containsOnlyKeys("a", "b", "c");
        Path polled = store("polled", ArchivedRecord.builder("orders", 0));
        snapshot(polled, 10, Map.of("a", 1L));
        groups(some, "--store", polled).succeeded();
        Path unpolled = store("unpolled", ArchivedRecord.builder("payments", 0));
        assertThat(groups(some, "--store", polled, "--store", unpolled).exitCode())
                .isOne();
        assertThat(groups(broker("usual", 50, "billing")).err()).contains("Only 1 of what seem to be 50");
    }

    @Test
    void withoutASourceItSaysWhatToTurnOn() throws IOException {
        Path store = store("store", ArchivedRecord.builder("orders", 0));

        Run none = groups(store);
        snapshot(store, 10, Map.of("a", 1L));
        Run tooEarly = groups(store, "--at", time(9));

        assertThat(none.exitCode()).isOne();
        assertThat(none.out()).isEmpty();
        assertThat(none.err()).contains("source.admin.bootstrap.servers", "backspool snapshot");
        assertThat(tooEarly.exitCode()).isOne();
        assertThat(tooEarly.err()).contains("No snapshot is as old as");
        groups(store, "--at", "teatime").refused("--at");
    }

    @Test
    void aGroupThatHasReadPastTheLastRecordIsNotBehind() throws IOException {
        Path store = store(
                "store",
                commit(0, 0, "billing", 12),
                ArchivedRecord.builder("orders", 0).offset(9));

        assertThat(Run.of("groups", "--store", store, "--json")
                        .succeeded()
                        .out()
                        .replaceAll("\\s", ""))
                .contains("\"archive_end_offset\":10,\"behind\":0,");
    }

    @Test
    void aLostPartitionDoesNotPassForOneThatAGroupHasRead() throws IOException {
        Path store = store(
                "store",
                commit(0, 0, "billing", 3),
                ArchivedRecord.builder("orders", 0).offset(9));
        Files.move(store.resolve("orders-0"), store.resolveSibling("gone"));

        Run run = Run.of("groups", "--store", store);

        assertThat(run.exitCode()).isOne();
        assertThat(run.out()).contains("billing");
        assertThat(run.err()).contains("orders-0 has been deleted");
    }

    private static ArchivedRecord.Builder order(int generation, long offset, int second) {
        return ArchivedRecord.builder("orders", 0)
                .generation(generation)
                .offset(offset)
                .timestamp(time(second).toEpochMilli());
    }

    @Test
    void aLostCatalogMayHaveHadAnyGeneration() throws IOException {
        Path stale = store("stale", order(0, 4, 0), order(1, 9, 10), commit(0, 20, "billing", 8));
        String url = WorkerStore.in(dir, "stale").upload().url();
        Run.onStores("groups", stale, url).succeeded();
        Files.move(dir.resolve("bucket/catalogs/orders-0"), dir.resolve("gone"));

        Run run = Run.onStores("groups", stale, url);

        assertThat(run.exitCode()).isOne();
        assertThat(run.err()).contains("orders-0 has been deleted");
    }

    @Test
    void aLaterGenerationWithTheSameIdDoesNotStandInForALostOne() throws IOException {
        Path store = store(
                "store",
                order(0, 4, 0),
                order(1, 99, 10),
                order(2, 9, 30),
                record(0, 20, key(1, "billing", "orders"), value(4, 40)));
        List<GenerationDirectory> generations =
                StoreDirectory.open(Disk.local(), store).generations(new TopicPartition("orders", 0));
        for (GenerationDirectory generation : generations) {
            Uuid id = generation.generation() == 0 ? new Uuid(1, 2) : TOPIC_ID;
            new TopicIdLabel(id.toString(), -1).write(generation);
        }
        Run.of("groups", "--store", store).succeeded();
        Files.move(generations.get(1).path(), dir.resolve("gone"));

        Run run = Run.of("groups", "--store", store);

        assertThat(run.exitCode()).isOne();
        assertThat(run.err()).contains("orders-0 has been deleted");
    }

    @Test
    void theTableEscapesAGroupsName() throws IOException {
        Path store = store(
                "store",
                commit(0, 0, "a\n\033[2J", 3),
                ArchivedRecord.builder("orders", 0).offset(9));

        assertThat(Run.of("groups", "--store", store)
                        .succeeded()
                        .out()
                        .replaceAll(" +", " ")
                        .lines())
                .containsExactly(
                        "GROUP TOPIC PARTITION OFFSET BEHIND TIME SOURCE",
                        "a\\u000A\\u001B[2J orders 0 3 7 2026-12-25T09:00:00Z archive");
    }
}
