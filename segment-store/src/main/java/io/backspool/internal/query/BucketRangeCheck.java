package io.backspool.internal.query;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.OffsetSet;
import io.backspool.internal.log.OffsetSet.Range;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import java.io.IOException;
import java.util.List;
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
        StorePosition start = start(id);
        if (start.first() == start.end()) {
            OffsetSet before = new OffsetSet().add(wanted.fromOffset(), Math.min(wanted.toOffset(), start.first()));
            starts.values().forEach(other -> before.remove(other.first(), other.end()));
            LogSnapshot copy = copy(id);
            before.ranges().forEach(range -> copy.warnOfBucket(context, wanted.withOffsets(range.from(), range.to())));
        }
    }

    /** Warns of the records that have filled a bucket's gaps, and returns those offsets that no store is yet to give. */
    OffsetSet settleFilled(String id) throws IOException {
        LogSnapshot bucket = copy(id);
        StorePosition start = start(id);
        OffsetSet passed = start.filledIn(bucket);
        OffsetSet planned = end(id).filledIn(bucket).remove(0, start.end());
        if (passed.isEmpty() && planned.isEmpty()) {
            return passed;
        }
        OffsetSet coming = new OffsetSet();
        OffsetSet unsure = new OffsetSet().add(passed);
        for (String other : othersThan(id)) {
            LogSnapshot copy = copy(other);
            long read = start(other).end();
            coming.add(copy.heldOffsets().remove(0, read));
            // These are compared once they have been read, and not in every round until then.
            unsure.remove(copy.completeOffsets().remove(0, read));
        }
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
        OffsetSet left = new OffsetSet().add(filled).retain(wanted.fromOffset(), wanted.toOffset());
        starts.values().forEach(start -> left.remove(start.denseOffsets()));
        for (String other : othersThan(id)) {
            LogSnapshot copy = copy(other);
            StorePosition end = end(other);
            // Another bucket may have gained the same records behind the cursor.
            long first = copy.isInBucket() ? start(other).end() : end.first();
            OffsetSet offered =
                    copy.heldOffsets().retain(first, limit.applyAsLong(end)).remove(OffsetSet.of(end.gaps()));
            for (Range range : offered.ranges()) {
                removeSupplied(left, copy, copy(id), range);
            }
        }
        return left;
    }

    /** Takes out of some offsets those of a range at which another store has the bucket's records. */
    private void removeSupplied(OffsetSet offsets, LogSnapshot other, LogSnapshot bucket, Range range)
            throws IOException {
        offsets.remove(other.denseOffsets(range.from(), range.to()));
        OffsetSet unknown = new OffsetSet().add(offsets).retain(range.from(), range.to());
        for (Range part : unknown.ranges()) {
            offsets.remove(part.from(), part.to()).add(lacking(other, bucket, part));
        }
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

    private List<String> othersThan(String id) {
        return copies.keySet().stream().filter(other -> !other.equals(id)).toList();
    }

    private LogSnapshot copy(String id) {
        return requireNonNull(copies.get(id));
    }

    private StorePosition start(String id) {
        return requireNonNull(starts.get(id));
    }

    private StorePosition end(String id) {
        return requireNonNull(ends.get(id));
    }
}
