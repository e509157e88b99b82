package io.backspool.clusterstate.internal;

import java.util.List;
import java.util.Map;

/**
 * One topic in a {@link Snapshot}.
 *
 * @param id the topic's ID, which changes when it is recreated; empty if the cluster has none
 * @param config the settings of its own, without the cluster's defaults
 * @param partitions by number
 */
public record TopicState(String id, int replicationFactor, Map<String, String> config, List<Offsets> partitions) {
    /**
     * Where a partition stood.
     *
     * @param recordsEnd from here up to the last stable offset there are only markers and aborted records
     * @param highWatermark above the last stable offset only if an open transaction held that back
     */
    public record Offsets(long start, long recordsEnd, long lastStable, long highWatermark) {
        /** The offsets of a partition with no open transaction. */
        public Offsets(long start, long recordsEnd, long lastStable) {
            this(start, recordsEnd, lastStable, lastStable);
        }
    }
}
