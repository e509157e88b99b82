package io.backspool.model;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which records to replay, and in what order. Immutable: each method that narrows a query returns a new one. */
public final class Query {
    private static final Set<String> KAFKAS_OWN =
            Set.of("__consumer_offsets", "__transaction_state", "__share_group_state", "__cluster_metadata");

    private Set<String> topics = Set.of();
    private @Nullable Pattern include;
    private @Nullable Pattern exclude;
    private Set<Integer> partitions = Set.of();
    private @Nullable Instant from;
    private @Nullable Instant to;
    private long fromOffset;
    private long toOffset = Long.MAX_VALUE;
    private OptionalInt generation = OptionalInt.empty();
    private long limit = Long.MAX_VALUE;
    private Order order = Order.MERGED;
    private boolean skipsDamaged;
    private List<byte[]> keys = List.of();
    private List<Header> headers = List.of();
    private boolean lastPerKey;
    private Isolation isolation = Isolation.READ_COMMITTED;
    private boolean follows;
    private OptionalDouble speed = OptionalDouble.empty();
    private @Nullable Path cursor;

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

    /** The topics whose whole name matches, besides any that were named. One that matches none is refused. */
    public Query include(Pattern topics) {
        return with(query -> query.include = requireNonNull(topics));
    }

    /** Not the topics whose whole name matches. */
    public Query exclude(Pattern topics) {
        return with(query -> query.exclude = requireNonNull(topics));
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

    /** Only records with this key, or with one that another call names. */
    public Query key(byte[] key) {
        return with(query -> query.keys =
                Stream.concat(keys.stream(), Stream.of(key.clone())).toList());
    }

    /** Only records that have this header, and all that other calls name. */
    public Query header(String name, byte @Nullable [] value) {
        return with(query -> query.headers = Stream.concat(headers.stream(), Stream.of(Header.of(name, value)))
                .toList());
    }

    /**
     * Only the last record of each key in each partition, by offset, among those within the bounds: with {@link
     * #to(Instant)}, the state at that time. Deleted keys and records with no key are left out. Header filters apply
     * afterwards. Many keys take temporary files under {@code java.io.tmpdir}.
     */
    public Query lastPerKey() {
        return with(query -> query.lastPerKey = true);
    }

    /** Which transactional records of a broker's directory to take. The default is {@link Isolation#READ_COMMITTED}. */
    public Query isolation(Isolation level) {
        return with(query -> query.isolation = requireNonNull(level));
    }

    /** Waits for new records at the end, in new partitions and generations too, until the limit or a stop. */
    public Query follow() {
        return with(query -> query.follows = true);
    }

    /** Keeps the pace of the timestamps, this many times as fast. A record whose moment has passed comes at once. */
    public Query speed(double factor) {
        if (!Double.isFinite(factor) || factor <= 0) {
            throw new BadInputException("The speed must be a number above 0, not " + factor + ".");
        }
        return with(query -> query.speed = OptionalDouble.of(factor));
    }

    /** Starts where the last replay that committed to this file stood. A file that is missing or empty is the start. */
    public Query cursor(Path file) {
        return with(query -> query.cursor = requireNonNull(file));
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

    /** The pattern of topics to take. */
    public Optional<Pattern> include() {
        return Optional.ofNullable(include);
    }

    /** Whether the names and patterns select a topic. */
    public boolean selects(String topic) {
        boolean named = topics.contains(topic)
                || (include != null && include.matcher(topic).matches());
        boolean byDefault = topics.isEmpty() && include == null && !KAFKAS_OWN.contains(topic);
        return (named || byDefault)
                && (exclude == null || !exclude.matcher(topic).matches());
    }

    /** The keys that were named; empty means all. */
    public List<byte[]> selectedKeys() {
        return keys.stream().map(byte[]::clone).toList();
    }

    /** The headers that a record must have. */
    public List<Header> selectedHeaders() {
        return headers;
    }

    /** Whether only each key's last record is wanted. */
    public boolean isLastPerKey() {
        return lastPerKey;
    }

    /** The isolation level. */
    public Isolation isolation() {
        return isolation;
    }

    /** Whether the replay waits for new records. */
    public boolean follows() {
        return follows;
    }

    /** The pace, or empty for as fast as possible. */
    public OptionalDouble speed() {
        return speed;
    }

    /** The cursor file. */
    public Optional<Path> cursor() {
        return Optional.ofNullable(cursor);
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
        copy.include = include;
        copy.exclude = exclude;
        copy.keys = keys;
        copy.headers = headers;
        copy.lastPerKey = lastPerKey;
        copy.isolation = isolation;
        copy.follows = follows;
        copy.speed = speed;
        copy.cursor = cursor;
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
