package io.backspool.restore;

import static java.util.Objects.requireNonNull;

import io.backspool.model.BadInputException;
import io.backspool.text.internal.HumanFormat;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeClusterResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** The cluster that a restore sends to, as its Admin client shows it. */
final class TargetCluster implements AutoCloseable {
    private static final int FIRST_ANSWER_MILLIS = 5000;
    private static final int REQUEST_MILLIS = 30_000;
    private static final Duration NEW_TOPIC_PATIENCE = Duration.ofSeconds(60);
    private static final Duration READ_PATIENCE = Duration.ofSeconds(60);
    private static final Duration NEW_TOPIC_POLL = Duration.ofMillis(50);
    private static final Set<Class<?>> USERS_MISTAKES = Set.of(
            PolicyViolationException.class,
            InvalidTopicException.class,
            InvalidConfigurationException.class,
            InvalidReplicationFactorException.class);

    private final ClientSettings settings;
    private final Consumer<String> warnings;
    private final Admin admin;
    private String description = "";
    private String addresses = "";

    private TargetCluster(RestoreRequest request, Consumer<String> warnings) {
        settings = new ClientSettings(request);
        this.warnings = warnings;
        ProducerSettings.check(settings);
        // The client refuses a request's timeout that is longer than the call's, even if it is its own default.
        long requestMillis = Math.min(
                REQUEST_MILLIS, settings.number("default.api.timeout.ms").orElse(REQUEST_MILLIS));
        admin = settings.client(Map.of("request.timeout.ms", (int) requestMillis), Map.of(), Admin::create);
    }

    /** Reaches the cluster, or fails within seconds. */
    static TargetCluster connect(RestoreRequest request, Consumer<String> warnings) throws IOException {
        TargetCluster cluster = new TargetCluster(request, warnings);
        try {
            cluster.identify();
            return cluster;
        } catch (IOException | RuntimeException e) {
            cluster.close();
            throw e;
        }
    }

    private void identify() throws IOException {
        String servers = settings.bootstrapServers();
        DescribeClusterResult answer = admin.describeCluster(new DescribeClusterOptions()
                .timeoutMs(settings.has("default.api.timeout.ms") ? null : FIRST_ANSWER_MILLIS));
        if (failureOf(answer.clusterId()) instanceof TimeoutException) {
            throw new IOException("No broker answers at " + servers + ". Check the address and the broker's"
                    + " advertised.listeners"
                    + (settings.has("security.protocol")
                            ? ", and security.protocol and sasl.mechanism in " + settings.name() + "."
                            : "; if it needs TLS or SASL, give security.protocol in " + settings.name() + "."));
        }
        String id = await("connect to " + servers, answer.clusterId());
        Collection<Node> brokers = await("connect to " + servers, answer.nodes());
        description = id + " at " + servers + " (" + HumanFormat.count(brokers.size(), "broker") + ")";
        addresses = servers + "," + addresses(brokers);
    }

    /** The given addresses and those of all brokers, for clients that start when some broker has failed. */
    String addresses() {
        return addresses;
    }

    static String addresses(Collection<Node> brokers) {
        return brokers.stream()
                .map(node -> (node.host().contains(":") ? "[" + node.host() + "]" : node.host()) + ":" + node.port())
                .distinct()
                .collect(Collectors.joining(","));
    }

    void warn(String message) {
        warnings.accept(message);
    }

    String description() {
        return description;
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
                TopicDescription topic = await("look up the topic '" + answer.getKey() + "'", answer.getValue());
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
            Config config = await("read the settings of " + name, answer.getValue());
            targets.put(
                    name,
                    new TargetTopic(
                            name,
                            true,
                            requireNonNull(starts.get(name)),
                            requireNonNull(ends.get(name)),
                            toMap(config)));
        }
        return targets;
    }

    private Map<String, List<Long>> offsets(Map<String, Integer> sizes, OffsetSpec which) throws IOException {
        var found = await(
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
        Config config = await(
                "create " + topic.name() + " with " + HumanFormat.count(topic.numPartitions(), "partition"),
                answer.config(topic.name()));
        // Redpanda answers with the cluster's defaults, whatever was asked for.
        Map<String, String> values = toMap(config);
        values.putAll(topic.configs());
        return TargetTopic.missing(topic.name(), topic.numPartitions(), values);
    }

    /** Creates topics, and waits for every partition's leader, so that a paced restore does not start behind. */
    void create(List<NewTopic> topics) throws IOException {
        // One at a time, as they were previewed: a controller limits the partitions that one request creates.
        for (NewTopic topic : topics) {
            await("create " + topic.name(), admin.createTopics(List.of(topic)).topicId(topic.name()));
        }
        var partitions = eachPartition(
                topics.stream().collect(Collectors.toMap(NewTopic::name, NewTopic::numPartitions)),
                OffsetSpec.latest());
        long deadline = System.nanoTime() + NEW_TOPIC_PATIENCE.toNanos();
        while (failureOf(admin.listOffsets(partitions).all()) != null && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(NEW_TOPIC_POLL.toNanos());
        }
        await("reach the new topics", admin.listOffsets(partitions).all());
    }

    /** Fails if a topic is no longer as it was found. */
    void checkUnchanged(List<TargetTopic> targets) throws IOException {
        var ends = offsets(
                targets.stream().collect(Collectors.toMap(TargetTopic::name, TargetTopic::partitions)),
                OffsetSpec.latest());
        for (TargetTopic target : targets) {
            if (!target.ends().equals(ends.get(target.name()))) {
                throw new RestoreRefusedException(List.of(new Refusal.ConcurrentWriter(target.name())));
            }
        }
    }

    private static Map<String, String> toMap(Config config) {
        Map<String, String> values = new HashMap<>();
        config.entries().stream()
                .filter(entry -> entry.value() != null)
                .forEach(entry -> values.put(entry.name(), entry.value()));
        return values;
    }

    private <T> T await(String action, Future<T> answer) throws IOException {
        try {
            return answer.get();
        } catch (InterruptedException e) {
            throw interrupted();
        } catch (ExecutionException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            String message = "Cannot " + action + ": " + settings.explain(cause);
            if (USERS_MISTAKES.contains(cause.getClass())) {
                throw new BadInputException(message);
            }
            throw new IOException(message);
        }
    }

    private static @Nullable Throwable failureOf(Future<?> answer) throws InterruptedIOException {
        try {
            answer.get();
            return null;
        } catch (InterruptedException e) {
            throw interrupted();
        } catch (ExecutionException e) {
            return e.getCause();
        }
    }

    private static InterruptedIOException interrupted() {
        Thread.currentThread().interrupt();
        return new InterruptedIOException("The restore was interrupted.");
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
