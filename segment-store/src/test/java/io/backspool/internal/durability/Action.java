package io.backspool.internal.durability;

/** One step of a workload. */
enum Action {
    /** Appends and flushes a few records, which may roll the segment by size. */
    APPEND,
    /** Appends and flushes one small record, at the very next offset. */
    APPEND_ONE,
    /** Appends after a gap that no segment can span. */
    JUMP,
    /** Sets the mark, and syncs. */
    SYNC,
    ROLL,
    NOTE,
    /** Lets time pass, and runs the time and compact policies on each generation. */
    CLEAN,
    /** Deletes an index, and has the cleaner rebuild it. */
    MEND,
    NEW_GENERATION,
    RESTART
}
