package io.backspool.model;

import java.util.List;

/** What a checkpoint holds. Only the store implements this interface. */
public interface CheckpointSummary {
    /** The number of partitions. */
    int partitions();

    /** The number of segments. */
    long segments();

    /** The number of records. */
    long records();

    /** The size of the segment files that it shares with the store. */
    long linkedBytes();

    /** The size of the other segment files. */
    long copiedBytes();

    /** What was seen to be wrong with the store, in words. The checkpoint has what was left. */
    List<String> problems();
}
