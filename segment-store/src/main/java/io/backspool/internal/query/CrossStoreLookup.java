package io.backspool.internal.query;

import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.OffsetLookup;
import io.backspool.internal.log.OffsetSet;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;

/**
 * Looks up ascending offsets in one store's copy of a generation, to compare them with another's. It warns of nothing.
 */
final class CrossStoreLookup extends OffsetLookup {
    private final LogSnapshot copy;
    private final ReadContext context;
    private final OffsetSet removed;
    private final OffsetSet filled;

    CrossStoreLookup(LogSnapshot copy, ReadContext context, ReadBounds bounds) {
        this(copy, context, bounds, new OffsetSet(), new OffsetSet());
    }

    private CrossStoreLookup(
            LogSnapshot copy, ReadContext context, ReadBounds bounds, OffsetSet removed, OffsetSet filled) {
        super(from -> copy.cursor(context.quiet(), bounds.withOffsets(from, bounds.toOffset()), change -> {
            removed.add(change.expired()).add(change.thinned(context));
            filled.add(copy.gapOffsets().remove(change.after().gapOffsets()));
        }));
        this.copy = copy;
        this.context = context;
        this.removed = removed;
        this.filled = filled;
    }

    /** Whether an offset that was just looked up is in a gap that has been filled under the lookup. */
    boolean hasGained(long offset) {
        return filled.contains(offset);
    }

    /** Whether a record that was just looked for in vain may once have been there. */
    boolean mayHaveLost(long offset) {
        return offset < Math.max(copy.firstOffset(), copy.compactedUpTo())
                || offset >= copy.endOffset()
                || removed.contains(offset)
                || !context.quiet().isExact();
    }
}
