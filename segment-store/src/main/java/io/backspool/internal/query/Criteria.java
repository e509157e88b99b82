package io.backspool.internal.query;

import io.backspool.model.BadInputException;
import io.backspool.model.Header;
import io.backspool.model.Isolation;
import io.backspool.model.Order;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The values of a public {@code Query}, for the planner and the cursors. Immutable. */
public final class Criteria {
    /** Every record of every topic but Kafka's internal ones. */
    public static final Criteria DEFAULT = new Criteria(new Draft());

    private static final Set<String> KAFKAS_OWN =
            Set.of("__consumer_offsets", "__transaction_state", "__share_group_state", "__cluster_metadata");

    /** The criteria while they are being changed. Every field holds an immutable value. */
    public static final class Draft implements Cloneable {
        public Set<String> topics = Set.of();
        public @Nullable Pattern include;
        public @Nullable Pattern exclude;
        public Set<Integer> partitions = Set.of();
        public @Nullable Instant from;
        public @Nullable Instant to;
        public long fromOffset;
        public long toOffset = Long.MAX_VALUE;
        public OptionalInt generation = OptionalInt.empty();
        public long limit = Long.MAX_VALUE;
        public Order order = Order.MERGED;
        public boolean skipsDamaged;
        public List<byte[]> keys = List.of();
        public List<Header> headers = List.of();
        public boolean lastPerKey;
        public Isolation isolation = Isolation.READ_COMMITTED;
        public boolean follows;
        public OptionalDouble speed = OptionalDouble.empty();
        public @Nullable Path cursor;

        private Draft() {}

        private Draft copy() {
            try {
                return (Draft) clone();
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }
    }

    private final Draft chosen;

    private Criteria(Draft chosen) {
        this.chosen = chosen;
    }

    /**
     * These criteria with a change.
     *
     * @throws BadInputException if a range would end before it starts
     */
    public Criteria with(Consumer<Draft> change) {
        Draft copy = chosen.copy();
        change.accept(copy);
        if (copy.from != null && copy.to != null && copy.to.isBefore(copy.from)) {
            throw new BadInputException("The window ends at " + copy.to + ", before it starts at " + copy.from + ".");
        }
        if (copy.toOffset < copy.fromOffset) {
            throw new BadInputException(
                    "The offset range ends at " + copy.toOffset + ", before it starts at " + copy.fromOffset + ".");
        }
        return new Criteria(copy);
    }

    /** The topics that were named; empty means all. */
    Set<String> selectedTopics() {
        return chosen.topics;
    }

    /** The pattern of topics to take. */
    Optional<Pattern> include() {
        return Optional.ofNullable(chosen.include);
    }

    /** Whether the names and patterns select a topic. */
    boolean selects(String topic) {
        boolean named = chosen.topics.contains(topic)
                || (chosen.include != null && chosen.include.matcher(topic).matches());
        boolean byDefault = chosen.topics.isEmpty() && chosen.include == null && !KAFKAS_OWN.contains(topic);
        return (named || byDefault)
                && (chosen.exclude == null || !chosen.exclude.matcher(topic).matches());
    }

    /** The keys that were named; empty means all. */
    List<byte[]> selectedKeys() {
        return chosen.keys.stream().map(byte[]::clone).toList();
    }

    /** The headers that a record must have. */
    List<Header> selectedHeaders() {
        return chosen.headers;
    }

    /** Whether only each key's last record is wanted. */
    public boolean isLastPerKey() {
        return chosen.lastPerKey;
    }

    /** The isolation level. */
    Isolation isolation() {
        return chosen.isolation;
    }

    /** Whether the replay waits for new records. */
    public boolean follows() {
        return chosen.follows;
    }

    /** The pace, or empty for as fast as possible. */
    public OptionalDouble speed() {
        return chosen.speed;
    }

    /** The cursor file. */
    public Optional<Path> cursor() {
        return Optional.ofNullable(chosen.cursor);
    }

    /** The partitions that were named; empty means all. */
    Set<Integer> selectedPartitions() {
        return chosen.partitions;
    }

    /** The start of the window, inclusive. */
    public Optional<Instant> from() {
        return Optional.ofNullable(chosen.from);
    }

    /** The end of the window, exclusive. */
    public Optional<Instant> to() {
        return Optional.ofNullable(chosen.to);
    }

    /** Whether a time or an offset ends the selection, so that it may stop short of a log's end. */
    boolean hasEnd() {
        return chosen.to != null || chosen.toOffset < Long.MAX_VALUE;
    }

    /** The lowest offset. */
    long fromOffset() {
        return chosen.fromOffset;
    }

    /** The offset to stop before, or {@link Long#MAX_VALUE}. */
    long toOffset() {
        return chosen.toOffset;
    }

    /** The generation that was chosen. */
    public OptionalInt generation() {
        return chosen.generation;
    }

    /** The most records to return, or {@link Long#MAX_VALUE}. */
    public long limit() {
        return chosen.limit;
    }

    /** The order. */
    public Order order() {
        return chosen.order;
    }

    /** Whether the replay goes on past damage. */
    boolean skipsDamaged() {
        return chosen.skipsDamaged;
    }
}
