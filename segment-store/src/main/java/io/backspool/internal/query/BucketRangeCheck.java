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
import java.util.function.ToLongFunction;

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
        OffsetSet coming = new OffsetSet();
        OffsetSet unsure = new OffsetSet().add(passed);
        copies.forEach((other, copy) -> {
            if (!other.equals(id)) {
                long read = requireNonNull(starts.get(other)).end();
                coming.add(copy.heldOffsets().remove(0, read));
                // These are compared once they have been read, and not in every round until then.
                unsure.remove(copy.completeOffsets().remove(0, read));
            }
        });
        OffsetSet missed =
                unsupplied(id, unsure, end -> Long.MAX_VALUE).add(unsupplied(id, planned, StorePosition::end));
        for (Range range : missed.ranges()) {
            warnIfAnyIn(bucket, range);
        }
        return passed.remove(coming).add(planned);
    }

    /**
     * Of a bucket's filled offsets, the wanted ones whose records no other store has given, or has below its limit. A
     * store's holes prove nothing here: it may have skipped the very records that have now been uploaded.
     */
    private OffsetSet unsupplied(String id, OffsetSet filled, ToLongFunction<StorePosition> limit) throws IOException {
        LogSnapshot bucket = requireNonNull(copies.get(id));
        OffsetSet left = new OffsetSet().add(filled).retain(wanted.fromOffset(), wanted.toOffset());
        starts.values().forEach(start -> left.remove(start.denseOffsets()));
        for (Map.Entry<String, LogSnapshot> other : copies.entrySet()) {
            if (other.getKey().equals(id)) {
                continue;
            }
            StorePosition end = requireNonNull(ends.get(other.getKey()));
            // Another bucket may have gained the same records behind the cursor.
            long first = other.getValue().isInBucket()
                    ? requireNonNull(starts.get(other.getKey())).end()
                    : end.first();
            OffsetSet offered = other.getValue()
                    .heldOffsets()
                    .retain(first, limit.applyAsLong(end))
                    .remove(OffsetSet.of(end.gaps()));
            for (Range range : offered.ranges()) {
                left.remove(other.getValue().denseOffsets(range.from(), range.to()));
                for (Range shared : new OffsetSet()
                        .add(left)
                        .retain(range.from(), range.to())
                        .ranges()) {
                    left.remove(shared.from(), shared.to()).add(lacking(other.getValue(), bucket, shared));
                }
            }
        }
        return left;
    }

    /** The offsets from the first to the last of a bucket's records in a range that another store does not have. */
    private OffsetSet lacking(LogSnapshot other, LogSnapshot bucket, Range range) throws IOException {
        OffsetSet lacking = new OffsetSet();
        ReadBounds bounds = wanted.withOffsets(range.from(), range.to());
        try (RecordCursor records = bucket.cursor(context.quiet(), bounds);
                CrossStoreLookup held = new CrossStoreLookup(other, context, bounds)) {
            long first = Long.MAX_VALUE;
            while (records.next()) {
                long offset = records.record().offset();
                if (held.at(offset) == null) {
                    first = Math.min(first, offset);
                    lacking.add(first, offset + 1);
                }
            }
        }
        return lacking;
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
