package io.backspool.clusterstate.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.Archive;
import io.backspool.Checkpoint;
import io.backspool.Query;
import io.backspool.Repair;
import io.backspool.Replay;
import io.backspool.clusterstate.internal.history.PollEncoder;
import io.backspool.clusterstate.internal.history.WriterState;
import io.backspool.internal.io.Disk;
import io.backspool.internal.snapshots.SnapshotLogWriter;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BackspoolException;
import io.backspool.model.DamageException;
import io.backspool.model.LockedException;
import io.backspool.model.NewerFormatException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnapshotHistoryTest {
    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
    private static final int DAY = 24 * 60;

    @TempDir
    Path dir;

    private final List<String> warnings = new ArrayList<>();

    private Path store() {
        return dir.resolve("store");
    }

    private static Instant minute(int minute) {
        return START.plus(Duration.ofMinutes(minute));
    }

    private static Snapshot snapshot(int minute, long offset) {
        return snapshot(minute, "cluster", "orders", "id", offset);
    }

    private static Snapshot snapshot(int minute, String cluster, String topic, String id, long offset) {
        return new Snapshot(
                minute(minute),
                cluster,
                Map.of(topic, new TopicState(id, 1, Map.of(), List.of(new TopicState.Offsets(0, offset, offset)))),
                List.of(new Commit("billing", topic, 0, offset, "", id)));
    }

    private void write(Path store, Snapshot... snapshots) throws IOException {
        var identity = new SnapshotWriter.Identity("writer", Set.of(), SnapshotWriter.KEEP_ALL);
        try (SnapshotWriter writer = SnapshotWriter.open(Disk.local(), store, identity, warnings::add)) {
            for (Snapshot snapshot : snapshots) {
                writer.write(snapshot);
            }
        }
    }

    private Optional<Snapshot> at(Instant time, Path... stores) throws IOException {
        try (Archive archive = Archive.open(List.of(stores), warnings::add)) {
            return SnapshotHistory.of(archive).at(time);
        }
    }

    /** The first commit of each snapshot, going back. */
    private List<Long> walk(Path... stores) throws IOException {
        List<Long> offsets = new ArrayList<>();
        try (Archive archive = Archive.open(List.of(stores), warnings::add)) {
            SnapshotHistory.of(archive)
                    .newest(
                            Instant.MAX,
                            snapshot -> !offsets.add(snapshot.commits().get(0).offset()));
        }
        return offsets;
    }

    private static List<Path> logs(Path store) throws IOException {
        try (Stream<Path> files = Files.walk(store)) {
            return files.filter(file -> file.toString().endsWith(".log"))
                    .sorted()
                    .toList();
        }
    }

    private static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.toList()) {
                Files.copy(file, to.resolve(from.relativize(file).toString()));
            }
        }
    }

    private List<byte[]> records() throws IOException {
        try (Archive archive = Archive.open(store());
                Replay replay = archive.replay(Query.topics(SnapshotHistory.TOPIC))) {
            return replay.stream()
                    .map(ArchivedRecord::value)
                    .map(Objects::requireNonNull)
                    .toList();
        }
    }

    @Test
    void aWriterGoesOnInItsSegmentAfterARestartAndExcludesItsNamesake() throws IOException {
        write(store(), snapshot(0, 1));
        write(store(), snapshot(1, 2));
        assertThat(logs(store())).hasSize(1);

        try (SnapshotWriter first = SnapshotWriter.open(store(), "writer");
                SnapshotWriter other = SnapshotWriter.open(store(), "other")) {
            assertThatThrownBy(() -> SnapshotWriter.open(store(), "writer")).isInstanceOf(LockedException.class);
            other.write(snapshot(2, 3));
            first.write(snapshot(3, 4));
            assertThat(walk(store())).containsExactly(4L, 3L, 2L, 1L);
        }
        assertThat(at(minute(2), store())).contains(snapshot(2, 3));
    }

    @Test
    void retentionKeepsTheLastSnapshotBeforeAnOutageWhileItsPeriodBeginsInThat() throws IOException {
        var identity = new SnapshotWriter.Identity(
                "writer", Set.of(), Duration.ofDays(2).toMillis());
        write(store(), snapshot(0, 1));
        try (SnapshotLogWriter crashed = SnapshotLogWriter.open(Disk.local(), store(), "writer")) {
            WriterState state = WriterState.EMPTY.after(Poll.of(withManyCommits(snapshot(DAY, 9))), "writer", Set.of());
            crashed.roll();
            crashed.append(state.time(), PollEncoder.full(state).subList(0, 1));
        }
        try (SnapshotWriter writer = SnapshotWriter.open(Disk.local(), store(), identity, warnings::add)) {
            writer.write(snapshot(3 * DAY + 1, 2));
            assertThat(at(minute(2 * DAY), store())).contains(snapshot(0, 1));

            writer.write(snapshot(5 * DAY + 1, 3));
            assertThat(walk(store())).containsExactly(3L, 2L);
        }
    }

    /** It takes several records. */
    private static Snapshot withManyCommits(Snapshot snapshot) {
        List<Commit> commits = IntStream.range(0, 80)
                .mapToObj(group -> new Commit("group" + group, "orders", 0, 1, "x".repeat(4000), "id"))
                .toList();
        return new Snapshot(snapshot.time(), snapshot.clusterId(), snapshot.topics(), commits);
    }

    @Test
    void manyCommitsTakeBoundedRecordsAndAnUnchangedPollTakesOneSmallOne() throws IOException {
        int size = Boolean.getBoolean("backspool.full") ? 1000 : 200;
        TopicState topic = new TopicState(
                "id",
                3,
                Map.of(),
                IntStream.range(0, size)
                        .mapToObj(i -> new TopicState.Offsets(0, i, i))
                        .toList());
        List<Commit> commits = IntStream.range(0, size * size)
                .mapToObj(i -> new Commit(
                        "group" + (size + size + i / size),
                        "orders",
                        i % size,
                        7L * i,
                        i < size ? "m".repeat(4000) : "",
                        "id"))
                .toList();

        write(store(), new Snapshot(minute(0), "cluster", Map.of("orders", topic), commits));
        int first = records().size();
        write(store(), new Snapshot(minute(1), "cluster", Map.of("orders", topic), commits));

        List<byte[]> records = records();
        assertThat(records).hasSize(first + 1).allMatch(record -> record.length < 140 << 10);
        assertThat(records.get(first).length).isLessThan(120);
        assertThat(Files.size(logs(store()).get(0))).isLessThan(8L * commits.size());
        assertThat(at(minute(1), store()).orElseThrow().commits().equals(commits))
                .isTrue();
    }

    @Test
    void pollsKeepTheirOrderWhenTheClockGoesBack() throws IOException {
        write(store(), snapshot(10, 1), snapshot(900 * DAY, 2), snapshot(20, 3), snapshot(15, 4));

        assertThat(walk(store())).containsExactly(4L, 3L, 2L, 1L);
        assertThat(at(minute(14), store())).contains(snapshot(10, 1));
        assertThat(at(minute(15), store())).contains(snapshot(15, 4));
        assertThat(at(Instant.MAX, store())).contains(snapshot(15, 4));
    }

    @Test
    void copiesThatAreWrittenFurtherAreReadWithTheirOriginal() throws IOException {
        Path checkpoint = dir.resolve("checkpoint");
        Path copy = dir.resolve("copy");
        write(store(), snapshot(0, 1), snapshot(1, 2));
        Checkpoint.create(store(), checkpoint);
        copy(store(), copy);

        write(store(), snapshot(2, 3), snapshot(5, 4));
        write(checkpoint, snapshot(3, 3), snapshot(6, 5));
        write(copy, snapshot(4, 2), snapshot(7, 2));

        assertThat(walk(store(), checkpoint, copy)).containsExactly(2L, 5L, 4L, 2L, 3L, 3L, 2L, 1L);
        assertThat(logs(checkpoint))
                .extracting(Path::getParent)
                .doesNotHaveDuplicates()
                .hasSize(2);
        assertThat(warnings).isEmpty();
    }

    @Test
    void aLostClustersTopicsStayAndMixingClustersIsSaid() throws IOException {
        write(store(), snapshot(0, 7), new Snapshot(minute(1), "new", Map.of(), List.of()));
        assertThat(at(Instant.MAX, store())).contains(snapshot(0, 7));
        assertThat(warnings).isEmpty();

        write(store(), snapshot(2, "new", "users", "other", 1));
        assertThat(at(Instant.MAX, store()).orElseThrow().topics()).containsOnlyKeys("orders", "users");
        assertThat(warnings).singleElement().asString().contains("newest is of new", "orders came from cluster");

        write(store(), snapshot(3, "new", "orders", "recreated", 0));
        try (Archive archive = Archive.open(store())) {
            assertThat(SnapshotHistory.of(archive)
                            .newest(
                                    Instant.MAX,
                                    snapshot -> snapshot.commits()
                                            .containsAll(snapshot(0, 7).commits())))
                    .isPresent();
        }
    }

    @Test
    void storesOfDifferentClustersWithOneTopicNameAreNotMergedInSilence() throws IOException {
        Path staging = dir.resolve("staging");
        write(store(), snapshot(0, 7));
        write(staging, snapshot(1, "staging", "orders", "other", 1));

        assertThat(at(Instant.MAX, store(), staging)).contains(snapshot(1, "staging", "orders", "other", 1));
        assertThat(warnings).singleElement().asString().contains("different clusters", "orders");
    }

    @Test
    void damageFailsAReadUntilItIsRepairedAndStopsNoWriter() throws IOException {
        write(store(), snapshot(0, 1));
        Path log = logs(store()).get(0);
        long second = Files.size(log);
        write(store(), snapshot(1, 2), snapshot(2, 3));
        byte[] bytes = Files.readAllBytes(log);
        bytes[(int) second + 70] ^= 1;
        Files.write(log, bytes);

        assertThatThrownBy(() -> at(Instant.MAX, store())).isInstanceOf(DamageException.class);
        write(store(), snapshot(3, 4));
        assertThat(warnings).isNotEmpty();
        assertThat(at(Instant.MAX, store())).contains(snapshot(3, 4));
        assertThatThrownBy(() -> at(minute(2), store())).isInstanceOf(DamageException.class);

        Repair.plan(store(), Map.of()).execute(step -> {});
        assertThat(walk(store())).containsExactly(4L, 1L);
        assertThat(at(minute(2), store()).orElseThrow().problems())
                .singleElement()
                .asString()
                .contains("Snapshots after " + START, "lost to damage");
        assertThat(at(Instant.MAX, store())).contains(snapshot(3, 4));
    }

    @Test
    void aDeletedPartitionIsDamage() throws IOException {
        write(store(), snapshot(0, 1));
        try (Stream<Path> files = Files.walk(logs(store()).get(0).resolveSibling(""))) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }

        assertThatThrownBy(() -> at(Instant.MAX, store())).isInstanceOf(DamageException.class);
        write(store(), snapshot(1, 2));
        assertThat(at(Instant.MAX, store())).contains(snapshot(1, 2));
    }

    private void appendRaw(String json) throws IOException {
        try (SnapshotLogWriter log = SnapshotLogWriter.open(Disk.local(), store(), "writer")) {
            log.roll();
            log.append(START.toEpochMilli(), List.of(json.replace('\'', '"').getBytes(UTF_8)));
        }
    }

    @Test
    void unknownFieldsAreSkippedButNoLaterVersionOrMalformedRecord() throws IOException {
        appendRaw("{'version':1,'part':0,'full':true,'time':5,'writer':'w','new':[1.5,{}],'changes':[],'last':true}");
        assertThat(at(Instant.MAX, store()).map(Snapshot::time)).contains(Instant.ofEpochMilli(5));

        for (String malformed : List.of("", "[]", "{'version':1", "{'version':1,'part':'x'}")) {
            appendRaw(malformed);
            assertThatThrownBy(() -> at(Instant.MAX, store()))
                    .isInstanceOf(BackspoolException.class)
                    .hasMessageContaining("is not a snapshot");
        }

        appendRaw("{'version':2}");
        assertThatThrownBy(() -> at(Instant.MAX, store())).isInstanceOf(NewerFormatException.class);
        assertThatThrownBy(() -> write(store())).isInstanceOf(NewerFormatException.class);
    }

    /** The fixture is never written again. */
    @Test
    void aStoreOfTheFirstVersionIsReadAndWrittenFurther() throws IOException {
        copy(Path.of("src/test/resources/snapshots-1"), store());
        TopicState orders = new TopicState(
                "orders-id",
                3,
                Map.of("cleanup.policy", "compact"),
                List.of(new TopicState.Offsets(2, 20, 21, 30), new TopicState.Offsets(0, 5, 5)));
        TopicState empty = new TopicState("empty-id", 1, Map.of(), List.of(new TopicState.Offsets(0, 0, 0)));

        assertThat(at(minute(1), store()).orElseThrow().commits())
                .extracting(Commit::offset)
                .containsExactly(3L, 10L, 5L);
        assertThat(at(Instant.MAX, store()))
                .contains(new Snapshot(
                        minute(DAY + 1),
                        "cluster",
                        Map.of("empty", empty, "orders", orders),
                        List.of(
                                new Commit("audit", "orders", 0, 3, "", "orders-id"),
                                new Commit("billing", "orders", 0, 17, "stream time \u00e9", "orders-id")),
                        Map.of(
                                "empty", new Snapshot.Origin("cluster", minute(2), Optional.of(minute(2))),
                                "orders", new Snapshot.Origin("cluster", minute(DAY + 1), Optional.of(minute(1)))),
                        List.of("Cannot read the commits of the group audit.")));
        write(store(), snapshot(DAY + 2, 18));
        assertThat(logs(store())).hasSize(3);
        assertThat(at(Instant.MAX, store()).orElseThrow().topics()).containsOnlyKeys("empty", "orders");
    }
}
