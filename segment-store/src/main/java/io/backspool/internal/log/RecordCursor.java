package io.backspool.internal.log;

import java.io.IOException;

/** An iterator over stored records that decodes each in place, with no copy. One thread uses it at a time. */
public interface RecordCursor extends AutoCloseable {
    /** Moves to the next record, if there is one. A cursor that ends has closed itself, and one that throws is done. */
    boolean next() throws IOException;

    /** The current record, which is valid until the next call of {@link #next} or {@link #close}. */
    StoredRecord record();

    /**
     * Says that the current record has to wait, so that the cursor may let go of large buffers if memory is short.
     *
     * @return whether it did; it then has no current record, and {@link #next} reads that one again
     */
    default boolean park() {
        return false;
    }

    /** A lower bound on the timestamps of the current record, if there is one, and of all after it. */
    default long floor() throws IOException {
        return Long.MIN_VALUE;
    }

    @Override
    void close();
}
