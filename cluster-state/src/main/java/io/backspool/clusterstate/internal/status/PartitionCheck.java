package io.backspool.clusterstate.internal.status;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.clusterstate.internal.ArchiveCoverage;
import io.backspool.clusterstate.internal.status.SourceCluster.Range;
import io.backspool.clusterstate.internal.status.StatusFinding.Kind;
import io.backspool.internal.log.ArchivingHistory;
import io.backspool.internal.log.LogSummary;
import io.backspool.internal.log.OffsetSet;
import io.backspool.internal.log.RemoteShare;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.PartitionSummary;
import io.backspool.text.internal.HumanFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Compares one partition of the cluster with its copies in the archive. {@link StatusCheck} fetches for it. */
final class PartitionCheck {
    /** A timestamp this little ahead is from a producer whose clock is fast. */
    static final Duration CLOCK_SKEW = Duration.ofMinutes(1);

    final SourceCluster.Partition source;
    final List<StatusFinding> reasons = new ArrayList<>();
    final List<StatusFinding> warnings = new ArrayList<>();

    private final List<PartitionSummary> all;

    /** Each store's newest generation, unless that has proved to be of another life; the furthest first. */
    private final List<PartitionSummary> current = new ArrayList<>();

    private final List<PartitionSummary> rejected = new ArrayList<>();
    private String mismatch = "";
    private boolean isCompared;
    private boolean isConfirmed;
    private boolean lacksRecords;
    private Optional<Duration> lag = Optional.of(Duration.ZERO);

    PartitionCheck(SourceCluster.Partition source, List<PartitionSummary> copies) {
        this.source = source;
        all = copies;
        Map<Path, PartitionSummary> newest = new LinkedHashMap<>();
        copies.forEach(copy -> newest.put(copy.store(), copy));
        current.addAll(newest.values());
        current.sort(Comparator.comparingLong(PartitionSummary::nextOffset).reversed());
        for (PartitionSummary copy : newest.values()) {
            if (hasOtherId(copy)) {
                reject(
                        copy,
                        "its ID is now " + source.topicId() + ", not "
                                + copy.topicId().orElseThrow());
            }
        }
    }

    private boolean hasOtherId(PartitionSummary copy) {
        return !source.topicId().isEmpty()
                && copy.topicId().filter(id -> !id.equals(source.topicId())).isPresent();
    }

    private void reject(PartitionSummary copy, String why) {
        current.remove(copy);
        rejected.add(copy);
        mismatch = why;
    }

    /** Rejects the copies that an earlier check did. By now a copy of this life may be ahead of the offsets too. */
    void rejectLike(PartitionCheck earlier) {
        for (PartitionSummary old : earlier.rejected) {
            current.removeIf(copy -> copy.store().equals(old.store()) && copy.generation() == old.generation());
        }
    }

    /** This holds only if the archive was read before the cluster's offsets. */
    void rejectCopiesAhead() {
        for (PartitionSummary copy : List.copyOf(current)) {
            if (copy.nextOffset() > source.highWatermark()) {
                reject(
                        copy,
                        "it ends at offset " + source.highWatermark() + ", and the archive at " + copy.nextOffset());
            }
        }
    }

    /** Where to look for the archive's last record, until one has been compared. */
    Optional<Range> startComparison() {
        long last = current.isEmpty() ? -1 : current.get(0).lastOffset().orElse(-1);
        if (isCompared || last < source.start() || last >= source.lastStable()) {
            return Optional.empty();
        }
        isCompared = true;
        return Optional.of(new Range(last, source.lastStable()));
    }

    /** Compares the archive's last record with the source's first at or after its offset, if it has any. */
    void compare(Archive archive, @Nullable ConsumerRecord<byte[], byte[]> found) throws IOException {
        PartitionSummary copy = current.get(0);
        long last = copy.lastOffset().orElseThrow();
        boolean transformed = LogSummary.isTransformed(copy);
        if ((found != null && found.offset() > last)
                || (transformed && copy.topicId().isPresent())) {
            // Compaction may have taken it, or a transform changed even its timestamp.
            return;
        }
        List<ArchivedRecord> stored;
        try (Replay replay = archive.replay(Query.topics(copy.topic())
                .partitions(copy.partition())
                .generation(copy.generation())
                .fromOffset(last)
                .toOffset(last + 1)
                .skipDamaged())) {
            stored = replay.stream().toList();
            replay.damage().forEach(damage -> reasons.add(finding(Kind.DAMAGE, "is damaged: " + damage)));
        }
        isConfirmed = found != null && stored.stream().anyMatch(record -> isSame(record, found, transformed));
        // The cleaner removes a log's last record only if it is a tombstone.
        boolean differs = found == null
                ? stored.stream().anyMatch(record -> record.value() != null && !transformed)
                : !stored.isEmpty() && !isConfirmed;
        if (differs) {
            reject(copy, "the archive's last record, at offset " + last + ", is not the one that it has there");
            isCompared = false;
        }
    }

    private static boolean isSame(ArchivedRecord stored, ConsumerRecord<byte[], byte[]> found, boolean transformed) {
        // An import may lack timestamps.
        boolean sameTime = stored.timestamp() == found.timestamp() || stored.timestamp() == ArchivedRecord.NO_TIMESTAMP;
        return sameTime
                && (transformed
                        || (Arrays.equals(stored.key(), found.key()) && Arrays.equals(stored.value(), found.value())));
    }

    /** Where neither an ID nor a record tells, and the archive has seen no recreation, the last snapshot's ID does. */
    void checkSnapshotId(String id) {
        if (!isConfirmed && !id.isEmpty() && !source.topicId().isEmpty() && !id.equals(source.topicId())) {
            for (PartitionSummary copy : List.copyOf(current)) {
                if (copy.topicId().isEmpty()
                        && copy.generation() == 0
                        && copy.lastOffset().isPresent()) {
                    reject(copy, "its ID is now " + source.topicId() + ", and was " + id + " in the last snapshot");
                }
            }
        }
    }

    /** The offset up to which the archive has read this life of the partition. */
    long end() {
        return current.stream().mapToLong(ArchiveCoverage::end).max().orElse(0);
    }

    /** The offsets that the archive has yet to read. */
    Range unread() {
        return new Range(Math.max(end(), source.start()), source.lastStable());
    }

    /** Takes the first records of {@link #unread}. */
    void measureLag(List<ConsumerRecord<byte[], byte[]>> lacking, Instant now) {
        lacksRecords = true;
        lag = age(lacking, now);
    }

    /** The age of the oldest of some records, unless each has no timestamp or one in the future. */
    static Optional<Duration> age(List<ConsumerRecord<byte[], byte[]>> records, Instant now) {
        long latest = now.plus(CLOCK_SKEW).toEpochMilli();
        return records.stream()
                .map(ConsumerRecord::timestamp)
                .filter(timestamp -> timestamp >= 0 && timestamp <= latest)
                .min(Long::compare)
                .map(oldest -> Duration.ofMillis(Math.max(1, now.toEpochMilli() - oldest)));
    }

    /** The offsets before the archive's first, and those between its stores, but for what they have left to a bucket. */
    List<Range> holes() {
        List<PartitionSummary> spans = current.stream()
                .filter(copy -> copy.firstOffset().isPresent())
                .sorted(Comparator.comparingLong(copy -> copy.firstOffset().orElseThrow()))
                .toList();
        OffsetSet holes = new OffsetSet();
        // After a truncation, the generation before has the earlier records.
        boolean continues = all.stream()
                .anyMatch(old -> !hasOtherId(old)
                        && old.lastOffset().isPresent()
                        && spans.stream()
                                .anyMatch(copy ->
                                        copy.store().equals(old.store()) && copy.generation() > old.generation()));
        long covered = continues ? spans.get(0).firstOffset().orElseThrow() : 0;
        for (PartitionSummary copy : spans) {
            if (copy.firstOffset().orElseThrow() > covered) {
                holes.add(covered, copy.firstOffset().orElseThrow());
            }
            covered = Math.max(covered, ArchiveCoverage.end(copy));
        }
        current.forEach(copy -> RemoteShare.of(copy).left().forEach(left -> holes.remove(left.from(), left.to())));
        return holes.ranges().stream()
                .map(hole -> new Range(hole.from(), hole.to()))
                .toList();
    }

    /** Takes the first record that the source has in a hole. */
    void reportHole(Range hole, long first) throws IOException {
        String offsets = first == hole.to() - 1 ? "offset " + first : "offsets " + first + " to " + (hole.to() - 1);
        if (hole.from() > 0) {
            reasons.add(finding(Kind.MISSING_RECORDS, "has " + offsets + " in none of the stores. Is one left out?"));
        } else if (mayHaveDroppedItsStart()) {
            warnings.add(finding(
                    Kind.MISSING_RECORDS,
                    "still has " + offsets + " before the archive's first. Unless the archive's retention or"
                            + " a filter is the cause, archiving began late."));
        } else {
            reasons.add(finding(Kind.MISSING_RECORDS, "has " + offsets + " before the archive's first."));
        }
    }

    /** Whether a sink may have read the first records, and its transforms or its store's retention removed them. */
    private boolean mayHaveDroppedItsStart() throws IOException {
        for (PartitionSummary copy : current) {
            if (LogSummary.isFromSink(copy)
                    && (LogSummary.isTransformed(copy)
                            || !ArchivingHistory.of(copy, 0).keepsStart())) {
                return true;
            }
        }
        return false;
    }

    /** Draws the conclusions, once all has been fetched. Those about a whole topic are left to the caller. */
    void conclude(Duration maxLag) {
        if (all.isEmpty() || isRecreated()) {
            return;
        }
        for (Range hole : holes()) {
            reportLoss(hole.from(), Math.min(hole.to(), source.start()));
        }
        reportLoss(end(), source.start());
        if (end() == 0 && source.start() > 0) {
            warnings.add(finding(
                    Kind.LOST, "has deleted its offsets below " + source.start() + ", and the archive has none yet."));
        }
        String lacks = "the archive lacks its records from offset " + unread().from() + " on";
        if (lag.isEmpty()) {
            reasons.add(finding(
                    Kind.LAG,
                    "is behind: " + lacks + ". They have no timestamps, or future ones, so their age is unknown."));
        } else if (lag.get().compareTo(maxLag) > 0) {
            reasons.add(finding(Kind.LAG, "has a lag of " + HumanFormat.duration(lag.get()) + ": " + lacks + "."));
        }
    }

    /** What the source deleted before archiving began is no loss. */
    private void reportLoss(long from, long to) {
        if (from > 0 && to == from + 1) {
            warnings.add(finding(
                    Kind.LOST, "has deleted offset " + from + ", which is not archived. It may have been a marker."));
        } else if (from > 0 && to > from) {
            reasons.add(finding(
                    Kind.LOST, "has deleted offsets " + from + " to " + (to - 1) + ", which the archive lacks."));
        }
    }

    boolean isArchived() {
        return !all.isEmpty();
    }

    boolean isRecreated() {
        return isArchived() && current.isEmpty();
    }

    /**
     * Whether this partition is empty, and the archive has followed another of its topic into a later life. A sink without
     * topic IDs starts a partition's generation only at its first record.
     */
    boolean awaitsFirstRecord(List<PartitionCheck> topic) {
        int newest = all.stream().mapToInt(PartitionSummary::generation).max().orElse(0);
        return source.highWatermark() == 0
                && topic.stream().flatMap(other -> other.current.stream()).anyMatch(copy -> copy.generation() > newest);
    }

    /** How it shows that it was recreated. */
    String mismatch() {
        return mismatch;
    }

    boolean lacksRecords() {
        return lacksRecords;
    }

    Status.Partition summary() {
        return new Status.Partition(source.name().topic(), source.name().partition(), end(), source.lastStable(), lag);
    }

    StatusFinding finding(Kind kind, String predicate) {
        return new StatusFinding(
                kind,
                Optional.of(source.name().topic()),
                OptionalInt.of(source.name().partition()),
                source.name() + " " + predicate);
    }
}
