package io.backspool.internal.fetch;

import io.backspool.internal.log.BatchCursor;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoredRecord;
import io.backspool.internal.query.DeduplicatingCursor;
import io.backspool.internal.query.FilteringCursor;
import io.backspool.internal.query.QuerySpec;
import io.backspool.internal.record.BatchHeader;
import io.backspool.internal.segment.DamagedRange;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.model.DamageException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.locks.Lock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Walks the batches of a partition's copies side by side, for fetches and searches. Each step is a range of offsets
 * that lies within one batch of each copy. The walk ends early where a copy is damaged, or has changed under it.
 */
final class MergedBatches implements AutoCloseable {
    /** A segment has expired or been replaced, so only a newer snapshot can tell what is missing. */
    static final class OvertakenException extends IOException {
        OvertakenException(LogLocation log) {
            super(log + " keeps changing while it is read. Try again.");
        }
    }

    /** The next batch is large, and its fetch has no room for it. */
    static final class NoRoomException extends IOException {
        final int bytes;

        NoRoomException(int bytes) {
            super("A batch needs " + bytes + " bytes.");
            this.bytes = bytes;
        }
    }

    /** Each of a gateway's threads may hold this much, even while it waits for its turn. */
    private static final long HUGE_BYTES = Runtime.getRuntime().maxMemory() / 128;

    private final QuerySpec query;
    private final Lock hugeBatches;
    private boolean hasHugeBatches;

    /** Whether offsets alone select the records, and of one store. */
    private final boolean isPlain;

    /** Where large batches are read to, if all that lie within {@link #landingBounds} go there as they are. */
    private @Nullable ByteBuffer landing;

    private ReadBounds landingBounds = ReadBounds.ALL;

    private final ReadContext context;
    private final List<BatchCursor> live = new ArrayList<>();

    /** Those that may have wanted records in the step. The first leads: its batch is the one to send as stored. */
    private final List<BatchCursor> holders = new ArrayList<>();

    private long from;
    private long until;
    private long end;
    private @Nullable Exception failure;
    private long lastConflict = -1;
    private @Nullable BatchCursor leader;
    private long leaderLastOffset;
    private boolean hasNewLeader;

    MergedBatches(FetchResources resources, List<LogCopy> copies, ReadBounds bounds) {
        query = resources.query;
        hugeBatches = resources.hugeBatches;
        context = resources.newContext(this::room);
        context.beforeDecompressing(this::admitToHeap);
        isPlain =
                copies.size() == 1 && !copies.get(0).log().isBrokers() && !bounds.isTimed() && !query.filtersRecords();
        until = bounds.fromOffset();
        end = bounds.toOffset();
        for (LogCopy copy : copies) {
            if (!query.skipsDamaged && !copy.remote().lacking().isEmpty()) {
                copy.firstRemote(bounds).ifPresent(hole -> stopAt(hole.damage().firstOffset(), hole));
            }
        }
        for (LogCopy copy : copies) {
            try {
                live.add(copy.log().cursor(context, bounds.withOffsets(until, Math.min(end, copy.end())), change -> {
                    throw new OvertakenException(copy.log().location());
                }));
            } catch (DamageException e) {
                stopAt(until, e);
            }
        }
    }

    /** Reads large batches straight to a buffer's position, where it is sure that a fetch sends them as stored. */
    void landIn(ByteBuffer target, long startOffset) {
        if (isPlain) {
            landing = target;
            landingBounds = ReadBounds.offsets(startOffset, end);
        }
    }

    private @Nullable ByteBuffer room(ByteBuffer header, int at) throws NoRoomException {
        int size = BatchHeader.sizeBytes(header, at);
        long last = BatchHeader.lastOffset(header, at);
        if (landing != null
                && BatchHeader.baseOffset(header, at) >= landingBounds.fromOffset()
                && last >= from
                && last < landingBounds.toOffset()) {
            if (size > landing.remaining()) {
                throw new NoRoomException(size);
            }
            return landing.slice(landing.position(), size);
        }
        admitToHeap(size);
        return null;
    }

    /** Walks take turns with huge batches, so that a batch that fits the heap does so for any number of consumers. */
    private void admitToHeap(int bytes) {
        if (bytes > HUGE_BYTES && !hasHugeBatches) {
            hugeBatches.lock();
            hasHugeBatches = true;
        }
    }

    /** Moves to the next step. If there is none, {@link #until} says how far the walk has come. */
    boolean next() throws IOException {
        from = until;
        for (int i = live.size() - 1; i >= 0; i--) {
            if (!advance(live.get(i))) {
                live.get(i).rememberPosition();
                live.remove(i).close();
            }
        }
        until = Math.max(from, end);
        holders.clear();
        if (live.isEmpty() || from >= end) {
            return false;
        }
        for (int i = 0; i < live.size(); i++) {
            until = Math.min(until, live.get(i).lastOffset() + 1);
        }
        for (int i = 0; i < live.size(); i++) {
            BatchCursor copy = live.get(i);
            if (copy.mayHoldWanted() && baseOffset(copy) < until && !repeatsAHolder(copy)) {
                holders.add(copy);
            }
        }
        dropEmptyHolders();
        if (!holders.isEmpty()) {
            chooseLeader();
        }
        return true;
    }

    /** A batch leads until it ends. Then the one that starts last does, since the others have begun by then. */
    private void chooseLeader() {
        int index = holders.indexOf(leader);
        hasNewLeader = index < 0 || holders.get(index).lastOffset() != leaderLastOffset;
        if (hasNewLeader) {
            index = 0;
            for (int i = 1; i < holders.size(); i++) {
                index = baseOffset(holders.get(i)) > baseOffset(holders.get(index)) ? i : index;
            }
        }
        Collections.swap(holders, 0, index);
        leader = holders.get(0);
        leaderLastOffset = leader.lastOffset();
    }

    private boolean advance(BatchCursor copy) throws IOException {
        try {
            while (copy.lastOffset() < from) {
                if (!copy.nextBatch()) {
                    return false;
                }
            }
            return true;
        } catch (BatchCursor.TornWriteException e) {
            if (query.skipsDamaged) {
                context.warn(e.getMessage() + " What follows is left out.");
            } else {
                stopAt(copy.passedOffset(), e);
            }
        } catch (DamageException | OvertakenException | NoRoomException e) {
            stopAt(copy.passedOffset(), e);
        }
        return false;
    }

    private void stopAt(long offset, Exception cause) {
        if (failure == null || offset < end) {
            failure = cause;
            end = Math.min(end, offset);
        }
    }

    private boolean repeatsAHolder(BatchCursor copy) {
        for (int i = 0; i < holders.size(); i++) {
            if (bytes(holders.get(i)).equals(bytes(copy))) {
                return true;
            }
        }
        return false;
    }

    /** A store's batch also covers the gap before its first record, which another store may fill with many. */
    private void dropEmptyHolders() throws IOException {
        for (int i = holders.size() - 1; i >= 0 && holders.size() > 1; i--) {
            try {
                if (holders.get(i).lastOffset() >= until
                        && !holders.get(i).records(from, until).next()) {
                    holders.remove(i);
                }
            } catch (DamageException | BatchCursor.TornWriteException e) {
                stopAt(from, e);
                until = from;
                holders.clear();
                return;
            }
        }
    }

    private static long baseOffset(BatchCursor copy) {
        return BatchHeader.baseOffset(copy.buffer(), copy.at());
    }

    private static ByteBuffer bytes(BatchCursor copy) {
        return copy.buffer().slice(copy.at(), BatchHeader.sizeBytes(copy.buffer(), copy.at()));
    }

    /** The step's first offset. */
    long from() {
        return from;
    }

    /** The offset after the step. */
    long until() {
        return until;
    }

    /** Why the walk ends before its bounds do, if it does. */
    @Nullable
    Exception failure() {
        return failure;
    }

    long bytesRead() {
        return context.bytesRead();
    }

    /** Whether the step may have a selected record. */
    boolean mayHoldSelected() {
        return !holders.isEmpty();
    }

    /** No record of the step is later. */
    long maxTimestamp() {
        long highest = Long.MIN_VALUE;
        for (int i = 0; i < holders.size(); i++) {
            highest = Math.max(
                    highest,
                    BatchHeader.maxTimestamp(
                            holders.get(i).buffer(), holders.get(i).at()));
        }
        return highest;
    }

    /** The leading batch, which may span several steps. */
    ByteBuffer storedBatch() {
        return bytes(holders.get(0));
    }

    /** Whether another batch led the step before. */
    boolean beginsStoredBatch() {
        return hasNewLeader;
    }

    boolean endsStoredBatch() {
        return leaderLastOffset < until;
    }

    /** Whether {@link #storedBatch} is known, without decoding, to hold just the step's selected records. */
    boolean isStoredBatchSelected() {
        return holders.size() == 1
                && endsStoredBatch()
                && !query.filtersRecords()
                && holders.get(0).isWithinTime();
    }

    /** Whether a record comes from {@link #storedBatch}. */
    boolean isOfStoredBatch(StoredRecord record) {
        return record == holders.get(0).record();
    }

    /** Extends the step by any number of selected batches, which are read straight into a buffer. */
    void copyFollowing(ByteBuffer target) throws IOException {
        if (live.size() == 1 && failure == null && !query.filtersRecords()) {
            until = live.get(0).copyFollowing(target);
        }
    }

    /**
     * Decodes the step's records that lie within the bounds. The cursor throws a {@link DamageException} at a malformed
     * record, and where two stores differ.
     */
    RecordCursor records() {
        if (holders.size() == 1) {
            return holders.get(0).records(from, until);
        }
        DeduplicatingCursor merged = new DeduplicatingCursor(
                context.quiet(),
                holders.stream().map(copy -> copy.records(from, until)).toList());
        return new FilteringCursor(merged, record -> isUndisputed(record, merged.differing()));
    }

    private boolean isUndisputed(StoredRecord record, List<LogLocation> differing) {
        if (!differing.isEmpty()) {
            lastConflict = record.offset();
            LogLocation log = record.location();
            // The same words whichever store comes first, so that they are said once.
            List<String> stores = Stream.of(log.store(), differing.get(0).store())
                    .map(Path::toString)
                    .sorted()
                    .toList();
            String message = String.format(
                    Locale.ROOT,
                    "%s and %s hold different records of %s at offset %,d.",
                    stores.get(0),
                    stores.get(1),
                    log,
                    lastConflict);
            context.report(
                    new DamagedRange(log.path(), 0, "two stores differ", lastConflict, lastConflict, message),
                    "Serve each store by itself.");
        }
        return record.offset() != lastConflict;
    }

    @Override
    public void close() {
        for (BatchCursor copy : live) {
            copy.rememberPosition();
            copy.close();
        }
        context.close();
        if (hasHugeBatches) {
            hasHugeBatches = false;
            hugeBatches.unlock();
        }
    }
}
