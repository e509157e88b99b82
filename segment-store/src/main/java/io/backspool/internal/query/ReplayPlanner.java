package io.backspool.internal.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.backspool.internal.broker.BrokerDirectory;
import io.backspool.internal.io.Disk;
import io.backspool.internal.log.ArchiveSource;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.StoreSource;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.record.RecordContent;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.BadInputException;
import io.backspool.model.Isolation;
import io.backspool.model.PartitionSummary;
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
public final class ReplayPlanner implements Closeable {
    /** What one sort may hold before it spills, if others leave it that much. A replay has at most three. */
    private static final long SORT_BYTES =
            Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 8);

    private final Disk disk;
    private final Consumer<String> warnings;
    private final SegmentCache cache = new SegmentCache();
    private final List<ArchiveSource> sources = new ArrayList<>();

    /** What a cursor knows each store by: a hash of its real path. */
    private final Map<Path, String> ids = new LinkedHashMap<>();

    private final long sortBytes;
    private volatile boolean closed;

    ReplayPlanner(Disk disk, List<Path> paths, Consumer<String> warnings, long sortBytes) throws IOException {
        if (paths.isEmpty()) {
            throw new BadInputException("Name at least one store.");
        }
        this.disk = disk;
        this.warnings = warnings;
        this.sortBytes = sortBytes;
        for (Path path : paths) {
            ArchiveSource source = source(path);
            byte[] realPath = disk.realPath(path).toString().getBytes(UTF_8);
            String id = Long.toHexString(RecordContent.hash(null, realPath, List.of()));
            if (!ids.containsValue(id)) {
                ids.put(source.path(), id);
                sources.add(source);
            }
        }
    }

    /** Checks that each directory is a store. */
    public static ReplayPlanner open(Disk disk, List<Path> paths, Consumer<String> warnings) throws IOException {
        return new ReplayPlanner(disk, paths, warnings, SORT_BYTES);
    }

    private ArchiveSource source(Path path) throws IOException {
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
        return summaries(QuerySelection.partitions(query, partitions(), true), query.isolation());
    }

    private List<PartitionSummary> summaries(Collection<TopicPartition> partitions, Isolation isolation)
            throws IOException {
        List<PartitionSummary> summaries = new ArrayList<>();
        for (TopicPartition partition : partitions) {
            List<PartitionSummary> all = new ArrayList<>();
            for (PartitionCopies lane : lanes(partition, isolation)) {
                for (LogSnapshot copy : lane.copies()) {
                    copy.warnings(ReadBounds.offsets(0, 0)).forEach(warnings);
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

    /** The directories, each once. */
    public List<StoreDirectory> directories() {
        checkOpen();
        return sources.stream()
                .map(source -> new StoreDirectory(disk, source.path()))
                .toList();
    }

    /** Where warnings go. */
    public Consumer<String> warnings() {
        return warnings;
    }

    /** The state for one replay. */
    public ReadContext newReading(Criteria query) {
        return newReading(query.skipsDamaged());
    }

    ReadContext newReading(boolean skipsDamaged) {
        return new ReadContext(cache, warnings, skipsDamaged);
    }

    /** The records that a query selects, up to where each partition ends now. The caller applies the limit. */
    public RecordCursor cursor(Criteria query, ReadContext reading) throws IOException {
        return query.isLastPerKey() ? new RestartingCursor(() -> start(query, reading)) : start(query, reading);
    }

    private RecordCursor start(Criteria query, ReadContext reading) throws IOException {
        ReadBounds bounds = QuerySelection.bounds(query);
        CursorPipeline pipeline = pipeline(query, reading);
        for (PartitionCopies lane : checkedLanes(query, reading)) {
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

    CursorPipeline pipeline(Criteria query, ReadContext reading) {
        return new CursorPipeline(query, reading, sortBytes);
    }

    /** The lanes that a query selects, after a warning of any that hold the same records. */
    List<PartitionCopies> checkedLanes(Criteria query, ReadContext reading) throws IOException {
        List<PartitionCopies> lanes = lanes(query, true);
        new GenerationOverlapCheck(reading, QuerySelection.bounds(query)).check(lanes);
        return lanes;
    }

    /** The lanes that a query selects, sorted. If {@code strict}, it is an error to name what is not there. */
    List<PartitionCopies> lanes(Criteria query, boolean strict) throws IOException {
        List<PartitionCopies> lanes = new ArrayList<>();
        for (TopicPartition partition : QuerySelection.partitions(query, partitions(), strict)) {
            lanes.addAll(lanes(partition, query.isolation()));
        }
        query.generation().ifPresent(wanted -> {
            if (strict) {
                QuerySelection.refuseUnknown(
                        "generation", Set.of(wanted), lanes, lane -> lane.name().generation());
            }
            lanes.removeIf(lane -> lane.name().generation() != wanted);
        });
        return lanes;
    }

    private List<PartitionCopies> lanes(TopicPartition partition, Isolation isolation) throws IOException {
        Map<PartitionCopies.Name, PartitionCopies> generations = new TreeMap<>();
        for (ArchiveSource source : sources) {
            for (LogSnapshot copy : source.look(partition, isolation)) {
                generations
                        .computeIfAbsent(
                                PartitionCopies.Name.of(copy.directory()),
                                name -> new PartitionCopies(name, new ArrayList<>()))
                        .copies()
                        .add(copy);
            }
        }
        return List.copyOf(generations.values());
    }

    private SortedSet<TopicPartition> partitions() throws IOException {
        checkOpen();
        SortedSet<TopicPartition> partitions = new TreeSet<>();
        for (ArchiveSource source : sources) {
            partitions.addAll(source.partitions());
        }
        return partitions;
    }

    /** The stores' IDs, in the order in which they were named. */
    List<String> ids() {
        return List.copyOf(ids.values());
    }

    String idOf(LogSnapshot copy) {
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
