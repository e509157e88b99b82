package io.backspool.internal.fetch;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.internal.io.SideBySide;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.query.ArchiveInternals;
import io.backspool.internal.query.PartitionCopies;
import io.backspool.internal.query.QuerySpec;
import io.backspool.internal.query.ReplayPlanner;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BackspoolException;
import io.backspool.model.BadInputException;
import io.backspool.model.Isolation;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The topics that a query selects of an archive, as the gateway serves them. Thread-safe. */
public final class ServedArchive implements AutoCloseable {
    /** More than the part of a live log that its index does not cover yet. */
    private static final int SCAN_BYTES = 8 << 20;

    private final FetchResources resources;
    private final @Nullable Isolation fixedIsolation;
    private final @Nullable FetchClock clock;
    private final Map<String, Topic> topics = new ConcurrentSkipListMap<>();

    /** The partitions of the selected topics that a store has been seen to hold. */
    private final Set<TopicPartition> listed = new HashSet<>();

    private volatile long listedNanos;
    private volatile Set<TopicPartition> heldAtStart = Set.of();

    private ServedArchive(FetchResources resources, boolean fixesIsolation) {
        this.resources = resources;
        QuerySpec query = resources.query;
        fixedIsolation = fixesIsolation ? query.isolation : null;
        clock = query.speed.isPresent()
                ? new FetchClock(query.speed.getAsDouble(), resources.nanoTime, this::firstTimestamp)
                : null;
    }

    /**
     * Serves a selection, at the query's speed if it has one. Warnings go where the archive's do, each once.
     *
     * @param fixesIsolation whether the query's isolation level holds for all consumers, whatever they ask for
     * @throws io.backspool.model.BadInputException if the query names what the archive does not hold, or has a limit,
     *     a cursor or {@code lastPerKey}
     */
    public static ServedArchive open(Archive archive, Query query, boolean fixesIsolation) throws IOException {
        return open(archive, query, fixesIsolation, System::nanoTime, SCAN_BYTES);
    }

    /** The same, with a clock and a limit on scans of the caller's, for tests. */
    public static ServedArchive open(
            Archive archive, Query query, boolean fixesIsolation, LongSupplier nanoTime, long scanBytes)
            throws IOException {
        QuerySpec spec = ArchiveInternals.spec(query);
        if (spec.lastPerKey || query.limit().isPresent() || spec.cursor != null || spec.resumeToken != null) {
            throw new BadInputException("A limit, a cursor and the last value of each key cannot be served from the"
                    + " archive itself. Replay them into a store, and serve that.");
        }
        ReplayPlanner stores = ArchiveInternals.planner(archive);
        // This refuses names that are not there. The level spares it a search for open transactions.
        stores.generations(spec.with(draft -> draft.isolation = Isolation.READ_UNCOMMITTED), true);
        ServedArchive served = new ServedArchive(new FetchResources(stores, spec, nanoTime, scanBytes), fixesIsolation);
        served.list();
        served.heldAtStart = served.listed();
        ReadBounds bounds = spec.bounds();
        if (stores.hasBucket() && (bounds.isTimed() || bounds.fromOffset() > 0 || bounds.toOffset() < Long.MAX_VALUE)) {
            served.findEnds();
        }
        return served;
    }

    /** The ends of a window take several requests each, and a client asks for those of all partitions at once. */
    private void findEnds() throws IOException {
        try (SideBySide<Boolean> searches = new SideBySide<>()) {
            for (TopicPartition name : heldAtStart) {
                ServedPartition partition =
                        partition(name.topic(), name.partition()).orElseThrow();
                searches.add(() -> {
                    try {
                        partition.recentOffsets();
                        return true;
                    } catch (BackspoolException e) {
                        // The consumer that asks for this partition is told.
                        return false;
                    }
                });
            }
            searches.finish();
        }
    }

    /** Says that a topic has at least so many partitions, even if none is held. It is ignored unless selected. */
    public void declare(String topic, int partitions) throws IOException {
        TopicPartition.checkTopic(topic);
        if (partitions > 0 && resources.query.selects(topic)) {
            synchronized (this) {
                list();
                topics.computeIfAbsent(topic, Topic::new).grow(partitions);
            }
        }
    }

    /** The topics as they are now, by name. Neither a topic nor a partition ever goes. */
    public List<ServedTopic> topics() throws IOException {
        list();
        return topics.values().stream()
                .flatMap(topic -> topic.described().stream())
                .toList();
    }

    /** A partition, if {@link #topics} has it. Any name and number may be asked for. */
    public Optional<ServedPartition> partition(String topic, int partition) throws IOException {
        Topic known = topics.get(topic);
        if ((known == null || !known.has(partition))
                && resources.nanoTime.getAsLong() - listedNanos >= FetchResources.REFRESH_NANOS) {
            list();
            known = topics.get(topic);
        }
        return known != null && known.has(partition) ? Optional.of(known.partition(partition)) : Optional.empty();
    }

    /**
     * The generation of a partition that is served, unless it appears empty because it is not selected or held.
     *
     * @throws BadInputException if no one number stands for it in all stores
     */
    public OptionalInt generation(String topic, int partition) {
        Topic known = topics.get(topic);
        return known == null ? OptionalInt.empty() : known.life.generation(partition);
    }

    /** Takes in the partitions that have turned up in the stores. */
    private synchronized void list() throws IOException {
        long now = resources.nanoTime.getAsLong();
        Map<String, NavigableMap<TopicPartition, List<PartitionCopies>>> found = new TreeMap<>();
        List<TopicPartition> added = resources.stores.partitions().stream()
                .filter(name -> !listed.contains(name) && resources.query.selects(name.topic()))
                .toList();
        resources.stores.prefetch(added.stream()
                .filter(name -> resources.query.selects(name.topic(), name.partition()))
                .toList());
        for (TopicPartition name : added) {
            found.computeIfAbsent(name.topic(), topic -> new TreeMap<>())
                    .put(
                            name,
                            resources.query.selects(name.topic(), name.partition())
                                    ? resources.stores.generations(name, Isolation.READ_UNCOMMITTED)
                                    : List.of());
        }
        for (var partitions : found.entrySet()) {
            Topic topic = topics.computeIfAbsent(partitions.getKey(), Topic::new);
            topic.life.add(partitions.getValue());
            listed.addAll(partitions.getValue().keySet());
            topic.grow((int)
                    Math.min(Integer.MAX_VALUE, partitions.getValue().lastKey().partition() + 1L));
        }
        listedNanos = now;
    }

    private synchronized Set<TopicPartition> listed() {
        return Set.copyOf(listed);
    }

    private long firstTimestamp() throws IOException {
        long first = ArchivedRecord.NO_TIMESTAMP;
        try (SideBySide<Long> searches = new SideBySide<>()) {
            for (TopicPartition name : listed()) {
                searches.add(partition(name.topic(), name.partition()).orElseThrow()::firstTimestamp);
            }
            for (long own : searches.finish()) {
                first = first < 0 || (own >= 0 && own < first) ? own : first;
            }
        }
        return first;
    }

    /** Frees what fetches share. The archive stays open. */
    @Override
    public void close() {
        resources.close();
    }

    /** A topic's partitions, which are made as they are asked for. */
    private final class Topic {
        private final String name;
        private final TopicLife life;
        private final Map<Integer, ServedPartition> partitions = new ConcurrentHashMap<>();
        private volatile Optional<ServedTopic> described = Optional.empty();

        Topic(String name) {
            this.name = name;
            life = new TopicLife(resources, name);
        }

        Optional<ServedTopic> described() {
            return described;
        }

        /** Call it with the archive's lock. */
        void grow(int count) {
            Optional<ServedTopic> old = described;
            described = Optional.of(new ServedTopic(
                    name,
                    Math.max(count, old.map(ServedTopic::partitions).orElse(0)),
                    old.map(ServedTopic::id).orElseGet(life::id)));
        }

        boolean has(int partition) {
            return partition >= 0
                    && partition < described.map(ServedTopic::partitions).orElse(0);
        }

        ServedPartition partition(int partition) {
            return partitions.computeIfAbsent(partition, number -> {
                TopicPartition own = new TopicPartition(name, number);
                return new ServedPartition(
                        resources,
                        own,
                        new PartitionTracker(resources, own, life, fixedIsolation, !heldAtStart.contains(own)),
                        clock);
            });
        }
    }
}
