package io.backspool.clusterstate.internal;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeClusterResult;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Asks a cluster for snapshots, in a few requests for each broker. It works with the clients of Kafka 3.9 and later.
 * One thread uses it at a time.
 */
public final class SnapshotPoller implements AutoCloseable {
    /** What the clients of a poller are for. */
    public static final ClientSettings.Purpose PURPOSE = new ClientSettings.Purpose(
            "backspool-snapshots",
            "A snapshot needs Describe, DescribeConfigs and Read on the topics, and Describe on the groups.");

    private static final Duration TRANSACTION_PATIENCE = Duration.ofSeconds(3);

    private final ClusterConnection cluster;
    private final InstantSource clock;
    private final OffsetsProbe probe;
    private final @Nullable Integer timeout;

    /** The groups that the last poll could not read, or found with commits. */
    private Set<String> seenGroups = Set.of();

    /** A poller of a cluster, which stays open when the poller closes. */
    public SnapshotPoller(ClusterConnection cluster, InstantSource clock) {
        this.cluster = cluster;
        this.clock = clock;
        probe = new OffsetsProbe(cluster);
        timeout = Failures.timeoutMillis(cluster.settings());
    }

    /** The names of the topics that the cluster shows, without its internal ones. */
    public Set<String> listTopics() throws IOException {
        return cluster.await(
                "list the topics",
                cluster.admin()
                        .listTopics(new ListTopicsOptions().timeoutMs(timeout))
                        .names());
    }

    /**
     * Reads some topics, and all groups' commits in them.
     *
     * @param leftOut groups that are not read
     * @param knownGroups groups to ask for even if the cluster does not list them
     * @throws IOException if the cluster does not answer at all; any other failure makes the poll partial
     */
    public Poll poll(Collection<String> topics, Set<String> leftOut, Set<String> knownGroups) throws IOException {
        // Another cluster may have taken over the address since the last poll.
        DescribeClusterResult identity = cluster.admin()
                .describeCluster(new DescribeClusterOptions()
                        .includeAuthorizedOperations(true)
                        .timeoutMs(timeout));
        String action = "reach " + cluster.settings().bootstrapServers();
        String clusterId = cluster.await(action, identity.clusterId());
        Set<AclOperation> allowed = cluster.await(action, identity.authorizedOperations());

        List<String> problems = new ArrayList<>();
        Set<String> missing = new TreeSet<>();
        Map<String, TopicDescription> described = describe(topics, missing, problems);
        Map<String, Map<String, String>> configs = configs(described.keySet(), problems);

        // The groups come before the offsets. An archive that has reached those offsets then holds all that an
        // application had written when it made its commit.
        GroupPoller groups = new GroupPoller(cluster);
        Set<String> known = new HashSet<>(knownGroups);
        known.addAll(seenGroups);
        groups.poll(described, known, leftOut, allowed == null || allowed.contains(AclOperation.DESCRIBE));
        checkCoordinators(groups.problems);
        problems.addAll(groups.problems);
        seenGroups = new HashSet<>(groups.unread);
        groups.commits.forEach(commit -> seenGroups.add(commit.group()));
        Instant time = clock.instant().truncatedTo(ChronoUnit.MILLIS);

        OffsetsProbe.Result offsets = probe.read(described.values(), TRANSACTION_PATIENCE);
        problems.addAll(offsets.problems());

        // Kafka deletes a topic's commits with it, so what was read counts only if the topic outlived the poll.
        Map<String, String> ids = idsOf(describe(described.keySet(), missing, problems));
        Map<String, TopicState> states = states(described, ids, configs, offsets, problems);
        Set<String> unreadConfigs = new TreeSet<>(states.keySet());
        unreadConfigs.removeAll(configs.keySet());
        boolean allGroups = groups.problems.isEmpty();
        Map<String, Snapshot.Origin> origins = new TreeMap<>();
        for (String name : states.keySet()) {
            boolean complete = allGroups && configs.containsKey(name);
            origins.put(name, new Snapshot.Origin(clusterId, time, complete ? Optional.of(time) : Optional.empty()));
        }
        groups.commits.removeIf(commit -> !states.containsKey(commit.topic()));
        groups.warnings.addAll(offsets.warnings());
        return new Poll(
                new Snapshot(time, clusterId, states, groups.commits, origins, List.copyOf(problems)),
                missing,
                unreadConfigs,
                new Poll.Groups(allGroups, groups.read),
                groups.warnings);
    }

    /** The topics that have kept their IDs, and of which every partition has answered. */
    private static Map<String, TopicState> states(
            Map<String, TopicDescription> described,
            Map<String, String> ids,
            Map<String, Map<String, String>> configs,
            OffsetsProbe.Result offsets,
            List<String> problems) {
        Map<String, TopicState> states = new TreeMap<>();
        described.forEach((name, topic) -> {
            String id = OffsetsProbe.idOf(topic);
            List<TopicState.Offsets> partitions = IntStream.range(
                            0, topic.partitions().size())
                    .mapToObj(partition -> offsets.offsets().get(new TopicPartition(name, partition)))
                    .filter(Objects::nonNull)
                    .toList();
            if (!ids.getOrDefault(name, id).equals(id)) {
                problems.add("The topic " + name + " was recreated while it was being read.");
            } else if (ids.containsKey(name)
                    && partitions.size() == topic.partitions().size()) {
                // A partition that is being moved has its old and its new replicas.
                int replicas = topic.partitions().stream()
                        .mapToInt(partition -> partition.replicas().size())
                        .min()
                        .orElse(1);
                states.put(name, new TopicState(id, replicas, configs.getOrDefault(name, Map.of()), partitions));
            }
        });
        return states;
    }

    private Map<String, TopicDescription> describe(
            Collection<String> topics, Set<String> missing, List<String> problems) throws IOException {
        Map<String, TopicDescription> described = new TreeMap<>();
        Failures failures = new Failures(cluster.settings(), "describe", "topic");
        for (Map.Entry<String, KafkaFuture<TopicDescription>> answer :
                askAbout(topics).entrySet()) {
            // A broker answers so only to those who may describe the topic.
            if (ClusterConnection.failureOf(answer.getValue()) instanceof UnknownTopicOrPartitionException) {
                missing.add(answer.getKey());
            } else {
                TopicDescription topic = failures.await(answer.getKey(), answer.getValue());
                if (topic != null) {
                    described.put(answer.getKey(), topic);
                }
            }
        }
        problems.addAll(failures.sentences());
        return described;
    }

    private Map<String, KafkaFuture<TopicDescription>> askAbout(Collection<String> topics) {
        // To some brokers, a request that names no topic asks for all.
        return topics.isEmpty()
                ? Map.of()
                : cluster.admin()
                        .describeTopics(Set.copyOf(topics), new DescribeTopicsOptions().timeoutMs(timeout))
                        .topicNameValues();
    }

    private static Map<String, String> idsOf(Map<String, TopicDescription> topics) {
        Map<String, String> ids = new TreeMap<>();
        topics.forEach((name, topic) -> ids.put(name, OffsetsProbe.idOf(topic)));
        return ids;
    }

    /** No broker lists the groups of a coordinator that is away. Where the cluster hides this topic, that goes unseen. */
    private void checkCoordinators(List<String> problems) throws IOException {
        for (TopicDescription topic : describe(Set.of(ConsumerOffsetsFormat.TOPIC), new HashSet<>(), new ArrayList<>())
                .values()) {
            if (topic.partitions().stream()
                    .anyMatch(info -> info.leader() == null || info.leader().isEmpty())) {
                problems.add(
                        "Cannot list all groups: a partition of " + ConsumerOffsetsFormat.TOPIC + " has no leader.");
            }
        }
    }

    private Map<String, Map<String, String>> configs(Set<String> topics, List<String> problems) throws IOException {
        Map<String, Map<String, String>> configs = new HashMap<>();
        Failures failures = new Failures(cluster.settings(), "read the settings of", "topic");
        List<ConfigResource> resources = topics.stream()
                .map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic))
                .toList();
        for (Map.Entry<ConfigResource, KafkaFuture<Config>> answer : cluster.admin()
                .describeConfigs(resources, new DescribeConfigsOptions().timeoutMs(timeout))
                .values()
                .entrySet()) {
            Config config = failures.await(answer.getKey().name(), answer.getValue());
            if (config != null) {
                Map<String, String> own = new TreeMap<>();
                config.entries().stream()
                        .filter(entry -> entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG
                                && !entry.isSensitive()
                                && entry.value() != null)
                        .forEach(entry -> own.put(entry.name(), entry.value()));
                configs.put(answer.getKey().name(), own);
            }
        }
        problems.addAll(failures.sentences());
        return configs;
    }

    @Override
    public void close() {
        probe.close();
    }
}
