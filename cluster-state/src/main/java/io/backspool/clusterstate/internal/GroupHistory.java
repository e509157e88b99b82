package io.backspool.clusterstate.internal;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.clusterstate.internal.ConsumerOffsetsFormat.CommitKey;
import io.backspool.clusterstate.internal.ConsumerOffsetsPartition.Loss;
import io.backspool.clusterstate.internal.GroupPosition.Source;
import io.backspool.model.PartitionSummary;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * The groups' commits at any time, from an archive's snapshots and from its {@code __consumer_offsets}, be that in a
 * store or in a broker's directory.
 *
 * <p>The later knowledge wins. A snapshot settles the positions in its topics as of its time, and {@code
 * __consumer_offsets} adds what happened after it, and the other topics.
 */
public final class GroupHistory {
    /** The time to ask for to get all that is known. */
    public static final Instant LATEST = Instant.MAX;

    /** What to tell a user whose archive {@link #isEmpty}. */
    public static final String NO_SOURCE = "The archive has no record of consumer groups. To keep one, set"
            + " source.admin.bootstrap.servers on the connector, or run `backspool snapshot`. If the cluster is lost,"
            + " add a broker's log directory with --store.";

    private final SnapshotHistory snapshots;
    private final List<PartitionSummary> partitions;
    private final List<PartitionSummary> offsetsTopic;

    private GroupHistory(Archive archive) throws IOException {
        snapshots = SnapshotHistory.of(archive);
        partitions = archive.partitions();
        offsetsTopic = partitions.stream()
                .filter(copy -> copy.topic().equals(ConsumerOffsetsFormat.TOPIC))
                .toList();
    }

    /** The history in an archive, which must stay open. */
    public static GroupHistory of(Archive archive) throws IOException {
        return new GroupHistory(archive);
    }

    /** Whether the archive has any snapshot. */
    public boolean hasSnapshots() throws IOException {
        return snapshots.latest().isPresent();
    }

    /** Whether it has any partition of {@code __consumer_offsets}. */
    public boolean hasOffsetsTopic() {
        return !offsetsTopic.isEmpty();
    }

    /** Whether it has neither, and so cannot tell whether there were groups. */
    public boolean isEmpty() throws IOException {
        return !hasOffsetsTopic() && !hasSnapshots();
    }

    /** The positions at a time, inclusive. */
    public GroupPositions at(Instant time, GroupFilter filter) throws IOException {
        return at(time, snapshots.at(time), filter);
    }

    /** The same, with a snapshot of the caller's choice, or with none. */
    public GroupPositions at(Instant time, Optional<Snapshot> base, GroupFilter filter) throws IOException {
        ConsumerOffsetsTopic log = ConsumerOffsetsTopic.read(offsetsTopic, SnapshotHistory.millis(time));
        Map<CommitKey, GroupPosition> positions = new TreeMap<>(CommitKey.ORDER);
        positions.putAll(log.positions);
        base.ifPresent(snapshot -> overlay(snapshot, log, positions));
        positions.keySet().removeIf(key -> !filter.takes(key.group(), key.topic()));

        List<String> problems = new ArrayList<>(log.problems);
        base.ifPresent(snapshot -> problems.addAll(snapshot.problems()));
        List<String> warnings = new ArrayList<>(log.warnings);
        List<String> unpolled =
                base.map(snapshot -> unpolled(snapshot, time, filter)).orElse(List.of());
        boolean isCovered = base.isPresent() && unpolled.isEmpty();
        log.missingPartitions(filter).ifPresent(isCovered || log.isImported() ? warnings::add : problems::add);
        if (!unpolled.isEmpty() && !hasOffsetsTopic()) {
            warnings.add("No snapshot until then has " + Names.some("topic", unpolled)
                    + ", so the positions there are not known.");
        }
        Predicate<CommitKey> unsettled = key -> filter.takes(key.group(), key.topic())
                && base.flatMap(snapshot -> snapshot.lastComplete(key.topic())).isEmpty();
        whereabouts(log, Loss.POSSIBLE, unsettled)
                .ifPresent(where -> problems.add("Kafka has compacted " + ConsumerOffsetsFormat.TOPIC
                        + " past that time, so it cannot tell " + where + ". Only snapshots keep the history."));
        whereabouts(log, Loss.UNLIKELY, unsettled)
                .ifPresent(where -> warnings.add("The store lacks a few offsets of " + ConsumerOffsetsFormat.TOPIC
                        + " just before that time, as after an aborted transaction. If Kafka compacted them before the"
                        + " sink came to them, it cannot tell " + where + "."));
        if (base.isEmpty() && !hasOffsetsTopic()) {
            problems.add(isEmpty() ? NO_SOURCE : "No snapshot is as old as " + time + ", so nothing is known of then.");
        }
        return new GroupPositions(
                positions.values().stream()
                        .filter(position -> position.deletedAt().isEmpty())
                        .toList(),
                positions.values().stream()
                        .filter(position -> position.deletedAt().isPresent())
                        .toList(),
                problems,
                warnings.stream().distinct().toList());
    }

    /** The wanted topics that had archived records by a time, and that a snapshot does not have. */
    private List<String> unpolled(Snapshot snapshot, Instant time, GroupFilter filter) {
        return partitions.stream()
                .filter(copy -> !snapshot.topics().containsKey(copy.topic())
                        && Query.allTopics().selects(copy.topic(), copy.partition())
                        && filter.topics().test(copy.topic())
                        && copy.records() > 0
                        && (time.equals(LATEST) || !copy.earliest().orElse(time).isAfter(time)))
                .map(PartitionSummary::topic)
                .distinct()
                .toList();
    }

    /** A snapshot settles a topic only as of the last time that all of its groups could be read. */
    private static void overlay(Snapshot snapshot, ConsumerOffsetsTopic log, Map<CommitKey, GroupPosition> positions) {
        positions.replaceAll((key, logged) -> snapshot.lastComplete(key.topic())
                .filter(settled ->
                        logged.deletedAt().isEmpty() && !logged.time().isAfter(settled))
                .map(logged::deleted)
                .orElse(logged));
        for (Commit commit : snapshot.commits()) {
            CommitKey key = CommitKey.of(commit);
            Instant taken = ArchiveCoverage.timeOf(snapshot, key.topic());
            Instant settled = snapshot.lastComplete(key.topic()).orElse(Instant.MIN);
            GroupPosition polled = new GroupPosition(commit, taken, Source.SNAPSHOT, Optional.empty());
            GroupPosition logged = log.positions.get(key);
            Instant changed = log.changed.getOrDefault(key, Instant.MIN);
            if (!changed.isAfter(settled)) {
                boolean agrees = logged != null
                        && logged.deletedAt().isEmpty()
                        && logged.commit().offset() == commit.offset()
                        && logged.commit().metadata().equals(commit.metadata());
                positions.put(key, logged != null && agrees ? withTopicId(logged, commit.topicId()) : polled);
            } else if (logged == null || !logged.time().isAfter(settled)) {
                positions.put(key, polled.deleted(changed));
            }
        }
    }

    private static GroupPosition withTopicId(GroupPosition logged, String id) {
        Commit old = logged.commit();
        Commit commit = old.topicId().isEmpty()
                ? new Commit(old.group(), old.topic(), old.partition(), old.offset(), old.metadata(), id)
                : old;
        return new GroupPosition(commit, logged.time(), logged.source(), logged.deletedAt());
    }

    private static Optional<String> whereabouts(ConsumerOffsetsTopic log, Loss loss, Predicate<CommitKey> wanted) {
        List<CommitKey> keys = log.losses.keySet().stream()
                .filter(key -> log.losses.get(key) == loss && wanted.test(key))
                .toList();
        return keys.stream()
                .findFirst()
                .map(first -> "where group '" + first.group() + "' then stood in " + first.topic() + "-"
                        + first.partition()
                        + (keys.size() == 1 ? "" : ", nor " + (keys.size() - 1) + " more of the positions"));
    }
}
