package io.backspool.internal.record;

import java.nio.ByteBuffer;

/** Encodes header names for {@link RecordContent} as {@link String#getBytes} does for UTF-8, but without allocating. */
final class Utf8Encoder {
    private Utf8Encoder() {}

    static int size(String text) {
        int size = 0;
        for (int i = 0; i < text.length(); ) {
            int codePoint = codePointAt(text, i);
            size += size(codePoint);
            i += Character.charCount(codePoint);
        }
        return size;
    }

    /** Writes at a position, and returns the position after. */
    static int put(ByteBuffer buffer, int at, String text) {
        int position = at;
        for (int i = 0; i < text.length(); ) {
            int codePoint = codePointAt(text, i);
            int size = size(codePoint);
            // The first of several bytes starts with as many ones as there are bytes. The others hold six bits each.
            int shift = 6 * (size - 1);
            buffer.put(position++, (byte) (size == 1 ? codePoint : (0xFF00 >> size) | (codePoint >> shift)));
            for (shift -= 6; shift >= 0; shift -= 6) {
                buffer.put(position++, (byte) (0x80 | ((codePoint >> shift) & 0x3F)));
            }
            i += Character.charCount(codePoint);
        }
        return position;
    }

    private static int size(int codePoint) {
        if (codePoint < 0x800) {
            return codePoint < 0x80 ? 1 : 2;
        }
        return codePoint < 0x10000 ? 3 : 4;
    }

    /** Half a surrogate pair becomes a question mark, as it does in a Kafka producer. */
    private static int codePointAt(String text, int index) {
        int codePoint = text.codePointAt(index);
        return codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE ? '?' : codePoint;
    }
}
