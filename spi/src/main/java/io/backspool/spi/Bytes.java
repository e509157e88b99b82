package io.backspool.spi;

/** Read-only, big-endian bytes. Reading outside them throws {@link IndexOutOfBoundsException}. */
public interface Bytes {
    /** The number of bytes. */
    long length();

    /** The byte at a position. */
    byte getByte(long at);

    /** The four bytes that start at a position. */
    int getInt(long at);

    /** The eight bytes that start at a position. */
    long getLong(long at);

    /** Copies {@code length} bytes from position {@code at} into {@code target}, starting at {@code offset}. */
    void copyTo(long at, byte[] target, int offset, int length);

    /** A copy of all the bytes, which is safe to keep. */
    default byte[] toArray() {
        byte[] copy = new byte[Math.toIntExact(length())];
        copyTo(0, copy, 0, copy.length);
        return copy;
    }
}
