package io.backspool.internal.partition;

import java.io.IOException;

/** A run of records, each shown in place. One thread uses it at a time. */
public interface Cursor extends AutoCloseable {
    /** Moves to the next record, if there is one. A cursor that ends has closed itself, and one that throws is done. */
    boolean next() throws IOException;

    /** The current record, which is valid until the next call of {@link #next} or {@link #close}. */
    StoredRecord record();

    @Override
    void close();
}
