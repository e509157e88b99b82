package io.backspool.model;

import java.util.List;

/** What an upload of a store to a bucket did. Only the store implements this interface. */
public interface SyncSummary {
    /** The number of partitions that were compared with the bucket. */
    int partitions();

    /** The number of records that the bucket lacked. Snapshots are uploaded too, and not counted. */
    long records();

    /** The size of the logs that were sent. */
    long bytes();

    /** What could not be uploaded, and why, in words. If there is nothing, the bucket has all that the store had, less what has expired. */
    List<String> problems();
}
