package io.backspool.restore;

import static io.backspool.text.internal.HumanFormat.number;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.clusterstate.internal.Snapshot;
import io.backspool.clusterstate.internal.SnapshotHistory;
import io.backspool.clusterstate.internal.TopicState;
import io.backspool.internal.log.ArchivingHistory;
import io.backspool.internal.log.ManifestNote;
import io.backspool.internal.log.RemoteShare;
import io.backspool.model.Damage;
import io.backspool.model.DamageException;
import io.backspool.model.Order;
import io.backspool.model.PartitionSummary;
import io.backspool.model.RecordVisitor;
import io.backspool.restore.RollbackRefusal.Reason;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/** What an archive holds of a rollback's topic: the newest generation of each partition, in all of its stores. */
final class RollbackArchive {
    /** How long after the time a snapshot may be taken, and still help to tell which records came later. */
    private static final Duration SNAPSHOT_REACH = Duration.ofMinutes(5);

    private final Archive archive;
    private final String topic;
    private final Instant time;
    private final Map<Integer, List<PartitionSummary>> current = new TreeMap<>();
    private final List<PartitionSummary> earlier = new ArrayList<>();

    RollbackArchive(Archive archive, String topic, Instant time) throws IOException {
        this.archive = archive;
        this.topic = topic;
        this.time = time;
        // They come oldest generation first.
        for (PartitionSummary summary : archive.partitions(Query.topics(topic))) {
            List<PartitionSummary> copies = current.computeIfAbsent(summary.partition(), none -> new ArrayList<>());
            if (!copies.isEmpty() && copies.get(0).generation() < summary.generation()) {
                earlier.addAll(copies);
                copies.clear();
            }
            copies.add(summary);
        }
        Optional<Damage> damage =
                summaries().flatMap(summary -> summary.damage().stream()).findFirst();
        if (damage.isPresent()) {
            throw new DamageException(damage.get(), "A rollback needs every record. Run `backspool verify`.");
        }
        for (PartitionSummary copy : summaries().toList()) {
            RemoteShare remote = RemoteShare.of(copy);
            if (!remote.lacking().isEmpty()) {
                throw new RollbackRefusedException(
                        Reason.REMOTE_ONLY,
                        "Some records of " + topic + "-" + copy.partition()
                                + " are only in the bucket, and a rollback needs every record. Add --store "
                                + remote.url() + ".");
            }
        }
    }

    private Stream<PartitionSummary> summaries() {
        return current.values().stream().flatMap(List::stream);
    }

    private List<PartitionSummary> copies(int partition) {
        return current.getOrDefault(partition, List.of());
    }

    /** The first millisecond that is not before the time, as a query has it. */
    long timeMillis() {
        return time.isBefore(Instant.ofEpochMilli(Long.MAX_VALUE - 1))
                ? Math.max(
                        0,
                        (time.isBefore(Instant.EPOCH) ? Instant.EPOCH : time)
                                .plusNanos(999_999)
                                .toEpochMilli())
                : Long.MAX_VALUE;
    }

    /** A partition that has had no record since its topic was recreated may still be in the generation before. */
    void setAsideEndedGenerations(IntPredicate isEmptyInTopic) {
        int newest = summaries().mapToInt(PartitionSummary::generation).max().orElse(0);
        current.forEach((partition, copies) -> {
            if (copies.get(0).generation() < newest && isEmptyInTopic.test(partition)) {
                earlier.addAll(copies);
                copies.clear();
            }
        });
    }

    /** Refuses a topic that has another ID, or fewer offsets. */
    void checkIsOf(RollbackTopic live) {
        for (PartitionSummary copy : summaries().toList()) {
            if (copy.topicId().isPresent()
                    && live.id().isPresent()
                    && !copy.topicId().equals(live.id())) {
                throw new RollbackRefusedException(
                        Reason.OTHER_TOPIC,
                        topic + " has the ID " + live.id().get() + ", and the archived topic had "
                                + copy.topicId().get() + ".");
            }
            long last = copy.lastOffset().orElse(-1);
            if (last >= live.end(copy.partition())) {
                throw new RollbackRefusedException(
                        Reason.OTHER_TOPIC,
                        "The archive has offset " + number(last) + " of " + topic + "-" + copy.partition()
                                + ", which the topic has not reached.");
            }
        }
    }

    boolean hasTopicId() {
        return summaries().anyMatch(copy -> copy.topicId().isPresent());
    }

    /** The offset below which the archive has read a partition. */
    long end(int partition) {
        return copies(partition).stream()
                .mapToLong(PartitionSummary::nextOffset)
                .max()
                .orElse(0);
    }

    /** The history of all copies together: they began with the one that reaches furthest back. */
    ArchivingHistory history(int partition) throws IOException {
        List<PartitionSummary> copies = copies(partition).stream()
                .sorted(Comparator.comparingLong(copy -> copy.firstOffset().orElse(Long.MAX_VALUE)))
                .toList();
        ArchivingHistory all = null;
        for (PartitionSummary copy : copies) {
            ArchivingHistory one = ArchivingHistory.of(copy, timeMillis());
            all = all == null
                    ? one
                    : new ArchivingHistory(
                            all.beganMillis(),
                            copy.firstOffset().orElse(0) <= all.archivedUpTo()
                                    ? Math.max(all.archivedUpTo(), one.archivedUpTo())
                                    : all.archivedUpTo(),
                            all.keepsStart(),
                            Math.max(all.compactedUpTo(), one.compactedUpTo()),
                            all.transformed() || one.transformed());
        }
        return all == null ? ArchivingHistory.UNKNOWN : all;
    }

    /** Shows a partition's records within some offsets. */
    void read(int partition, long from, long to, RecordVisitor visitor) throws IOException {
        if (copies(partition).isEmpty()) {
            return;
        }
        Query query = Query.topics(topic)
                .partitions(partition)
                .generation(copies(partition).get(0).generation())
                .order(Order.OFFSET)
                .fromOffset(from)
                .toOffset(to);
        try (Replay replay = archive.replay(query)) {
            replay.scan(visitor);
            if (!replay.isExact()) {
                throw new IOException("The archive's records of " + topic + "-" + partition + " could not all be read: "
                        + String.join(" ", replay.warnings()) + " Nothing was sent.");
            }
        }
    }

    /** Where the topic stood in the first snapshot from the time on, if one was taken soon. */
    List<TopicState.Offsets> offsetsSoonAfter(Optional<String> topicId, List<String> warnings) throws IOException {
        List<TopicState.Offsets> earliest = new ArrayList<>();
        try {
            SnapshotHistory.of(archive)
                    .newest(Instant.ofEpochMilli(timeMillis()).plus(SNAPSHOT_REACH), snapshot -> {
                        TopicState state = snapshot.topics().get(topic);
                        Snapshot.Origin origin = snapshot.origins().get(topic);
                        if (state == null || origin == null || origin.time().isBefore(time)) {
                            return true;
                        }
                        if (topicId.orElse("").equals(state.id())) {
                            earliest.clear();
                            earliest.addAll(state.partitions());
                        }
                        return false;
                    });
        } catch (DamageException e) {
            warnings.add("The snapshots are damaged, so a late record may go unnoticed. " + e.getMessage());
        }
        return earliest;
    }

    /** The doubts that need no records: notes, and a generation that may have begun after the time. */
    List<RollbackRefusal> doubts() throws IOException {
        List<RollbackRefusal> doubts = new ArrayList<>();
        if (mayHaveBeenRecreatedSince()) {
            doubts.add(new RollbackRefusal(
                    Reason.NEW_GENERATION,
                    topic + " was recreated or truncated, perhaps after that time, and a rollback reads only its"
                            + " newest generation."));
        }
        summaries()
                .forEach(copy -> ManifestNote.summarize(copy.notes())
                        .forEach(note -> doubts.add(new RollbackRefusal(
                                Reason.GAP,
                                "The archive of " + topic + "-" + copy.partition() + " has " + note + "."))));
        return doubts;
    }

    private boolean mayHaveBeenRecreatedSince() throws IOException {
        List<PartitionSummary> later =
                summaries().filter(copy -> copy.generation() > 0).toList();
        Instant ended = earlier.stream()
                .flatMap(old -> old.latest().stream())
                .max(Comparator.naturalOrder())
                .orElse(Instant.MIN);
        boolean wasThere = later.isEmpty();
        for (PartitionSummary copy : later) {
            wasThere |= ArchivingHistory.of(copy, timeMillis()).beganMillis() < timeMillis()
                    || copy.earliest()
                            .filter(first -> first.isAfter(ended) && first.isBefore(time))
                            .isPresent();
        }
        return !wasThere || !ended.isBefore(time);
    }
}
