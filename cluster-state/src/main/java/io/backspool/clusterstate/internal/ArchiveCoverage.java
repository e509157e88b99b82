package io.backspool.clusterstate.internal;

import io.backspool.Archive;
import io.backspool.internal.config.BucketPath;
import io.backspool.internal.log.ArchivingHistory;
import io.backspool.internal.log.LogSummary;
import io.backspool.model.DamageException;
import io.backspool.model.Note;
import io.backspool.model.PartitionSummary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** How far an archive reaches in each life of a topic, for comparing it with a snapshot or with a live cluster. */
public final class ArchiveCoverage {
    private record Name(String topic, int partition) {}

    /** Each store's copy of each generation, oldest generation first. */
    private final Map<Name, List<PartitionSummary>> partitions;

    private final SnapshotHistory history;
    private final IdentityHashMap<PartitionSummary, Optional<Instant>> begins = new IdentityHashMap<>();

    /** Each topic's lives by their IDs, as last seen. They are looked up only for a generation that has no ID. */
    private @Nullable Map<String, Map<String, Life>> lives;

    private record Life(TopicState state, Instant lastSeen) {
        boolean hadRecords(int partition) {
            return partition < state.partitions().size()
                    && state.partitions().get(partition).recordsEnd() > 0;
        }
    }

    private ArchiveCoverage(Archive archive) throws IOException {
        history = SnapshotHistory.of(archive);
        partitions = archive.partitions().stream()
                .collect(Collectors.groupingBy(copy -> new Name(copy.topic(), copy.partition())));
    }

    /** The coverage of what the archive holds now. It must stay open. */
    public static ArchiveCoverage of(Archive archive) throws IOException {
        return new ArchiveCoverage(archive);
    }

    /**
     * The generation that holds one life of a topic, if any does.
     *
     * <p>A recorded ID decides. Among generations that have none, or that share one because the log was truncated, it is
     * the newest whose records had begun by then, unless the snapshots show those to be from an earlier life.
     *
     * @param topicId empty if it is not known
     * @param time when the topic had that ID
     */
    public OptionalInt generation(String topic, int partition, String topicId, Instant time) {
        List<PartitionSummary> all = copies(topic, partition);
        List<PartitionSummary> labelled = all.stream()
                .filter(copy -> copy.topicId().filter(topicId::equals).isPresent())
                .toList();
        if (!labelled.isEmpty()) {
            return OptionalInt.of(
                    newestBegun(withoutEmptyGenerations(labelled), time).generation());
        }
        List<PartitionSummary> possible =
                all.stream().filter(copy -> mayBe(copy, topicId)).toList();
        if (possible.isEmpty()) {
            return OptionalInt.empty();
        }
        PartitionSummary guess = newestBegun(possible, time);
        boolean wasOver = all.stream()
                .anyMatch(copy -> copy.generation() > guess.generation()
                        && begin(copy).filter(first -> !first.isAfter(time)).isPresent());
        return wasOver || isOfEarlierLife(guess, topicId, time)
                ? OptionalInt.empty()
                : OptionalInt.of(guess.generation());
    }

    /** What a truncation has left empty so far does not say when it began. */
    private static List<PartitionSummary> withoutEmptyGenerations(List<PartitionSummary> copies) {
        // There is then nothing to choose, and a broker's log would be read to count its records.
        if (copies.stream().allMatch(copy -> copy.generation() == copies.get(0).generation())) {
            return copies;
        }
        List<PartitionSummary> filled =
                copies.stream().filter(copy -> copy.records() > 0).toList();
        return filled.isEmpty() ? copies : filled;
    }

    /** Whether the topic has had more lives than the archive has noticed, and the records began in an earlier one. */
    private boolean isOfEarlierLife(PartitionSummary copy, String topicId, Instant time) {
        if (topicId.isEmpty() || copy.topicId().isPresent()) {
            return false;
        }
        List<Life> earlier = lives().getOrDefault(copy.topic(), Map.of()).values().stream()
                .filter(life ->
                        !life.state().id().equals(topicId) && life.lastSeen().isBefore(time))
                .filter(life -> life.hadRecords(copy.partition()))
                .toList();
        return copy.generation() < earlier.size()
                && earlier.stream()
                        .anyMatch(life -> copy.earliest()
                                .filter(first -> !first.isAfter(life.lastSeen()))
                                .isPresent());
    }

    private Map<String, Map<String, Life>> lives() {
        if (lives == null) {
            Map<String, Map<String, Life>> found = new HashMap<>();
            try {
                history.newest(Instant.MAX, snapshot -> {
                    snapshot.topics().forEach((topic, state) -> {
                        if (!state.id().isEmpty()) {
                            found.computeIfAbsent(topic, absent -> new HashMap<>())
                                    .computeIfAbsent(state.id(), id -> new Life(state, timeOf(snapshot, topic)));
                        }
                    });
                    return false;
                });
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            } catch (DamageException e) {
                // The snapshots after the damage still count, and verify reports it.
            }
            lives = found;
        }
        return lives;
    }

    /** When a snapshot's topic was read, which is earlier than its newest if it has been deleted or was unreachable. */
    static Instant timeOf(Snapshot snapshot, String topic) {
        Snapshot.Origin origin = snapshot.origins().get(topic);
        return origin == null ? snapshot.time() : origin.time();
    }

    private static boolean mayBe(PartitionSummary copy, String topicId) {
        return topicId.isEmpty() || copy.topicId().map(topicId::equals).orElse(true);
    }

    private PartitionSummary newestBegun(List<PartitionSummary> copies, Instant time) {
        PartitionSummary newest = copies.get(0);
        for (PartitionSummary copy : copies) {
            // The generation is compared first, because a broker's log must be read for its earliest timestamp.
            if (copy.generation() > newest.generation() && hadBegun(copy, time)) {
                newest = copy;
            }
        }
        return newest;
    }

    /**
     * When a generation began. Records that are as old as an earlier generation's, as after a restore, cannot say, so
     * it is then when the sink began to archive them.
     */
    private Optional<Instant> begin(PartitionSummary copy) {
        return begins.computeIfAbsent(
                copy,
                absent -> copy.earliest().map(first -> {
                    boolean overlaps = LogSummary.isFromSink(copy)
                            && copies(copy.topic(), copy.partition()).stream()
                                    .filter(old -> old.generation() < copy.generation())
                                    .anyMatch(old ->
                                            !old.latest().orElse(Instant.MIN).isBefore(first));
                    try {
                        ArchivingHistory archiving = overlaps ? ArchivingHistory.of(copy, 0) : ArchivingHistory.UNKNOWN;
                        return archiving.keepsStart() && archiving.beganMillis() < Long.MAX_VALUE
                                ? Instant.ofEpochMilli(archiving.beganMillis())
                                : first;
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                }));
    }

    /** The offset below which the archive has read a generation's source, in whichever store is furthest. */
    public long end(String topic, int partition, int generation) {
        return end(topic, partition, generation, "");
    }

    /** The same for the generation that a commit was made in, if the archive holds it. */
    public OptionalLong end(GroupPosition position) {
        Commit commit = position.commit();
        return generation(commit.topic(), commit.partition(), commit.topicId(), position.time()).stream()
                .mapToLong(generation -> end(commit.topic(), commit.partition(), generation, commit.topicId()))
                .findAny();
    }

    /** Whether a store has lost the generation that a commit was made in, or another that may have been it. */
    public boolean hasLost(GroupPosition position) {
        Commit commit = position.commit();
        int generation = generation(commit.topic(), commit.partition(), commit.topicId(), position.time())
                .orElse(0);
        List<PartitionSummary> all = copies(commit.topic(), commit.partition());
        return all.stream()
                .filter(LogSummary::isDeleted)
                // A lost catalog stands for all of its generations.
                .anyMatch(lost -> lost.generation() >= generation
                        || lost.store() instanceof BucketPath
                        || all.stream()
                                .noneMatch(copy -> copy.generation() == generation && hadBegun(copy, position.time())));
    }

    private boolean hadBegun(PartitionSummary copy, Instant time) {
        return begin(copy).filter(time::isBefore).isEmpty();
    }

    private long end(String topic, int partition, int generation, String topicId) {
        return copies(topic, partition).stream()
                .filter(copy -> copy.generation() == generation && mayBe(copy, topicId))
                .mapToLong(ArchiveCoverage::end)
                .max()
                .orElse(0);
    }

    /** The offset below which nothing more will come: records there are archived, filtered out or noted as lost. */
    public static long end(PartitionSummary copy) {
        // The gap that stands for a deleted directory has no end.
        return copy.notes().stream()
                .filter(note -> note.kind() == Note.Kind.GAP && copy.damage().isEmpty())
                .mapToLong(note -> note.lastOffset() + 1)
                .reduce(copy.nextOffset(), Math::max);
    }

    /** Whether the archive has reached the last record that a partition had. One that had none lacks nothing. */
    public boolean hasCaughtUp(String topic, int partition, String topicId, TopicState.Offsets offsets, Instant time) {
        return offsets.recordsEnd() <= offsets.start() || offsets.recordsEnd() <= end(topic, partition, topicId, time);
    }

    private long end(String topic, int partition, String topicId, Instant time) {
        OptionalInt generation = generation(topic, partition, topicId, time);
        return generation.isEmpty() ? 0 : end(topic, partition, generation.getAsInt(), topicId);
    }

    private List<PartitionSummary> copies(String topic, int partition) {
        return partitions.getOrDefault(new Name(topic, partition), List.of());
    }
}
