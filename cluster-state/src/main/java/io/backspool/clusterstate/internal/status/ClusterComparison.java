package io.backspool.clusterstate.internal.status;

import static java.util.Objects.requireNonNull;

import io.backspool.Archive;
import io.backspool.clusterstate.internal.status.SourceCluster.Range;
import io.backspool.clusterstate.internal.status.StatusFinding.Kind;
import io.backspool.internal.io.SideBySide;
import io.backspool.model.PartitionSummary;
import io.backspool.text.internal.HumanFormat;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/** Takes all partitions' {@link PartitionCheck}s through each step together, so that they share their requests. */
final class ClusterComparison {
    private static final long SECOND_LOOK_MILLIS = 1000;

    /** The longest that a broker lets a transaction run, by default. */
    private static final Duration LONGEST_TRANSACTION = Duration.ofMinutes(15);

    private final Archive archive;
    private final SourceCluster cluster;
    private final Duration maxLag;
    private final InstantSource clock;
    private final UnaryOperator<String> snapshotIds;
    private final Map<TopicPartition, PartitionCheck> checks =
            new TreeMap<>(Comparator.comparing(TopicPartition::topic).thenComparingInt(TopicPartition::partition));

    /** A comparison that is given each topic's ID in the last snapshot, or an empty one. */
    ClusterComparison(
            Archive archive,
            SourceCluster cluster,
            Duration maxLag,
            InstantSource clock,
            UnaryOperator<String> snapshotIds) {
        this.archive = archive;
        this.cluster = cluster;
        this.maxLag = maxLag;
        this.clock = clock;
        this.snapshotIds = snapshotIds;
    }

    /** The finished checks, sorted. The archive's summaries must be older than the cluster's offsets. */
    Collection<PartitionCheck> run(List<SourceCluster.Partition> partitions, List<PartitionSummary> archived)
            throws IOException {
        List<PartitionCheck> first = start(partitions, archived);
        first.forEach(PartitionCheck::rejectCopiesAhead);
        finish(first);
        lookAgain(first.stream()
                .filter(check -> check.reasons.stream()
                        .anyMatch(reason -> reason.kind() == Kind.LAG || reason.kind() == Kind.LOST))
                .toList());
        checkOpenTransactions();
        return checks.values();
    }

    private List<PartitionCheck> start(List<SourceCluster.Partition> partitions, List<PartitionSummary> archived) {
        Map<TopicPartition, List<PartitionSummary>> copies = archived.stream()
                .collect(Collectors.groupingBy(copy -> new TopicPartition(copy.topic(), copy.partition())));
        return partitions.stream()
                .map(partition -> new PartitionCheck(partition, copies.getOrDefault(partition.name(), List.of())))
                .toList();
    }

    private void finish(List<PartitionCheck> started) throws IOException {
        started.forEach(check -> checks.put(check.source.name(), check));
        compareLastRecords(started);
        Map<TopicPartition, Range> unread = new HashMap<>();
        for (PartitionCheck check : started) {
            check.checkSnapshotId(snapshotIds.apply(check.source.name().topic()));
            unread.put(check.source.name(), check.unread());
        }
        cluster.readFirst(
                unread,
                IsolationLevel.READ_COMMITTED,
                (name, records) -> check(name).measureLag(records, clock.instant()));
        readHoles(started);
        started.forEach(check -> check.conclude(maxLag));
    }

    /** A further round is needed only where one of several stores turns out to hold an earlier life. */
    private void compareLastRecords(List<PartitionCheck> started) throws IOException {
        Map<TopicPartition, Range> ranges = new HashMap<>();
        do {
            ranges.clear();
            started.forEach(
                    check -> check.startComparison().ifPresent(range -> ranges.put(check.source.name(), range)));
            Set<TopicPartition> empty = new HashSet<>(ranges.keySet());
            try (SideBySide<PartitionCheck> comparisons = new SideBySide<>()) {
                cluster.readFirst(ranges, IsolationLevel.READ_COMMITTED, (name, records) -> {
                    empty.remove(name);
                    PartitionCheck check = check(name);
                    ConsumerRecord<byte[], byte[]> found = records.get(0);
                    comparisons.add(() -> {
                        check.compare(archive, found);
                        return check;
                    });
                });
                comparisons.finish();
            }
            // A record that was deleted just now proves nothing.
            for (Map.Entry<TopicPartition, Long> start :
                    cluster.startOffsets(empty).entrySet()) {
                if (start.getValue()
                        <= requireNonNull(ranges.get(start.getKey())).from()) {
                    check(start.getKey()).compare(archive, null);
                }
            }
        } while (!ranges.isEmpty());
    }

    private void readHoles(List<PartitionCheck> started) throws IOException {
        int rounds =
                started.stream().mapToInt(check -> check.holes().size()).max().orElse(0);
        for (int round = 0; round < rounds; round++) {
            int index = round;
            Map<TopicPartition, Range> ranges = new HashMap<>();
            for (PartitionCheck check : started) {
                check.holes().stream()
                        .skip(index)
                        .findFirst()
                        .ifPresent(hole -> ranges.put(
                                check.source.name(),
                                new Range(
                                        Math.max(hole.from(), check.source.start()),
                                        Math.min(hole.to(), check.source.lastStable()))));
            }
            cluster.readFirst(ranges, IsolationLevel.READ_COMMITTED, (name, records) -> {
                PartitionCheck check = check(name);
                check.reportHole(check.holes().get(index), records.get(0).offset());
            });
        }
    }

    /**
     * A record that has only just arrived looks late if its timestamp is old, as in a backfill or a long transaction. So
     * the sink gets a moment to reach the offsets that the cluster had.
     */
    private void lookAgain(List<PartitionCheck> late) throws IOException {
        if (late.isEmpty()) {
            return;
        }
        try {
            Thread.sleep(SECOND_LOOK_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while waiting for the archive.");
        }
        List<PartitionCheck> second =
                start(late.stream().map(check -> check.source).toList(), archive.partitions());
        second.forEach(again -> again.rejectLike(check(again.source.name())));
        finish(second.stream()
                .filter(again -> again.end() > check(again.source.name()).end())
                .toList());
    }

    /** No sink can read past an open transaction. That is harmless unless nobody is going to end it. */
    private void checkOpenTransactions() throws IOException {
        Map<TopicPartition, Range> held = new HashMap<>();
        checks.forEach(
                (name, check) -> held.put(name, new Range(check.source.lastStable(), check.source.highWatermark())));
        Map<TopicPartition, Duration> old = new HashMap<>();
        cluster.readFirst(
                held,
                IsolationLevel.READ_UNCOMMITTED,
                (name, records) -> PartitionCheck.age(records.subList(0, 1), clock.instant())
                        .filter(age -> age.compareTo(maxLag) > 0)
                        .ifPresent(age -> old.put(name, age)));
        Map<TopicPartition, Long> hanging = cluster.hangingTransactions(old.entrySet().stream()
                .filter(open -> open.getValue().compareTo(LONGEST_TRANSACTION) > 0)
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet()));
        old.forEach((name, age) -> {
            PartitionCheck check = check(name);
            String text = "has an open transaction at offset " + check.source.lastStable() + ", whose first record is "
                    + HumanFormat.duration(age) + " old. Nothing behind it can be archived until it ends.";
            if (hanging.getOrDefault(name, -1L) == check.source.lastStable()) {
                check.reasons.add(check.finding(
                        Kind.OPEN_TRANSACTION,
                        text + " No coordinator admits to it: see `kafka-transactions.sh find-hanging`."));
            } else {
                check.warnings.add(check.finding(Kind.OPEN_TRANSACTION, text));
            }
        });
    }

    private PartitionCheck check(TopicPartition name) {
        return requireNonNull(checks.get(name));
    }
}
