package io.backspool.clusterstate.internal;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * What was known of a cluster at one time: its archived topics, and the groups' positions in them. One from the history
 * also has each topic that could not be read then, or had been deleted, as it was last seen.
 *
 * @param time when the most recently read topic was read
 * @param clusterId that topic's cluster
 * @param topics by name
 * @param commits in those topics; the history sorts them by group, topic and partition
 * @param origins where and when each topic was read, by name
 * @param problems a sentence for each thing that could not be read, or that the history has lost
 */
public record Snapshot(
        Instant time,
        String clusterId,
        Map<String, TopicState> topics,
        List<Commit> commits,
        Map<String, Origin> origins,
        List<String> problems) {
    /**
     * Where and when a topic was read.
     *
     * @param time when its offsets were read
     * @param complete when its settings and all of its groups had last been read too; empty if they never were
     */
    public record Origin(String clusterId, Instant time, Optional<Instant> complete) {}

    /** A snapshot of which everything was read at once. */
    public Snapshot(Instant time, String clusterId, Map<String, TopicState> topics, List<Commit> commits) {
        this(
                time,
                clusterId,
                topics,
                commits,
                topics.keySet().stream()
                        .collect(Collectors.toMap(
                                topic -> topic, topic -> new Origin(clusterId, time, Optional.of(time)))),
                List.of());
    }

    /** When a topic was last read with its settings and all of its groups, if it ever was. */
    public Optional<Instant> lastComplete(String topic) {
        return Optional.ofNullable(origins.get(topic)).flatMap(Origin::complete);
    }
}
