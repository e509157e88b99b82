package io.backspool.internal.record;

import java.nio.ByteBuffer;
import java.util.function.IntConsumer;
import java.util.zip.DataFormatException;

/** The heap buffer that a {@link Codec} decompresses into, which grows as needed up to a limit. */
final class DecompressionBuffer {
    private static final int MIN_GROWN_BYTES = BatchEncoder.BATCH_BYTES;

    private final int maxBytes;
    private final IntConsumer growth;
    private ByteBuffer buffer;
    private int size;

    DecompressionBuffer(ByteBuffer buffer, int maxBytes, IntConsumer growth) {
        this.growth = growth;
        this.buffer = buffer;
        this.maxBytes = maxBytes;
    }

    @SuppressWarnings("ByteBufferBackingArray") // end() adds the offset.
    byte[] array() {
        return buffer.array();
    }

    /** The index in {@link #array} of the next byte. */
    int end() {
        return buffer.arrayOffset() + size;
    }

    int size() {
        return size;
    }

    /** How much may be written at {@link #end}. */
    int room() {
        return Math.min(buffer.capacity(), maxBytes) - size;
    }

    /** Counts bytes that were written at {@link #end}. */
    void advance(int bytes) {
        size += bytes;
    }

    /** Makes more room than there is now. */
    void grow() throws DataFormatException {
        reserve(room() + 1L);
    }

    /** Makes room for at least so many bytes. */
    void reserve(long bytes) throws DataFormatException {
        if (bytes <= room()) {
            return;
        }
        if (size + bytes > maxBytes) {
            throw new DataFormatException(
                    "the records expand to more than " + maxBytes + " bytes, and the limit for a record is 128 MiB");
        }
        long wanted = Math.max(size + bytes, Math.max(2L * buffer.capacity(), MIN_GROWN_BYTES));
        int capacity = (int) Math.min(wanted, maxBytes);
        growth.accept(capacity);
        ByteBuffer larger = ByteBuffer.allocate(capacity);
        System.arraycopy(buffer.array(), buffer.arrayOffset(), larger.array(), 0, size);
        buffer = larger;
    }

    /** The buffer in use, from the first byte written to the last. */
    ByteBuffer result() {
        return buffer.clear().limit(size);
    }
}
