package io.backspool.internal.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.backspool.internal.access.HeaderValues;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Header;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The encoding of the records that an {@link ImportStagingArea} holds until the commit. It never outlives the process.
 *
 * <pre>
 * record = offset:int64 timestamp:int64 type:int8 key:bytes value:bytes count:int32 (name:bytes value:bytes)*
 * bytes  = length:int32 (-1 for null) byte*
 * </pre>
 */
final class StagedRecordFormat {
    private static final List<TimestampType> TYPES = List.of(TimestampType.values());
    private static final int FIXED_BYTES = 2 * Long.BYTES + 1 + 3 * Integer.BYTES;
    private static final int MAX_BYTES_PER_CHAR = 3;

    private StagedRecordFormat() {}

    static int maxSize(byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
        int size = FIXED_BYTES + (key == null ? 0 : key.length) + (value == null ? 0 : value.length);
        for (Header header : headers) {
            size += 2 * Integer.BYTES
                    + MAX_BYTES_PER_CHAR * header.name().length()
                    + (HeaderValues.of(header) == null ? 0 : requireNonNull(HeaderValues.of(header)).length);
        }
        return size;
    }

    /** The key and value are passed beside the record, which would copy them again. */
    static void put(
            ByteBuffer target, ArchivedRecord record, long offset, byte @Nullable [] key, byte @Nullable [] value) {
        target.putLong(offset).putLong(record.timestamp()).put((byte) TYPES.indexOf(record.timestampType()));
        putBytes(target, key);
        putBytes(target, value);
        target.putInt(record.headers().size());
        for (Header header : record.headers()) {
            putBytes(target, header.name().getBytes(UTF_8));
            putBytes(target, HeaderValues.of(header));
        }
    }

    /** Appends every record that remains in the buffer, and returns their number. */
    static int append(ByteBuffer source, Appender target) throws IOException {
        int records = 0;
        for (; source.hasRemaining(); records++) {
            long offset = source.getLong();
            long timestamp = source.getLong();
            TimestampType type = TYPES.get(source.get());
            byte[] key = getBytes(source);
            byte[] value = getBytes(source);
            int count = source.getInt();
            List<Header> headers = count == 0 ? List.of() : new ArrayList<>(count);
            for (int i = 0; i < count; i++) {
                headers.add(Header.of(new String(requireNonNull(getBytes(source)), UTF_8), getBytes(source)));
            }
            target.append(offset, timestamp, type, key, value, headers);
        }
        return records;
    }

    /** The offset of the last record that remains in the buffer. */
    static long lastOffset(ByteBuffer source) throws IOException {
        long[] last = {-1};
        append(source, (offset, timestamp, type, key, value, headers) -> last[0] = offset);
        return last[0];
    }

    private static void putBytes(ByteBuffer target, byte @Nullable [] bytes) {
        if (bytes == null) {
            target.putInt(-1);
        } else {
            target.putInt(bytes.length).put(bytes);
        }
    }

    private static byte @Nullable [] getBytes(ByteBuffer source) {
        int length = source.getInt();
        if (length < 0) {
            return null;
        }
        byte[] bytes = new byte[length];
        source.get(bytes);
        return bytes;
    }

    @FunctionalInterface
    interface Appender {
        void append(
                long offset,
                long timestamp,
                TimestampType type,
                byte @Nullable [] key,
                byte @Nullable [] value,
                List<Header> headers)
                throws IOException;
    }
}
