package io.backspool.internal.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A file opened through a {@link Disk}. Reads and writes name their position, so threads may share it. */
public interface DiskFile extends Closeable {
    /** Reads some bytes, and returns how many, or -1 at the end of the file. */
    int read(ByteBuffer target, long position) throws IOException;

    /** Writes some bytes, and returns how many. */
    int write(ByteBuffer source, long position) throws IOException;

    /** The file's length. */
    long size() throws IOException;

    /** Truncates the file. */
    void truncate(long size) throws IOException;

    /**
     * Makes the contents and the length durable. It reports only the write errors that came while this file was open,
     * and each of them once: after a failure, a second call proves nothing.
     */
    void sync() throws IOException;

    /** Reads until the buffer is full or the file ends. */
    default void fill(ByteBuffer target, long position) throws IOException {
        long origin = position - target.position();
        int count = 0;
        while (count >= 0 && target.hasRemaining()) {
            count = read(target, origin + target.position());
        }
    }

    /** Writes all that remains in the buffer. */
    default void writeAll(ByteBuffer source, long position) throws IOException {
        long origin = position - source.position();
        while (source.hasRemaining()) {
            write(source, origin + source.position());
        }
    }
}
