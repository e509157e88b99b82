package io.backspool.text.internal.json;

import com.fasterxml.jackson.core.util.BufferRecycler;
import com.fasterxml.jackson.core.util.RecyclerPool;

/** Gives a parser a larger input buffer than Jackson's 8,000 bytes, each of which costs a system call. */
final class LargeBufferJsonFactory implements RecyclerPool<BufferRecycler> {
    private static final int BUFFER_BYTES = 64 << 10;

    @Override
    public BufferRecycler acquirePooled() {
        return new BufferRecycler() {
            @Override
            protected int byteBufferLength(int kind) {
                return kind == BYTE_READ_IO_BUFFER ? BUFFER_BYTES : super.byteBufferLength(kind);
            }
        };
    }

    @Override
    public void releasePooled(BufferRecycler buffers) {}
}
