package io.backspool.internal.record;

import io.backspool.internal.access.HeaderValues;
import io.backspool.model.Header;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Encodes a record's key, value and headers, which do not depend on its batch, for {@link BatchEncoder}. Every number
 * is a varint, and a length of -1 means null.
 *
 * <pre>
 * content := keyLength key valueLength value headerCount header*
 * header  := nameLength name valueLength value
 * </pre>
 */
public final class RecordContent {
    private static final int NULL = -1;

    private RecordContent() {}

    /** A 64-bit digest that tells records apart. It guards against accident, not against forgery. */
    public static long hash(byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
        ByteBuffer encoded = ByteBuffer.allocate(Math.toIntExact(encodedSize(key, value, headers)));
        return hash(encoded, 0, put(encoded, 0, key, value, headers));
    }

    static long hash(ByteBuffer buffer, int start, int end) {
        ByteBuffer content = buffer.slice(start, end - start);
        CRC32C high = new CRC32C();
        CRC32 low = new CRC32();
        high.update(content);
        low.update(content.rewind());
        return high.getValue() << Integer.SIZE | low.getValue();
    }

    /** The size that counts against {@link RecordLimits}. */
    public static long rawSize(byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
        long size = (long) Math.max(0, length(key)) + Math.max(0, length(value));
        for (Header header : headers) {
            size += (long) Utf8Encoder.size(header.name()) + Math.max(0, length(HeaderValues.of(header)));
        }
        return size;
    }

    static long encodedSize(byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
        int count = headers.size();
        long size = fieldSize(length(key)) + fieldSize(length(value)) + Varints.size(count);
        for (int i = 0; i < count; i++) {
            Header header = headers.get(i);
            size += fieldSize(Utf8Encoder.size(header.name())) + fieldSize(length(HeaderValues.of(header)));
        }
        return size;
    }

    /** Writes at a position, and returns the position after. */
    static int put(ByteBuffer buffer, int at, byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
        int count = headers.size();
        int position = Varints.put(buffer, putField(buffer, putField(buffer, at, key), value), count);
        for (int i = 0; i < count; i++) {
            Header header = headers.get(i);
            position = putField(buffer, putName(buffer, position, header.name()), HeaderValues.of(header));
        }
        return position;
    }

    private static int putField(ByteBuffer buffer, int at, byte @Nullable [] bytes) {
        int position = Varints.put(buffer, at, length(bytes));
        if (bytes == null) {
            return position;
        }
        buffer.put(position, bytes);
        return position + bytes.length;
    }

    private static int putName(ByteBuffer buffer, int at, String name) {
        return Utf8Encoder.put(buffer, Varints.put(buffer, at, Utf8Encoder.size(name)), name);
    }

    private static int length(byte @Nullable [] bytes) {
        return bytes == null ? NULL : bytes.length;
    }

    private static long fieldSize(int length) {
        return (long) Varints.size(length) + Math.max(0, length);
    }
}
