package io.backspool.gateway.internal;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.gateway.internal.admin.ClusterDescription;
import io.backspool.gateway.internal.admin.Refusals;
import io.backspool.gateway.internal.fetch.ChecksAhead;
import io.backspool.gateway.internal.fetch.FetchHandler;
import io.backspool.gateway.internal.fetch.ListOffsetsHandler;
import io.backspool.gateway.internal.fetch.RecordMemory;
import io.backspool.gateway.internal.groups.GroupCoordinator;
import io.backspool.gateway.internal.net.Limits;
import io.backspool.gateway.internal.net.Listener;
import io.backspool.gateway.internal.net.ListenerSettings;
import io.backspool.gateway.internal.protocol.Api;
import io.backspool.gateway.internal.protocol.ThrottledWarnings;
import io.backspool.internal.fetch.ServedArchive;
import io.backspool.internal.fetch.ServedTopic;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.protocol.types.Type;
import org.jspecify.annotations.Nullable;

/** A read-only Kafka broker over a selection of an archive, which {@code backspool serve} runs. */
public final class Gateway implements AutoCloseable {
    private final ServedArchive served;
    private final GatewayThreads threads = new GatewayThreads();
    private final RecordMemory memory;
    private final ChecksAhead checks = new ChecksAhead(threads.checks());
    private final List<Api> apis = new ArrayList<>();
    private @Nullable ClusterDescription description;
    private @Nullable GroupCoordinator groups;
    private @Nullable Listener listener;

    private Gateway(ServedArchive served, Limits limits) {
        this.served = served;
        this.memory = new RecordMemory(limits.recordBytes());
    }

    /** Begins to load Kafka's classes on another thread, so that a later {@link #start} is quicker. */
    public static void preload() {
        // Type and its subclasses initialize each other, which could deadlock if two threads began on them.
        Objects.requireNonNull(Type.INT8);
        Thread loader = new Thread(
                () -> {
                    ApiKeys.values();
                    Errors.values();
                },
                "backspool-gateway-preload");
        loader.setDaemon(true);
        loader.start();
    }

    /**
     * Listens, and serves until closed.
     *
     * @param fixesIsolation whether the query's isolation level holds for all consumers, whatever they ask for
     * @param warnings is called from any of the gateway's threads
     * @throws io.backspool.model.BadInputException if the selection or the settings cannot be served
     */
    public static Gateway start(
            Archive archive, Query query, boolean fixesIsolation, ListenerSettings settings, Consumer<String> warnings)
            throws IOException {
        return start(archive, query, fixesIsolation, settings, Limits.ofThisJvm(), warnings);
    }

    static Gateway start(
            Archive archive,
            Query query,
            boolean fixesIsolation,
            ListenerSettings settings,
            Limits limits,
            Consumer<String> warnings)
            throws IOException {
        Gateway gateway = new Gateway(ServedArchive.open(archive, query, fixesIsolation), limits);
        try {
            gateway.listen(archive, query, settings, limits, warnings);
            return gateway;
        } catch (RuntimeException e) {
            gateway.close();
            throw e;
        }
    }

    private void listen(
            Archive archive, Query query, ListenerSettings settings, Limits limits, Consumer<String> warnings) {
        ThrottledWarnings throttled = new ThrottledWarnings(warnings);
        description = new ClusterDescription(archive, query, served, threads.named("snapshots"), warnings);
        groups = GroupCoordinator.start(served, threads.named("groups"), throttled);
        // TLS needs the bytes in memory.
        ChecksAhead ahead = settings.tls().isPresent() ? null : checks;
        apis.add(new FetchHandler(served, memory, ahead, threads.fetches(), throttled).api());
        apis.add(new ListOffsetsHandler(served, threads.searches(), throttled).api());
        apis.addAll(description.apis());
        apis.addAll(groups.apis());
        apis.addAll(Refusals.apis(throttled));
        Listener.Threads workers =
                new Listener.Threads(threads.named("network"), threads.fetches(), threads.requests());
        listener = Listener.open(settings, limits, apis, workers, throttled);
    }

    /** The address that is bound. */
    public InetSocketAddress address() {
        return listener().address();
    }

    /** Its port, which knows how clients reach it. */
    public Listener listener() {
        return Objects.requireNonNull(listener);
    }

    /** The topics that are served now. */
    public List<ServedTopic> topics() throws IOException {
        return served.topics();
    }

    /** The kinds of request that have a handler. */
    public List<Api> apis() {
        return List.copyOf(apis);
    }

    /** Closes all connections and ends all threads. The archive stays open. */
    @Override
    public void close() {
        if (listener != null) {
            listener.close();
        }
        if (groups != null) {
            groups.close();
        }
        if (description != null) {
            description.close();
        }
        checks.close();
        threads.close();
        memory.close();
        served.close();
    }
}
