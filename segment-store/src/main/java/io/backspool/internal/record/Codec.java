package io.backspool.internal.record;

import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;

/** One compression codec of {@link BatchCompressor}, in Kafka's framing. All buffers are backed by arrays. */
interface Codec {
    /** The most that {@link #compress} writes for so many bytes. */
    int maxCompressedBytes(int bytes);

    /** Compresses what remains of {@code source} into {@code target}, which has room for the worst case. */
    void compress(ByteBuffer source, ByteBuffer target) throws IOException;

    /**
     * Decompresses what remains of {@code source}, which may be anything at all.
     *
     * @throws BufferUnderflowException if the source ends early
     */
    void decompress(ByteBuffer source, DecompressionBuffer target) throws DataFormatException;

    /** Frees native memory. */
    default void close() {}

    /** Where a buffer's position lies in its array. */
    static int arrayIndex(ByteBuffer buffer) {
        return buffer.arrayOffset() + buffer.position();
    }

    /** Moves a buffer's position forward by a length that may have come from the data. */
    static void skip(ByteBuffer buffer, int bytes) {
        require(buffer, bytes);
        buffer.position(buffer.position() + bytes);
    }

    /** Checks a length that came from the data, before native code is trusted with it. */
    static void require(ByteBuffer buffer, int bytes) {
        if (bytes < 0 || bytes > buffer.remaining()) {
            throw new BufferUnderflowException();
        }
    }
}
