package io.backspool.clusterstate.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.Archive;
import io.backspool.clusterstate.internal.history.PollEncoder;
import io.backspool.internal.io.Disk;
import io.backspool.internal.snapshots.SnapshotLogWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Several writers in two stores poll a made-up cluster, fail to read parts of it, restart and crash. The model applies
 * all polls in turn to one set of maps, and knows nothing of writers, changes or segments.
 */
class SnapshotModelTest {
    private static final List<String> TOPICS = List.of("a", "b", "c");
    private static final List<String> GROUPS = List.of("billing", "say \"hi\"\n", "\uD83D\uDE00");
    private static final long HOUR = Duration.ofHours(1).toMillis();
    private static final int WRITERS = 3;

    @TempDir
    Path dir;

    private Random random = new Random(0);
    private long now = Instant.parse("2026-01-01T00:00:00Z").toEpochMilli();
    private String clusterId = "first";
    private final Map<String, TopicState> liveTopics = new TreeMap<>();
    private final Map<List<Object>, Commit> liveCommits = new HashMap<>();

    private final Map<String, TopicState> topics = new TreeMap<>();
    private final Map<String, Instant> configsRead = new HashMap<>();
    private final Map<String, Instant> groupsRead = new HashMap<>();
    private final Map<String, Snapshot.Origin> origins = new TreeMap<>();
    private final List<Commit> commits = new ArrayList<>();
    private final List<Expected> history = new ArrayList<>();

    private record Expected(long time, List<Object> content) {}

    static LongStream seeds() {
        return LongStream.range(0, Boolean.getBoolean("backspool.full") ? 300 : 16);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theHistoryEqualsAllPollsAppliedInTurn(long seed) throws IOException {
        random = new Random(seed);
        long retention = seed % 3 == 0 ? 30 * HOUR : SnapshotWriter.KEEP_ALL;
        Map<Integer, SnapshotWriter> writers = new HashMap<>();
        for (int step = 0; step < 50; step++) {
            now += 1 + random.nextLong(random.nextBoolean() ? 1000 : 8 * HOUR);
            changeCluster();
            int number = step < WRITERS ? step : random.nextInt(WRITERS);
            SnapshotWriter.Identity identity = new SnapshotWriter.Identity("writer" + number, Set.of(), retention);
            Path store = dir.resolve("store" + number % 2);
            SnapshotWriter writer = writers.remove(number);
            if (writer != null && random.nextInt(4) == 0) {
                writer.close();
                if (random.nextBoolean()) {
                    crashInTheMiddleOfAPoll(store, writer, identity);
                }
                writer = null;
            }
            writer = writer == null ? SnapshotWriter.open(Disk.local(), store, identity, this::unexpected) : writer;
            writers.put(number, writer);
            Poll poll = poll();
            writer.write(poll);
            apply(poll);
        }
        check(retention == SnapshotWriter.KEEP_ALL ? 0 : now - retention);
        for (SnapshotWriter writer : writers.values()) {
            writer.close();
        }
    }

    private void unexpected(String warning) {
        throw new AssertionError(warning);
    }

    private void changeCluster() {
        if (random.nextInt(40) == 0) {
            clusterId = "cluster" + now;
            liveTopics.clear();
            liveCommits.clear();
        }
        for (String name : TOPICS) {
            if (random.nextInt(15) == 0) {
                liveTopics.remove(name);
                liveCommits.values().removeIf(commit -> commit.topic().equals(name));
            }
            if (random.nextBoolean()) {
                change(name, liveTopics.getOrDefault(name, new TopicState("id" + now, 1, Map.of(), List.of())));
            }
        }
    }

    private void change(String name, TopicState old) {
        List<TopicState.Offsets> partitions = new ArrayList<>(old.partitions());
        if (partitions.isEmpty() || random.nextInt(4) == 0) {
            partitions.add(new TopicState.Offsets(0, 0, 0));
        }
        int partition = random.nextInt(partitions.size());
        long end = random.nextLong(Long.MAX_VALUE / 2);
        partitions.set(partition, new TopicState.Offsets(end / 2, end, end + 1, end + 1 + random.nextInt(2)));
        Map<String, String> config = random.nextInt(4) == 0 ? Map.of("retention.ms", "" + now) : old.config();
        liveTopics.put(name, new TopicState(old.id(), 1 + random.nextInt(2), config, partitions));
        String group = GROUPS.get(random.nextInt(GROUPS.size()));
        String metadata = random.nextBoolean() ? "" : "at\t" + now;
        liveCommits.put(List.of(group, name, partition), new Commit(group, name, partition, end, metadata, old.id()));
    }

    private Poll poll() {
        Map<String, TopicState> read = new TreeMap<>(liveTopics);
        read.keySet().removeIf(name -> random.nextInt(4) == 0);
        Set<String> unreadConfigs = new HashSet<>(read.keySet());
        unreadConfigs.removeIf(name -> random.nextInt(5) > 0);
        boolean allGroups = random.nextInt(3) > 0;
        Set<String> groups = new HashSet<>(GROUPS);
        groups.removeIf(group -> !allGroups && random.nextBoolean());
        if (allGroups && random.nextInt(3) == 0) {
            // A deletion counts for the other writers once a complete poll has seen it.
            String deleted = GROUPS.get(random.nextInt(GROUPS.size()));
            int partition = random.nextInt(2);
            liveCommits
                    .values()
                    .removeIf(commit -> commit.group().equals(deleted)
                            && commit.partition() >= partition
                            && read.containsKey(commit.topic()));
        }
        List<Commit> found = liveCommits.values().stream()
                .filter(commit -> read.containsKey(commit.topic()) && groups.contains(commit.group()))
                .toList();
        return new Poll(
                new Snapshot(Instant.ofEpochMilli(now), clusterId, read, found),
                Set.of(),
                unreadConfigs,
                new Poll.Groups(allGroups, groups),
                List.of());
    }

    /** Leaves the first records of a poll that would take three, as changes or at the start of a segment. */
    private void crashInTheMiddleOfAPoll(Path store, SnapshotWriter writer, SnapshotWriter.Identity identity)
            throws IOException {
        List<Commit> many = IntStream.range(0, 80)
                .mapToObj(i -> new Commit("lost" + i, "a", 0, i, "x".repeat(4000), ""))
                .toList();
        TopicState topic = new TopicState("lost", 1, Map.of(), List.of(new TopicState.Offsets(0, 0, 0)));
        var state = writer.state()
                .after(
                        Poll.of(new Snapshot(Instant.ofEpochMilli(now), "lost", Map.of("a", topic), many)),
                        identity.name(),
                        Set.of());
        try (SnapshotLogWriter log = SnapshotLogWriter.open(Disk.local(), store, identity.name())) {
            boolean rolls = random.nextBoolean();
            if (rolls) {
                log.roll();
            }
            List<byte[]> records = rolls ? PollEncoder.full(state) : PollEncoder.changes(writer.state(), state);
            assertThat(records).hasSize(3);
            log.append(now, records.subList(0, random.nextInt(3)));
        }
    }

    private void apply(Poll poll) {
        Instant time = poll.snapshot().time();
        poll.snapshot().topics().forEach((name, state) -> {
            TopicState old = topics.get(name);
            boolean same = old != null && old.id().equals(state.id());
            if (!same) {
                configsRead.remove(name);
                groupsRead.remove(name);
            }
            commits.removeIf(commit ->
                    commit.topic().equals(name) && (!same || poll.groups().cover(commit.group())));
            Map<String, String> config = old != null && same ? old.config() : Map.of();
            if (!poll.unreadConfigs().contains(name)) {
                config = state.config();
                configsRead.put(name, time);
            }
            if (poll.groups().all()) {
                groupsRead.put(name, time);
            }
            topics.put(name, new TopicState(state.id(), state.replicationFactor(), config, state.partitions()));
            Optional<Instant> complete = Optional.ofNullable(configsRead.get(name))
                    .flatMap(one ->
                            Optional.ofNullable(groupsRead.get(name)).map(other -> one.isBefore(other) ? one : other));
            origins.put(name, new Snapshot.Origin(clusterId, time, complete));
        });
        commits.addAll(poll.snapshot().commits());
        commits.sort(
                Comparator.comparing(Commit::group).thenComparing(Commit::topic).thenComparing(Commit::partition));
        history.add(new Expected(now, List.of(Map.copyOf(topics), List.copyOf(commits), Map.copyOf(origins))));
    }

    private static List<Object> content(Snapshot snapshot) {
        return List.of(snapshot.topics(), snapshot.commits(), snapshot.origins());
    }

    private void check(long keptFrom) throws IOException {
        List<Path> stores = List.of(dir.resolve("store0"), dir.resolve("store1"));
        try (Archive archive =
                Archive.open(stores, warning -> assertThat(warning).contains("cluster"))) {
            SnapshotHistory actual = SnapshotHistory.of(archive);
            List<Snapshot> walked = new ArrayList<>();
            assertThat(actual.newest(Instant.MAX, snapshot -> !walked.add(snapshot)))
                    .isEmpty();
            for (int i = history.size() - 1; i >= 0 && history.get(i).time() >= keptFrom; i--) {
                Expected expected = history.get(i);
                assertThat(content(walked.get(history.size() - 1 - i))).isEqualTo(expected.content());
                long next = i + 1 < history.size() ? history.get(i + 1).time() : now + HOUR;
                for (long time : List.of(expected.time(), next - 1)) {
                    assertThat(actual.at(Instant.ofEpochMilli(time)).map(SnapshotModelTest::content))
                            .contains(expected.content());
                }
            }
            assertThat(actual.at(Instant.ofEpochMilli(history.get(0).time() - 1)))
                    .isEmpty();
            assertThat(walked.size() < history.size())
                    .as("whether polls have expired")
                    .isEqualTo(keptFrom > 0);
            assertThat(archive.verify().findings()).isEmpty();
        }
    }
}
