package io.backspool.internal.io;

import java.io.Closeable;
import java.nio.ByteBuffer;

/** A read-only memory mapping of the start of a file, through which indexes are read. */
public interface MappedFile extends Closeable {
    /** The bytes. Touching them after {@link #close} crashes the JVM, so they never leave the store. */
    ByteBuffer bytes();

    /** Unmaps the bytes at once. */
    @Override
    void close();
}
