package io.backspool.gateway.internal.net;

import io.netty.buffer.Unpooled;
import io.netty.channel.DefaultFileRegion;
import io.netty.util.ReferenceCounted;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** A stretch of a {@link Response}. It owns neither its buffer nor its file. */
sealed interface ResponsePart {
    int size();

    boolean isOnHeap();

    /** Its first so many bytes, as Netty writes them. */
    ReferenceCounted first(int bytes);

    /** What follows its first so many bytes. */
    ResponsePart after(int bytes);

    /** All of a buffer, from index 0. */
    record InMemory(ByteBuffer buffer) implements ResponsePart {
        @Override
        public int size() {
            return buffer.limit();
        }

        @Override
        public boolean isOnHeap() {
            return !buffer.isDirect();
        }

        @Override
        public ReferenceCounted first(int bytes) {
            return Unpooled.wrappedBuffer(buffer.slice(0, bytes));
        }

        @Override
        public ResponsePart after(int bytes) {
            return new InMemory(buffer.slice(bytes, size() - bytes));
        }
    }

    /** A range of a file, which the kernel sends. */
    record InFile(FileChannel file, long position, int size) implements ResponsePart {
        @Override
        public boolean isOnHeap() {
            return false;
        }

        @Override
        public ReferenceCounted first(int bytes) {
            return new DefaultFileRegion(file, position, bytes) {
                @Override
                protected void deallocate() {
                    // Netty would close the file.
                }
            };
        }

        @Override
        public ResponsePart after(int bytes) {
            return new InFile(file, position + bytes, size - bytes);
        }
    }
}
