package io.backspool.model;

import java.io.IOException;

/** Receives the records of a replay through a reused view. */
@FunctionalInterface
public interface RecordVisitor {
    /** Looks at one record. The view is valid during this call only. */
    void visit(ReplayedRecord record) throws IOException;

    /**
     * Is called before a replay that follows or keeps a pace waits, and every 100 ms while it does: the time to flush.
     */
    default void idle() throws IOException {}
}
