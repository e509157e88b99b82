package io.backspool.internal.query;

import io.backspool.internal.log.ConcurrentSegmentChange;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.OffsetSet;
import io.backspool.internal.log.OffsetSet.Range;
import io.backspool.internal.record.RecordFingerprint;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * How far a replay has got in one store's copy of a generation. A store only appends, so all that it will ever hold
 * between the two offsets has been given out, or was not wanted. A bucket also fills its gaps.
 *
 * @param first where the store began when the replay first met it
 * @param end exclusive
 * @param dense the newest ranges in between in which the store had a record at every offset. They tell what the replay
 *     has had even after the store has lost it. Forgetting one costs at worst a repeat with a warning.
 * @param gaps the widest gaps that a bucket had in between
 * @param mark a record that the store had, by which to tell it from another in its place
 */
record StorePosition(
        long first,
        long end,
        List<Range> dense,
        List<Range> gaps,
        @Nullable RecordFingerprint mark) {
    /** This keeps the cursor file small. */
    private static final int MAX_RANGES = 8;

    static StorePosition at(long offset) {
        return between(offset, offset);
    }

    static StorePosition between(long first, long end) {
        return new StorePosition(first, end, List.of(), List.of(), null);
    }

    boolean covers(long offset) {
        return offset >= first && offset < end;
    }

    boolean isDenseAt(long offset) {
        return dense.stream().anyMatch(range -> offset >= range.from() && offset < range.to());
    }

    OffsetSet denseOffsets() {
        return OffsetSet.of(dense);
    }

    /** This position once a copy has been read up to an offset, if that is further. */
    StorePosition through(LogSnapshot copy, long offset) {
        if (offset <= end) {
            return this;
        }
        OffsetSet passedGaps = copy.isInBucket() ? copy.gapOffsets().retain(end, offset) : new OffsetSet();
        return with(
                offset,
                denseOffsets().add(copy.denseOffsets(end, offset)),
                OffsetSet.of(gaps).add(passedGaps),
                copy.lastSynced());
    }

    /** This position, no further than an offset. */
    StorePosition upTo(long offset) {
        return offset >= end
                ? this
                : with(
                        offset,
                        denseOffsets().remove(offset, end),
                        OffsetSet.of(gaps).remove(offset, end),
                        mark);
    }

    /**
     * This planned position, given what a copy holds now of the part from an offset on, which is still to be read. What
     * the copy has lost there will not be read, and so must not pass for delivered when another store gains it.
     */
    StorePosition stillIn(LogSnapshot copy, long unread) {
        OffsetSet lost = new OffsetSet().add(unread, end).remove(copy.denseOffsets(unread, end));
        return with(end, denseOffsets().remove(lost), OffsetSet.of(gaps), mark);
    }

    /** This planned position, once its store has changed under the read, which goes on in what is there now. */
    StorePosition after(ConcurrentSegmentChange change) {
        long unread = change.unread().fromOffset();
        return stillIn(change.after(), unread)
                .withoutGaps(filledIn(change.after()).remove(0, unread));
    }

    /** Those of the gaps that the bucket no longer has. They may have been filled, and even have expired since. */
    OffsetSet filledIn(LogSnapshot bucket) {
        return gaps.isEmpty() ? new OffsetSet() : OffsetSet.of(gaps).remove(bucket.gapOffsets());
    }

    StorePosition withoutGaps(OffsetSet offsets) {
        return with(end, denseOffsets(), OffsetSet.of(gaps).remove(offsets), mark);
    }

    private StorePosition with(
            long offset, OffsetSet newDense, OffsetSet newGaps, @Nullable RecordFingerprint newMark) {
        return new StorePosition(
                Math.min(first, offset),
                offset,
                highest(newDense, Range::from),
                highest(newGaps, gap -> gap.to() - gap.from()),
                newMark);
    }

    private static List<Range> highest(OffsetSet offsets, ToLongFunction<Range> rank) {
        return offsets.ranges().stream()
                .sorted(Comparator.comparingLong(rank).reversed())
                .limit(MAX_RANGES)
                .toList();
    }
}
