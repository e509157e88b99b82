package io.backspool.connect.internal;

import io.backspool.clusterstate.internal.ClusterConnection;
import io.backspool.clusterstate.internal.Poll;
import io.backspool.clusterstate.internal.TopicState;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.DescribeConsumerGroupsOptions;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;

/**
 * Looks for signs that {@code source.admin} names another cluster than the one that the task consumes from. Connect
 * does not tell a task its cluster's ID.
 */
final class SameClusterCheck {
    private static final int TIMEOUT_MILLIS = 15_000;

    private final SourceAdminConfig config;

    /** The partitions that lacked an archived offset at the last poll, with the first offset that each lacked. */
    private Map<TopicPartition, Long> lacked = Map.of();

    SameClusterCheck(SourceAdminConfig config) {
        this.config = config;
    }

    /** Whether the connector's group has members in this cluster, or may have for all that this user is told. */
    boolean hasOwnGroup(ClusterConnection cluster) throws IOException {
        Future<Map<String, ConsumerGroupDescription>> groups = cluster.admin()
                .describeConsumerGroups(
                        List.of(config.group()), new DescribeConsumerGroupsOptions().timeoutMs(TIMEOUT_MILLIS))
                .all();
        Throwable failure = ClusterConnection.failureOf(groups);
        if (failure instanceof GroupIdNotFoundException || failure instanceof AuthorizationException) {
            return failure instanceof AuthorizationException;
        }
        return cluster.await("describe the group " + config.group(), groups).values().stream()
                .anyMatch(group -> !group.members().isEmpty());
    }

    /** The failure for a cluster where {@link #hasOwnGroup} is false. */
    IOException lacksOwnGroup(ClusterConnection cluster) {
        return otherCluster(
                cluster,
                "the connector's group " + config.group() + " has no members there. If the worker gives the group"
                        + " another name, set " + SourceAdminConfig.GROUP_ID + " to that.");
    }

    /**
     * Fails if records keep arriving that the cluster does not have. One such offset may be from a deleted topic.
     *
     * @param archived the last offsets that the task had appended before the poll began
     */
    void checkOffsets(ClusterConnection cluster, Poll poll, Map<TopicPartition, Long> archived) throws IOException {
        Map<TopicPartition, Long> before = lacked;
        Map<TopicPartition, Long> now = new HashMap<>();
        archived.forEach((id, offset) -> {
            if (lacks(poll, id, offset)) {
                now.put(id, before.getOrDefault(id, offset));
            }
        });
        lacked = now;
        for (Map.Entry<TopicPartition, Long> first : now.entrySet()) {
            Long offset = archived.get(first.getKey());
            if (offset != null && offset > first.getValue()) {
                throw otherCluster(
                        cluster,
                        "the task has received offset " + offset + " of " + first.getKey() + ", which is not there.");
            }
        }
    }

    private boolean lacks(Poll poll, TopicPartition id, long offset) {
        TopicState topic = poll.snapshot().topics().get(id.topic());
        if (topic == null) {
            return poll.missingTopics().contains(id.topic());
        }
        return id.partition() >= topic.partitions().size()
                || (config.readsCommitted()
                        && topic.partitions().get(id.partition()).lastStable() <= offset);
    }

    private static IOException otherCluster(ClusterConnection cluster, String evidence) {
        return new IOException(SourceAdminConfig.SERVERS + " seems to name another cluster than the one that the worker"
                + " consumes from. It leads to " + cluster.description() + ", and " + evidence);
    }
}
