package io.backspool.restore;

import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.function.Consumer;

/** Which topic a {@link Rollback} returns to which time. It is immutable: each method returns a changed copy. */
public final class RollbackRequest implements Cloneable {
    final String bootstrapServers;
    final String topic;
    final Instant time;
    boolean force;
    boolean undoLate;
    Map<String, String> clientConfig = Map.of();
    String clientConfigName = "the client properties";
    InstantSource clock = InstantSource.system();

    private RollbackRequest(String bootstrapServers, String topic, Instant time) {
        this.bootstrapServers = bootstrapServers;
        this.topic = topic;
        this.time = time;
    }

    /**
     * A request to undo the records of a topic that are dated at or after a time.
     *
     * @param bootstrapServers the cluster's addresses, each {@code host:port}, with commas between
     */
    public static RollbackRequest of(String bootstrapServers, String topic, Instant time) {
        return new RollbackRequest(bootstrapServers, topic, time);
    }

    /** Whether to go on where the archive may lack the state at that time. Default: refuse. */
    public RollbackRequest force(boolean force) {
        return with(copy -> copy.force = force);
    }

    /** Whether {@linkplain RollbackPlan.Kind#LATE late} records are undone too. Default: their timestamps count. */
    public RollbackRequest undoLate(boolean undoLate) {
        return with(copy -> copy.undoLate = undoLate);
    }

    /** Properties for Kafka's clients, such as those for SASL and TLS. A rollback always uses acks=all. */
    public RollbackRequest clientConfig(Map<String, String> properties) {
        return with(copy -> copy.clientConfig = Map.copyOf(properties));
    }

    /** What error messages call the source of {@link #clientConfig}, such as the name of a file or an option. */
    public RollbackRequest clientConfigName(String name) {
        return with(copy -> copy.clientConfigName = name);
    }

    /** The source of the present time, which the records are sent with. */
    public RollbackRequest clock(InstantSource clock) {
        return with(copy -> copy.clock = clock);
    }

    private RollbackRequest with(Consumer<RollbackRequest> change) {
        try {
            RollbackRequest copy = (RollbackRequest) clone();
            change.accept(copy);
            return copy;
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }
}
