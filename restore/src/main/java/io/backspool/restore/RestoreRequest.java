package io.backspool.restore;

import io.backspool.model.BadInputException;
import java.time.InstantSource;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where a restore sends its records, and how. It is immutable. */
public final class RestoreRequest {
    /** What to do about records that a target already holds. */
    public enum Mode {
        /** Refuse a target that holds any. */
        EMPTY,
        /** Take them for the start of the same selection, and send the rest. */
        RESUME,
        /** Add to them, unless the target is compacted. */
        APPEND,
        /** Add to them even if the target is compacted, where old values then replace newer ones. */
        FORCE_APPEND;

        /** Whether records go after those of others. */
        public boolean appends() {
            return this == APPEND || this == FORCE_APPEND;
        }
    }

    /** How a record's partition is chosen. */
    public enum Partitioning {
        /** The archived partition. */
        KEEP,
        /** By the key's hash, as Kafka's Java producer does. */
        KEY
    }

    /** Which timestamp a record is sent with. */
    public enum Timestamps {
        /** The archived one. */
        KEEP,
        /** The time of sending. */
        NOW,
        /** The first becomes now, and the rest keep their distance from it, divided by the speed. */
        SHIFT
    }

    private final String bootstrapServers;
    private final Map<String, String> renames;
    private final Mode mode;
    private final List<String> resumeAt;
    private final boolean allGenerations;
    private final Partitioning partitioning;
    private final Timestamps timestamps;
    private final @Nullable Double speed;
    private final @Nullable Integer replicationFactor;
    private final Map<String, String> topicConfig;
    private final Map<String, String> clientConfig;
    private final String clientConfigName;
    private final InstantSource clock;

    private RestoreRequest(Builder builder) {
        bootstrapServers = builder.bootstrapServers;
        renames = builder.renames;
        mode = builder.mode;
        resumeAt = builder.resumeAt;
        allGenerations = builder.allGenerations;
        partitioning = builder.partitioning;
        timestamps = builder.timestamps;
        speed = builder.speed;
        replicationFactor = builder.replicationFactor;
        topicConfig = builder.topicConfig;
        clientConfig = builder.clientConfig;
        clientConfigName = builder.clientConfigName;
        clock = builder.clock;
    }

    /** Starts a request for the cluster at these addresses, each {@code host:port}, with commas between. */
    public static Builder to(String bootstrapServers) {
        return new Builder(bootstrapServers);
    }

    /** The cluster's addresses. */
    public String bootstrapServers() {
        return bootstrapServers;
    }

    /** The target of each archived topic that goes to another name. */
    public Map<String, String> renames() {
        return renames;
    }

    /** What to do about records that a target already holds. Default: {@link Mode#EMPTY}. */
    public Mode mode() {
        return mode;
    }

    /** Where an append that failed goes on: its {@link RestorePlan.Outcome#resumeAt}. */
    public List<String> resumeAt() {
        return resumeAt;
    }

    /** Whether several generations of a recreated topic may be sent one after another. */
    public boolean allGenerations() {
        return allGenerations;
    }

    /** How a record's partition is chosen. Default: it is kept. */
    public Partitioning partitioning() {
        return partitioning;
    }

    /** Which timestamp a record is sent with. Default: it is kept. */
    public Timestamps timestamps() {
        return timestamps;
    }

    /** A multiple of the records' original pace, or null for as fast as possible. */
    public @Nullable Double speed() {
        return speed;
    }

    /** The replication factor of the topics that are created, or null for the cluster's. */
    public @Nullable Integer replicationFactor() {
        return replicationFactor;
    }

    /** The settings of the topics that are created. */
    public Map<String, String> topicConfig() {
        return topicConfig;
    }

    /** Properties for Kafka's clients, such as those for SASL and TLS. A restore always uses acks=all. */
    public Map<String, String> clientConfig() {
        return clientConfig;
    }

    /** What error messages call the place where the user sets those properties. */
    public String clientConfigName() {
        return clientConfigName;
    }

    /** The source of the present time. */
    public InstantSource clock() {
        return clock;
    }

    /** Collects the parts of a request. */
    public static final class Builder {
        private final String bootstrapServers;
        private Map<String, String> renames = Map.of();
        private Mode mode = Mode.EMPTY;
        private List<String> resumeAt = List.of();
        private boolean allGenerations;
        private Partitioning partitioning = Partitioning.KEEP;
        private Timestamps timestamps = Timestamps.KEEP;
        private @Nullable Double speed;
        private @Nullable Integer replicationFactor;
        private Map<String, String> topicConfig = Map.of();
        private Map<String, String> clientConfig = Map.of();
        private String clientConfigName = "the client properties";
        private InstantSource clock = InstantSource.system();

        private Builder(String bootstrapServers) {
            this.bootstrapServers = bootstrapServers;
        }

        /** Sets {@link RestoreRequest#renames()}. */
        public Builder renames(Map<String, String> renames) {
            this.renames = Collections.unmodifiableMap(new LinkedHashMap<>(renames));
            return this;
        }

        /** Sets {@link RestoreRequest#mode()}. */
        public Builder mode(Mode mode) {
            this.mode = mode;
            return this;
        }

        /** Sets {@link RestoreRequest#resumeAt()}. */
        public Builder resumeAt(List<String> resumeAt) {
            this.resumeAt = List.copyOf(resumeAt);
            return this;
        }

        /** Sets {@link RestoreRequest#allGenerations()}. */
        public Builder allGenerations(boolean allGenerations) {
            this.allGenerations = allGenerations;
            return this;
        }

        /** Sets {@link RestoreRequest#partitioning()}. */
        public Builder partitioning(Partitioning partitioning) {
            this.partitioning = partitioning;
            return this;
        }

        /** Sets {@link RestoreRequest#timestamps()}. */
        public Builder timestamps(Timestamps timestamps) {
            this.timestamps = timestamps;
            return this;
        }

        /** Sets {@link RestoreRequest#speed()}. */
        public Builder speed(@Nullable Double speed) {
            this.speed = speed;
            return this;
        }

        /** Sets {@link RestoreRequest#replicationFactor()}. */
        public Builder replicationFactor(@Nullable Integer replicationFactor) {
            this.replicationFactor = replicationFactor;
            return this;
        }

        /** Sets {@link RestoreRequest#topicConfig()}. */
        public Builder topicConfig(Map<String, String> topicConfig) {
            this.topicConfig = Map.copyOf(topicConfig);
            return this;
        }

        /** Sets {@link RestoreRequest#clientConfig()}. */
        public Builder clientConfig(Map<String, String> clientConfig) {
            this.clientConfig = Map.copyOf(clientConfig);
            return this;
        }

        /** Sets {@link RestoreRequest#clientConfigName()}. */
        public Builder clientConfigName(String clientConfigName) {
            this.clientConfigName = clientConfigName;
            return this;
        }

        /** Sets {@link RestoreRequest#clock()}. */
        public Builder clock(InstantSource clock) {
            this.clock = clock;
            return this;
        }

        /**
         * The request.
         *
         * @throws BadInputException if it makes no sense whatever the cluster
         */
        public RestoreRequest build() {
            if (!resumeAt.isEmpty() && !mode.appends()) {
                throw new BadInputException("resumeAt finishes an append, and the mode is " + mode + ".");
            }
            if (speed != null && !(speed > 0 && Double.isFinite(speed))) {
                throw new BadInputException("speed must be above 0.");
            }
            if (replicationFactor != null && (replicationFactor < 1 || replicationFactor > Short.MAX_VALUE)) {
                throw new BadInputException("replicationFactor must be from 1 to the number of brokers.");
            }
            return new RestoreRequest(this);
        }
    }
}
