package io.backspool.spi.testkit;

import io.backspool.spi.Bytes;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.LongConsumer;

/** An array as {@link Bytes}, which tells a listener of each read before it makes it. */
final class MemoryBytes implements Bytes {
    private final ByteBuffer buffer;
    private final LongConsumer reads;

    MemoryBytes(byte[] contents, LongConsumer reads) {
        buffer = ByteBuffer.wrap(contents);
        this.reads = reads;
    }

    @Override
    public long length() {
        return buffer.limit();
    }

    @Override
    public byte getByte(long at) {
        return buffer.get(noted(at));
    }

    @Override
    public int getInt(long at) {
        return buffer.getInt(noted(at));
    }

    @Override
    public long getLong(long at) {
        return buffer.getLong(noted(at));
    }

    @Override
    public void copyTo(long at, byte[] target, int offset, int length) {
        buffer.get(noted(at), target, offset, length);
    }

    private int noted(long at) {
        reads.accept(at);
        return (int) Objects.checkIndex(at, length() + 1);
    }
}
