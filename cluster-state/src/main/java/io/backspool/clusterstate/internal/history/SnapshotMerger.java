package io.backspool.clusterstate.internal.history;

import io.backspool.clusterstate.internal.Commit;
import io.backspool.clusterstate.internal.Names;
import io.backspool.clusterstate.internal.Snapshot;
import io.backspool.clusterstate.internal.TopicState;
import java.time.Instant;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.RandomAccess;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes one {@link Snapshot} of what several writers knew. Each topic comes from the writer that read it last. Where
 * that one could not read its settings or a group, another writer's more recent knowledge of the same topic fills in.
 */
public final class SnapshotMerger {
    private final List<PollCursor> writers;

    /** Each topic as each writer knows it, the most recently read first. */
    private final Map<String, List<Version>> versions = new TreeMap<>();

    private record Version(PollCursor writer, KnownTopic topic) {
        long time() {
            return topic.readAt().offsets();
        }
    }

    /** Takes the polls that the cursors stand on now. There is at least one. */
    public SnapshotMerger(List<PollCursor> writers) {
        this.writers = writers;
        for (PollCursor writer : writers) {
            WriterState state = writer.state();
            state.topics.forEach((name, topic) -> versions.computeIfAbsent(name, key -> new ArrayList<>())
                    .add(new Version(writer, topic.keptFrom(state.time))));
        }
        versions.values()
                .forEach(all -> all.sort(Comparator.comparingLong(Version::time).reversed()));
    }

    /** The snapshot. Its commits are listed only when they are first asked for. */
    public Snapshot snapshot() {
        Map<String, TopicState> topics = new TreeMap<>();
        Map<String, Snapshot.Origin> origins = new TreeMap<>();
        for (String name : versions.keySet()) {
            List<KnownTopic> life = newestLife(name);
            KnownTopic newest = life.get(0);
            KnownTopic configured = Collections.max(
                    life, Comparator.comparingLong(topic -> topic.readAt().config()));
            long groupsAt = life.stream()
                    .mapToLong(topic -> topic.readAt().groups())
                    .max()
                    .orElseThrow();
            long complete = Math.min(configured.readAt().config(), groupsAt);
            topics.put(name, newest.withConfig(configured.state().config()));
            origins.put(
                    name,
                    new Snapshot.Origin(
                            newest.clusterId(),
                            Instant.ofEpochMilli(newest.readAt().offsets()),
                            complete == ReadTimes.NEVER
                                    ? Optional.empty()
                                    : Optional.of(Instant.ofEpochMilli(complete))));
        }
        long lastPoll =
                writers.stream().mapToLong(writer -> writer.state().time).max().orElseThrow();
        Optional<Version> newest = newest();
        return new Snapshot(
                Instant.ofEpochMilli(
                        Math.min(lastPoll, newest.map(Version::time).orElse(lastPoll))),
                newest.map(version -> version.topic().clusterId()).orElse(""),
                Collections.unmodifiableMap(topics),
                new Commits(),
                Collections.unmodifiableMap(origins),
                problems(lastPoll));
    }

    private Optional<Version> newest() {
        return versions.values().stream().map(all -> all.get(0)).max(Comparator.comparingLong(Version::time));
    }

    private List<KnownTopic> newestLife(String name) {
        List<Version> all = versions.getOrDefault(name, List.of());
        KnownTopic newest = all.get(0).topic();
        return all.stream()
                .map(Version::topic)
                .filter(topic -> topic.is(newest.clusterId(), newest.state().id()))
                .toList();
    }

    /** The failures of a writer that others have long overtaken do not count. */
    private List<String> problems(long lastPoll) {
        Set<String> problems = new LinkedHashSet<>();
        for (PollCursor writer : writers) {
            WriterState state = writer.state();
            if (state.time == lastPoll
                    || versions.values().stream()
                            .anyMatch(all -> all.get(0).writer().equals(writer))) {
                problems.addAll(state.problems);
                if (writer.isFollowedByLoss()) {
                    problems.add("Snapshots after " + Instant.ofEpochMilli(state.time) + " in "
                            + writer.log().directory() + " were lost to damage.");
                }
            }
        }
        return List.copyOf(problems);
    }

    /** Warns of each other cluster that supplies a topic, or whose topics another store's newer snapshots hide. */
    public void warnOfOtherClusters() {
        newest().ifPresent(newest ->
                warnOfOthers(newest.topic().clusterId(), newest.writer().log()::warn));
    }

    private void warnOfOthers(String cluster, Consumer<String> warnings) {
        Map<String, Set<String>> used = new TreeMap<>();
        Map<String, Set<String>> hidden = new TreeMap<>();
        versions.forEach((name, all) -> {
            Version first = all.get(0);
            if (!first.topic().clusterId().equals(cluster)) {
                used.computeIfAbsent(first.topic().clusterId(), key -> new TreeSet<>())
                        .add(name);
            }
            for (Version other : all) {
                String id = other.topic().clusterId();
                if (!id.equals(first.topic().clusterId())
                        && !other.writer().store().equals(first.writer().store())) {
                    hidden.computeIfAbsent(id, key -> new TreeSet<>()).add(name);
                }
            }
        });
        used.forEach((id, topics) -> warnings.accept("The snapshots are of more than one cluster: the newest is of "
                + cluster + ", but " + Names.some("topic", topics) + " came from " + id + "."));
        hidden.forEach((id, topics) -> warnings.accept("The stores have snapshots of different clusters: "
                + "what " + id + " had of " + Names.some("topic", topics) + " is older, and is ignored."
                + " Read the stores of one cluster at a time."));
    }

    private List<Commit> listCommits() {
        Map<String, List<Commit>> byGroup = new TreeMap<>();
        for (String name : versions.keySet()) {
            List<KnownTopic> life = newestLife(name);
            String id = life.get(0).state().id();
            Set<String> groups = new TreeSet<>();
            life.forEach(topic -> groups.addAll(topic.groups().keySet()));
            for (String group : groups) {
                GroupOffsets offsets = Collections.max(life, Comparator.comparingLong(topic -> knownAt(topic, group)))
                        .groups()
                        .getOrDefault(group, GroupOffsets.EMPTY);
                List<Commit> commits = byGroup.computeIfAbsent(group, key -> new ArrayList<>());
                for (int i = 0; i < offsets.size(); i++) {
                    if (offsets.offset(i) != GroupOffsets.NONE) {
                        commits.add(new Commit(group, name, i, offsets.offset(i), offsets.metadata(i), id));
                    }
                }
            }
        }
        return byGroup.values().stream().flatMap(List::stream).toList();
    }

    /** When a writer last saw a group's commits, or saw for certain that it has none. */
    private static long knownAt(KnownTopic topic, String group) {
        GroupOffsets offsets = topic.groups().get(group);
        return offsets == null
                ? topic.readAt().groups()
                : ReadTimes.at(offsets.readAt(), topic.readAt().offsets());
    }

    /** A walk back through the history seldom looks at commits, of which there may be a million at each step. */
    private final class Commits extends AbstractList<Commit> implements RandomAccess {
        private volatile @Nullable List<Commit> all;

        private List<Commit> all() {
            List<Commit> listed = all;
            if (listed == null) {
                listed = listCommits();
                all = listed;
            }
            return listed;
        }

        @Override
        public Commit get(int index) {
            return all().get(index);
        }

        @Override
        public int size() {
            return all().size();
        }
    }
}
