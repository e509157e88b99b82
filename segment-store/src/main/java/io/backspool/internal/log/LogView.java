package io.backspool.internal.log;

import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.Segment;
import io.backspool.model.Note;
import java.util.List;
import java.util.function.IntPredicate;

/** One generation of a partition, as a reader found it at one moment. */
public final class LogView {
    private final ManifestState contents;
    private final List<String> warnings;

    /** The highest timestamp up to each segment, and the lowest from it on. Both ascend, however late records are. */
    private final long[] highestSoFar;

    private final long[] lowestFromHere;

    LogView(ManifestState contents, List<String> warnings) {
        this.contents = contents;
        this.warnings = warnings;
        List<Segment> segments = contents.segments();
        highestSoFar = new long[segments.size()];
        lowestFromHere = new long[segments.size()];
        long highest = Long.MIN_VALUE;
        long lowest = Long.MAX_VALUE;
        for (int i = 0, back = segments.size() - 1; back >= 0; i++, back--) {
            highest = Math.max(highest, segments.get(i).span().maxTimestamp());
            lowest = Math.min(lowest, segments.get(back).span().minTimestamp());
            highestSoFar[i] = highest;
            lowestFromHere[back] = lowest;
        }
    }

    /** Its segments, which may reach past its recovery point. */
    public ManifestState contents() {
        return contents;
    }

    /** What a user of this view should be told. */
    public List<String> warnings() {
        return warnings;
    }

    /** The index of the first segment that ends at or after an offset, or the number of segments. */
    public int indexOf(long offset) {
        List<Segment> segments = contents.segments();
        return firstWhere(index -> segments.get(index).lastOffset() >= offset);
    }

    /** The index before which no segment reaches a time. */
    int firstToReach(long timestamp) {
        return firstWhere(index -> highestSoFar[index] >= timestamp);
    }

    /** Whether this segment and all after it hold only later times. */
    boolean isPast(int index, long timestamp) {
        return lowestFromHere[index] > timestamp;
    }

    private int firstWhere(IntPredicate holds) {
        int low = 0;
        int high = highestSoFar.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (holds.test(middle)) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    /** The notes on offsets that a read within these bounds would cross. */
    List<Note> notesWithin(ReadBounds bounds) {
        return contents.notes().stream()
                .filter(note -> note.firstOffset() < bounds.toOffset() && note.lastOffset() >= bounds.fromOffset())
                .filter(note -> !bounds.isTimed() || isWithinTime(note, bounds))
                .toList();
    }

    /** A note has no times of its own, so the segments on both sides of it stand in. */
    private boolean isWithinTime(Note note, ReadBounds bounds) {
        List<Segment> segments = contents.segments();
        long lowest = Long.MAX_VALUE;
        long highest = Long.MIN_VALUE;
        int last = Math.min(indexOf(note.lastOffset() + 1), segments.size() - 1);
        for (int i = indexOf(note.firstOffset() - 1); i <= last; i++) {
            lowest = Math.min(lowest, segments.get(i).span().minTimestamp());
            highest = Math.max(highest, segments.get(i).span().maxTimestamp());
        }
        boolean openBefore =
                segments.isEmpty() || note.firstOffset() <= segments.get(0).baseOffset();
        boolean openAfter = note.lastOffset() >= contents.lastOffset();
        return bounds.overlaps(openBefore ? 0 : lowest, openAfter ? Long.MAX_VALUE : highest);
    }
}
