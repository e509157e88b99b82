package io.backspool.internal.query;

import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.OffsetSet;
import io.backspool.internal.log.OffsetSet.Range;
import io.backspool.internal.record.RecordFingerprint;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far a replay has got in one store's copy of a generation. A store only appends, so all that it will ever hold
 * between the two offsets has been given out, or was not wanted.
 *
 * @param first where the store began when the replay first met it
 * @param end exclusive
 * @param dense some ranges in between in which the store had a record at every offset. They tell what the replay has
 *     had even after the store has lost it.
 * @param mark a record that the store had, by which to tell it from another in its place
 */
record StorePosition(
        long first, long end, List<Range> dense, @Nullable RecordFingerprint mark) {
    /** Forgetting a range costs at worst a repeat with a warning, and keeps the cursor file small. */
    private static final int MAX_RANGES = 8;

    static StorePosition at(long offset) {
        return new StorePosition(offset, offset, List.of(), null);
    }

    boolean covers(long offset) {
        return offset >= first && offset < end;
    }

    boolean isDenseAt(long offset) {
        return dense.stream().anyMatch(range -> offset >= range.from() && offset < range.to());
    }

    OffsetSet denseOffsets() {
        OffsetSet offsets = new OffsetSet();
        dense.forEach(range -> offsets.add(range.from(), range.to()));
        return offsets;
    }

    /** This position once a copy has been read up to an offset, if that is further. */
    StorePosition through(LogSnapshot copy, long offset) {
        return offset <= end
                ? this
                : with(offset, denseOffsets().add(copy.denseOffsets(end, offset)), copy.lastSynced());
    }

    /** This position, no further than an offset. */
    StorePosition upTo(long offset) {
        return offset >= end ? this : with(offset, denseOffsets().remove(offset, end), mark);
    }

    /**
     * This planned position, given what a copy holds now of the part from an offset on, which is still to be read. What
     * the copy has lost there will not be read, and so must not pass for delivered when another store gains it.
     */
    StorePosition stillIn(LogSnapshot copy, long unread) {
        OffsetSet lost = new OffsetSet().add(unread, end).remove(copy.denseOffsets(unread, end));
        return with(end, denseOffsets().remove(lost), mark);
    }

    private StorePosition with(long offset, OffsetSet offsets, @Nullable RecordFingerprint newMark) {
        return new StorePosition(
                Math.min(first, offset),
                offset,
                offsets.ranges().stream()
                        .sorted(Comparator.comparingLong(Range::from).reversed())
                        .limit(MAX_RANGES)
                        .toList(),
                newMark);
    }
}
