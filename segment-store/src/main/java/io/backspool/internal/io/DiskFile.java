package io.backspool.internal.io;

import java.io.IOException;
import java.nio.ByteBuffer;

/** A file opened through a {@link Disk}. Reads and writes name their position, so threads may share it. */
public interface DiskFile extends ReadableFile {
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

    /** Writes all that remains in the buffer. */
    default void writeAll(ByteBuffer source, long position) throws IOException {
        long origin = position - source.position();
        while (source.hasRemaining()) {
            write(source, origin + source.position());
        }
    }
}
