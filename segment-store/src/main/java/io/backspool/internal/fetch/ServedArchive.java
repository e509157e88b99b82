package io.backspool.internal.fetch;

import io.backspool.Archive;
import io.backspool.Query;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** The topics that a query selects of an archive, as the gateway serves them. Thread-safe. */
public final class ServedArchive implements AutoCloseable {
    private ServedArchive() {}

    /**
     * Serves a selection, at the query's speed if it has one. Warnings go where the archive's do, each once.
     *
     * @param fixesIsolation whether the query's isolation level holds for all consumers, whatever they ask for
     * @throws io.backspool.model.BadInputException if the query names what the archive does not hold, or has a limit,
     *     a cursor or {@code lastPerKey}
     */
    public static ServedArchive open(Archive archive, Query query, boolean fixesIsolation) throws IOException {
        throw new UnsupportedOperationException();
    }

    /** Says that a topic has at least so many partitions, even if none is held. It is ignored unless selected. */
    public void declare(String topic, int partitions) throws IOException {
        throw new UnsupportedOperationException();
    }

    /** The topics as they are now, by name. Neither a topic nor a partition ever goes. */
    public List<ServedTopic> topics() throws IOException {
        throw new UnsupportedOperationException();
    }

    /** A partition, if {@link #topics} has it. Any name and number may be asked for. */
    public Optional<ServedPartition> partition(String topic, int partition) throws IOException {
        throw new UnsupportedOperationException();
    }

    /** Frees what fetches share. The archive stays open. */
    @Override
    public void close() {}
}
