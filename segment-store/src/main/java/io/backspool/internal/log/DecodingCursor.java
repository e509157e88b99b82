package io.backspool.internal.log;

import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.record.RecordDecoder;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Decodes the records within some bounds from the batches that a store's or a broker's cursor finds. */
public abstract class DecodingCursor implements RecordCursor {
    /** Batches of the usual size need less, and reading one again for each of its records would be slow. */
    private static final int LARGE_BYTES = 64 << 10;

    protected final ReadContext context;
    protected final ReadBounds bounds;
    protected final RecordDecoder records;

    /** All that is below this offset has been returned or passed over. */
    protected long nextOffset;

    private final StoredRecord record;
    private long heldBytes;
    private boolean closed;

    protected DecodingCursor(ReadContext context, LogLocation location, ReadBounds bounds) {
        this.context = context;
        this.bounds = bounds;
        records = context.newDecoder();
        record = new StoredRecord(location, records);
        nextOffset = bounds.fromOffset();
    }

    /** Finds the next batch that may hold a wanted record, if there is one, and calls {@link #decode} on it. */
    protected abstract boolean nextBatch() throws IOException, CorruptBatchException;

    /** Moves past the current batch, which is corrupt. */
    protected abstract void skipDamage(CorruptBatchException cause) throws IOException;

    /** Lets go of the current batch, which {@link #nextBatch} then finds again. */
    protected abstract void rewind();

    /** Releases all that the subclass holds. It is called once. */
    protected abstract void onClose();

    /** Reads the content of a record that lies within the bounds, or returns false to leave it out. */
    protected boolean accept() throws CorruptBatchException {
        records.readContent();
        return true;
    }

    @Override
    public final boolean next() throws IOException {
        try {
            while (!closed) {
                try {
                    if (nextInBatch()) {
                        return true;
                    }
                    if (!nextBatch()) {
                        close();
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
                return true;
            }
        }
        return false;
    }

    /** Starts on a batch, for which the cursor holds a buffer of {@code ownBytes} that it could let go of. */
    protected final void decode(ByteBuffer buffer, int at, long ownBytes) throws CorruptBatchException {
        records.open(buffer, at);
        hold(ownBytes + records.ownBytes());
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
            releaseRecords();
            onClose();
        }
    }
}
