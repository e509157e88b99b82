package io.backspool.restore.internal;

import static java.util.Objects.requireNonNull;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.PartitionSummary;
import io.backspool.model.RecordVisitor;
import io.backspool.restore.Refusal;
import io.backspool.restore.Refusal.Kind;
import io.backspool.restore.RestoreRefusedException;
import io.backspool.restore.RestoreRequest;
import io.backspool.restore.RestoreRequest.Timestamps;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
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

    private final RestoreRequest options;
    private final SortedMap<String, TopicStats> loads = new TreeMap<>();
    private final Set<String> damaged = new HashSet<>();
    private boolean holdsRecords;
    private long firstTimestamp = ArchivedRecord.NO_TIMESTAMP;

    private record Route(TargetTopic target, TopicStats load, PartitionRouter router, Set<Integer> generations) {}

    /** A scan of the selected partitions of an archive. */
    SelectionScan(RestoreRequest options, Archive archive, Query query) throws IOException {
        this.options = options;
        SortedSet<String> topics = new TreeSet<>();
        for (PartitionSummary partition : archive.partitions(query)) {
            TopicStats load = loads.computeIfAbsent(targetOf(partition), name -> new TopicStats());
            load.sources.putIfAbsent(partition.topic(), new TreeSet<>());
            load.selectedPartitions = Math.max(load.selectedPartitions, partition.partition() + 1);
            topics.add(partition.topic());
            holdsRecords |= partition.records() > 0;
            if (!partition.damage().isEmpty()) {
                damaged.add(targetOf(partition));
            }
        }
        if (topics.isEmpty()) {
            return;
        }
        for (String renamed : options.renames().keySet()) {
            if (!topics.contains(renamed)) {
                throw new RestoreRefusedException(List.of(
                        new Refusal(Kind.RENAME_NOT_SELECTED, renamed, Map.of("selected", String.join(", ", topics)))));
            }
        }
        for (PartitionSummary partition : archive.partitions(Query.topics(topics.toArray(String[]::new)))) {
            if (partition.partition() >= MAX_PARTITIONS) {
                throw new RestoreRefusedException(List.of(new Refusal(
                        Kind.PARTITION_TOO_HIGH,
                        partition.topic(),
                        Map.of("partition", String.valueOf(partition.partition())))));
            }
            TopicStats load = requireNonNull(loads.get(targetOf(partition)));
            load.archivedPartitions = Math.max(load.archivedPartitions, partition.partition() + 1);
        }
    }

    private String targetOf(PartitionSummary partition) {
        return options.renames().getOrDefault(partition.topic(), partition.topic());
    }

    /**
     * Reads the records. A selection that misses all that its partitions hold is probably a mistake, and then has no
     * targets at all.
     */
    void take(
            Replay replay,
            Map<String, TargetTopic> targets,
            LastTargetRecords last,
            AppendResumer append,
            RecordVisitor visitor)
            throws IOException {
        Map<String, Route> routes = new HashMap<>();
        loads.forEach((name, load) -> {
            TargetTopic target = requireNonNull(targets.get(name));
            PartitionRouter router = new PartitionRouter(options, target.partitions());
            load.sources.forEach(
                    (topic, generations) -> routes.put(topic, new Route(target, load, router, generations)));
        });
        boolean keepsTime = options.timestamps() == Timestamps.KEEP;
        long selected = replay.scan(record -> {
            Route route = requireNonNull(routes.get(record.topic()));
            TargetTopic target = route.target();
            int partition = route.router().partitionOf(record);
            long count = route.load().add(record, partition);
            if (partition < target.partitions() && count == target.held(partition)) {
                route.load().agreeing.set(partition, last.endsIn(target.name(), partition, record, keepsTime));
            }
            if (append.isAsked()) {
                append.see(new TopicPartition(target.name(), partition), count, record, keepsTime);
            }
            route.generations().add(record.generation());
            firstTimestamp = firstTimestamp < 0 ? record.timestamp() : firstTimestamp;
            visitor.visit(record);
        });
        if (selected == 0 && holdsRecords) {
            loads.clear();
        }
        // A topic whose records are lost is not an empty one.
        loads.entrySet().removeIf(load -> load.getValue().records == 0 && damaged.contains(load.getKey()));
    }

    /** By the name of the target. */
    SortedMap<String, TopicStats> loads() {
        return loads;
    }

    /** The timestamp from which pace and shift are counted: that of the first record that has one. */
    long firstTimestamp() {
        return firstTimestamp;
    }
}
