package io.backspool.internal.partition;

import io.backspool.internal.segment.Bounds;
import io.backspool.internal.segment.Segment;
import io.backspool.model.Note;
import java.util.List;

/**
 * One generation of a partition, as a reader found it at one moment.
 *
 * @param contents its segments, which may reach past its recovery point
 * @param warnings what a user of this view should be told
 */
public record View(Contents contents, List<String> warnings) {
    /** The index of the first segment that ends at or after an offset, or the number of segments. */
    public int indexOf(long offset) {
        List<Segment> segments = contents.segments();
        int low = 0;
        int high = segments.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (segments.get(middle).lastOffset() < offset) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** The notes on offsets that a read within these bounds would cross. */
    public List<Note> notesWithin(Bounds bounds) {
        return contents.notes().stream()
                .filter(note -> note.firstOffset() < bounds.toOffset() && note.lastOffset() >= bounds.fromOffset())
                .filter(note -> !bounds.isTimed() || isWithinTime(note, bounds))
                .toList();
    }

    /** A note has no times of its own, so the segments on both sides of it stand in. */
    private boolean isWithinTime(Note note, Bounds bounds) {
        List<Segment> segments = contents.segments();
        long lowest = Long.MAX_VALUE;
        long highest = Long.MIN_VALUE;
        int last = Math.min(indexOf(note.lastOffset() + 1), segments.size() - 1);
        for (int i = indexOf(note.firstOffset() - 1); i <= last; i++) {
            lowest = Math.min(lowest, segments.get(i).extent().minTimestamp());
            highest = Math.max(highest, segments.get(i).extent().maxTimestamp());
        }
        boolean openBefore =
                segments.isEmpty() || note.firstOffset() <= segments.get(0).baseOffset();
        boolean openAfter = note.lastOffset() >= contents.lastOffset();
        return bounds.overlaps(openBefore ? 0 : lowest, openAfter ? Long.MAX_VALUE : highest);
    }
}
