package io.backspool.internal.checkpoint;

import io.backspool.model.CheckpointSummary;
import java.util.List;

/** What has been copied of a generation, or of a whole store. */
record Copied(int partitions, long segments, long records, long linkedBytes, long copiedBytes, List<String> problems)
        implements CheckpointSummary {
    Copied {
        problems = List.copyOf(problems);
    }
}
