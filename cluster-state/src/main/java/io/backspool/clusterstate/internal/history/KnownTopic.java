package io.backspool.clusterstate.internal.history;

import io.backspool.clusterstate.internal.TopicState;
import java.util.Map;

/** What a writer knows of one topic, and since when. The map of groups is never changed. */
record KnownTopic(String clusterId, TopicState state, ReadTimes readAt, Map<String, GroupOffsets> groups) {
    /** Whether this is the same life of the topic, to which the same offsets and commits apply. */
    boolean is(String otherCluster, String otherId) {
        return clusterId.equals(otherCluster) && state.id().equals(otherId);
    }

    /** The same, as a later poll keeps it from the one at this time. */
    KnownTopic keptFrom(long pollTime) {
        return new KnownTopic(clusterId, state, readAt.at(pollTime), groups);
    }

    TopicState withConfig(Map<String, String> config) {
        return new TopicState(state.id(), state.replicationFactor(), config, state.partitions());
    }
}
