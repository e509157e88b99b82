package io.backspool.clusterstate.internal;

import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * What was known of a cluster at one time: its archived topics, and the groups' positions in them.
 *
 * @param topics by name
 */
public record Snapshot(Instant time, String clusterId, Map<String, TopicState> topics, List<Commit> commits) {}
