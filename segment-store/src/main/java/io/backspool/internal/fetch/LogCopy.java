package io.backspool.internal.fetch;

import io.backspool.internal.log.BatchCursor;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.OffsetSet;
import io.backspool.internal.log.RemoteRange;
import io.backspool.internal.log.RemoteShare;
import io.backspool.internal.segment.DamagedRange;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.model.DamageException;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * What one store holds of a served partition.
 *
 * @param end the snapshot's end, or the offset of a torn write before that
 */
record LogCopy(LogSnapshot log, long end, RemoteShare remote) {
    /** How much of what has not been synced is checked. A fetch reports a torn write that lies further on. */
    private static final int MAX_CHECKED_BYTES = 32 << 20;

    /** A copy that ends where its snapshot does. */
    LogCopy(LogSnapshot log) {
        this(log, log.endOffset(), RemoteShare.of(log));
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
                return new LogCopy(log, batches.passedOffset(), RemoteShare.of(log));
            }
        }
    }

    OffsetSet completeOffsets() {
        return log.completeOffsets().retain(0, end);
    }

    OffsetSet presumedCompleteOffsets() {
        return log.completeOffsets(end).retain(0, end);
    }

    /** The first offsets within some bounds that only the bucket holds. To a consumer they are like damage. */
    Optional<DamageException> firstRemote(ReadBounds bounds) {
        for (RemoteRange range : remote.lacking(bounds)) {
            List<OffsetSet.Range> holes = new OffsetSet()
                    .add(range.from(), range.to())
                    .remove(log.heldOffsets())
                    .retain(bounds.fromOffset(), bounds.toOffset())
                    .ranges();
            if (!holes.isEmpty()) {
                String message = String.format(
                        Locale.ROOT,
                        "%s: offsets %,d to %,d are only in the bucket.",
                        log.location(),
                        range.from(),
                        range.to() - 1);
                return Optional.of(new DamageException(
                        new DamagedRange(
                                log.location().path(),
                                0,
                                "only in the bucket",
                                holes.get(0).from(),
                                range.to() - 1,
                                message),
                        "Add --store " + remote.url() + " to serve them."));
            }
        }
        return Optional.empty();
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
