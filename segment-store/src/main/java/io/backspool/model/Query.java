package io.backspool.model;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Which records to replay, and in what order. Immutable: each method that narrows a query returns a new one. */
public final class Query {
    private Set<String> topics = Set.of();
    private Set<Integer> partitions = Set.of();
    private @Nullable Instant from;
    private @Nullable Instant to;
    private long fromOffset;
    private long toOffset = Long.MAX_VALUE;
    private OptionalInt generation = OptionalInt.empty();
    private long limit = Long.MAX_VALUE;
    private Order order = Order.MERGED;
    private boolean skipsDamaged;

    private Query() {}

    /** Every record of every topic but Kafka's internal ones. */
    public static Query allTopics() {
        return new Query();
    }

    /** Every record of the named topics. A replay refuses a topic that the archive does not hold. */
    public static Query topics(String... topics) {
        if (topics.length == 0) {
            throw new BadInputException("Name at least one topic, or use Query.allTopics().");
        }
        return new Query().with(query -> query.topics = Set.copyOf(List.of(topics)));
    }

    /** Only these partitions. */
    public Query partitions(int... partitions) {
        if (partitions.length == 0) {
            throw new BadInputException("Name at least one partition.");
        }
        Arrays.stream(partitions).forEach(partition -> notNegative("partition", partition));
        return with(
                query -> query.partitions = Arrays.stream(partitions).boxed().collect(Collectors.toUnmodifiableSet()));
    }

    /** Only records at or after this time. A record with no timestamp matches no time bound. */
    public Query from(Instant inclusive) {
        return with(query -> query.from = requireNonNull(inclusive));
    }

    /** Only records before this time. A record with no timestamp matches no time bound. */
    public Query to(Instant exclusive) {
        return with(query -> query.to = requireNonNull(exclusive));
    }

    /** Only records at or above this offset. */
    public Query fromOffset(long inclusive) {
        return with(query -> query.fromOffset = notNegative("start offset", inclusive));
    }

    /** Only records below this offset. */
    public Query toOffset(long exclusive) {
        return with(query -> query.toOffset = notNegative("end offset", exclusive));
    }

    /** Only this generation. The default is all of them, oldest first. */
    public Query generation(int generation) {
        notNegative("generation", generation);
        return with(query -> query.generation = OptionalInt.of(generation));
    }

    /** At most this many records. */
    public Query limit(long records) {
        return with(query -> query.limit = notNegative("limit", records));
    }

    /** In this order. The default is {@link Order#MERGED}. */
    public Query order(Order order) {
        return with(query -> query.order = requireNonNull(order));
    }

    /** Goes on past damage instead of failing. The replay warns of it and lists it. */
    public Query skipDamaged() {
        return with(query -> query.skipsDamaged = true);
    }

    /** The topics that were named; empty means all. */
    public Set<String> selectedTopics() {
        return topics;
    }

    /** The partitions that were named; empty means all. */
    public Set<Integer> selectedPartitions() {
        return partitions;
    }

    /** The start of the window, inclusive. */
    public Optional<Instant> from() {
        return Optional.ofNullable(from);
    }

    /** The end of the window, exclusive. */
    public Optional<Instant> to() {
        return Optional.ofNullable(to);
    }

    /** The lowest offset. */
    public long fromOffset() {
        return fromOffset;
    }

    /** The offset to stop before, or {@link Long#MAX_VALUE}. */
    public long toOffset() {
        return toOffset;
    }

    /** The generation that was chosen. */
    public OptionalInt generation() {
        return generation;
    }

    /** The most records to return, or {@link Long#MAX_VALUE}. */
    public long limit() {
        return limit;
    }

    /** The order. */
    public Order order() {
        return order;
    }

    /** Whether the replay goes on past damage. */
    public boolean skipsDamaged() {
        return skipsDamaged;
    }

    private Query with(Consumer<Query> change) {
        Query copy = new Query();
        copy.topics = topics;
        copy.partitions = partitions;
        copy.from = from;
        copy.to = to;
        copy.fromOffset = fromOffset;
        copy.toOffset = toOffset;
        copy.generation = generation;
        copy.limit = limit;
        copy.order = order;
        copy.skipsDamaged = skipsDamaged;
        change.accept(copy);
        if (copy.from != null && copy.to != null && copy.to.isBefore(copy.from)) {
            throw new BadInputException("The window ends at " + copy.to + ", before it starts at " + copy.from + ".");
        }
        if (copy.toOffset < copy.fromOffset) {
            throw new BadInputException(
                    "The offset range ends at " + copy.toOffset + ", before it starts at " + copy.fromOffset + ".");
        }
        return copy;
    }

    private static long notNegative(String what, long value) {
        if (value < 0) {
            throw new BadInputException("The " + what + " cannot be negative: " + value + ".");
        }
        return value;
    }
}
