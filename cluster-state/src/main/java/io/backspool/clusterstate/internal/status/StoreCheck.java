package io.backspool.clusterstate.internal.status;

import io.backspool.clusterstate.internal.status.StatusFinding.Kind;
import io.backspool.internal.log.LogSummary;
import io.backspool.internal.log.MissingLogs;
import io.backspool.model.Note;
import io.backspool.model.PartitionSummary;
import io.backspool.text.internal.HumanFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The part of a status check that needs no cluster: what the stores note that they lack, and missing files. */
final class StoreCheck {
    private final Consumer<StatusFinding> reasons;
    private final Consumer<StatusFinding> warnings;
    private final MissingLogs missingLogs = new MissingLogs();

    StoreCheck(Consumer<StatusFinding> reasons, Consumer<StatusFinding> warnings) {
        this.reasons = reasons;
        this.warnings = warnings;
    }

    void run(List<PartitionSummary> archived) throws IOException {
        var byPartition = archived.stream().collect(Collectors.groupingBy(StoreCheck::name));
        for (PartitionSummary copy : archived) {
            copy.damage().forEach(damage -> reasons.accept(finding(Kind.DAMAGE, copy, damage.toString())));
            List<Path> missing = missingLogs.of(copy);
            if (!missing.isEmpty()) {
                reasons.accept(finding(
                        Kind.DAMAGE,
                        copy,
                        missing.get(0) + " is missing or cut short"
                                + (missing.size() == 1
                                        ? ""
                                        : ", and " + HumanFormat.count(missing.size() - 1, "other log"))
                                + ". `backspool verify` says more."));
            }
            if (copy.damage().isEmpty()) {
                reportNotes(copy, byPartition.getOrDefault(name(copy), List.of()));
            }
        }
    }

    /**
     * A note on an earlier life of the topic is no reason, since nothing could make up for it. Nor is an unverified join
     * of one offset: a healthy transactional topic gets those wherever it is purged or compacted up to a marker.
     */
    private void reportNotes(PartitionSummary copy, List<PartitionSummary> copies) {
        boolean isOver = copies.stream()
                .anyMatch(other -> other.store().equals(copy.store()) && other.generation() > copy.generation());
        for (Note.Kind kind : Note.Kind.values()) {
            List<Note> notes = copy.notes().stream()
                    .filter(note -> note.kind() == kind)
                    .filter(note -> copies.stream()
                            .noneMatch(other -> !other.store().equals(copy.store()) && fills(other, copy, note)))
                    .toList();
            Optional<Note> widest =
                    notes.stream().max(Comparator.comparingLong(note -> note.lastOffset() - note.firstOffset()));
            widest.ifPresent(note -> {
                boolean isMarker = kind == Note.Kind.UNVERIFIED_JOIN && note.firstOffset() == note.lastOffset();
                String message =
                        HumanFormat.partition(copy.topic(), copy.partition(), copy.generation()) + " has " + note
                                + (notes.size() == 1
                                        ? "."
                                        : ", and " + (notes.size() - 1) + " more that `backspool ls` shows.");
                (isOver || isMarker ? warnings : reasons).accept(finding(Kind.valueOf(kind.name()), copy, message));
            });
        }
    }

    /** Whether another store is known to have a record at every offset of a gap, or is a bucket that notes none there. */
    private static boolean fills(PartitionSummary other, PartitionSummary copy, Note note) {
        long first = other.firstOffset().orElse(Long.MAX_VALUE);
        long last = other.lastOffset().orElse(-1);
        return note.kind() == Note.Kind.GAP
                && other.generation() == copy.generation()
                && first <= note.firstOffset()
                && last >= note.lastOffset()
                && (other.records() == last - first + 1
                        || (LogSummary.inBucket(other).isPresent()
                                && other.notes().stream()
                                        .noneMatch(own -> own.firstOffset() <= note.lastOffset()
                                                && own.lastOffset() >= note.firstOffset())));
    }

    private static String name(PartitionSummary copy) {
        return copy.topic() + "-" + copy.partition();
    }

    static StatusFinding finding(Kind kind, PartitionSummary copy, String message) {
        return new StatusFinding(kind, Optional.of(copy.topic()), OptionalInt.of(copy.partition()), message);
    }
}
