package io.backspool.restore;

import io.backspool.model.PartitionSummary;
import io.backspool.model.ReplayedRecord;
import io.backspool.text.internal.HumanFormat;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Compares what the two passes of a restore read from each archived partition.
 *
 * <p>The plan's replay ends a moment later than the one that is sent, so on a growing store it can have more. Records
 * are therefore compared up to where each partition ended before either began.
 */
final class SourceCounts {
    private final Map<String, Map<Integer, Counts>> byTopic = new HashMap<>();
    private boolean grew;

    private static final class Counts {
        private final String name;
        private int lastGeneration = -1;
        private long lastOffset = -1;
        private long planned;
        private long read;

        Counts(String name) {
            this.name = name;
        }

        boolean covers(int generation, long offset) {
            return generation < lastGeneration || (generation == lastGeneration && offset <= lastOffset);
        }
    }

    SourceCounts(List<PartitionSummary> before) {
        for (PartitionSummary partition : before) {
            Counts counts = countsOf(partition.topic(), partition.partition());
            partition.lastOffset().ifPresent(offset -> {
                if (!counts.covers(partition.generation(), offset)) {
                    counts.lastGeneration = partition.generation();
                    counts.lastOffset = offset;
                }
            });
        }
    }

    private Counts countsOf(String topic, int partition) {
        Map<Integer, Counts> partitions = byTopic.computeIfAbsent(topic, name -> new HashMap<>());
        Counts counts = partitions.get(partition);
        if (counts == null) {
            counts = new Counts(topic + "-" + partition);
            partitions.put(partition, counts);
        }
        return counts;
    }

    void planned(ReplayedRecord record) {
        Counts counts = countsOf(record.topic(), record.partition());
        if (counts.covers(record.generation(), record.offset())) {
            counts.planned++;
        } else {
            grew = true;
        }
    }

    void read(ReplayedRecord record) {
        Counts counts = countsOf(record.topic(), record.partition());
        if (!grew || counts.covers(record.generation(), record.offset())) {
            counts.read++;
        }
    }

    /** How the second pass has departed from the plan, as a sentence. */
    Optional<String> difference() {
        // Under a limit or the last record of each key, newer records push older ones out of the plan.
        return byTopic.values().stream()
                .flatMap(partitions -> partitions.values().stream())
                .filter(counts -> grew ? counts.read < counts.planned : counts.read != counts.planned)
                .min(Comparator.comparing(counts -> counts.name))
                .map(counts -> "The plan has " + HumanFormat.count(counts.planned, "record") + " of " + counts.name
                        + ", and the store then gave " + HumanFormat.number(counts.read) + ".");
    }
}
