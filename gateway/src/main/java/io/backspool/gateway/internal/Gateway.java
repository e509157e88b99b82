package io.backspool.gateway.internal;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.gateway.internal.net.ListenerSettings;
import io.backspool.internal.fetch.ServedTopic;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.Consumer;

/** A read-only Kafka broker over a selection of an archive, which {@code backspool serve} runs. */
public final class Gateway implements AutoCloseable {
    private Gateway() {}

    /** Begins to load Kafka's classes on another thread, so that a later {@link #start} is quicker. */
    public static void preload() {}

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
        throw new UnsupportedOperationException();
    }

    /** The address that is bound. */
    public InetSocketAddress address() {
        throw new UnsupportedOperationException();
    }

    /** The topics that are served now. */
    public List<ServedTopic> topics() throws IOException {
        throw new UnsupportedOperationException();
    }

    /** Closes all connections and ends all threads. The archive stays open. */
    @Override
    public void close() {}
}
