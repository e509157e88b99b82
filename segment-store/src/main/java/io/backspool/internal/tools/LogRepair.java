package io.backspool.internal.tools;

import io.backspool.internal.cleaner.StagedSegmentWriter;
import io.backspool.internal.config.SnapshotTopic;
import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.io.Closeables;
import io.backspool.internal.io.Disk;
import io.backspool.internal.io.DiskFile;
import io.backspool.internal.io.FileCopy;
import io.backspool.internal.log.LockedPartition;
import io.backspool.internal.log.LogReader;
import io.backspool.internal.log.LogWriter;
import io.backspool.internal.log.ManifestNote;
import io.backspool.internal.log.SegmentReplacer;
import io.backspool.internal.log.SourceFile;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.TopicIdLabel;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.IndexBuilder;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.internal.segment.SegmentCheck;
import io.backspool.model.Finding;
import io.backspool.model.Note;
import io.backspool.spi.IndexFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Repairs the segments of one generation, each within one commit, so that a crash leaves a segment as it was or
 * repaired.
 */
public final class LogRepair {

    private final LockedPartition partition;
    private final LogWriter log;
    private final GenerationDirectory directory;
    private final IndexFormat format;
    private final LogReader reader;
    private final Consumer<String> report;

    /** A repair that tells of each step once it is durable. Nothing may be appended meanwhile. */
    public LogRepair(LockedPartition partition, LogWriter log, Consumer<String> report) {
        this.partition = partition;
        this.log = log;
        this.report = report;
        directory = log.directory();
        format = partition.settings().newIndexFormat();
        reader = new LogReader(directory, partition.resources().cache());
    }

    /**
     * The segments that lack the key index which the settings ask for, apart from those whose logs have other findings.
     * It takes no lock.
     */
    public static List<Finding> missingKeyIndexes(StoreDirectory store, StoreSettings settings, List<Finding> others)
            throws IOException {
        Set<Path> known = others.stream().map(Finding::file).collect(Collectors.toSet());
        List<Finding> findings = new ArrayList<>();
        try (SegmentCache cache = new SegmentCache()) {
            for (TopicPartition partition : store.partitions()) {
                IndexFormat format = settings.forTopic(partition.topic()).newIndexFormat();
                if (!IndexBuilder.indexesKeys(format) || partition.topic().equals(SnapshotTopic.NAME)) {
                    continue;
                }
                for (GenerationDirectory generation : store.generations(partition)) {
                    new LogReader(generation, cache)
                            .snapshot().segments().stream()
                                    .filter(segment -> lacksKeyIndex(segment, format))
                                    .map(generation::log)
                                    .filter(log -> !known.contains(log))
                                    .forEach(log -> findings.add(new VerificationFinding(
                                            generation,
                                            Finding.Kind.INDEX,
                                            log,
                                            log + " lacks the key index of the format '" + format.name() + "'.")));
                }
            }
        }
        return findings;
    }

    private static boolean lacksKeyIndex(Segment segment, IndexFormat format) {
        return IndexBuilder.indexesKeys(format) && !segment.indexes().format().equals(format.name());
    }

    /** Checks again, now under the lock, the segments that are suspect or have no index, and fixes what is wrong. */
    public void run(Set<Path> suspectLogs) throws IOException {
        Set<Long> earlier = log.state().segments().stream().map(Segment::id).collect(Collectors.toSet());
        try (ReadContext context = new ReadContext(partition.resources().cache(), warning -> {}, true);
                SegmentReplacer indexes = new SegmentReplacer(log)) {
            for (Segment listed : log.state().segments()) {
                if (suspectLogs.contains(directory.log(listed))
                        || listed.indexes().isNone()) {
                    SegmentCheck check = new SegmentCheck(context, reader, listed).run((bytes, batch) -> {});
                    if (check.isLogCorrupt()) {
                        salvage(context, sealed(listed));
                    } else if (!check.isValid() || listed.indexes().isNone() || lacksKeyIndex(listed, format)) {
                        reindex(sealed(listed), indexes);
                    }
                }
            }
            commit(indexes);
        }
        if (SourceFile.TOPIC_ID.isCorrupt(directory)) {
            Path file = SourceFile.TOPIC_ID.path(directory);
            report.accept(
                    TopicIdLabel.repair(directory)
                            ? "Rebuilt " + file + "."
                            : "Deleted " + file + ". The sink writes it again if it still archives this generation.");
        }
        checkRebuilt(earlier);
    }

    /** A provider that made a wrong index may well make it again. */
    private void checkRebuilt(Set<Long> earlierIds) throws IOException {
        try (ReadContext context = new ReadContext(partition.resources().cache(), warning -> {}, true)) {
            for (Segment segment : log.state().segments()) {
                if (!earlierIds.contains(segment.id())) {
                    Optional<String> problem = new SegmentCheck(context, reader, segment)
                            .run((bytes, batch) -> {})
                            .indexProblem();
                    if (problem.isPresent()) {
                        throw new IOException("The index format '" + format.name() + "' rebuilt an index wrongly."
                                + " Fix its provider, or repair with another index.format. " + problem.get());
                    }
                }
            }
        }
    }

    private Segment sealed(Segment segment) throws IOException {
        if (!log.hasFinalNames(segment)) {
            throw new IOException(
                    "The files of " + directory.log(segment) + " cannot be renamed yet. Try again later.");
        }
        if (segment.sealed()) {
            return segment;
        }
        log.seal();
        log.sync();
        List<Segment> segments = log.state().segments();
        return segments.get(segments.size() - 1);
    }

    private void reindex(Segment segment, SegmentReplacer indexes) throws IOException {
        try {
            Segment staged = IndexBuilder.rebuild(partition.resources().files(), directory, segment, format);
            indexes.addIndexes(segment, staged);
            if (indexes.isDue()) {
                commit(indexes);
            }
        } catch (CorruptBatchException e) {
            throw new IOException(directory.log(segment) + " changed during the repair: " + e.reason(), e);
        }
    }

    /** Copies the valid batches as they are. Each run of them becomes a segment, because offsets chain within one. */
    private void salvage(ReadContext context, Segment segment) throws IOException {
        SegmentCheck check;
        Optional<Path> aside;
        List<Segment> staged;
        try (StagedSegmentWriter output = new StagedSegmentWriter(partition, directory)) {
            output.takeFrom(segment);
            check = new SegmentCheck(context, reader, segment)
                    .run((bytes, batch) -> output.write(bytes, List.of(batch)));
            aside = setAside(segment);
            staged = output.finish();
        }
        List<Note> gaps = check.damage().stream()
                .filter(damage -> damage.firstOffset() <= damage.lastOffset())
                .<Note>map(damage -> new ManifestNote(Note.Kind.GAP, damage.firstOffset(), damage.lastOffset()))
                .toList();
        Path original = directory.log(segment);
        if (!log.replace(List.of(segment), staged, gaps)) {
            throw new IOException(original + " changed during the repair.");
        }
        report.accept(aside.map(copy ->
                        salvaged(check.found().recordCount(), original) + " The original is kept as " + copy + ".")
                .orElse(original + " is missing, so the manifest no longer lists it."));
        gaps.forEach(gap -> report.accept(directory + " now has " + gap + "."));
    }

    private static String salvaged(long records, Path log) {
        return records == 0
                ? "No record of " + log + " can be read."
                : String.format(Locale.ROOT, "Salvaged %,d record%s of %s.", records, records == 1 ? "" : "s", log);
    }

    /** A copy, because the log has to stay in its place until the commit. */
    private Optional<Path> setAside(Segment segment) throws IOException {
        Disk disk = directory.disk();
        Path original = directory.log(segment);
        long size = disk.size(original);
        if (size == Disk.ABSENT) {
            return Optional.empty();
        }
        Path aside = original.resolveSibling(original.getFileName() + ".damaged-" + UUID.randomUUID());

        try (DiskFile from = disk.openToRead(original);
                DiskFile to = disk.create(aside)) {
            FileCopy.durably(from, to, 0, size);
        } catch (IOException e) {
            Closeables.closeAfter(e, () -> disk.delete(aside));
            throw e;
        }
        disk.syncDirectory(directory.path());
        return Optional.of(aside);
    }

    private void commit(SegmentReplacer indexes) throws IOException {
        if (!indexes.commit()) {
            throw new IOException(directory + " changed during the repair.");
        }
    }
}
