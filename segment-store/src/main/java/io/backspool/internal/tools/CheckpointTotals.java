package io.backspool.internal.tools;

import io.backspool.model.CheckpointSummary;
import java.util.List;

/** The counts that {@link LogCopier} and {@link StoreCopier} return for what a checkpoint has copied. */
record CheckpointTotals(
        int partitions, long segments, long records, long linkedBytes, long copiedBytes, List<String> problems)
        implements CheckpointSummary {
    CheckpointTotals {
        problems = List.copyOf(problems);
    }
}
