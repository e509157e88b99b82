package io.backspool.internal.fetch;

import io.backspool.internal.log.BatchCursor;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import java.io.IOException;

/**
 * What one store holds of a served partition.
 *
 * @param end the snapshot's end, or the offset of a torn write before that
 */
record LogCopy(LogSnapshot log, long end) {
    /** How much of what has not been synced is checked. A fetch reports a torn write that lies further on. */
    private static final int MAX_CHECKED_BYTES = 32 << 20;

    /** A copy that ends where its snapshot does. */
    LogCopy(LogSnapshot log) {
        this(log, log.endOffset());
    }

    /** A snapshot trusts the manifest's hints, so this reads what they vouch for and may have been torn since. */
    static LogCopy checked(LogSnapshot log, FetchResources resources) throws IOException {
        long unsynced = log.state().point().lastOffset() + 1;
        if (log.isBrokers() || unsynced >= log.endOffset()) {
            return new LogCopy(log);
        }
        try (ReadContext context = new ReadContext(resources.stores.cache(), warning -> {}, true);
                BatchCursor batches = log.cursor(context, ReadBounds.offsets(unsynced, Long.MAX_VALUE), change -> {})) {
            try {
                while (context.bytesRead() < MAX_CHECKED_BYTES && batches.nextBatch()) {
                    // Only the place where it stops matters.
                }
                return new LogCopy(log);
            } catch (BatchCursor.TornWriteException e) {
                return new LogCopy(log, batches.passedOffset());
            }
        }
    }

    boolean isTorn() {
        return end < log.endOffset();
    }

    /** No record within the time bounds lies at or after this offset, going by the segments alone. */
    long endWithin(ReadBounds bounds) {
        if (log.isBrokers()) {
            return end;
        }
        return log.segments().stream()
                .filter(segment -> bounds.overlaps(segment.span()))
                .mapToLong(segment -> Math.min(end, segment.lastOffset() + 1))
                .max()
                .orElse(0);
    }
}
