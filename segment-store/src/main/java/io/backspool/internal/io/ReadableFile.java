package io.backspool.internal.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** An open file whose reads name their position, so threads may share it. */
public interface ReadableFile extends Closeable {
    /** Reads some bytes, and returns how many, or -1 at the end of the file. */
    int read(ByteBuffer target, long position) throws IOException;

    /** Reads until the buffer is full or the file ends. */
    default void fill(ByteBuffer target, long position) throws IOException {
        long origin = position - target.position();
        int count = 0;
        while (count >= 0 && target.hasRemaining()) {
            count = read(target, origin + target.position());
        }
    }
}
