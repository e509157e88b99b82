package io.backspool.gateway.internal.admin;

import static io.backspool.gateway.internal.protocol.Request.BROKER_ID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.clusterstate.internal.TopicState;
import io.backspool.gateway.internal.protocol.Api;
import io.backspool.gateway.internal.protocol.Request;
import io.backspool.internal.fetch.ServedArchive;
import io.backspool.internal.fetch.ServedTopic;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.internals.Topic;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeClusterResponseData;
import org.apache.kafka.common.message.DescribeClusterResponseData.DescribeClusterBroker;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData.DescribeConfigsResource;
import org.apache.kafka.common.message.DescribeConfigsResponseData;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResourceResult;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResult;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseBroker;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource;

/** Answers Metadata, DescribeCluster and DescribeConfigs: one broker that leads every served partition. Thread-safe. */
public final class ClusterDescription implements AutoCloseable {
    private static final String CLUSTER_ID = "backspool";

    /** How long after the start Metadata waits for the snapshots, which may add empty partitions and topics. */
    private static final long PATIENCE_MILLIS = 1000;

    private static final int DESCRIBING = 1 << AclOperation.DESCRIBE.code() | 1 << AclOperation.DESCRIBE_CONFIGS.code();
    private static final int READING = DESCRIBING | 1 << AclOperation.READ.code();
    private static final byte BROKER_ENDPOINTS = 1;
    private static final List<Integer> REPLICAS = List.of(BROKER_ID);
    private static final String BROKER_NAME = Integer.toString(BROKER_ID);
    private static final Map<String, String> BROKER_SETTINGS = Map.of(
            "broker.id",
            BROKER_NAME,
            "node.id",
            BROKER_NAME,
            "auto.create.topics.enable",
            "false",
            "delete.topic.enable",
            "false");

    private final ServedArchive served;
    private final SnapshotLoader loader;
    private final CompletableFuture<Map<String, TopicState>> snapshot;
    private final CompletableFuture<?> snapshotOrLate;

    /** Describes what is served of a query, and starts to read the archive's snapshots. */
    public ClusterDescription(
            Archive archive, Query query, ServedArchive served, ThreadFactory threads, Consumer<String> warnings) {
        this.served = served;
        loader = new SnapshotLoader(archive, served, query.generation().isEmpty(), threads, warnings);
        snapshot = loader.start();
        snapshotOrLate = snapshot.copy().completeOnTimeout(Map.of(), PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** The requests that it answers. */
    public List<Api> apis() {
        return List.of(
                new Api(ApiKeys.METADATA, 0, 13, request -> awaited(request).thenApply(done -> metadata(request))),
                new Api(ApiKeys.DESCRIBE_CLUSTER, 0, 2, request -> completedFuture(cluster(request))),
                new Api(
                        ApiKeys.DESCRIBE_CONFIGS,
                        1,
                        4,
                        request -> snapshot.thenApply(states -> configs(request, states))));
    }

    /** A client may give up on a topic that is called unknown, so that is not said before the snapshots are read. */
    private CompletableFuture<?> awaited(Request request) {
        List<MetadataRequestTopic> asked = ((MetadataRequestData) request.body()).topics();
        if (snapshot.isDone() || asked == null) {
            return snapshotOrLate;
        }
        Set<String> known = topics().keySet();
        return asked.stream().allMatch(topic -> known.contains(topic.name())) ? snapshotOrLate : snapshot;
    }

    private Map<String, ServedTopic> topics() {
        try {
            Map<String, ServedTopic> byName = new LinkedHashMap<>();
            served.topics().forEach(topic -> byName.put(topic.name(), topic));
            return byName;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private MetadataResponseData metadata(Request request) {
        MetadataRequestData asked = (MetadataRequestData) request.body();
        MetadataResponseData response =
                new MetadataResponseData().setClusterId(CLUSTER_ID).setControllerId(BROKER_ID);
        response.brokers()
                .add(new MetadataResponseBroker()
                        .setNodeId(BROKER_ID)
                        .setHost(request.brokerHost())
                        .setPort(request.brokerPort()));
        if (asked.includeClusterAuthorizedOperations()) {
            response.setClusterAuthorizedOperations(DESCRIBING);
        }
        Map<String, ServedTopic> topics = topics();
        if (asked.topics() == null || (request.version() == 0 && asked.topics().isEmpty())) {
            topics.values().forEach(topic -> response.topics().add(describe(topic, asked)));
            return response;
        }
        Map<Uuid, ServedTopic> byId = new HashMap<>();
        Set<Object> seen = new HashSet<>();
        for (MetadataRequestTopic wanted : asked.topics()) {
            // Java's admin client sends an empty name with an ID.
            boolean isNamed = wanted.name() != null && wanted.topicId().equals(Uuid.ZERO_UUID);
            if (!isNamed && byId.isEmpty()) {
                topics.values().forEach(topic -> byId.put(id(topic), topic));
            }
            if (seen.add(isNamed ? wanted.name() : wanted.topicId())) {
                ServedTopic topic = isNamed ? topics.get(wanted.name()) : byId.get(wanted.topicId());
                response.topics().add(topic == null ? unknown(wanted, isNamed, request) : describe(topic, asked));
            }
        }
        return response;
    }

    /** Leaders have no epoch, so that no client validates its position against the epochs in a broker's batches. */
    private static MetadataResponseTopic describe(ServedTopic topic, MetadataRequestData asked) {
        MetadataResponseTopic described = new MetadataResponseTopic()
                .setName(topic.name())
                .setTopicId(id(topic))
                .setIsInternal(Topic.isInternal(topic.name()));
        for (int partition = 0; partition < topic.partitions(); partition++) {
            described
                    .partitions()
                    .add(new MetadataResponsePartition()
                            .setPartitionIndex(partition)
                            .setLeaderId(BROKER_ID)
                            .setLeaderEpoch(-1)
                            .setReplicaNodes(REPLICAS)
                            .setIsrNodes(REPLICAS));
        }
        return asked.includeTopicAuthorizedOperations() ? described.setTopicAuthorizedOperations(READING) : described;
    }

    private static MetadataResponseTopic unknown(MetadataRequestTopic wanted, boolean isNamed, Request request) {
        if (isNamed) {
            Errors error =
                    Topic.isValid(wanted.name()) ? Errors.UNKNOWN_TOPIC_OR_PARTITION : Errors.INVALID_TOPIC_EXCEPTION;
            return new MetadataResponseTopic().setName(wanted.name()).setErrorCode(error.code());
        }
        return new MetadataResponseTopic()
                .setName(request.version() >= 12 ? null : "")
                .setTopicId(wanted.topicId())
                .setErrorCode(Errors.UNKNOWN_TOPIC_ID.code());
    }

    /** A topic with no recorded ID gets one from its name, since clients take a new ID for a recreated topic. */
    private static Uuid id(ServedTopic topic) {
        try {
            return topic.id().map(Uuid::fromString).orElseGet(() -> idOf(topic.name()));
        } catch (IllegalArgumentException e) {
            return idOf(topic.name());
        }
    }

    private static Uuid idOf(String name) {
        UUID hash = UUID.nameUUIDFromBytes(name.getBytes(UTF_8));
        // Kafka's tools would take an ID that prints with a leading dash for an option.
        return new Uuid(hash.getMostSignificantBits() & Long.MAX_VALUE, hash.getLeastSignificantBits());
    }

    private static DescribeClusterResponseData cluster(Request request) {
        DescribeClusterRequestData asked = (DescribeClusterRequestData) request.body();
        DescribeClusterResponseData response = new DescribeClusterResponseData();
        if (asked.endpointType() != BROKER_ENDPOINTS) {
            return response.setErrorCode(Errors.MISMATCHED_ENDPOINT_TYPE.code())
                    .setErrorMessage("A Backspool archive has no controller. Use --bootstrap-server.");
        }
        response.setClusterId(CLUSTER_ID)
                .setControllerId(BROKER_ID)
                .brokers()
                .add(new DescribeClusterBroker()
                        .setBrokerId(BROKER_ID)
                        .setHost(request.brokerHost())
                        .setPort(request.brokerPort()));
        return asked.includeClusterAuthorizedOperations()
                ? response.setClusterAuthorizedOperations(DESCRIBING)
                : response;
    }

    private DescribeConfigsResponseData configs(Request request, Map<String, TopicState> states) {
        Set<String> topics = topics().keySet();
        DescribeConfigsResponseData response = new DescribeConfigsResponseData();
        Set<String> seen = new HashSet<>();
        for (DescribeConfigsResource resource : ((DescribeConfigsRequestData) request.body()).resources()) {
            if (seen.add(resource.resourceType() + " " + resource.resourceName())) {
                response.results()
                        .add(configs(resource, topics, states)
                                .setResourceType(resource.resourceType())
                                .setResourceName(resource.resourceName()));
            }
        }
        return response;
    }

    private static DescribeConfigsResult configs(
            DescribeConfigsResource resource, Set<String> topics, Map<String, TopicState> states) {
        String name = resource.resourceName();
        ConfigResource.Type type = ConfigResource.Type.forId(resource.resourceType());
        if (type == ConfigResource.Type.TOPIC) {
            TopicState state = states.get(name);
            return topics.contains(name)
                    ? settings(resource, state == null ? Map.of() : state.config(), ConfigSource.TOPIC_CONFIG)
                    : failure(Errors.UNKNOWN_TOPIC_OR_PARTITION, "The archive serves no such topic.");
        }
        if (type == ConfigResource.Type.BROKER && (name.isEmpty() || name.equals(BROKER_NAME))) {
            return settings(resource, name.isEmpty() ? Map.of() : BROKER_SETTINGS, ConfigSource.STATIC_BROKER_CONFIG);
        }
        return failure(
                Errors.INVALID_REQUEST,
                "A Backspool archive has settings only for topics and broker " + BROKER_ID + ".");
    }

    private static DescribeConfigsResult settings(
            DescribeConfigsResource resource, Map<String, String> settings, ConfigSource source) {
        List<String> keys = Objects.requireNonNullElse(resource.configurationKeys(), List.of());
        DescribeConfigsResult result = new DescribeConfigsResult().setErrorMessage(null);
        new TreeMap<>(settings).forEach((name, value) -> {
            if (keys.isEmpty() || keys.contains(name)) {
                result.configs()
                        .add(new DescribeConfigsResourceResult()
                                .setName(name)
                                .setValue(value)
                                .setReadOnly(true)
                                .setConfigSource(source.id())
                                .setDocumentation(null));
            }
        });
        return result;
    }

    private static DescribeConfigsResult failure(Errors error, String message) {
        return new DescribeConfigsResult().setErrorCode(error.code()).setErrorMessage(message);
    }

    /** Stops reading the snapshots. */
    @Override
    public void close() {
        loader.close();
    }
}
