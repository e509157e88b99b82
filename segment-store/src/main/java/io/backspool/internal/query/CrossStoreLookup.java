package io.backspool.internal.query;

import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.OffsetLookup;
import io.backspool.internal.log.OffsetRanges;
import io.backspool.internal.log.StoredRecord;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Looks up ascending offsets in one store's copy of a generation, to compare them with another's. It warns of nothing.
 */
final class CrossStoreLookup implements AutoCloseable {
    private final LogSnapshot copy;
    private final ReadContext context;
    private final OffsetRanges removed = new OffsetRanges();
    private final OffsetLookup records;

    CrossStoreLookup(LogSnapshot copy, ReadContext context, ReadBounds bounds) {
        this.copy = copy;
        this.context = context;
        records = new OffsetLookup(from -> copy.cursor(
                context.quiet(),
                new ReadBounds(from, bounds.toOffset(), bounds.minTimestamp(), bounds.maxTimestamp()),
                change -> removed.add(change.expired()).add(change.thinned(context))));
    }

    /** The first record within the bounds at or after an offset. It is valid until the next call. */
    @Nullable
    StoredRecord atOrAfter(long offset) throws IOException {
        return records.atOrAfter(offset);
    }

    /** The record at an offset. It is valid until the next call. */
    @Nullable
    StoredRecord at(long offset) throws IOException {
        return records.at(offset);
    }

    /** Whether a record that was just looked for in vain may once have been there. */
    boolean mayHaveLost(long offset) {
        return offset < Math.max(copy.firstOffset(), copy.compactedUpTo())
                || offset >= copy.endOffset()
                || removed.contains(offset)
                || !context.quiet().isExact();
    }

    @Override
    public void close() {
        records.close();
    }
}
