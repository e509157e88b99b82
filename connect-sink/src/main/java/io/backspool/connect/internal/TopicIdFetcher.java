package io.backspool.connect.internal;

import io.backspool.clusterstate.internal.ClientSettings;
import io.backspool.clusterstate.internal.ClusterConnection;
import io.backspool.clusterstate.internal.OffsetsProbe;
import java.io.IOException;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Answers a task's {@link TopicIdLookups} from the cluster, on the thread that runs it. */
final class TopicIdFetcher implements TopicIdLookups.Source, SourceAdmin.Job {
    private static final int TIMEOUT_MILLIS = 15_000;

    private record Lookup(Set<String> topics, CompletableFuture<Map<String, String>> answer) {}

    private final ClientSettings settings;
    private final InstantSource clock;
    private final SameClusterCheck sameCluster;
    private final JobFailures failures;
    private final BlockingQueue<Lookup> lookups = new LinkedBlockingQueue<>();
    private volatile boolean stopped;
    private @Nullable ClusterConnection connection;
    private @Nullable IntervalTimer backoff;

    /** The IDs that came from a cluster with the connector's group in it. */
    private Map<String, String> trusted = Map.of();

    TopicIdFetcher(SourceAdminConfig config, InstantSource clock) {
        this.clock = clock;
        settings = config.newClient();
        sameCluster = new SameClusterCheck(config);
        failures = new JobFailures("Lookups of topic IDs", settings, clock);
    }

    @Override
    public Future<Map<String, String>> topicIds(Set<String> topics) {
        Lookup lookup = new Lookup(topics, new CompletableFuture<>());
        lookups.add(lookup);
        return lookup.answer();
    }

    @Override
    public void run() {
        try {
            // The task waits for its first lookup, so the client starts while the consumer joins its group.
            answer(new Lookup(Set.of(), new CompletableFuture<>()));
            while (!stopped) {
                answer(lookups.take());
            }
        } catch (InterruptedException e) {
            stopped = true;
        } finally {
            // Kafka's clients do not close in good order on an interrupted thread.
            Thread.interrupted();
            disconnect();
        }
    }

    private void answer(Lookup lookup) {
        try {
            if (backoff == null || backoff.resetIfExpired(clock.millis())) {
                backoff = null;
                connection = connection == null ? ClusterConnection.open(settings) : connection;
                if (!lookup.topics().isEmpty()) {
                    lookup.answer().complete(fetch(connection, lookup.topics()));
                }
            }
        } catch (IOException | RuntimeException | LinkageError e) {
            if (!stopped) {
                backoff = new IntervalTimer(clock.millis(), failures.failed(e));
                // A client that has lost its cluster would go on logging.
                disconnect();
            }
        } finally {
            lookup.answer().completeExceptionally(new IOException("The cluster has not answered."));
        }
    }

    private Map<String, String> fetch(ClusterConnection cluster, Set<String> topics) throws IOException {
        Map<String, KafkaFuture<TopicDescription>> answers = cluster.admin()
                .describeTopics(topics, new DescribeTopicsOptions().timeoutMs(TIMEOUT_MILLIS))
                .topicNameValues();
        Map<String, String> ids = new HashMap<>();
        String denied = null;
        for (Map.Entry<String, KafkaFuture<TopicDescription>> answer : answers.entrySet()) {
            Throwable failure = ClusterConnection.failureOf(answer.getValue());
            if (failure instanceof AuthorizationException) {
                denied = "Cannot describe " + answer.getKey() + ": " + settings.explain(failure);
            } else if (!(failure instanceof UnknownTopicOrPartitionException)) {
                String id = OffsetsProbe.idOf(cluster.await("describe " + answer.getKey(), answer.getValue()));
                if (!id.isEmpty()) {
                    ids.put(answer.getKey(), id);
                }
            }
        }
        // Another cluster's ID would start a false generation.
        if (!ids.equals(trusted) && !sameCluster.hasOwnGroup(cluster)) {
            throw sameCluster.lacksOwnGroup(cluster);
        }
        trusted = ids;
        if (denied == null) {
            failures.succeeded();
        } else {
            failures.report("are incomplete", denied);
        }
        return ids;
    }

    private void disconnect() {
        if (connection != null) {
            connection.close();
            connection = null;
        }
    }

    @Override
    public void stop() {
        stopped = true;
    }

    long failures() {
        return failures.count();
    }
}
