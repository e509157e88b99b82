package io.backspool.internal.record;

import java.nio.ByteBuffer;

/** Kafka's variable-length integers: zigzag-encoded, seven bits to a byte, lowest first. */
final class Varints {
    static final int MAX_BYTES = 10;

    private Varints() {}

    static int size(long value) {
        return (Long.SIZE + 6 - Long.numberOfLeadingZeros(zigzag(value) | 1)) / 7;
    }

    /** Writes at a position, and returns the position after. */
    static int put(ByteBuffer buffer, int at, long value) {
        long raw = zigzag(value);
        if (raw >>> 7 == 0) {
            buffer.put(at, (byte) raw);
            return at + 1;
        }
        if (raw >>> 14 == 0) {
            buffer.putShort(at, (short) (0x8000 | (raw & 0x7F) << Byte.SIZE | raw >>> 7));
            return at + 2;
        }
        return putLong(buffer, at, raw);
    }

    /** The rare case has a method of its own, so that the common ones inline. */
    private static int putLong(ByteBuffer buffer, int at, long raw) {
        long rest = raw;
        int position = at;
        while ((rest & ~0x7FL) != 0) {
            buffer.put(position++, (byte) (rest | 0x80));
            rest >>>= 7;
        }
        buffer.put(position, (byte) rest);
        return position + 1;
    }

    private static long zigzag(long value) {
        return (value << 1) ^ (value >> 63);
    }

    static long unzigzag(long raw) {
        return (raw >>> 1) ^ -(raw & 1);
    }
}
