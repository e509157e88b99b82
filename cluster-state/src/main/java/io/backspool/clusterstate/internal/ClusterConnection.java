package io.backspool.clusterstate.internal;

import io.backspool.model.BadInputException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeClusterResult;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** An Admin client that has reached its cluster, for snapshots, status and restores. */
public final class ClusterConnection implements AutoCloseable {
    private static final int REQUEST_MILLIS = 30_000;
    private static final Set<Class<?>> USERS_MISTAKES = Set.of(
            PolicyViolationException.class,
            InvalidTopicException.class,
            InvalidConfigurationException.class,
            InvalidReplicationFactorException.class);

    private final ClientSettings settings;
    private final Admin admin;
    private String id = "";
    private String description = "";
    private String addresses = "";

    private ClusterConnection(ClientSettings settings) {
        this.settings = settings;
        // The client refuses a request's timeout that is longer than the call's, even if it is its own default.
        long requestMillis = Math.min(
                REQUEST_MILLIS, settings.number("default.api.timeout.ms").orElse(REQUEST_MILLIS));
        admin = settings.client(Map.of("request.timeout.ms", (int) requestMillis), Map.of(), Admin::create);
    }

    /** Reaches the cluster, or fails within seconds. */
    public static ClusterConnection open(ClientSettings settings) throws IOException {
        ClusterConnection connection = new ClusterConnection(settings);
        try {
            connection.identify();
            return connection;
        } catch (IOException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    private void identify() throws IOException {
        String servers = settings.bootstrapServers();
        boolean hasOwnTimeout = settings.has("default.api.timeout.ms");
        DescribeClusterResult answer =
                admin.describeCluster(new DescribeClusterOptions().timeoutMs(hasOwnTimeout ? null : REQUEST_MILLIS));
        if ((!hasOwnTimeout && BrokerSilence.outlasts(admin, answer.clusterId()))
                || failureOf(answer.clusterId()) instanceof TimeoutException) {
            throw new IOException("No broker answers at " + servers + ". Check the address and the broker's"
                    + " advertised.listeners"
                    + (settings.has("security.protocol")
                            ? ", and security.protocol and sasl.mechanism in " + settings.name() + "."
                            : "; if it needs TLS or SASL, give security.protocol in " + settings.name() + "."));
        }
        id = await("connect to " + servers, answer.clusterId());
        Collection<Node> brokers = await("connect to " + servers, answer.nodes());
        description = id + " at " + servers + " (" + brokers.size() + (brokers.size() == 1 ? " broker)" : " brokers)");
        addresses = Stream.of((servers + "," + addresses(brokers)).split(",", -1))
                .map(String::strip)
                .distinct()
                .collect(Collectors.joining(","));
    }

    /** The given addresses and those of all brokers, for clients that start when some broker has failed. */
    public String addresses() {
        return addresses;
    }

    /** A value for {@code bootstrap.servers}. */
    public static String addresses(Collection<Node> brokers) {
        return brokers.stream()
                .map(node -> (node.host().contains(":") ? "[" + node.host() + "]" : node.host()) + ":" + node.port())
                .distinct()
                .collect(Collectors.joining(","));
    }

    /** The cluster's ID. */
    public String id() {
        return id;
    }

    /** The cluster's ID, address and size, for people to read. */
    public String description() {
        return description;
    }

    /** The client. Pass its futures to {@link #await}, since its exceptions can quote secrets. */
    public Admin admin() {
        return admin;
    }

    /** The settings, for further clients. */
    public ClientSettings settings() {
        return settings;
    }

    /** Waits for an answer. A failure becomes "Cannot ACTION: ...", with no secret in it. */
    public <T> T await(String action, Future<T> answer) throws IOException {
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

    /** Waits for an answer, and returns its failure if it has one. Only {@link ClientSettings#explain} may word that. */
    public static @Nullable Throwable failureOf(Future<?> answer) throws InterruptedIOException {
        try {
            answer.get();
            return null;
        } catch (InterruptedException e) {
            throw interrupted();
        } catch (ExecutionException e) {
            return e.getCause();
        }
    }

    static InterruptedIOException interrupted() {
        Thread.currentThread().interrupt();
        return new InterruptedIOException("Interrupted while waiting for the cluster.");
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
