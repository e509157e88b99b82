package io.backspool.internal.record;

import io.backspool.model.Header;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The encoding of records that are in no batch: those that wait in a sort, an import or a {@link PendingBatch}. It
 * never outlives the process.
 *
 * <pre>
 * record := offset(8) timestamp(8) logAppendTime(1) contentSize(4) {@link RecordContent}
 * </pre>
 */
public final class UnbatchedRecords {
    /** What a record takes beside its content. */
    public static final int PREFIX_BYTES = 2 * Long.BYTES + 1 + Integer.BYTES;

    private UnbatchedRecords() {}

    /** Adds a record. It takes {@link #PREFIX_BYTES} more than the size that {@link RecordLimits#check} returns. */
    public static void put(
            ByteBuffer target,
            long offset,
            long timestamp,
            TimestampType type,
            byte @Nullable [] key,
            byte @Nullable [] value,
            List<Header> headers) {
        int contentStart = target.position() + PREFIX_BYTES;
        int end = RecordContent.put(target, contentStart, key, value, headers);
        putPrefix(target, offset, timestamp, type, end - contentStart);
        target.position(end);
    }

    static void putPrefix(ByteBuffer target, long offset, long timestamp, TimestampType type, int contentSize) {
        target.putLong(offset)
                .putLong(timestamp)
                .put((byte) (type == TimestampType.LOG_APPEND ? 1 : 0))
                .putInt(contentSize);
    }

    /** Appends all the records that remain in a buffer to an encoder, and returns their number. */
    public static int moveTo(ByteBuffer records, BatchEncoder encoder) throws IOException {
        int count = 0;
        for (; records.hasRemaining(); count++) {
            long offset = records.getLong();
            long timestamp = records.getLong();
            TimestampType type = records.get() == 1 ? TimestampType.LOG_APPEND : TimestampType.CREATE;
            encoder.append(offset, timestamp, type, records, records.getInt());
        }
        return count;
    }

    /** The offset of the last record that remains in a buffer. */
    public static long lastOffset(ByteBuffer records) {
        long offset = -1;
        for (ByteBuffer rest = records.duplicate(); rest.hasRemaining(); ) {
            int start = rest.position();
            offset = rest.getLong();
            rest.position(start + PREFIX_BYTES + rest.getInt(start + PREFIX_BYTES - Integer.BYTES));
        }
        return offset;
    }
}
