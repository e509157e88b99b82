package io.backspool.internal.log;

import io.backspool.internal.segment.DamagedRange;
import io.backspool.internal.segment.Segment;
import io.backspool.model.Note;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The segments, recovery point and notes that one generation's manifest describes.
 *
 * @param segments oldest first; only the last may be unsealed
 * @param nextBase the name of the segment after them, which is how readers find one that is not listed yet
 * @param memos what each retention policy remembers
 * @param obsolete files that are no longer listed, and may not have been deleted yet
 */
public record ManifestState(
        List<Segment> segments,
        long nextBase,
        RecoveryPoint point,
        List<Note> notes,
        Map<String, String> memos,
        List<String> obsolete) {
    /** No record has ever been stored. */
    public static final ManifestState EMPTY =
            new ManifestState(List.of(), 0, RecoveryPoint.START, List.of(), Map.of(), List.of());

    /** Stands for the records of a deleted directory, until new ones show where the loss ends. */
    private static final Note ALL_LOST = new ManifestNote(Note.Kind.GAP, 0, DamagedRange.LAST_DELETED_OFFSET);

    /** The generation is lost. */
    public static final ManifestState DELETED = EMPTY.plusNotes(List.of(ALL_LOST));

    /** Whether the generation's files were deleted, and no record has been stored since. */
    public boolean isDeleted() {
        return segments.isEmpty() && notes.contains(ALL_LOST);
    }

    /** No record lies below this offset. */
    public long firstOffset() {
        return segments.isEmpty() ? lastOffset() + 1 : segments.get(0).baseOffset();
    }

    /** The last offset that was ever stored, even if it has expired since, or -1. */
    public long lastOffset() {
        return segments.isEmpty()
                ? point.lastOffset()
                : Math.max(point.lastOffset(), segments.get(segments.size() - 1).lastOffset());
    }

    /** This state with newer descriptions of the last segment, or of segments that follow it. */
    ManifestState advancedBy(List<Segment> newer) {
        if (newer.isEmpty()) {
            return this;
        }
        List<Segment> all = new ArrayList<>(segments);
        for (Segment segment : newer) {
            int last = all.size() - 1;
            if (last >= 0 && all.get(last).baseOffset() == segment.baseOffset()) {
                all.set(last, segment);
            } else {
                if (last >= 0) {
                    all.set(last, all.get(last).asSealed());
                }
                all.add(segment);
            }
        }
        ManifestState before = isDeleted() ? lostBelow(all.get(0).baseOffset()) : this;
        return before.withSegments(all).withNextBase(all.get(all.size() - 1).lastOffset() + 1);
    }

    private ManifestState lostBelow(long offset) {
        List<Note> others = new ArrayList<>(notes);
        others.remove(ALL_LOST);
        if (offset > 0) {
            others.add(0, new ManifestNote(Note.Kind.GAP, 0, offset - 1));
        }
        return withNotes(others);
    }

    /** This state with some segments in the place of others. */
    public ManifestState replacing(List<Segment> old, List<Segment> others) {
        Set<Segment> gone = new HashSet<>(old);
        return withSegments(Stream.concat(segments.stream().filter(segment -> !gone.contains(segment)), others.stream())
                .sorted(Comparator.comparingLong(Segment::baseOffset))
                .toList());
    }

    /** The last segment, unless it is sealed. */
    public Optional<Segment> active() {
        return segments.isEmpty()
                ? Optional.empty()
                : Optional.of(segments.get(segments.size() - 1)).filter(segment -> !segment.sealed());
    }

    /** This state with other segments. */
    public ManifestState withSegments(List<Segment> others) {
        return new ManifestState(Collections.unmodifiableList(others), nextBase, point, notes, memos, obsolete);
    }

    /** This state with another name for the next segment. */
    public ManifestState withNextBase(long offset) {
        return new ManifestState(segments, offset, point, notes, memos, obsolete);
    }

    /** This state with another recovery point. */
    public ManifestState withPoint(RecoveryPoint other) {
        return new ManifestState(segments, nextBase, other, notes, memos, obsolete);
    }

    /** This state with other notes. */
    public ManifestState withNotes(List<Note> all) {
        return new ManifestState(segments, nextBase, point, List.copyOf(all), memos, obsolete);
    }

    ManifestState plusNotes(List<Note> more) {
        return withNotes(Stream.concat(notes.stream(), more.stream()).toList());
    }

    /** This state with a new memo from one policy. */
    public ManifestState withMemo(String policy, String memo) {
        return plusMemos(Map.of(policy, memo));
    }

    /** This state with further memos. */
    public ManifestState plusMemos(Map<String, String> newer) {
        Map<String, String> all = new TreeMap<>(memos);
        all.putAll(newer);
        return new ManifestState(segments, nextBase, point, notes, all, obsolete);
    }

    ManifestState withObsolete(List<String> names) {
        return new ManifestState(segments, nextBase, point, notes, memos, names);
    }
}
