package io.backspool.internal.query;

import io.backspool.internal.log.ConcurrentSegmentChange;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.OffsetSet;
import io.backspool.internal.log.OffsetSet.Range;
import io.backspool.internal.record.RecordFingerprint;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far a replay has got in one store's copy of a generation. A store only appends, so all that it will ever hold
 * between the two offsets has been given out, or was not wanted. A bucket also {@linkplain #filledIn fills its gaps}.
 *
 * @param first where the store began when the replay first met it
 * @param end exclusive
 * @param gapless some ranges in between in which the store {@linkplain LogSnapshot#gaplessOffsets lacked nothing}. They
 *     tell what the replay has had even after the store has lost it.
 * @param mark a record that the store had, by which to tell it from another in its place
 */
record StorePosition(
        long first, long end, List<Range> gapless, @Nullable RecordFingerprint mark) {
    /** The oldest ranges are forgotten, which keeps the cursor file small. */
    private static final int MAX_RANGES = 8;

    static StorePosition at(long offset) {
        return new StorePosition(offset, offset, List.of(), null);
    }

    boolean covers(long offset) {
        return offset >= first && offset < end;
    }

    boolean isGaplessAt(long offset) {
        return gapless.stream().anyMatch(range -> offset >= range.from() && offset < range.to());
    }

    OffsetSet gaplessOffsets() {
        OffsetSet offsets = new OffsetSet();
        gapless.forEach(range -> offsets.add(range.from(), range.to()));
        return offsets;
    }

    /** This position once a copy has been read up to an offset, if that is further. */
    StorePosition through(LogSnapshot copy, long offset) {
        return offset <= end
                ? this
                : with(offset, gaplessOffsets().add(copy.gaplessOffsets(end, offset)), copy.lastSynced());
    }

    /** This position, no further than an offset. */
    StorePosition upTo(long offset) {
        return offset >= end ? this : with(offset, gaplessOffsets().remove(offset, end), mark);
    }

    /**
     * This planned position, given what a copy holds now of the part from an offset on, which is still to be read. What
     * the copy has lost there will not be read, and so must not pass for delivered when another store gains it.
     */
    StorePosition stillIn(LogSnapshot copy, long unread) {
        OffsetSet lost = new OffsetSet().add(unread, end).remove(copy.gaplessOffsets(unread, end));
        return with(end, gaplessOffsets().remove(lost), mark);
    }

    /** This planned position, once its store has changed under the read, which goes on in what is there now. */
    StorePosition after(ConcurrentSegmentChange change) {
        long unread = change.unread().fromOffset();
        return stillIn(change.after(), unread).settling(filledIn(change.after()).remove(0, unread));
    }

    /** The offsets that were gaps of a bucket when the replay passed them, as far as it remembers, and are none now. */
    OffsetSet filledIn(LogSnapshot copy) {
        if (!copy.isInBucket() || gapless.isEmpty() || isGaplessToItsEnd()) {
            return new OffsetSet();
        }
        long remembered = gapless.stream().mapToLong(Range::from).min().orElseThrow();
        return copy.gaplessOffsets(remembered, end).remove(gaplessOffsets());
    }

    private boolean isGaplessToItsEnd() {
        return gapless.size() == 1 && gapless.get(0).to() == end;
    }

    /** This position, with nothing more to expect at some offsets. */
    StorePosition settling(OffsetSet offsets) {
        return with(end, gaplessOffsets().add(offsets).retain(first, end), mark);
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
