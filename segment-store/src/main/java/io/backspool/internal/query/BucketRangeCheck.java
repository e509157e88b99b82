package io.backspool.internal.query;

import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.OffsetSet;
import io.backspool.internal.log.OffsetSet.Range;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import java.io.IOException;
import java.util.Collection;
import java.util.Locale;

/**
 * Warns of a bucket's records that lie below a cursor's position, and that no store will give it.
 *
 * @param positions the cursor's, in every store that it has met
 */
record BucketRangeCheck(
        ReadContext context, ReadBounds wanted, PartitionCopies generation, Collection<StorePosition> positions) {

    /** Warns of what a store had left to its bucket when the cursor met it, until the cursor moves in that store. */
    void warnOfLeft(LogSnapshot copy, StorePosition position) {
        if (position.first() == position.end()) {
            OffsetSet before = new OffsetSet().add(wanted.fromOffset(), Math.min(wanted.toOffset(), position.first()));
            positions.forEach(other -> before.remove(other.first(), other.end()));
            before.ranges().forEach(range -> copy.warnOfBucket(context, wanted.withOffsets(range.from(), range.to())));
        }
    }

    /**
     * Warns of the records that have filled a bucket's gaps, and returns those offsets that no store is yet to give.
     *
     * @param planned where this round ends, which for an unfinished sort was settled before it
     */
    OffsetSet settleFilled(LogSnapshot bucket, StorePosition start, StorePosition planned) throws IOException {
        OffsetSet filled = start.filledIn(bucket);
        if (!filled.isEmpty()) {
            filled.remove(comingFromOthers(bucket));
        }
        filled.add(planned.filledIn(bucket).remove(0, start.end()));
        OffsetSet missed = new OffsetSet().add(filled).retain(wanted.fromOffset(), wanted.toOffset());
        positions.forEach(other -> missed.remove(other.gaplessOffsets()));
        for (Range range : missed.ranges()) {
            warnIfAnyIn(bucket, range);
        }
        return filled;
    }

    private OffsetSet comingFromOthers(LogSnapshot bucket) {
        OffsetSet coming = new OffsetSet();
        generation.copies().stream()
                .filter(other -> !other.location().equals(bucket.location()))
                .forEach(other -> coming.add(other.gaplessOffsets(0, Long.MAX_VALUE)));
        positions.forEach(position -> coming.remove(position.gaplessOffsets()));
        return coming;
    }

    /** A gap also goes when a store shows that the topic had no record there. */
    private void warnIfAnyIn(LogSnapshot bucket, Range range) throws IOException {
        try (RecordCursor records = bucket.cursor(context.quiet(), wanted.withOffsets(range.from(), range.to()))) {
            if (records.next()) {
                String message = String.format(
                        Locale.ROOT,
                        "%s in %s has gained offsets %,d to %,d, which were a gap when the cursor passed them. The cursor"
                                + " does not go back: replay those offsets without it.",
                        bucket.location(),
                        bucket.location().store(),
                        range.from(),
                        range.to() - 1);
                context.warnInexact(message, message);
            }
        }
    }
}
