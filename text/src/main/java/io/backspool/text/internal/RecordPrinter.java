package io.backspool.text.internal;

import io.backspool.model.RecordVisitor;
import java.io.Closeable;
import java.io.Flushable;
import java.io.IOException;
import java.util.List;

/** Prints a replay's records in one format. It leaves its stream open. */
public interface RecordPrinter extends RecordVisitor, Flushable, Closeable {
    /** Completes the output, after the last record. */
    default void finish() throws IOException {
        flush();
    }

    /** How many records were printed without something that could not be decoded or computed. */
    default long undecoded() {
        return 0;
    }

    default List<String> warnings() {
        return List.of();
    }
}
