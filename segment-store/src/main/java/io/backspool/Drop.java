package io.backspool;

import io.backspool.internal.config.SnapshotTopic;
import io.backspool.internal.io.Disk;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.LogSummary;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.query.ReplayPlanner;
import io.backspool.internal.tools.PartitionRemoval;
import io.backspool.model.BadInputException;
import io.backspool.model.LockedException;
import io.backspool.model.PartitionSummary;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Removes partitions, or single generations of them, from a store for good. A store reports any other deletion of a
 * partition as damage.
 *
 * <pre>{@code
 * Drop.plan(store, partition -> partition.topic().equals("clicks")).execute();
 * }</pre>
 */
public final class Drop {
    private final StoreDirectory store;
    private final List<PartitionSummary> partitions;

    private Drop(StoreDirectory store, List<PartitionSummary> partitions) {
        this.store = store;
        this.partitions = partitions;
    }

    /**
     * Chooses what to drop, from what {@link Archive#partitions()} lists. This takes no lock and writes nothing.
     * A partition of the reserved topic {@code __backspool_snapshots} is dropped only if it is chosen by that name.
     *
     * @throws BadInputException if the directory is not a store
     */
    public static Drop plan(Path store, Predicate<PartitionSummary> chosen) throws IOException {
        StoreDirectory directory = StoreDirectory.open(Disk.local(), store);
        try (ReplayPlanner stores = ReplayPlanner.open(Disk.local(), List.of(store), warning -> {})) {
            List<PartitionSummary> partitions = new ArrayList<>();
            for (LogSnapshot log : stores.snapshotLogs()) {
                LogSummary summary = LogSummary.ofManifest(log);
                if (SnapshotTopic.isNamedBy(topic -> chosen.test(summary.withTopic(topic)))) {
                    partitions.add(summary);
                }
            }
            stores.summaries().stream().filter(chosen).forEach(partitions::add);
            return new Drop(directory, List.copyOf(partitions));
        }
    }

    /** What {@link #execute} will remove. */
    public List<PartitionSummary> partitions() {
        return partitions;
    }

    /**
     * Deletes the files. It needs no free space. If it is cut short, the rest shows as damage until it is dropped too.
     *
     * @throws LockedException if a writer owns one of the partitions; nothing is removed then
     */
    public void execute() throws IOException {
        Map<TopicPartition, Set<Integer>> generations = partitions.stream()
                .collect(Collectors.groupingBy(
                        summary -> new TopicPartition(summary.topic(), summary.partition()),
                        TreeMap::new,
                        Collectors.mapping(PartitionSummary::generation, Collectors.toSet())));
        PartitionRemoval.run(store, generations);
    }
}
