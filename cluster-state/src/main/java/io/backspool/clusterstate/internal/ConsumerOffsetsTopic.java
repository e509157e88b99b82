package io.backspool.clusterstate.internal;

import static java.util.Objects.requireNonNull;

import io.backspool.Archive;
import io.backspool.clusterstate.internal.ConsumerOffsetsFormat.CommitKey;
import io.backspool.clusterstate.internal.ConsumerOffsetsPartition.KeyState;
import io.backspool.clusterstate.internal.ConsumerOffsetsPartition.Loss;
import io.backspool.clusterstate.internal.GroupPosition.Source;
import io.backspool.internal.broker.CommittedRecordScan;
import io.backspool.internal.io.SideBySide;
import io.backspool.internal.log.LogSummary;
import io.backspool.internal.log.RemoteShare;
import io.backspool.model.PartitionSummary;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** {@code __consumer_offsets} as it stood at some time, from all its copies and generations in an archive. */
final class ConsumerOffsetsTopic {
    private static final int DEFAULT_PARTITIONS = 50;
    private static final int MAX_PARTITIONS = 10_000;

    /** Each key's last commit, which may have been deleted since. */
    final Map<CommitKey, GroupPosition> positions = new HashMap<>();

    /** When each key was last committed or deleted, even if compaction has left only the tombstone. */
    final Map<CommitKey, Instant> changed = new HashMap<>();

    /** Whether each key that has later records has lost its commit of that time, by the copy that is surest. */
    final Map<CommitKey, Loss> losses = new TreeMap<>(CommitKey.ORDER);

    final List<String> problems = new ArrayList<>();
    final List<String> warnings = new ArrayList<>();

    private final List<ConsumerOffsetsPartition> logs;

    private ConsumerOffsetsTopic(List<ConsumerOffsetsPartition> logs, long until) {
        this.logs = logs;
        Map<CommitKey, List<ConsumerOffsetsPartition>> holders = new HashMap<>();
        for (ConsumerOffsetsPartition log : logs) {
            problems.addAll(log.problems);
            warnings.addAll(log.warnings);
            log.entries
                    .keySet()
                    .forEach(key -> holders.computeIfAbsent(key, absent -> new ArrayList<>())
                            .add(log));
        }
        Optional<Long> recreated = recreation(until);
        holders.forEach((key, held) -> merge(key, held, recreated));
        recreated.ifPresent(time -> warnings.add(ConsumerOffsetsFormat.TOPIC + " began anew at "
                + Instant.ofEpochMilli(time) + ", so earlier commits no longer count. Ask for an earlier time to see"
                + " them."));
    }

    /** Reads the copies, up to and including a timestamp. */
    static ConsumerOffsetsTopic read(List<PartitionSummary> copies, long until) throws IOException {
        Map<List<Path>, List<List<PartitionSummary>>> byStores = new LinkedHashMap<>();
        for (List<PartitionSummary> together : readTogether(copies)) {
            byStores.computeIfAbsent(
                            together.stream().map(PartitionSummary::store).toList(), absent -> new ArrayList<>())
                    .add(together);
        }
        List<ConsumerOffsetsPartition> logs = new ArrayList<>();
        for (Map.Entry<List<Path>, List<List<PartitionSummary>>> stores : byStores.entrySet()) {
            boolean isBroker =
                    CommittedRecordScan.isBrokerDirectory(stores.getKey().get(0));
            // Each replay keeps its own warnings.
            try (Archive archive = Archive.open(stores.getKey(), warning -> {});
                    SideBySide<ConsumerOffsetsPartition> reads = new SideBySide<>()) {
                for (List<PartitionSummary> together : stores.getValue()) {
                    if (isBroker) {
                        logs.add(ConsumerOffsetsPartition.ofBroker(together.get(0), until));
                    } else {
                        reads.add(() -> ConsumerOffsetsPartition.ofStores(archive, together, until));
                    }
                }
                logs.addAll(reads.finish());
            }
        }
        return new ConsumerOffsetsTopic(logs, until);
    }

    /**
     * Stores number their generations separately, so each copy is read alone. But one that has left records to a bucket
     * is whole only with the other copies of its generation.
     */
    private static List<List<PartitionSummary>> readTogether(List<PartitionSummary> copies) throws IOException {
        Set<List<Integer>> shared = copies.stream()
                .filter(copy -> !RemoteShare.of(copy).left().isEmpty())
                .map(copy -> List.of(copy.partition(), copy.generation()))
                .collect(Collectors.toSet());
        Map<List<Integer>, List<PartitionSummary>> joint = new LinkedHashMap<>();
        List<List<PartitionSummary>> all = new ArrayList<>();
        for (PartitionSummary copy : copies) {
            List<Integer> name = List.of(copy.partition(), copy.generation());
            if (shared.contains(name) && !CommittedRecordScan.isBrokerDirectory(copy.store())) {
                joint.computeIfAbsent(name, absent -> new ArrayList<>()).add(copy);
            } else {
                all.add(List.of(copy));
            }
        }
        all.addAll(joint.values());
        return all;
    }

    private void merge(CommitKey key, List<ConsumerOffsetsPartition> held, Optional<Long> recreated) {
        ConsumerOffsetsPartition newest = held.get(0);
        for (ConsumerOffsetsPartition log : held) {
            newest = isNewer(key, log, newest) ? log : newest;
        }
        KeyState entry = entry(newest, key);
        GroupPosition position = entry.position;
        if (entry.offset >= 0) {
            changed.put(key, Instant.ofEpochMilli(entry.timestamp));
        }
        if (position == null && entry.offset >= 0) {
            // Only the tombstone is left in that copy.
            position = held.stream()
                    .flatMap(log -> Optional.ofNullable(entry(log, key).position).stream())
                    .max((one, other) -> one.time().compareTo(other.time()))
                    .map(last -> last.deleted(Instant.ofEpochMilli(entry.timestamp)))
                    .orElse(null);
        }
        if (position != null) {
            boolean isOver = position.deletedAt().isEmpty() && recreated.isPresent() && isOver(newest, recreated.get());
            positions.put(key, isOver ? position.deleted(Instant.ofEpochMilli(recreated.orElseThrow())) : position);
        }
        held.stream()
                .flatMap(log -> Optional.ofNullable(entry(log, key).loss).stream())
                .min(Loss::compareTo)
                .ifPresent(loss -> losses.put(key, loss));
    }

    private static KeyState entry(ConsumerOffsetsPartition log, CommitKey key) {
        return requireNonNull(log.entries.get(key));
    }

    /** Offsets decide within one life of the topic. Only between two lives do clocks. */
    private static boolean isNewer(CommitKey key, ConsumerOffsetsPartition log, ConsumerOffsetsPartition than) {
        KeyState one = entry(log, key);
        KeyState other = entry(than, key);
        if (one.offset < 0 || other.offset < 0) {
            return one.offset >= 0;
        }
        if (log.summary.store().equals(than.summary.store())) {
            return log.summary.generation() > than.summary.generation();
        }
        boolean byOffset = sameId(log, than)
                .orElse(log.summary.generation() == than.summary.generation()
                        && log.firstTimestamp <= than.lastTimestamp
                        && than.firstTimestamp <= log.lastTimestamp);
        if (!byOffset) {
            return one.timestamp > other.timestamp;
        }
        // Only a broker's copy knows when a transaction ended.
        return one.offset > other.offset || (one.offset == other.offset && log.source == Source.BROKER);
    }

    private static Optional<Boolean> sameId(ConsumerOffsetsPartition one, ConsumerOffsetsPartition other) {
        return one.summary.topicId().flatMap(id -> other.summary.topicId().map(id::equals));
    }

    /** Whether a log starts the topic again, unlike a generation that goes on after a truncation. */
    private static boolean replaces(ConsumerOffsetsPartition log, ConsumerOffsetsPartition old) {
        boolean isSuccessor = log.summary.store().equals(old.summary.store())
                && log.summary.partition() == old.summary.partition()
                && log.summary.generation() > old.summary.generation();
        return sameId(log, old)
                .map(same -> !same && (isSuccessor || log.firstTimestamp > old.lastTimestamp))
                .orElse(isSuccessor && log.firstOffset <= old.firstOffset);
    }

    /** The first timestamp of the newest life of the topic that had begun by then, unless that is its first life. */
    private Optional<Long> recreation(long until) {
        Map<String, Long> starts = new HashMap<>();
        for (ConsumerOffsetsPartition log : logs) {
            if (log.hasRecords() && logs.stream().anyMatch(old -> old.hasRecords() && replaces(log, old))) {
                String life = log.summary.topicId().orElse(Integer.toString(log.summary.generation()));
                starts.merge(life, log.firstTimestamp, Math::min);
            }
        }
        return starts.values().stream().filter(start -> start <= until).max(Long::compare);
    }

    private boolean isOver(ConsumerOffsetsPartition log, long recreated) {
        return log.lastTimestamp < recreated
                || logs.stream().anyMatch(later -> later.firstTimestamp <= recreated && replaces(later, log));
    }

    /**
     * Says which partitions the archive seems to lack, unless it has those of all the groups that are asked for. Nothing
     * records their number, so it is inferred from where Kafka has put the groups.
     */
    Optional<String> missingPartitions(GroupFilter filter) {
        TreeSet<Integer> held = new TreeSet<>();
        Set<Map.Entry<String, Integer>> placed = new HashSet<>();
        for (ConsumerOffsetsPartition log : logs) {
            held.add(log.summary.partition());
            log.entries.keySet().forEach(key -> placed.add(Map.entry(key.group(), log.summary.partition())));
        }
        if (held.isEmpty()) {
            return Optional.empty();
        }
        int count = partitionCount(held, placed);
        Set<String> found = placed.stream().map(Map.Entry::getKey).collect(Collectors.toSet());
        if (held.size() == count
                || (filter.pattern() == null && !filter.groups().isEmpty() && found.containsAll(filter.groups()))) {
            return Optional.empty();
        }
        return Optional.of("Only " + held.size() + " of what seem to be " + count + " partitions of "
                + ConsumerOffsetsFormat.TOPIC + " are here, so the groups in the others are missing. Add the other"
                + " brokers' directories, or the other workers' stores.");
    }

    private static int partitionCount(SortedSet<Integer> held, Set<Map.Entry<String, Integer>> placed) {
        int least = held.last() + 1;
        // Groups that are placed for 50 partitions also fit a divisor of 50, but many do not fit both by chance.
        boolean looksWhole =
                held.size() == least && Math.pow((double) least / DEFAULT_PARTITIONS, placed.size()) > 0.01;
        IntStream likely = IntStream.of(looksWhole ? least : DEFAULT_PARTITIONS, DEFAULT_PARTITIONS);
        return IntStream.concat(likely, IntStream.rangeClosed(least, MAX_PARTITIONS))
                .filter(count -> count >= least
                        && placed.stream()
                                .allMatch(at -> ConsumerOffsetsFormat.partitionOf(at.getKey(), count) == at.getValue()))
                .findFirst()
                .orElse(least);
    }

    /** Whether all of it was imported. An import leaves no trace of a partition that was empty. */
    boolean isImported() {
        return logs.stream().noneMatch(log -> log.source == Source.BROKER || LogSummary.isFromSink(log.summary));
    }
}
