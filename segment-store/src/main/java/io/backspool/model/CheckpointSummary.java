package io.backspool.model;

import java.util.List;

/**
 * What a checkpoint holds.
 *
 * @param linkedBytes the size of the segment files that it shares with the store
 * @param copiedBytes the size of the others
 * @param damage what was seen to be wrong with the store, in words; the checkpoint has what was left
 */
public record CheckpointSummary(
        int partitions, long segments, long records, long linkedBytes, long copiedBytes, List<String> damage) {
    /** Copies the list. */
    public CheckpointSummary {
        damage = List.copyOf(damage);
    }
}
