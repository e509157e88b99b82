package io.backspool.clusterstate.internal;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsResult;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.clients.admin.ListGroupsResult;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;

/** Reads every group's commits in some topics, once, for {@link SnapshotPoller}. */
final class GroupPoller {
    /** This many groups share a request to each coordinator. Their answers are in memory together. */
    private static final int BATCH = 250;

    /** No one has such a group, so only a principal that may describe any group may describe this one. */
    private static final String ANY_GROUP = "__backspool_any_group";

    private final ClusterConnection cluster;
    private final Failures failures;

    final List<Commit> commits = new ArrayList<>();
    final Set<String> read = new HashSet<>();
    final Set<String> unread = new HashSet<>();
    final List<String> problems = new ArrayList<>();
    final List<String> warnings = new ArrayList<>();

    GroupPoller(ClusterConnection cluster) {
        this.cluster = cluster;
        failures = new Failures(cluster.settings(), "read the commits of", "group");
    }

    /**
     * Polls the listed groups and the known ones. A listing silently omits a group whose coordinator is away or that
     * an ACL hides, but asking for that group fails, while a deleted one answers with no commits.
     */
    void poll(Map<String, TopicDescription> topics, Set<String> known, Set<String> leftOut, boolean listsAll)
            throws IOException {
        Set<String> groups = new TreeSet<>(list());
        groups.removeAll(leftOut);
        if (!listsAll && ClusterConnection.failureOf(ask(List.of(ANY_GROUP)).all()) instanceof AuthorizationException) {
            (groups.isEmpty() ? problems : warnings)
                    .add("The cluster lists " + (groups.isEmpty() ? "no group" : "only some groups") + " to this user."
                            + " To include a group, allow Describe on it.");
        }
        groups.addAll(known);
        groups.removeAll(leftOut);
        List<String> all = List.copyOf(groups);
        Map<String, String> ids = new HashMap<>();
        topics.forEach((name, topic) -> ids.put(name, OffsetsProbe.idOf(topic)));
        for (int from = 0; from < all.size(); from += BATCH) {
            List<String> batch = all.subList(from, Math.min(all.size(), from + BATCH));
            ListConsumerGroupOffsetsResult answer = ask(batch);
            for (String group : batch) {
                KafkaFuture<Map<TopicPartition, OffsetAndMetadata>> offsets =
                        answer.partitionsToOffsetAndMetadata(group);
                Map<TopicPartition, OffsetAndMetadata> found =
                        ClusterConnection.failureOf(offsets) instanceof GroupIdNotFoundException
                                ? Map.of()
                                : failures.await(group, offsets);
                (found == null ? unread : read).add(group);
                if (found != null) {
                    add(group, found, topics, ids);
                }
            }
        }
        problems.addAll(failures.sentences());
    }

    private void add(
            String group,
            Map<TopicPartition, OffsetAndMetadata> offsets,
            Map<String, TopicDescription> topics,
            Map<String, String> ids) {
        offsets.forEach((partition, commit) -> {
            TopicDescription topic = topics.get(partition.topic());
            if (commit != null
                    && topic != null
                    && partition.partition() < topic.partitions().size()) {
                commits.add(new Commit(
                        group,
                        topic.name(),
                        partition.partition(),
                        commit.offset(),
                        // Most have none, and then share one string.
                        commit.metadata().isEmpty() ? "" : commit.metadata(),
                        ids.getOrDefault(topic.name(), "")));
            }
        });
    }

    /** Naming no partitions asks for all, and keeps the request small. */
    private ListConsumerGroupOffsetsResult ask(List<String> groups) {
        Map<String, ListConsumerGroupOffsetsSpec> specs = new HashMap<>();
        groups.forEach(group -> specs.put(group, new ListConsumerGroupOffsetsSpec()));
        return cluster.admin()
                .listConsumerGroupOffsets(
                        specs,
                        new ListConsumerGroupOffsetsOptions().timeoutMs(Failures.timeoutMillis(cluster.settings())));
    }

    private List<String> list() throws IOException {
        try {
            return listAllKinds();
        } catch (NoSuchMethodError | NoClassDefFoundError e) {
            return listConsumerGroups();
        }
    }

    /** Only this call shows the groups of Kafka Streams' own protocol, and a 3.9 worker's client lacks it. */
    private List<String> listAllKinds() throws IOException {
        ListGroupsOptions options = new ListGroupsOptions();
        options.timeoutMs(Failures.timeoutMillis(cluster.settings()));
        ListGroupsResult answer = cluster.admin().listGroups(options);
        report(cluster.await("list the groups", answer.errors()));
        return cluster.await("list the groups", answer.valid()).stream()
                .filter(group -> !group.protocol().equals("share"))
                .map(group -> group.groupId())
                .toList();
    }

    @SuppressWarnings({"deprecation", "removal"})
    private List<String> listConsumerGroups() throws IOException {
        var options = new org.apache.kafka.clients.admin.ListConsumerGroupsOptions();
        options.timeoutMs(Failures.timeoutMillis(cluster.settings()));
        var answer = cluster.admin().listConsumerGroups(options);
        report(cluster.await("list the groups", answer.errors()));
        return cluster.await("list the groups", answer.valid()).stream()
                .map(group -> group.groupId())
                .toList();
    }

    private void report(Collection<Throwable> errors) {
        errors.stream()
                .map(error -> "Cannot list all groups: " + Failures.reason(cluster.settings(), error))
                .distinct()
                .forEach(problems::add);
    }
}
