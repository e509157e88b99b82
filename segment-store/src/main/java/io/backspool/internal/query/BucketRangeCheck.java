package io.backspool.internal.query;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.OffsetSet;
import io.backspool.internal.log.OffsetSet.Range;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;

/**
 * Warns of a bucket's records that lie below a cursor's position in one generation, and that no store will give it.
 * All is by store ID.
 *
 * @param starts where the round starts, also in stores that are no longer named
 * @param ends where it is to end, which for an unfinished sort was planned earlier
 */
record BucketRangeCheck(
        ReadContext context,
        ReadBounds wanted,
        Map<String, LogSnapshot> copies,
        Map<String, StorePosition> starts,
        Map<String, StorePosition> ends) {

    /** Warns of what a store had left to its bucket when the cursor met it, until the cursor moves in that store. */
    void warnOfLeft(String id) {
        StorePosition start = requireNonNull(starts.get(id));
        if (start.first() == start.end()) {
            OffsetSet before = new OffsetSet().add(wanted.fromOffset(), Math.min(wanted.toOffset(), start.first()));
            starts.values().forEach(other -> before.remove(other.first(), other.end()));
            LogSnapshot copy = requireNonNull(copies.get(id));
            before.ranges().forEach(range -> copy.warnOfBucket(context, wanted.withOffsets(range.from(), range.to())));
        }
    }

    /** Warns of the records that have filled a bucket's gaps, and returns those offsets that no store is yet to give. */
    OffsetSet settleFilled(String id) throws IOException {
        LogSnapshot bucket = requireNonNull(copies.get(id));
        StorePosition start = requireNonNull(starts.get(id));
        OffsetSet passed = start.filledIn(bucket);
        OffsetSet planned = requireNonNull(ends.get(id)).filledIn(bucket).remove(0, start.end());
        if (passed.isEmpty() && planned.isEmpty()) {
            return passed;
        }
        OffsetSet had = givenByOthers(id, starts);
        OffsetSet coming = new OffsetSet();
        copies.forEach((other, copy) -> coming.add(other.equals(id) ? new OffsetSet() : copy.completeOffsets()));
        passed.remove(coming.remove(had));

        OffsetSet missed =
                new OffsetSet().add(planned).remove(givenByOthers(id, ends)).add(passed);
        for (Range range : missed.remove(had)
                .retain(wanted.fromOffset(), wanted.toOffset())
                .ranges()) {
            warnIfAnyIn(bucket, range);
        }
        return passed.add(planned);
    }

    /** The offsets at which other stores, up to some positions, have lacked nothing. */
    private OffsetSet givenByOthers(String id, Map<String, StorePosition> positions) {
        OffsetSet given = new OffsetSet();
        positions.forEach((other, position) -> {
            LogSnapshot copy = copies.get(other);
            given.add(position.denseOffsets());
            if (copy != null && !other.equals(id)) {
                given.add(copy.completeOffsets()
                        .retain(position.first(), position.end())
                        .remove(OffsetSet.of(position.gaps())));
            }
        });
        return given;
    }

    /** A gap also goes when it expires, or a store shows that the topic had no record there. */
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
