package io.backspool.restore;

import io.backspool.model.BadInputException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Where a {@link Restore} sends its records, and how. A <em>target</em> is a topic that gets them. Like a query it is
 * immutable: each method returns a changed copy.
 */
public final class RestoreRequest implements Cloneable {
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

        boolean appends() {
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

    final String bootstrapServers;
    Map<String, String> renames = Map.of();
    Mode mode = Mode.EMPTY;
    List<ResumePoint> resumeAt = List.of();
    boolean allGenerations;
    Partitioning partitioning = Partitioning.KEEP;
    Timestamps timestamps = Timestamps.KEEP;

    @Nullable
    Double speed;

    @Nullable
    Integer replicationFactor;

    @Nullable
    Pattern groups;

    @Nullable
    Instant groupsAt;

    @Nullable
    Path offsetMap;

    Map<String, String> topicConfig = Map.of();
    Map<String, String> clientConfig = Map.of();
    String clientConfigName = "the client properties";
    InstantSource clock = InstantSource.system();

    private RestoreRequest(String bootstrapServers) {
        this.bootstrapServers = bootstrapServers;
    }

    /** A request for the cluster at these addresses, each {@code host:port}, with commas between. */
    public static RestoreRequest of(String bootstrapServers) {
        return new RestoreRequest(bootstrapServers);
    }

    /** The target of each archived topic that goes to another name. */
    public RestoreRequest renames(Map<String, String> renames) {
        return with(copy -> copy.renames = new TreeMap<>(renames));
    }

    /** What to do about records that a target already holds. Default: {@link Mode#EMPTY}. */
    public RestoreRequest mode(Mode mode) {
        return with(copy -> copy.mode = mode);
    }

    /** Where an append that failed goes on: its {@link RestorePlan.Outcome#resumeAt}. */
    public RestoreRequest resumeAt(List<ResumePoint> points) {
        Set<TopicPartition> named = new HashSet<>();
        for (ResumePoint point : points) {
            if (!named.add(point.id())) {
                throw new BadInputException("The resume points name " + point.id() + " twice. Give only the latest.");
            }
        }
        return with(copy -> copy.resumeAt = List.copyOf(points));
    }

    /** Whether several generations of a recreated topic may be sent one after another. */
    public RestoreRequest allGenerations(boolean allowed) {
        return with(copy -> copy.allGenerations = allowed);
    }

    /** How a record's partition is chosen. Default: it is kept. */
    public RestoreRequest partitioning(Partitioning partitioning) {
        return with(copy -> copy.partitioning = partitioning);
    }

    /** Which timestamp a record is sent with. Default: it is kept. */
    public RestoreRequest timestamps(Timestamps timestamps) {
        return with(copy -> copy.timestamps = timestamps);
    }

    /** A multiple of the records' original pace. Default: as fast as possible. */
    public RestoreRequest speed(double factor) {
        if (!(factor > 0 && Double.isFinite(factor))) {
            throw new BadInputException("The speed must be above 0.");
        }
        return with(copy -> copy.speed = factor);
    }

    /** The replication factor of the topics that are created. Default: the recorded one, or the cluster's. */
    public RestoreRequest replicationFactor(int factor) {
        if (factor < 1 || factor > Short.MAX_VALUE) {
            throw new BadInputException("The replication factor must be from 1 to the number of brokers.");
        }
        return with(copy -> copy.replicationFactor = factor);
    }

    /** Settings for the topics that are created. They win over recorded ones. */
    public RestoreRequest topicConfig(Map<String, String> settings) {
        return with(copy -> copy.topicConfig = Map.copyOf(settings));
    }

    /** Sets the consumer groups whose whole name matches at the first record that each had not read. */
    public RestoreRequest groups(Pattern names) {
        return with(copy -> copy.groups = names);
    }

    /** The time as of which the groups' positions are taken. Default: the end of the query's window, or the latest. */
    public RestoreRequest groupsAt(Instant time) {
        return with(copy -> copy.groupsAt = time);
    }

    /** Writes a file of JSON Lines from which the new offset for any old one follows, once all records are there. */
    public RestoreRequest offsetMap(Path file) {
        return with(copy -> copy.offsetMap = file);
    }

    boolean translatesOffsets() {
        return groups != null || offsetMap != null;
    }

    String targetOf(String topic) {
        return renames.getOrDefault(topic, topic);
    }

    /** Properties for Kafka's clients, such as those for SASL and TLS. A restore always uses acks=all. */
    public RestoreRequest clientConfig(Map<String, String> properties) {
        return with(copy -> copy.clientConfig = Map.copyOf(properties));
    }

    /** What error messages call the source of {@link #clientConfig}, such as the name of a file or an option. */
    public RestoreRequest clientConfigName(String name) {
        return with(copy -> copy.clientConfigName = name);
    }

    /** The source of the present time, for new timestamps and the age of records. Default: the system clock. */
    public RestoreRequest clock(InstantSource clock) {
        return with(copy -> copy.clock = clock);
    }

    private RestoreRequest with(Consumer<RestoreRequest> change) {
        try {
            RestoreRequest copy = (RestoreRequest) clone();
            change.accept(copy);
            return copy;
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }
}
