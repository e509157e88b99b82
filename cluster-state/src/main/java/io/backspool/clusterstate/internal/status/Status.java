package io.backspool.clusterstate.internal.status;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Whether an archive is current and complete.
 *
 * @param clusterId empty if the cluster was not reached
 * @param leftOut the cluster's topics that were not expected, if none were named
 * @param lastSnapshot when all the archived topics had last been read for a snapshot
 */
public record Status(
        Instant time,
        Optional<String> clusterId,
        List<Partition> partitions,
        List<String> leftOut,
        Optional<Instant> lastSnapshot,
        List<StatusFinding> reasons,
        List<StatusFinding> warnings) {
    /**
     * One partition that was checked.
     *
     * @param archiveEnd the offset up to which the archive has read it
     * @param lag the age of the oldest record beyond that; zero if there is none, and empty if it cannot be told
     */
    public record Partition(
            String topic, int partition, long archiveEnd, long lastStableOffset, Optional<Duration> lag) {}

    /** Whether nothing speaks against it. */
    public boolean isOk() {
        return reasons.isEmpty();
    }
}
