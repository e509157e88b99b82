package io.backspool.restore;

import static java.util.Objects.requireNonNull;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.clusterstate.internal.ArchiveCoverage;
import io.backspool.clusterstate.internal.Commit;
import io.backspool.clusterstate.internal.Snapshot;
import io.backspool.clusterstate.internal.SnapshotHistory;
import io.backspool.model.PartitionSummary;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What an archive holds of the selected topics before a restore reads them, and which generation of each it takes. */
final class ArchivedTopics {
    private final Query query;
    private final ArchiveCoverage coverage;
    private final Map<String, List<PartitionSummary>> byTopic = new HashMap<>();
    private final Map<String, String> firstIds = new HashMap<>();
    private final Map<String, String> restoredIds = new HashMap<>();
    private final Map<String, OptionalInt> generations = new HashMap<>();
    private final Map<String, Map<Integer, List<PartitionSummary>>> restored = new HashMap<>();

    ArchivedTopics(Archive archive, Query query, SnapshotHistory history) throws IOException {
        this.query = query;
        coverage = ArchiveCoverage.of(archive);
        for (PartitionSummary partition : archive.partitions()) {
            if (query.selects(partition.topic(), partition.partition())) {
                byTopic.computeIfAbsent(partition.topic(), name -> new ArrayList<>())
                        .add(partition);
            }
        }
        byTopic.forEach((topic, partitions) -> {
            OptionalInt generation = query.generation().isPresent()
                    ? query.generation()
                    : partitions.stream()
                            .filter(this::reachesWindow)
                            .mapToInt(PartitionSummary::generation)
                            .max();
            generations.put(topic, generation);
            int shown = generation.orElseGet(() -> partitions.stream()
                    .mapToInt(PartitionSummary::generation)
                    .max()
                    .orElse(0));
            // Each partition of each store counts its own generations, so one number can stand for two lives.
            partitions.stream()
                    .filter(copy -> copy.generation() == shown)
                    .min(Comparator.comparing((PartitionSummary copy) -> !reachesWindow(copy))
                            .thenComparingInt(PartitionSummary::partition))
                    .flatMap(PartitionSummary::topicId)
                    .ifPresent(id -> restoredIds.put(topic, id));
            partitions.stream()
                    .filter(copy -> copy.generation() == shown && !hasOtherId(copy))
                    .forEach(copy -> restored.computeIfAbsent(topic, name -> new HashMap<>())
                            .computeIfAbsent(copy.partition(), number -> new ArrayList<>())
                            .add(copy));
        });
        findFirstIds(history);
    }

    /**
     * A first generation with no recorded ID would pass for any life of its topic, even one that was never archived. It
     * is the life that snapshots saw first once its records had begun.
     */
    private void findFirstIds(SnapshotHistory history) throws IOException {
        Map<String, Instant> begun = new HashMap<>();
        byTopic.forEach((topic, all) -> {
            int generation = generation(topic).orElse(-1);
            if (all.stream().noneMatch(copy -> copy.generation() < generation)
                    && copies(topic).allMatch(copy -> copy.topicId().isEmpty())) {
                copies(topic)
                        .flatMap(copy -> copy.earliest().stream())
                        .min(Comparator.naturalOrder())
                        .ifPresent(time -> begun.put(topic, time));
            }
        });
        history.newest(Instant.MAX, snapshot -> {
            begun.entrySet().removeIf(topic -> {
                Snapshot.Origin origin = snapshot.origins().get(topic.getKey());
                return origin == null || origin.time().isBefore(topic.getValue());
            });
            begun.keySet()
                    .forEach(topic -> firstIds.put(
                            topic, requireNonNull(snapshot.topics().get(topic)).id()));
            return begun.isEmpty();
        });
    }

    private boolean hasOtherId(PartitionSummary copy) {
        String id = restoredIds.get(copy.topic());
        return id != null && !copy.topicId().orElse(id).equals(id);
    }

    /** The topics whose restored generation has records of more than one life. */
    List<RestoreRefusal> mixedLives() {
        List<RestoreRefusal> refusals = new ArrayList<>();
        new TreeMap<>(byTopic).forEach((topic, all) -> {
            List<Integer> others = all.stream()
                    .filter(copy -> generation(topic).equals(OptionalInt.of(copy.generation())))
                    .filter(copy -> hasOtherId(copy) && reachesWindow(copy))
                    .map(PartitionSummary::partition)
                    .distinct()
                    .toList();
            if (!others.isEmpty()) {
                refusals.add(
                        new RestoreRefusal.MixedLives(topic, generation(topic).orElseThrow(), others));
            }
        });
        return refusals;
    }

    /** The partitions that have records of the restored life only under another number than the query names. */
    List<String> leftOut() {
        return byTopic.values().stream()
                .flatMap(List::stream)
                .filter(copy -> query.generation().isPresent()
                        && copy.topicId().isPresent()
                        && copy.topicId().get().equals(restoredIds.get(copy.topic()))
                        && reachesWindow(copy))
                .filter(copy -> copies(copy.topic(), copy.partition()).stream()
                        .noneMatch(taken -> taken.store().equals(copy.store())))
                .map(copy -> copy.topic() + "-" + copy.partition() + " (generation " + copy.generation() + ")")
                .distinct()
                .toList();
    }

    /** Whether the restored generation of a topic reaches the window. */
    boolean hasRecords(String topic) {
        return copies(topic).anyMatch(this::reachesWindow);
    }

    private boolean isOtherLife(String topic, String topicId) {
        String first = firstIds.getOrDefault(topic, "");
        return !first.isEmpty() && !topicId.isEmpty() && !first.equals(topicId);
    }

    private Stream<PartitionSummary> copies(String topic) {
        return restored.getOrDefault(topic, Map.of()).values().stream().flatMap(List::stream);
    }

    private boolean reachesWindow(PartitionSummary partition) {
        Instant from = query.from().orElse(Instant.MIN);
        Instant to = query.to().orElse(Instant.MAX);
        return partition.records() > 0
                && partition.earliest().orElse(Instant.MIN).isBefore(to)
                && !partition.latest().orElse(Instant.MAX).isBefore(from);
    }

    ArchiveCoverage coverage() {
        return coverage;
    }

    Query query() {
        return query;
    }

    Set<String> names() {
        return byTopic.keySet();
    }

    /** Whether the query selects any partition of a topic that has this many. */
    boolean isSelected(String topic, int partitions) {
        return IntStream.range(0, partitions).anyMatch(partition -> query.selects(topic, partition));
    }

    /** The generation that is asked for, or else the newest that reaches the window. With no records, any will do. */
    OptionalInt generation(String topic) {
        return generations.getOrDefault(topic, OptionalInt.empty());
    }

    /** Each store's copy of that generation of a partition. */
    List<PartitionSummary> copies(String topic, int partition) {
        return restored.getOrDefault(topic, Map.of()).getOrDefault(partition, List.of());
    }

    /** The offset below which the archive has read that generation of a partition. */
    long end(String topic, int partition) {
        List<PartitionSummary> copies = copies(topic, partition);
        return copies.isEmpty()
                ? 0
                : coverage.end(topic, partition, copies.get(0).generation());
    }

    /** Whether a commit of this time was made in the generation that is restored. */
    boolean isRestored(Commit commit, Instant time) {
        if (isOtherLife(commit.topic(), commit.topicId())) {
            return false;
        }
        List<PartitionSummary> copies = copies(commit.topic(), commit.partition());
        OptionalInt generation = generation(commit.topic());
        return (generation.isPresent() && copies.stream().anyMatch(copy -> copy.records() > 0))
                ? coverage.generation(commit.topic(), commit.partition(), commit.topicId(), time)
                        .equals(generation)
                : isRestored(commit.topic(), commit.topicId(), time);
    }

    /** Whether the topic with this ID, as it was at a time, is the generation that is restored. */
    boolean isRestored(String topic, String topicId, Instant time) {
        OptionalInt generation = generation(topic);
        if (generation.isEmpty()) {
            return true;
        }
        if (isOtherLife(topic, topicId)) {
            return false;
        }
        // Where no ID is recorded, the answer comes from the records' times.
        boolean anyRecords = copies(topic).anyMatch(copy -> copy.records() > 0);
        return copies(topic)
                .filter(copy -> copy.records() > 0 || !anyRecords)
                .anyMatch(copy -> coverage.generation(topic, copy.partition(), topicId, time)
                        .equals(generation));
    }

    /** How many partitions the records need. One that was empty at the window's end may not have existed then. */
    int partitionCount(String topic) {
        int generation = generation(topic).orElse(-1);
        return byTopic.getOrDefault(topic, List.of()).stream()
                .filter(copy -> query.generation().orElse(copy.generation()) == copy.generation())
                .filter(copy -> reachesWindow(copy)
                        || (query.to().isEmpty() && copy.generation() == generation && !hasOtherId(copy)))
                .mapToInt(copy -> copy.partition() + 1)
                .max()
                .orElse(0);
    }
}
