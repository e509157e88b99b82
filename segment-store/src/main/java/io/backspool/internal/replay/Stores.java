package io.backspool.internal.replay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.backspool.internal.batch.RecordContent;
import io.backspool.internal.broker.BrokerDirectory;
import io.backspool.internal.disk.Disk;
import io.backspool.internal.integrity.Verifier;
import io.backspool.internal.layout.StoreDirectory;
import io.backspool.internal.layout.TopicPartition;
import io.backspool.internal.reader.Cursor;
import io.backspool.internal.reader.Snapshot;
import io.backspool.internal.reader.Source;
import io.backspool.internal.reader.StoreSource;
import io.backspool.internal.segment.Bounds;
import io.backspool.internal.segment.Reading;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.BadInputException;
import io.backspool.model.Isolation;
import io.backspool.model.PartitionSummary;
import io.backspool.model.Progress;
import io.backspool.model.Verification;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/** The stores that an archive reads, and the files that it has open in them. Thread-safe. */
public final class Stores implements Closeable {
    /** What one sort may hold before it spills, if others leave it that much. A replay has at most three. */
    private static final long SORT_BYTES =
            Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 8);

    private final Disk disk;
    private final Consumer<String> warnings;
    private final SegmentCache cache = new SegmentCache();
    private final List<Source> sources = new ArrayList<>();

    /** What a cursor knows each store by: a hash of its real path. */
    private final Map<Path, String> ids = new LinkedHashMap<>();

    private final long sortBytes;
    private volatile boolean closed;

    Stores(Disk disk, List<Path> paths, Consumer<String> warnings, long sortBytes) throws IOException {
        if (paths.isEmpty()) {
            throw new BadInputException("Name at least one store.");
        }
        this.disk = disk;
        this.warnings = warnings;
        this.sortBytes = sortBytes;
        for (Path path : paths) {
            Source source = source(path);
            byte[] realPath = disk.realPath(path).toString().getBytes(UTF_8);
            String id = Long.toHexString(RecordContent.hash(null, realPath, List.of()));
            if (!ids.containsValue(id)) {
                ids.put(source.path(), id);
                sources.add(source);
            }
        }
    }

    /** Checks that each directory is a store. */
    public static Stores open(Disk disk, List<Path> paths, Consumer<String> warnings) throws IOException {
        return new Stores(disk, paths, warnings, SORT_BYTES);
    }

    private Source source(Path path) throws IOException {
        return StoreDirectory.isBrokers(disk, path)
                ? new BrokerDirectory(disk, path, cache, warnings)
                : new StoreSource(StoreDirectory.open(disk, path), cache);
    }

    /** Every generation of every partition in every store, sorted in that order. */
    public List<PartitionSummary> summaries() throws IOException {
        return summaries(partitions(), Isolation.READ_COMMITTED);
    }

    /** The same, for the partitions that a query selects. */
    public List<PartitionSummary> summaries(Criteria query) throws IOException {
        return summaries(Selection.partitions(query, partitions(), true), query.isolation());
    }

    private List<PartitionSummary> summaries(Collection<TopicPartition> partitions, Isolation isolation)
            throws IOException {
        List<PartitionSummary> summaries = new ArrayList<>();
        for (TopicPartition partition : partitions) {
            List<PartitionSummary> all = new ArrayList<>();
            for (Lane lane : lanes(partition, isolation)) {
                for (Snapshot copy : lane.copies()) {
                    copy.warnings(Bounds.offsets(0, 0)).forEach(warnings);
                    all.add(copy.summary());
                }
            }
            // A partition's own directory is generation 0, even where the first records belong to a later one.
            boolean hasLater = all.stream().anyMatch(summary -> summary.generation() > 0);
            all.removeIf(summary -> hasLater
                    && summary.generation() == 0
                    && summary.lastOffset().isEmpty()
                    && summary.damage().isEmpty());
            summaries.addAll(all);
        }
        return List.copyOf(summaries);
    }

    /** Checks every file. */
    public Verification verify(Progress progress) throws IOException {
        checkOpen();
        return Verifier.verify(
                sources.stream()
                        .map(source -> new StoreDirectory(disk, source.path()))
                        .toList(),
                warnings,
                progress);
    }

    /** The state for one replay. */
    public Reading newReading(Criteria query) {
        return newReading(query.skipsDamaged());
    }

    Reading newReading(boolean skipsDamaged) {
        return new Reading(cache, warnings, skipsDamaged);
    }

    /** The records that a query selects, up to where each partition ends now. The caller applies the limit. */
    public Cursor cursor(Criteria query, Reading reading) throws IOException {
        return query.isLastPerKey() ? new RestartingCursor(() -> start(query, reading)) : start(query, reading);
    }

    private Cursor start(Criteria query, Reading reading) throws IOException {
        Bounds bounds = Selection.bounds(query);
        Pipeline pipeline = pipeline(query, reading);
        for (Lane lane : checkedLanes(query, reading)) {
            pipeline.add(lane.name(), lane.cursor(reading, query, bounds));
        }
        return pipeline.build();
    }

    /** A partition's {@link StoreSource#prefix}, if there is just one store, and it is Backspool's own and has it. */
    Optional<StoreSource.Prefix> prefix(String topic, int partition) throws IOException {
        checkOpen();
        if (sources.size() == 1 && sources.get(0) instanceof StoreSource store) {
            for (TopicPartition name : store.partitions()) {
                if (name.partition() == partition && name.topic().equals(topic)) {
                    return store.prefix(name);
                }
            }
        }
        return Optional.empty();
    }

    Pipeline pipeline(Criteria query, Reading reading) {
        return new Pipeline(query, reading, sortBytes);
    }

    /** The lanes that a query selects, after a warning of any that hold the same records. */
    List<Lane> checkedLanes(Criteria query, Reading reading) throws IOException {
        List<Lane> lanes = lanes(query, true);
        new GenerationCheck(reading, Selection.bounds(query)).check(lanes);
        return lanes;
    }

    /** The lanes that a query selects, sorted. If {@code strict}, it is an error to name what is not there. */
    List<Lane> lanes(Criteria query, boolean strict) throws IOException {
        List<Lane> lanes = new ArrayList<>();
        for (TopicPartition partition : Selection.partitions(query, partitions(), strict)) {
            lanes.addAll(lanes(partition, query.isolation()));
        }
        query.generation().ifPresent(wanted -> {
            if (strict) {
                Selection.refuseUnknown(
                        "generation", Set.of(wanted), lanes, lane -> lane.name().generation());
            }
            lanes.removeIf(lane -> lane.name().generation() != wanted);
        });
        return lanes;
    }

    private List<Lane> lanes(TopicPartition partition, Isolation isolation) throws IOException {
        Map<Lane.Name, Lane> generations = new TreeMap<>();
        for (Source source : sources) {
            for (Snapshot copy : source.look(partition, isolation)) {
                generations
                        .computeIfAbsent(Lane.Name.of(copy.directory()), name -> new Lane(name, new ArrayList<>()))
                        .copies()
                        .add(copy);
            }
        }
        return List.copyOf(generations.values());
    }

    private SortedSet<TopicPartition> partitions() throws IOException {
        checkOpen();
        SortedSet<TopicPartition> partitions = new TreeSet<>();
        for (Source source : sources) {
            partitions.addAll(source.partitions());
        }
        return partitions;
    }

    /** The stores' IDs, in the order in which they were named. */
    List<String> ids() {
        return List.copyOf(ids.values());
    }

    String idOf(Snapshot copy) {
        return requireNonNull(ids.get(copy.directory().store()));
    }

    /** The files that are open. */
    public SegmentCache cache() {
        return cache;
    }

    Disk disk() {
        return disk;
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("The archive is closed.");
        }
    }

    @Override
    public void close() throws IOException {
        closed = true;
        cache.close();
    }
}
