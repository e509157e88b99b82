package io.backspool.internal.segment;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** An index that a {@link SegmentSource} has opened. */
public interface IndexFile extends Closeable {
    /** The number of bytes. */
    long length() throws IOException;

    /** The bytes from a position on, or fewer if the file ends. They are valid until {@link #close}. */
    ByteBuffer read(long position, int bytes) throws IOException;

    /** How much of the heap it holds until it is closed. */
    default long heapBytes() {
        return 0;
    }
}
