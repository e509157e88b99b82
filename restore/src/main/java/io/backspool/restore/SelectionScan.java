package io.backspool.restore;

import static java.util.Objects.requireNonNull;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.clusterstate.internal.SnapshotHistory;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import io.backspool.model.PartitionSummary;
import io.backspool.model.RecordVisitor;
import io.backspool.restore.RestoreRequest.Timestamps;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.kafka.common.TopicPartition;

/** The first pass over a selection: it counts what goes where, and checks the place from which a restore resumes. */
final class SelectionScan {
    /** More than any cluster holds. Counts and offsets are kept for every partition up to the highest. */
    private static final int MAX_PARTITIONS = 1_000_000;

    private final RestoreRequest request;
    private final SortedMap<String, TopicStats> byTarget = new TreeMap<>();
    private final Set<String> damaged = new HashSet<>();
    private final boolean holdsRecords;
    private long firstTimestamp = ArchivedRecord.NO_TIMESTAMP;

    private record Route(TargetTopic target, TopicStats stats, PartitionRouter router, Set<Integer> generations) {}

    /** A scan of the selected partitions of an archive, and of the selected topics that only a snapshot knows. */
    SelectionScan(RestoreRequest request, Archive archive, Query query, Map<String, RecordedCluster.Topic> recorded)
            throws IOException {
        this.request = request;
        SortedSet<String> topics = new TreeSet<>();
        List<PartitionSummary> selected = archive.partitions(query);
        // A generation that is there and empty is no mistake.
        List<PartitionSummary> named = selected.stream()
                .filter(copy -> query.generation().equals(OptionalInt.of(copy.generation())))
                .toList();
        holdsRecords = (named.isEmpty() ? selected : named).stream().anyMatch(copy -> copy.records() > 0);
        for (PartitionSummary partition : selected) {
            if (partition.topic().equals(SnapshotHistory.TOPIC)) {
                throw new BadInputException(SnapshotHistory.TOPIC + " holds the archive's snapshots, and is no topic of"
                        + " the cluster. Leave it out: a restore takes settings and groups from it by itself.");
            }
            TopicStats stats = byTarget.computeIfAbsent(targetOf(partition), name -> new TopicStats());
            stats.sources.putIfAbsent(partition.topic(), new TreeSet<>());
            stats.selectedPartitions = Math.max(stats.selectedPartitions, partition.partition() + 1);
            topics.add(partition.topic());
            if (!partition.damage().isEmpty()) {
                damaged.add(targetOf(partition));
            }
        }
        String[] archived = topics.toArray(String[]::new);
        for (String topic : recorded.keySet()) {
            byTarget.computeIfAbsent(request.targetOf(topic), name -> new TopicStats())
                    .sources
                    .putIfAbsent(topic, new TreeSet<>());
            topics.add(topic);
        }
        if (topics.isEmpty()) {
            return;
        }
        for (String renamed : request.renames.keySet()) {
            if (!topics.contains(renamed)) {
                throw new RestoreRefusedException(
                        List.of(new RestoreRefusal.RenameNotSelected(renamed, List.copyOf(topics))));
            }
        }
        countPartitions(archived.length == 0 ? List.of() : archive.partitions(Query.topics(archived)), recorded);
    }

    private void countPartitions(List<PartitionSummary> archived, Map<String, RecordedCluster.Topic> recorded) {
        for (PartitionSummary partition : archived) {
            if (partition.partition() >= MAX_PARTITIONS) {
                throw new RestoreRefusedException(
                        List.of(new RestoreRefusal.PartitionTooHigh(partition.topic(), partition.partition())));
            }
            TopicStats stats = requireNonNull(byTarget.get(targetOf(partition)));
            stats.archivedPartitions = Math.max(stats.archivedPartitions, partition.partition() + 1);
        }
        recorded.forEach((name, topic) -> {
            TopicStats stats = requireNonNull(byTarget.get(request.targetOf(name)));
            if (stats.sources.size() == 1) {
                stats.recorded = topic.state();
                // The archive may also have partitions of another generation, or from after the window.
                stats.archivedPartitions = topic.partitions();
                stats.selectedPartitions = Math.min(stats.selectedPartitions, topic.partitions());
            } else {
                stats.archivedPartitions = Math.max(stats.archivedPartitions, topic.partitions());
            }
        });
    }

    private String targetOf(PartitionSummary partition) {
        return request.targetOf(partition.topic());
    }

    /**
     * Reads the records. A selection that misses all that its partitions hold is probably a mistake, and then has no
     * targets at all.
     */
    void take(
            Replay replay,
            Map<String, TargetTopic> targets,
            Map<TopicPartition, SentRecordHash> lastRecords,
            AppendResumer append,
            RecordVisitor visitor)
            throws IOException {
        Map<String, Route> routes = new HashMap<>();
        byTarget.forEach((name, stats) -> {
            TargetTopic target = requireNonNull(targets.get(name));
            PartitionRouter router = new PartitionRouter(request, target.partitions());
            stats.sources.forEach(
                    (topic, generations) -> routes.put(topic, new Route(target, stats, router, generations)));
        });
        boolean keepsTime = request.timestamps == Timestamps.KEEP;
        long selected = replay.scan(record -> {
            Route route = requireNonNull(routes.get(record.topic()));
            TargetTopic target = route.target();
            int partition = route.router().partitionOf(record);
            long count = route.stats().add(record, partition);
            route.stats().selectedPartitions = Math.max(route.stats().selectedPartitions, record.partition() + 1);
            if (partition < target.partitions() && count == target.held(partition)) {
                SentRecordHash last = lastRecords.get(new TopicPartition(target.name(), partition));
                route.stats()
                        .agreeing
                        .set(
                                partition,
                                last != null
                                        && SentRecordHash.of(record, keepsTime).matches(last));
            }
            if (append.isAsked()) {
                append.see(new TopicPartition(target.name(), partition), count, record, keepsTime);
            }
            route.generations().add(record.generation());
            firstTimestamp = firstTimestamp < 0 ? record.timestamp() : firstTimestamp;
            visitor.visit(record);
        });
        if (selected == 0 && holdsRecords) {
            byTarget.clear();
        }
        // A topic whose records are lost is not an empty one.
        byTarget.entrySet().removeIf(stats -> stats.getValue().records == 0 && damaged.contains(stats.getKey()));
    }

    /** By the name of the target. */
    SortedMap<String, TopicStats> byTarget() {
        return byTarget;
    }

    /** The timestamp from which pace and shift are counted: that of the first record that has one. */
    long firstTimestamp() {
        return firstTimestamp;
    }
}
