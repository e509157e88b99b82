package io.backspool.internal.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.backspool.internal.broker.BrokerDirectory;
import io.backspool.internal.config.BucketPath;
import io.backspool.internal.config.SnapshotTopic;
import io.backspool.internal.io.Closeables;
import io.backspool.internal.io.Disk;
import io.backspool.internal.log.ArchiveSource;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.ParallelScan;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.RemoteRange;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.StoreSource;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.record.RecordContent;
import io.backspool.internal.remote.BucketSource;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.Isolation;
import io.backspool.model.Order;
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
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the partitions that a query selects in an archive's stores, and builds the cursors that read them. It owns the
 * archive's open files. Thread-safe.
 */
public final class ReplayPlanner implements Closeable {
    /** What one sort may hold before it spills, if others leave it that much. A replay has at most three. */
    public static final long SORT_BYTES =
            Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 8);

    private final Disk disk;
    private final Consumer<String> warnings;
    private final SegmentCache cache = new SegmentCache();
    private final List<ArchiveSource> sources = new ArrayList<>();

    /** What a cursor knows each store by: a hash of its real path. */
    private final Map<Path, String> ids = new LinkedHashMap<>();

    /** What a partition's stores lacked when a bucket was last asked again for it. */
    private final Map<TopicPartition, List<RemoteRange>> lookedForAgain = new ConcurrentHashMap<>();

    private final boolean hasBucket;
    private final long sortBytes;
    private volatile boolean closed;

    /** Absent for the default, whose class a plain replay of a local store need not load. */
    private volatile ParallelScan.@Nullable Settings scanSettings;

    ReplayPlanner(Disk disk, List<Path> paths, Consumer<String> warnings, long sortBytes) throws IOException {
        this.disk = disk;
        this.warnings = warnings;
        this.sortBytes = sortBytes;
        hasBucket = paths.stream().anyMatch(BucketPath.class::isInstance);
        for (Path path : paths) {
            ArchiveSource source;
            try {
                source = source(path);
            } catch (IOException | RuntimeException e) {
                Closeables.closeAfter(e, this);
                throw e;
            }
            byte[] realPath = (path instanceof BucketPath ? path : disk.realPath(path))
                    .toString()
                    .getBytes(UTF_8);
            String id = Long.toHexString(RecordContent.hash(null, realPath, List.of()));
            if (ids.containsValue(id)) {
                source.close();
            } else {
                ids.put(source.path(), id);
                sources.add(source);
            }
        }
    }

    /** Checks that each path is a store, a bucket or a broker's log directory. */
    public static ReplayPlanner open(Disk disk, List<Path> paths, Consumer<String> warnings) throws IOException {
        return new ReplayPlanner(disk, paths, warnings, SORT_BYTES);
    }

    private ArchiveSource source(Path path) throws IOException {
        if (path instanceof BucketPath bucket) {
            return BucketSource.open(bucket.address());
        }
        return StoreDirectory.isBrokers(disk, path)
                ? new BrokerDirectory(disk, path, cache, warnings)
                : new StoreSource(StoreDirectory.open(disk, path), cache);
    }

    /** Every generation of every partition in every store, sorted in that order, without the snapshot topic. */
    public List<PartitionSummary> summaries() throws IOException {
        SortedSet<TopicPartition> partitions = partitions();
        partitions.removeIf(name -> name.topic().equals(SnapshotTopic.NAME));
        return summaries(partitions, Isolation.READ_COMMITTED);
    }

    /** Each store's copy of each partition of the snapshot topic. */
    public List<LogSnapshot> snapshotLogs() throws IOException {
        return generations(QuerySpec.DEFAULT.with(draft -> draft.topics = Set.of(SnapshotTopic.NAME)), false).stream()
                .flatMap(generation -> generation.copies().stream())
                .toList();
    }

    /** The same, for the partitions that a query selects. */
    public List<PartitionSummary> summaries(QuerySpec query) throws IOException {
        return summaries(query.select(partitions(), true), query.isolation);
    }

    private List<PartitionSummary> summaries(Collection<TopicPartition> partitions, Isolation isolation)
            throws IOException {
        prefetch(partitions);
        List<PartitionSummary> summaries = new ArrayList<>();
        for (TopicPartition partition : partitions) {
            List<PartitionSummary> all = new ArrayList<>();
            for (PartitionCopies generation : generations(partition, isolation)) {
                for (LogSnapshot copy : generation.copies()) {
                    copy.warnings(ReadBounds.offsets(0, 0)).forEach(warnings);
                    all.add(copy.summary());
                }
            }
            // A partition's own directory is generation 0, even where the first records belong to a later one.
            boolean hasLater = all.stream().anyMatch(summary -> summary.generation() > 0);
            all.removeIf(summary -> hasLater
                    && summary.generation() == 0
                    && summary.lastOffset().isEmpty()
                    && summary.topicId().isEmpty()
                    && summary.damage().isEmpty());
            summaries.addAll(all);
        }
        return List.copyOf(summaries);
    }

    /** The stores, each once. */
    public List<Path> stores() {
        checkOpen();
        return List.copyOf(ids.keySet());
    }

    /** Where warnings go. */
    public Consumer<String> warnings() {
        return warnings;
    }

    /** The state for one replay, whose warnings go to the replay and then to the archive. */
    public ReadContext newContext(QuerySpec query, Consumer<String> replayWarnings) {
        return new ReadContext(cache, replayWarnings.andThen(warnings), query.skipsDamaged);
    }

    /** The state for a read whose warnings go only to the archive. */
    public ReadContext newContext(QuerySpec query) {
        return new ReadContext(cache, warnings, query.skipsDamaged);
    }

    /** The records that a query selects, up to where each partition ends now. The caller applies the limit. */
    public RecordCursor cursor(QuerySpec query, ReadContext context) throws IOException {
        if (!query.lastPerKey) {
            return start(query, context);
        }
        // Were more than keys filtered first, an older value could pass for its key's last.
        QuerySpec input = query.with(draft -> {
            draft.order = Order.OFFSET;
            draft.headers = List.of();
            draft.contained = List.of();
            draft.filters = List.of();
        });
        RecordSelection selection = RecordSelection.of(query, context, this);
        return RecordSelection.reached(
                new LastPerKeyCursor(context, () -> start(input, context), query, selection, sortBytes), selection);
    }

    private RecordCursor start(QuerySpec query, ReadContext context) throws IOException {
        ReadBounds bounds = query.bounds();
        RecordSelection selection = RecordSelection.of(query, context, this);
        Map<PartitionCopies.Name, RecordCursor> cursors = new LinkedHashMap<>();
        for (PartitionCopies generation : checkedGenerations(query, context)) {
            RecordCursor records = generation.cursor(context, query, bounds, selection);
            cursors.put(generation.name(), records);
        }
        if (selection == null) {
            return combine(query, context, cursors);
        }
        if (query.order == Order.TIME) {
            return RecordSelection.reached(
                    new TimeOrderCursor(context, List.copyOf(cursors.values()), selection::isCandidate, sortBytes),
                    selection);
        }
        cursors.replaceAll((name, records) -> selection.candidates(records));
        return RecordSelection.reached(combine(query, context, cursors), selection);
    }

    /** Puts the records of generations, which come in the order of their names, in a query's order. */
    RecordCursor combine(QuerySpec query, ReadContext context, Map<PartitionCopies.Name, RecordCursor> cursors) {
        if (cursors.size() == 1 && query.order != Order.TIME) {
            return cursors.values().iterator().next();
        }
        return switch (query.order) {
            case MERGED -> TimestampMergeCursor.of(byPartition(cursors));
            case OFFSET -> ConcatenatingCursor.of(List.copyOf(cursors.values()));
            case TIME -> new TimeOrderCursor(context, List.copyOf(cursors.values()), record -> true, sortBytes);
        };
    }

    /** One cursor for each partition, which reads its generations in turn. */
    private static List<RecordCursor> byPartition(Map<PartitionCopies.Name, RecordCursor> generations) {
        Map<PartitionCopies.Name, List<RecordCursor>> partitions = new LinkedHashMap<>();
        generations.forEach((name, records) -> partitions
                .computeIfAbsent(
                        new PartitionCopies.Name(name.topic(), name.partition(), 0), first -> new ArrayList<>())
                .add(records));
        return partitions.values().stream().map(ConcatenatingCursor::of).toList();
    }

    /** A partition's {@link ArchiveSource#reusable} snapshot, if there is just one source. */
    Optional<ArchiveSource.ReusableSnapshot> reusable(String topic, int partition) throws IOException {
        checkOpen();
        if (sources.size() == 1) {
            ArchiveSource store = sources.get(0);
            for (TopicPartition name : store.partitions()) {
                if (name.partition() == partition && name.topic().equals(topic)) {
                    return store.reusable(name);
                }
            }
        }
        return Optional.empty();
    }

    /** The generations that a query selects, after a warning of any that stores number differently. */
    List<PartitionCopies> checkedGenerations(QuerySpec query, ReadContext context) throws IOException {
        List<PartitionCopies> generations = generations(query, true, new GenerationNumberingCheck(context, query));
        new GenerationOverlapCheck(context, query.bounds()).check(generations);
        return generations;
    }

    /** The generations that a query selects, sorted. If {@code strict}, it is an error to name what is not there. */
    public List<PartitionCopies> generations(QuerySpec query, boolean strict) throws IOException {
        return generations(query, strict, null);
    }

    /** The same. The check also sees the generations that the query leaves out. */
    List<PartitionCopies> generations(QuerySpec query, boolean strict, @Nullable GenerationNumberingCheck numbering)
            throws IOException {
        List<PartitionCopies> generations = new ArrayList<>();
        Collection<TopicPartition> partitions = query.select(partitions(), strict);
        prefetch(partitions);
        for (TopicPartition partition : partitions) {
            List<PartitionCopies> all = generations(partition, query.isolation);
            if (numbering != null && sources.size() > 1) {
                numbering.check(all);
            }
            generations.addAll(all);
        }
        query.generation.ifPresent(wanted -> {
            if (strict) {
                QuerySpec.refuseUnknown(
                        "generation",
                        Set.of(wanted),
                        generations,
                        generation -> generation.name().generation());
            }
            generations.removeIf(generation -> generation.name().generation() != wanted);
        });
        return generations;
    }

    /** Says that these partitions' generations are about to be asked for, so that a bucket reads them side by side. */
    public void prefetch(Collection<TopicPartition> partitions) throws IOException {
        for (ArchiveSource source : sources) {
            source.prefetch(partitions);
        }
    }

    /** A partition's generations as they are now, oldest first. */
    public List<PartitionCopies> generations(TopicPartition partition, Isolation isolation) throws IOException {
        List<PartitionCopies> generations = readGenerations(partition, isolation);
        if (sources.size() == 1 || !hasBucket()) {
            return generations;
        }
        // A store may have uploaded and deleted records since the bucket was last listed.
        List<RemoteRange> lacking = generations.stream()
                .flatMap(generation -> generation.copies().stream())
                .flatMap(copy -> copy.remoteOnly().stream())
                .toList();
        if (lacking.isEmpty() || lacking.equals(lookedForAgain.put(partition, lacking))) {
            return generations;
        }
        sources.forEach(source -> source.refresh(partition));
        return readGenerations(partition, isolation);
    }

    /** Whether any of the stores is a bucket, where each read takes a while. */
    public boolean hasBucket() {
        return hasBucket;
    }

    private List<PartitionCopies> readGenerations(TopicPartition partition, Isolation isolation) throws IOException {
        Map<PartitionCopies.Name, PartitionCopies> generations = new TreeMap<>();
        for (ArchiveSource source : sources) {
            for (LogSnapshot copy : source.snapshots(partition, isolation)) {
                generations
                        .computeIfAbsent(
                                PartitionCopies.Name.of(copy.location()),
                                name -> new PartitionCopies(name, new ArrayList<>()))
                        .copies()
                        .add(copy);
            }
        }
        for (PartitionCopies generation : generations.values()) {
            List<LogSnapshot> copies = generation.copies();
            if (copies.size() > 1) {
                copies.replaceAll(copy -> copy.among(copies));
            }
        }
        return List.copyOf(generations.values());
    }

    /** The partitions that any store holds now. */
    public SortedSet<TopicPartition> partitions() throws IOException {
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
        return requireNonNull(ids.get(copy.location().store()));
    }

    /** Changes how later replays spread a scan, for tests and benchmarks. */
    public void useScanSettings(ParallelScan.Settings settings) {
        scanSettings = settings;
    }

    ParallelScan.Settings scanSettings() {
        return requireNonNullElse(scanSettings, ParallelScan.Settings.DEFAULT);
    }

    /** The files that are open. */
    public SegmentCache cache() {
        return cache;
    }

    public Disk disk() {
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
        Closeables.closeAll(Stream.concat(Stream.of(cache), sources.stream()).toList());
    }
}
