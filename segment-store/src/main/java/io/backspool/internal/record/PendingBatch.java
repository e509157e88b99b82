package io.backspool.internal.record;

import io.backspool.model.Header;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Up to one batch of a partition's records, held on the heap while other partitions have the {@link BatchEncoder}s.
 * Most take more room as {@link UnbatchedRecords} than in a batch, so what is held usually makes one batch.
 */
public final class PendingBatch {
    private static final int FIRST_CAPACITY = 256;

    private final long nextBase;
    private final int limitBytes;
    private ByteBuffer bytes = ByteBuffer.allocate(0);

    /** None yet. They will make a batch of at most this size, with the base offset {@code nextBase}. */
    public PendingBatch(long nextBase, int batchBytes) {
        this.nextBase = nextBase;
        limitBytes = batchBytes - BatchHeader.BYTES;
    }

    /** The base offset to start the encoder with. */
    public long nextBase() {
        return nextBase;
    }

    /** The memory that is taken. */
    public int capacity() {
        return bytes.capacity();
    }

    /** Whether a record fits, given the size that {@link RecordLimits#check} returns for it. */
    public boolean hasRoomFor(int contentSize) {
        return UnbatchedRecords.PREFIX_BYTES + contentSize <= limitBytes - bytes.position();
    }

    /** Adds a record that fits. */
    public void add(
            long offset,
            long timestamp,
            TimestampType type,
            byte @Nullable [] key,
            byte @Nullable [] value,
            List<Header> headers,
            int contentSize) {
        int end = bytes.position() + UnbatchedRecords.PREFIX_BYTES + contentSize;
        if (end > bytes.capacity()) {
            int doubled = Math.max(FIRST_CAPACITY, 2 * Integer.highestOneBit(end - 1));
            bytes = ByteBuffer.allocate(Math.min(doubled, limitBytes)).put(bytes.flip());
        }
        UnbatchedRecords.put(bytes, offset, timestamp, type, key, value, headers);
    }

    /** Appends the records to an encoder. This is the last use of them. */
    public void moveTo(BatchEncoder encoder) throws IOException {
        UnbatchedRecords.moveTo(bytes.flip(), encoder);
    }
}
