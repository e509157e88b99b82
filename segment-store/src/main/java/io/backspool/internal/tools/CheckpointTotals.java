package io.backspool.internal.tools;

import io.backspool.model.CheckpointSummary;
import java.util.List;

/** What has been copied of a generation, or of a whole store. */
record CheckpointTotals(
        int partitions, long segments, long records, long linkedBytes, long copiedBytes, List<String> problems)
        implements CheckpointSummary {
    CheckpointTotals {
        problems = List.copyOf(problems);
    }
}
