package io.backspool.restore;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A snapshot of the old cluster from which a restore takes topics' settings or groups' positions. Partitions are named
 * as {@code TOPIC-PARTITION}.
 *
 * @param topics the archived topics that it is used for
 * @param recreated those of them that a later snapshot has with another ID
 * @param passedOver the time of the newest snapshot, if the archive has not caught up with that
 * @param lagging the partitions in which the archive has not caught up with the newest snapshot
 * @param behind the partitions that had records then which the archive lacks. There are some only if the archive has
 *     caught up with no snapshot.
 * @param openTransactions the partitions in which an open transaction held back records that the archive never got
 * @param problems a sentence for each thing that the snapshot could not read, and has from an earlier one or not at all
 */
public record SnapshotUse(
        Instant time,
        String clusterId,
        List<String> topics,
        List<String> recreated,
        Optional<Instant> passedOver,
        List<String> lagging,
        List<String> behind,
        List<String> openTransactions,
        List<String> problems) {}
