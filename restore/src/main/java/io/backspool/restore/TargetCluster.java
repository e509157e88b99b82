package io.backspool.restore;

import static io.backspool.clusterstate.internal.ClusterConnection.failureOf;
import static java.util.Objects.requireNonNull;

import io.backspool.clusterstate.internal.ClientSettings;
import io.backspool.clusterstate.internal.ClusterConnection;
import io.backspool.text.internal.HumanFormat;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConfigEntry.ConfigSource;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** The cluster that a restore sends to, as its Admin client shows it. */
final class TargetCluster implements AutoCloseable {
    private static final Duration NEW_TOPIC_PATIENCE = Duration.ofSeconds(60);
    private static final Duration READ_PATIENCE = Duration.ofSeconds(60);
    private static final Duration SETTINGS_PATIENCE = Duration.ofSeconds(5);
    private static final Duration NEW_TOPIC_POLL = Duration.ofMillis(50);
    private static final ClientSettings.Purpose PURPOSE = new ClientSettings.Purpose(
            "backspool-restore",
            "A restore needs Describe, DescribeConfigs and Write on its topics, Create for a missing one, and Read to resume or to recover from an outage.");

    private final ClusterConnection connection;
    private final ClientSettings settings;
    private final Consumer<String> warnings;
    private final Admin admin;
    private int brokers;

    TargetCluster(ClusterConnection connection, Consumer<String> warnings) {
        this.connection = connection;
        this.warnings = warnings;
        settings = connection.settings();
        admin = connection.admin();
    }

    /** Reaches the cluster, or fails within seconds. */
    static TargetCluster connect(RestoreRequest request, Consumer<String> warnings) throws IOException {
        ClientSettings settings =
                new ClientSettings(request.bootstrapServers, request.clientConfig, request.clientConfigName, PURPOSE);
        ProducerSettings.check(settings);
        return new TargetCluster(ClusterConnection.open(settings), warnings);
    }

    String addresses() {
        return connection.addresses();
    }

    void warn(String message) {
        warnings.accept(message);
    }

    String description() {
        return connection.description();
    }

    /** Asks a reader of the targets something, and puts its failure into words. */
    <T> T read(Function<TargetReader, T> question) throws IOException {
        try (TargetReader reader = new TargetReader(this, READ_PATIENCE)) {
            return question.apply(reader);
        } catch (KafkaException e) {
            throw new IOException("Cannot read the topics' last records: " + settings.explain(e));
        }
    }

    ClientSettings settings() {
        return settings;
    }

    /** Those of these topics that exist. */
    Map<String, TargetTopic> existing(Set<String> names) throws IOException {
        Map<String, Integer> sizes = new HashMap<>();
        for (var answer : admin.describeTopics(names).topicNameValues().entrySet()) {
            if (!(failureOf(answer.getValue()) instanceof UnknownTopicOrPartitionException)) {
                TopicDescription topic =
                        connection.await("look up the topic '" + answer.getKey() + "'", answer.getValue());
                sizes.put(topic.name(), topic.partitions().size());
            }
        }
        Map<String, List<Long>> starts = offsets(sizes, OffsetSpec.earliest());
        Map<String, List<Long>> ends = offsets(sizes, OffsetSpec.latest());
        List<ConfigResource> topics = sizes.keySet().stream()
                .map(name -> new ConfigResource(ConfigResource.Type.TOPIC, name))
                .toList();
        Map<String, TargetTopic> targets = new HashMap<>();
        for (var answer : admin.describeConfigs(topics).values().entrySet()) {
            String name = answer.getKey().name();
            Config config = connection.await("read the settings of " + name, answer.getValue());
            targets.put(
                    name,
                    new TargetTopic(
                            name,
                            true,
                            requireNonNull(starts.get(name)),
                            requireNonNull(ends.get(name)),
                            toMap(config, entry -> true),
                            toMap(config, entry -> entry.source() == ConfigSource.DYNAMIC_TOPIC_CONFIG)));
        }
        return targets;
    }

    private Map<String, List<Long>> offsets(Map<String, Integer> sizes, OffsetSpec which) throws IOException {
        var found = connection.await(
                "read the topics' offsets",
                admin.listOffsets(eachPartition(sizes, which)).all());
        Map<String, List<Long>> offsets = new HashMap<>();
        sizes.forEach((topic, size) -> offsets.put(
                topic,
                IntStream.range(0, size)
                        .mapToObj(partition -> requireNonNull(found.get(new TopicPartition(topic, partition)))
                                .offset())
                        .toList()));
        return offsets;
    }

    private static Map<TopicPartition, OffsetSpec> eachPartition(Map<String, Integer> sizes, OffsetSpec which) {
        Map<TopicPartition, OffsetSpec> request = new HashMap<>();
        sizes.forEach((topic, size) -> IntStream.range(0, size)
                .forEach(partition -> request.put(new TopicPartition(topic, partition), which)));
        return request;
    }

    /** The topic as the cluster would create it. Nothing is created. */
    TargetTopic preview(NewTopic topic) throws IOException {
        CreateTopicsResult answer = admin.createTopics(List.of(topic), new CreateTopicsOptions().validateOnly(true));
        Config config = connection.await(
                "create " + topic.name() + " with " + HumanFormat.count(topic.numPartitions(), "partition"),
                answer.config(topic.name()));
        // Redpanda answers with the cluster's defaults, whatever was asked for.
        Map<String, String> values = toMap(config, entry -> true);
        values.putAll(topic.configs());
        return TargetTopic.missing(topic.name(), topic.numPartitions(), values);
    }

    /** Creates topics, and waits for every partition's leader, so that a paced restore does not start behind. */
    void create(List<NewTopic> topics) throws IOException {
        // One at a time, as they were previewed: a controller limits the partitions that one request creates.
        for (NewTopic topic : topics) {
            connection.await(
                    "create " + topic.name(), admin.createTopics(List.of(topic)).topicId(topic.name()));
        }
        var partitions = eachPartition(
                topics.stream().collect(Collectors.toMap(NewTopic::name, NewTopic::numPartitions)),
                OffsetSpec.latest());
        long deadline = System.nanoTime() + NEW_TOPIC_PATIENCE.toNanos();
        while (failureOf(admin.listOffsets(partitions).all()) != null && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(NEW_TOPIC_POLL.toNanos());
        }
        connection.await("reach the new topics", admin.listOffsets(partitions).all());
    }

    /** Changes topics' settings, each topic's at once; an empty value removes one. Returns why any were not changed. */
    SortedMap<String, String> alter(Map<String, Map<String, Optional<String>>> changes) throws IOException {
        Map<String, Future<Void>> answers = new HashMap<>();
        // A request for each, since a controller limits what one request changes.
        changes.forEach((topic, values) -> {
            List<AlterConfigOp> steps = new ArrayList<>();
            values.forEach((name, value) -> steps.add(new AlterConfigOp(
                    new ConfigEntry(name, value.orElse(null)), value.isPresent() ? OpType.SET : OpType.DELETE)));
            ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
            answers.put(
                    topic,
                    admin.incrementalAlterConfigs(Map.of(resource, steps)).all());
        });
        SortedMap<String, String> failures = new TreeMap<>();
        for (var answer : answers.entrySet()) {
            Throwable failure = failureOf(answer.getValue());
            if (failure != null) {
                failures.put(
                        answer.getKey(),
                        failure instanceof AuthorizationException
                                ? "That needs the ACL AlterConfigs on the topic."
                                : settings.explain(failure));
            }
        }
        Map<String, Map<String, Optional<String>>> accepted = new HashMap<>(changes);
        accepted.keySet().removeAll(failures.keySet());
        awaitSettings(accepted);
        return failures;
    }

    /** A broker learns of a change a moment after the controller, and an application may look as soon as it starts. */
    private void awaitSettings(Map<String, Map<String, Optional<String>>> changes) throws IOException {
        long deadline = System.nanoTime() + SETTINGS_PATIENCE.toNanos();
        while (!changes.isEmpty() && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(NEW_TOPIC_POLL.toNanos());
            Map<String, TargetTopic> now = existing(changes.keySet());
            changes.entrySet().removeIf(change -> {
                TargetTopic topic = now.get(change.getKey());
                return topic == null
                        || change.getValue().entrySet().stream()
                                .allMatch(setting -> setting.getValue()
                                        .equals(Optional.ofNullable(topic.own().get(setting.getKey()))));
            });
        }
    }

    /** How many brokers can take a replica. */
    int brokers() throws IOException {
        if (brokers == 0) {
            brokers = connection
                    .await("count the brokers", admin.describeCluster().nodes())
                    .size();
        }
        return brokers;
    }

    TargetGroups groups() {
        return new TargetGroups(connection);
    }

    /** Fails if a topic is no longer as it was found. */
    void checkUnchanged(List<TargetTopic> targets) throws IOException {
        var ends = offsets(
                targets.stream().collect(Collectors.toMap(TargetTopic::name, TargetTopic::partitions)),
                OffsetSpec.latest());
        for (TargetTopic target : targets) {
            if (!target.ends().equals(ends.get(target.name()))) {
                throw new RestoreRefusedException(List.of(new RestoreRefusal.ConcurrentWriter(target.name())));
            }
        }
    }

    private static Map<String, String> toMap(Config config, Predicate<ConfigEntry> which) {
        Map<String, String> values = new HashMap<>();
        config.entries().stream()
                .filter(entry -> entry.value() != null && which.test(entry))
                .forEach(entry -> values.put(entry.name(), entry.value()));
        return values;
    }

    @Override
    public void close() {
        connection.close();
    }
}
