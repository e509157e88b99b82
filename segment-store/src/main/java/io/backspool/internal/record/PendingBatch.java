package io.backspool.internal.record;

import io.backspool.model.Header;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Up to one batch of a partition's records, held on the heap while other partitions have the {@link BatchEncoder}s.
 *
 * <pre>
 * record := offset(8) timestamp(8) logAppendTime(1) contentSize(4) {@link RecordContent}
 * </pre>
 */
public final class PendingBatch {
    /** More than most records take in a batch beside their content, so what is held usually makes one batch. */
    private static final int PREFIX_BYTES = 2 * Long.BYTES + 1 + Integer.BYTES;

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
        return PREFIX_BYTES + contentSize <= limitBytes - bytes.position();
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
        int end = bytes.position() + PREFIX_BYTES + contentSize;
        if (end > bytes.capacity()) {
            int doubled = Math.max(FIRST_CAPACITY, 2 * Integer.highestOneBit(end - 1));
            bytes = ByteBuffer.allocate(Math.min(doubled, limitBytes)).put(bytes.flip());
        }
        bytes.putLong(offset)
                .putLong(timestamp)
                .put((byte) (type == TimestampType.LOG_APPEND ? 1 : 0))
                .putInt(contentSize);
        bytes.position(RecordContent.put(bytes, bytes.position(), key, value, headers));
    }

    /** Appends the records to an encoder. This is the last use of them. */
    public void moveTo(BatchEncoder encoder) throws IOException {
        bytes.flip();
        while (bytes.hasRemaining()) {
            long offset = bytes.getLong();
            long timestamp = bytes.getLong();
            TimestampType type = bytes.get() == 1 ? TimestampType.LOG_APPEND : TimestampType.CREATE;
            int contentSize = bytes.getInt();
            encoder.append(offset, timestamp, type, bytes, contentSize);
        }
    }
}
