package io.backspool.clusterstate.internal.status;

import io.backspool.model.PartitionSummary;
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
        List<Upload> uploads,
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

    /**
     * How far one generation in a store has been uploaded to its bucket.
     *
     * @param uploadedEnd the bucket has the store's records below this offset
     * @param end the offset after the store's last record
     * @param lag the age of the first record that the bucket lacks; zero if there is none
     * @param setAside whether those records disagree with the bucket, and are not uploaded
     */
    public record Upload(
            PartitionSummary copy, String url, long uploadedEnd, long end, Duration lag, boolean setAside) {}

    /** Whether nothing speaks against it. */
    public boolean isOk() {
        return reasons.isEmpty();
    }
}
