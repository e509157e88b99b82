package io.backspool.clusterstate.internal;

import java.util.List;

/**
 * Where the groups stood at one time. Both lists of positions are sorted by group, topic and partition.
 *
 * @param deleted the last commit in each partition where Kafka had dropped the group's position by then, as it does when
 *     a topic or a group is deleted, and when offsets expire
 * @param problems why the answer may be incomplete
 * @param warnings what else a user should know
 */
public record GroupPositions(
        List<GroupPosition> current, List<GroupPosition> deleted, List<String> problems, List<String> warnings) {}
