package io.backspool.internal.record;

import io.backspool.spi.Bytes;
import java.nio.ByteBuffer;
import java.util.Objects;

/** A movable, read-only view of a buffer. It is all that providers and visitors see of the store's memory. */
public final class BufferBytes implements Bytes {
    private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

    private ByteBuffer buffer = NOTHING;
    private int start;
    private int length;

    /** Moves the window. */
    @SuppressWarnings("ReferenceEquality")
    public BufferBytes show(ByteBuffer buffer, int start, int length) {
        // Storing a reference costs a garbage collector's barrier, and the buffer seldom changes.
        if (this.buffer != buffer) {
            this.buffer = buffer;
        }
        this.start = start;
        this.length = length;
        return this;
    }

    /** Releases the buffer, so that a view kept for too long throws instead of reading freed memory. */
    public void clear() {
        show(NOTHING, 0, 0);
    }

    @Override
    public long length() {
        return length;
    }

    @Override
    public byte getByte(long at) {
        return buffer.get(index(at, Byte.BYTES));
    }

    @Override
    public int getInt(long at) {
        return buffer.getInt(index(at, Integer.BYTES));
    }

    @Override
    public long getLong(long at) {
        return buffer.getLong(index(at, Long.BYTES));
    }

    @Override
    public void copyTo(long at, byte[] target, int offset, int count) {
        buffer.get(index(at, count), target, offset, count);
    }

    private int index(long at, int count) {
        return start + (int) Objects.checkFromIndexSize(at, count, length);
    }
}
