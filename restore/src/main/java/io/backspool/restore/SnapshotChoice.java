package io.backspool.restore;

import static java.util.Objects.requireNonNull;

import io.backspool.clusterstate.internal.Snapshot;
import io.backspool.clusterstate.internal.SnapshotHistory;
import io.backspool.clusterstate.internal.TopicState;
import io.backspool.clusterstate.internal.TopicState.Offsets;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Picks the snapshot that a restore goes by: the newest, at or before a time, that the archive has caught up with.
 * Under a newer one, a Streams application would skip input whose state was never restored.
 *
 * <p>That is one snapshot for all topics, unless some have been deleted or recreated, or the connector has gone on
 * against another cluster. Those are judged apart, as they were last seen in the generation that is restored, so that
 * they do not take the others back with them.
 */
final class SnapshotChoice {
    /** Topics that were last read this close to each other are judged together. */
    private static final Duration TOGETHER = Duration.ofMinutes(10);

    private final ArchivedTopics archived;
    private final Set<String> open = new HashSet<>();
    private final Map<String, Sighting> chosen = new TreeMap<>();

    /** For each topic, whether or not the archive has caught up with it. */
    private final Map<String, Sighting> newest = new HashMap<>();

    private Optional<Snapshot> latest = Optional.empty();

    /** A topic in a snapshot. */
    record Sighting(String topic, Snapshot snapshot) {
        TopicState state() {
            return requireNonNull(snapshot.topics().get(topic));
        }

        Snapshot.Origin origin() {
            return requireNonNull(snapshot.origins().get(topic));
        }

        /** When it was read. A snapshot also has the topics that could not be read any more. */
        Instant time() {
            return origin().time();
        }
    }

    SnapshotChoice(SnapshotHistory history, ArchivedTopics archived, Instant time) throws IOException {
        this.archived = archived;
        // Topics that are younger than the others' snapshot are left over, and then judged by themselves.
        int before;
        do {
            before = chosen.size();
            history.newest(time, this::settlesAll);
            open.retainAll(newest.keySet());
        } while (!open.isEmpty() && chosen.size() > before);
        newest.forEach(chosen::putIfAbsent);
    }

    private boolean settlesAll(Snapshot snapshot) {
        if (latest.isEmpty()) {
            latest = Optional.of(snapshot);
            snapshot.topics().forEach((topic, state) -> {
                if (archived.isSelected(topic, state.partitions().size())) {
                    open.add(topic);
                }
            });
        }
        List<Sighting> seen = open.stream()
                .map(topic -> new Sighting(topic, snapshot))
                .filter(this::isRestored)
                .toList();
        seen.forEach(topic -> newest.putIfAbsent(topic.topic(), topic));
        for (List<Sighting> together : readTogether(seen)) {
            if (together.stream().allMatch(topic -> behind(topic).findAny().isEmpty())) {
                together.forEach(topic -> {
                    chosen.put(topic.topic(), topic);
                    open.remove(topic.topic());
                });
            }
        }
        return open.isEmpty();
    }

    /** Newest first, both the lists and the topics in each. */
    private static List<List<Sighting>> readTogether(Collection<Sighting> topics) {
        List<List<Sighting>> lists = new ArrayList<>();
        List<Sighting> last = new ArrayList<>();
        for (Sighting topic : topics.stream()
                .sorted(Comparator.comparing(Sighting::time).reversed())
                .toList()) {
            if (last.isEmpty()
                    || topic.time().isBefore(last.get(0).time().minus(TOGETHER))
                    || !topic.origin().clusterId().equals(last.get(0).origin().clusterId())) {
                last = new ArrayList<>();
                lists.add(last);
            }
            last.add(topic);
        }
        return lists;
    }

    private boolean isRestored(Sighting topic) {
        return topic.snapshot().topics().containsKey(topic.topic())
                && archived.isRestored(topic.topic(), topic.state().id(), topic.time());
    }

    private boolean isRecreated(Sighting topic) {
        TopicState last = latest.orElseThrow().topics().get(topic.topic());
        return last != null && !last.id().equals(topic.state().id());
    }

    private Stream<String> behind(Sighting topic) {
        return partitions(
                topic,
                number -> !archived.coverage()
                        .hasCaughtUp(
                                topic.topic(),
                                number,
                                topic.state().id(),
                                topic.state().partitions().get(number),
                                topic.time()));
    }

    private Stream<String> openTransactions(Sighting topic) {
        return partitions(topic, number -> {
            Offsets offsets = topic.state().partitions().get(number);
            return offsets.highWatermark() > Math.max(offsets.lastStable(), archived.end(topic.topic(), number));
        });
    }

    private Stream<String> partitions(Sighting topic, Predicate<Integer> condition) {
        return IntStream.range(0, topic.state().partitions().size())
                .boxed()
                .filter(number -> archived.query().selects(topic.topic(), number) && condition.test(number))
                .map(number -> topic.topic() + "-" + number);
    }

    /** Each selected topic that a snapshot has. */
    Map<String, Sighting> byTopic() {
        return chosen;
    }

    /** The newest snapshot at or before the time, whatever it has. */
    Optional<Snapshot> latest() {
        return latest;
    }

    /** A topic of {@link #byTopic} as it last was by the time. Its settings need not wait for the archive. */
    TopicState newestState(String topic) {
        return newest(topic).state();
    }

    private Sighting newest(String topic) {
        return requireNonNull(newest.get(topic));
    }

    /** What is chosen for any of these topics, newest first. */
    List<SnapshotUse> uses(Set<String> topics) {
        return readTogether(chosen.values().stream()
                        .filter(topic -> topics.contains(topic.topic()))
                        .toList())
                .stream()
                .map(this::use)
                .toList();
    }

    /** The partitions that hold a snapshot back, which may be of topics that the chosen one does not have yet. */
    private List<String> lagging(Snapshot snapshot) {
        return chosen.keySet().stream()
                .map(topic -> new Sighting(topic, snapshot))
                .filter(this::isRestored)
                .flatMap(this::behind)
                .toList();
    }

    private SnapshotUse use(List<Sighting> topics) {
        List<Sighting> later = topics.stream()
                .flatMap(topic -> Stream.of(newest(topic.topic()))
                        .filter(last -> last.time().isAfter(topic.time())))
                .toList();
        return new SnapshotUse(
                topics.get(0).time(),
                topics.get(0).origin().clusterId(),
                topics.stream().map(Sighting::topic).sorted().toList(),
                topics.stream().filter(this::isRecreated).map(Sighting::topic).toList(),
                later.stream().map(Sighting::time).max(Comparator.naturalOrder()),
                later.stream()
                        .map(Sighting::snapshot)
                        .findFirst()
                        .map(this::lagging)
                        .orElse(List.of()),
                topics.stream().flatMap(this::behind).toList(),
                topics.stream().flatMap(this::openTransactions).toList(),
                topics.stream()
                        .flatMap(topic -> topic.snapshot().problems().stream())
                        .distinct()
                        .toList());
    }
}
