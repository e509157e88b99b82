package io.backspool.internal.query;

import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.OffsetRanges;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoredRecord;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Looks up ascending offsets in one store's copy of a lane, to compare them with another's. It warns of nothing. */
final class OffsetProbe implements AutoCloseable {
    /** Further ahead than this, the index is quicker than reading on. */
    private static final long SEEK_DISTANCE = 4096;

    private final LogSnapshot copy;
    private final ReadContext reading;
    private final ReadBounds bounds;
    private final OffsetRanges removed = new OffsetRanges();
    private @Nullable RecordCursor records;

    /** The offset of the record that the cursor is on, or {@link Long#MAX_VALUE} at its end. */
    private long reached;

    OffsetProbe(LogSnapshot copy, ReadContext reading, ReadBounds bounds) {
        this.copy = copy;
        this.reading = reading;
        this.bounds = bounds;
    }

    /** The first record within the bounds at or after an offset. It is valid until the next call. */
    @Nullable
    StoredRecord atOrAfter(long offset) throws IOException {
        if (records == null || offset - reached > SEEK_DISTANCE) {
            close();
            records = copy.cursor(
                    reading.quiet(),
                    new ReadBounds(offset, bounds.toOffset(), bounds.minTimestamp(), bounds.maxTimestamp()),
                    change -> removed.add(change.expired()).add(change.thinned(reading)));
            reached = -1;
        }
        while (reached < offset) {
            reached = records.next() ? records.record().offset() : Long.MAX_VALUE;
        }
        return reached == Long.MAX_VALUE ? null : records.record();
    }

    /** The record at an offset. It is valid until the next call. */
    @Nullable
    StoredRecord at(long offset) throws IOException {
        StoredRecord found = atOrAfter(offset);
        return reached == offset ? found : null;
    }

    /** Whether a record that was just looked for in vain may once have been there. */
    boolean mayHaveLost(long offset) {
        return offset < Math.max(copy.firstOffset(), copy.compactedUpTo())
                || offset >= copy.endOffset()
                || removed.contains(offset)
                || !reading.quiet().isExact();
    }

    @Override
    public void close() {
        if (records != null) {
            records.close();
            records = null;
        }
    }
}
