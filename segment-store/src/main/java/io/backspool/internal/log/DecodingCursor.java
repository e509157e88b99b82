package io.backspool.internal.log;

import io.backspool.internal.record.BatchHeader;
import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.record.RecordDecoder;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.LogRange;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the records within some bounds from the batches that a store's or a broker's cursor finds. A replay reads it
 * by record, and a fetch by batch; no reader does both.
 */
public abstract class DecodingCursor implements RecordCursor, BatchCursor {
    /** Batches of the usual size need less, and reading one again for each of its records would be slow. */
    private static final int LARGE_BYTES = 64 << 10;

    protected final ReadContext context;
    protected final ReadBounds bounds;
    protected final RecordDecoder records;

    /** All that is below this offset has been returned or passed over. */
    protected long nextOffset;

    private final StoredRecord record;
    private long lastOffset = -1;
    private boolean wanted;
    private long heldBytes;
    private boolean closed;

    /** Present if other threads work ahead of the cursor. */
    private @Nullable ScanAhead ahead;

    /** Whether the decoder is on a filtered copy of the current batch, whose records come with their verdicts. */
    private boolean filtered;

    protected DecodingCursor(ReadContext context, LogLocation location, ReadBounds bounds) {
        this.context = context;
        this.bounds = bounds;
        records = context.newDecoder();
        record = new StoredRecord(location, records);
        nextOffset = bounds.fromOffset();
    }

    /** Moves to the next batch that has to be read, if there is one. */
    protected abstract boolean findBatch() throws IOException, CorruptBatchException;

    /** What is to be read after the current batch, as far as that is known without reading. */
    protected abstract LogRange following();

    /** Whether {@link #accept} has to see a record that does not match the query. Any thread may ask. */
    protected boolean needsRejected(RecordDecoder decoder) {
        return false;
    }

    /** Whether {@link #accept} has to see every record of the current batch. */
    protected boolean needsWholeBatch() {
        return false;
    }

    /** Whether the batch just found, whose header fits the bounds, has to be decoded for a replay. */
    protected boolean admitBatch() throws IOException {
        return true;
    }

    /** Whether a consumer is shown the records of a batch that was admitted. */
    protected boolean isVisible() {
        return true;
    }

    /** The size of the buffer that holds the current batch, if the cursor could let go of it. */
    protected abstract long ownBytes();

    /** Moves past the current batch, which is corrupt. */
    protected abstract void skipDamage(CorruptBatchException cause) throws IOException;

    /** Lets go of the current batch, which {@link #findBatch} then finds again. */
    protected abstract void rewind();

    /** Releases all that the subclass holds. It is called once. */
    protected abstract void onClose();

    /** Reads the content of a record that lies within the bounds, or returns false to leave it out. */
    protected boolean accept() throws CorruptBatchException {
        records.readContent();
        return true;
    }

    /**
     * Lets a scan decompress and judge the records ahead of this cursor. From then on {@link #next} shows each record with
     * its verdict, if it has one yet, and may leave out any that does not match, unless its offset is one to be kept.
     */
    public final void scanAhead(ParallelScan scan, LongPredicate keepsRejected) {
        ahead = new ScanAhead(
                scan,
                new ScanTask.Scope(
                        record.location(),
                        bounds,
                        decoder -> keepsRejected.test(decoder.offset()) || needsRejected(decoder)));
    }

    @Override
    public final boolean next() throws IOException {
        try {
            while (!closed) {
                try {
                    if (nextInBatch()) {
                        return true;
                    }
                    if (!findBatch()) {
                        close();
                    } else if (fitsBounds() && admitBatch()) {
                        decode();
                    }
                } catch (CorruptBatchException e) {
                    records.clear();
                    skipDamage(e);
                }
            }
            return false;
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    private boolean nextInBatch() throws CorruptBatchException {
        while (records.next()) {
            long offset = records.offset();
            if (offset >= nextOffset
                    && offset < bounds.toOffset()
                    && bounds.includes(records.timestamp())
                    && accept()) {
                nextOffset = offset + 1;
                if (ahead != null) {
                    record.setVerdict(filtered ? Verdict.of(records.attributes()) : Verdict.NONE);
                }
                return true;
            }
        }
        return false;
    }

    private boolean fitsBounds() {
        ByteBuffer buffer = buffer();
        int at = at();
        return BatchHeader.lastOffset(buffer, at) >= nextOffset
                && BatchHeader.baseOffset(buffer, at) < bounds.toOffset()
                && BatchHeader.maxTimestamp(buffer, at) >= bounds.minTimestamp();
    }

    private void decode() throws IOException, CorruptBatchException {
        if (ahead == null) {
            records.open(buffer(), at());
        } else {
            decodeWithHelp(ahead);
        }
        hold(ownBytes() + records.ownBytes());
    }

    private void decodeWithHelp(ScanAhead helper) throws IOException, CorruptBatchException {
        context.checkRunning();
        ByteBuffer copy = helper.filteredCopy(buffer(), at(), following());
        if (copy == null || needsWholeBatch()) {
            filtered = false;
            records.open(buffer(), at());
        } else {
            filtered = helper.filters();
            records.open(copy, 0);
        }
        helper.opened(BatchHeader.sizeBytes(buffer(), at()), records.remainingBytes());
    }

    @Override
    public final boolean nextBatch() throws IOException {
        nextOffset = Math.max(nextOffset, lastOffset + 1);
        while (true) {
            try {
                if (!findBatch()) {
                    return false;
                }
                wanted = fitsBounds() && admitBatch() && isVisible();
                lastOffset = BatchHeader.lastOffset(buffer(), at());
                return true;
            } catch (CorruptBatchException e) {
                skipBatch(e);
            }
        }
    }

    private void skipBatch(CorruptBatchException cause) throws IOException {
        wanted = false;
        records.clear();
        skipDamage(cause);
        if (closed) {
            throw new TornWriteException(record.location(), nextOffset);
        }
    }

    @Override
    public final long passedOffset() {
        return nextOffset;
    }

    @Override
    public final long lastOffset() {
        return lastOffset;
    }

    @Override
    public final boolean mayHoldWanted() {
        return wanted;
    }

    @Override
    public boolean isWithinTime() {
        // A header has no lowest timestamp, but under LogAppendTime there is only one.
        return !bounds.isTimed()
                || (BatchHeader.isLogAppendTime(buffer(), at())
                        && bounds.includes(BatchHeader.maxTimestamp(buffer(), at())));
    }

    @Override
    public final RecordCursor records(long fromOffset, long toOffset) {
        return new BatchRecords(Math.max(fromOffset, bounds.fromOffset()), Math.min(toOffset, bounds.toOffset()));
    }

    /** The wanted records of the current batch, within a range of offsets. */
    private final class BatchRecords implements RecordCursor {
        private final long fromOffset;
        private final long toOffset;
        private boolean begun;

        BatchRecords(long fromOffset, long toOffset) {
            this.fromOffset = fromOffset;
            this.toOffset = toOffset;
        }

        @Override
        public boolean next() throws IOException {
            try {
                if (!begun) {
                    begun = true;
                    decode();
                }
                while (records.next() && records.offset() < toOffset) {
                    if (records.offset() >= fromOffset && bounds.includes(records.timestamp())) {
                        records.readContent();
                        return true;
                    }
                }
            } catch (CorruptBatchException e) {
                skipBatch(e);
            }
            return false;
        }

        @Override
        public StoredRecord record() {
            return record;
        }

        @Override
        public void close() {}
    }

    private void hold(long bytes) {
        long large = bytes > LARGE_BYTES ? bytes : 0;
        context.hold(large - heldBytes);
        heldBytes = large;
    }

    protected final void releaseRecords() {
        records.release();
        hold(0);
    }

    @Override
    public final boolean park() {
        if (heldBytes == 0 || !context.isShortOfMemory()) {
            return false;
        }
        nextOffset = records.offset();
        rewind();
        releaseRecords();
        return true;
    }

    @Override
    public final StoredRecord record() {
        return record;
    }

    @Override
    public final void close() {
        if (!closed) {
            closed = true;
            if (ahead != null) {
                ahead.cancel();
            }
            releaseRecords();
            onClose();
        }
    }
}
