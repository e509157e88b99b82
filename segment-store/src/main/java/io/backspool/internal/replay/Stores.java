package io.backspool.internal.replay;

import io.backspool.internal.disk.Disk;
import io.backspool.internal.integrity.Verifier;
import io.backspool.internal.partition.Cursor;
import io.backspool.internal.partition.LogCursor;
import io.backspool.internal.partition.LogReader;
import io.backspool.internal.partition.StoreDirectory;
import io.backspool.internal.partition.TopicPartition;
import io.backspool.internal.partition.View;
import io.backspool.internal.segment.Bounds;
import io.backspool.internal.segment.LogDirectory;
import io.backspool.internal.segment.Reading;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.BadInputException;
import io.backspool.model.PartitionSummary;
import io.backspool.model.Query;
import io.backspool.model.Verification;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The stores that an archive reads, and the files that it has open in them. Thread-safe. */
public final class Stores implements Closeable {
    private final List<StoreDirectory> directories;
    private final Consumer<String> warnings;
    private final SegmentCache cache = new SegmentCache();
    private final Map<Path, LogReader> readers = new ConcurrentHashMap<>();
    private volatile boolean closed;

    private Stores(List<StoreDirectory> directories, Consumer<String> warnings) {
        this.directories = directories;
        this.warnings = warnings;
    }

    /** Checks that each directory is a store. */
    public static Stores open(Disk disk, List<Path> paths, Consumer<String> warnings) throws IOException {
        if (paths.isEmpty()) {
            throw new BadInputException("Name at least one store.");
        }
        Map<Path, StoreDirectory> distinct = new LinkedHashMap<>();
        for (Path path : paths) {
            distinct.putIfAbsent(path.toAbsolutePath().normalize(), StoreDirectory.open(disk, path));
        }
        return new Stores(List.copyOf(distinct.values()), warnings);
    }

    /** Every generation of every partition in every store, sorted in that order. */
    public List<PartitionSummary> summaries() throws IOException {
        List<PartitionSummary> summaries = new ArrayList<>();
        for (TopicPartition partition : partitions()) {
            List<PartitionSummary> all = new ArrayList<>();
            for (LogReader log : logs(partition)) {
                View view = log.view();
                view.warnings().forEach(warnings);
                all.add(Summary.of(log.directory(), view.contents()));
            }
            // A partition's own directory is generation 0, even where the first records belong to a later one.
            boolean hasLater = all.stream().anyMatch(summary -> summary.generation() > 0);
            all.removeIf(summary -> hasLater
                    && summary.generation() == 0
                    && summary.lastOffset().isEmpty());
            summaries.addAll(all);
        }
        return List.copyOf(summaries);
    }

    /** Checks every file. */
    public Verification verify() throws IOException {
        checkOpen();
        return Verifier.verify(directories, warnings);
    }

    /** The state for one replay. */
    public Reading newReading(Query query) {
        return new Reading(cache, warnings, query.skipsDamaged());
    }

    /** The records that a query selects, up to where each partition ends now. The caller applies the limit. */
    public Cursor cursor(Query query, Reading reading) throws IOException {
        Bounds bounds = Selection.bounds(query);
        OptionalInt wanted = query.generation();
        Set<Integer> seen = new HashSet<>();
        List<Cursor> partitions = new ArrayList<>();
        for (TopicPartition partition : Selection.partitions(query, partitions())) {
            Map<Integer, List<Cursor>> generations = new TreeMap<>();
            for (LogReader log : logs(partition)) {
                int generation = log.directory().generation();
                seen.add(generation);
                if (wanted.orElse(generation) == generation) {
                    generations
                            .computeIfAbsent(generation, number -> new ArrayList<>())
                            .add(cursor(log, bounds, reading));
                }
            }
            partitions.add(Concatenation.of(generations.values().stream()
                    .map(copies -> Union.of(reading, copies))
                    .toList()));
        }
        wanted.ifPresent(
                generation -> Selection.refuseUnknown("generation", Set.of(generation), seen, number -> number));
        return switch (query.order()) {
            case MERGED -> Interleaving.of(partitions);
            case OFFSET -> Concatenation.of(partitions);
        };
    }

    private static Cursor cursor(LogReader log, Bounds bounds, Reading reading) throws IOException {
        View view = log.view();
        view.warnings().forEach(reading::warn);
        view.notesWithin(bounds).forEach(note -> reading.warn(log.directory() + " has " + note + "."));
        return new LogCursor(reading, log, view, bounds);
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("The archive is closed.");
        }
    }

    private SortedSet<TopicPartition> partitions() throws IOException {
        checkOpen();
        SortedSet<TopicPartition> partitions = new TreeSet<>();
        for (StoreDirectory store : directories) {
            partitions.addAll(store.partitions());
        }
        return partitions;
    }

    /** A partition's generations in all stores, oldest first. */
    private List<LogReader> logs(TopicPartition partition) throws IOException {
        List<LogReader> logs = new ArrayList<>();
        for (StoreDirectory store : directories) {
            for (LogDirectory directory : store.generations(partition)) {
                logs.add(readers.computeIfAbsent(directory.path(), path -> new LogReader(directory, cache)));
            }
        }
        logs.sort(Comparator.comparingInt(log -> log.directory().generation()));
        return logs;
    }

    @Override
    public void close() throws IOException {
        closed = true;
        readers.clear();
        cache.close();
    }
}
