package io.backspool.internal.query;

import io.backspool.internal.log.ConcurrentSegmentChange;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.OffsetSet;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/**
 * Judges whether what retention and compaction take from one generation under a replay is missing from its answer, and
 * says so. Offsets that another store is sure to supply are no loss.
 */
final class ExpiryLossCheck implements ConcurrentSegmentChange.Listener {
    private final ReadContext context;
    private final PartitionCopies generation;
    private final QuerySpec query;
    private final OffsetSet delivered;
    private final Map<LogLocation, OffsetSet> lost = new HashMap<>();

    /** A check of a generation of which the user has had nothing yet. */
    ExpiryLossCheck(ReadContext context, PartitionCopies generation, QuerySpec query) {
        this(context, generation, query, new OffsetSet());
    }

    /** A check of a generation of which the user already has the records at some offsets. */
    ExpiryLossCheck(ReadContext context, PartitionCopies generation, QuerySpec query, OffsetSet delivered) {
        this.context = context;
        this.generation = generation;
        this.query = query;
        this.delivered = delivered;
    }

    /** Warns if the last values within the query's bounds may have given way to values past them. */
    void checkLastValues(ReadBounds bounds) {
        for (LogSnapshot copy : generation.copies()) {
            if (copy.isCompactedPast(bounds)
                    && !unsupplied(
                                    copy.location(),
                                    new OffsetSet()
                                            .add(bounds.fromOffset(), Math.min(bounds.toOffset(), copy.compactedUpTo()))
                                            .remove(copy.denseOffsets(0, Long.MAX_VALUE)))
                            .isEmpty()) {
                warnOfCompaction(
                        copy.location(),
                        " has been compacted past the end of the selection, so a key that was written again later may"
                                + " be missing, or show an older value. Use a later end, or a store that is not"
                                + " compacted.");
            }
        }
    }

    @Override
    public void changed(ConcurrentSegmentChange change) throws IOException {
        LogLocation directory = change.after().location();
        change.after().warn(context, change.unread());
        OffsetSet expired = unsupplied(directory, change.expired());
        boolean thinned = mindsCompaction(change)
                && !unsupplied(directory, change.thinned(context)).isEmpty();
        // Compaction moves a log's start too, if it leaves nothing of the oldest segments.
        if (query.lastPerKey && !query.hasEnd() && (thinned || (!expired.isEmpty() && hasBeenCompacted(change)))) {
            throw new LastPerKeyCursor.CompactedException(directory);
        }
        warnOfExpiry(directory, expired);
        if (thinned) {
            warnOfCompaction(
                    directory,
                    " was compacted during this replay, and newer values of the records that went may lie past the"
                            + " replay's end. Some keys may be missing.");
        }
    }

    private static boolean hasBeenCompacted(ConcurrentSegmentChange change) {
        return change.after().compactedUpTo() > change.before().compactedUpTo();
    }

    /**
     * Compaction removes a record only for a newer one. A cursor or a follower gets that later, and a replay to the
     * log's end gets it now unless the log has grown. A window is what compaction has left of it, whenever that runs.
     */
    private boolean mindsCompaction(ConcurrentSegmentChange change) {
        return query.lastPerKey
                || (!query.hasEnd()
                        && !query.isResumable()
                        && change.after().endOffset() > change.unread().toOffset());
    }

    /** Takes note of offsets that a store no longer had when the replay came for them. */
    void expired(LogLocation directory, long from, long to) {
        warnOfExpiry(directory, unsupplied(directory, new OffsetSet().add(from, to)));
    }

    /** Of offsets that one store has lost, those that no other is sure to supply. */
    private OffsetSet unsupplied(LogLocation loser, OffsetSet offsets) {
        lost.computeIfAbsent(loser, directory -> new OffsetSet()).add(offsets);
        for (LogSnapshot other : generation.copies()) {
            if (!offsets.isEmpty()) {
                offsets.remove(other.completeOffsets().remove(lost.getOrDefault(other.location(), new OffsetSet())));
            }
        }
        return offsets.remove(delivered);
    }

    private void warnOfExpiry(LogLocation directory, OffsetSet offsets) {
        String where = generation.copies().size() == 1
                ? ""
                : " in " + directory.store() + ", and the other stores may lack them";
        offsets.ranges().forEach(range -> context.warnOfExpiry(directory, range.from(), range.to() - 1, where));
    }

    private void warnOfCompaction(LogLocation directory, String what) {
        context.warnInexact("compaction of " + directory, directory + what);
    }
}
