package io.backspool.internal.tools;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.io.AppendFiles;
import io.backspool.internal.io.Disk;
import io.backspool.internal.io.DiskFile;
import io.backspool.internal.io.FileCopy;
import io.backspool.internal.log.LogReader;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.Manifest;
import io.backspool.internal.log.ManifestState;
import io.backspool.internal.log.ManifestWriter;
import io.backspool.internal.log.RecoveryPoint;
import io.backspool.internal.log.SourceFile;
import io.backspool.internal.record.RangeStats;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.IndexMetadata;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentFileNames;
import io.backspool.internal.segment.TailScan;
import io.backspool.model.CheckpointSummary;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Copies a point-in-time view of one generation of a partition, for {@link StoreCopier}. If the cleaner takes a segment
 * away first, it turns to a newer view, and keeps what the two have in common.
 */
final class LogCopier {
    private static final int MAX_VIEWS = 1000;

    /** What became of one segment's files. */
    private static final class CopiedFiles {
        private final List<String> damage = new ArrayList<>();
        private long linkedBytes;
        private long copiedBytes;
    }

    private final LogReader reader;
    private final GenerationDirectory source;
    private final GenerationDirectory target;
    private final Disk disk;
    private final Map<Segment, CopiedFiles> copies = new LinkedHashMap<>();
    private final List<String> problems = new ArrayList<>();

    LogCopier(LogReader reader, GenerationDirectory target) {
        this.reader = reader;
        this.target = target;
        source = reader.location();
        disk = target.disk();
    }

    /** Fills the target, which is empty, and makes all in it durable. */
    CheckpointSummary run(AppendFiles files) throws IOException {
        copySourceFiles();
        for (int views = 0; views < MAX_VIEWS; views++) {
            Manifest before = Manifest.read(source, null);
            LogSnapshot view = reader.snapshot();
            if (copyAll(view.state())) {
                ManifestState contents = view.state().withPoint(checkUnsynced(view.state(), before));
                disk.syncDirectory(target.path());
                ManifestWriter.create(files, target, contents);
                return summary(view);
            }
        }
        throw new IOException("The segments of " + source + " are replaced faster than they can be copied.");
    }

    /** They go before the records, so that they never tell of more than the copy has. */
    private void copySourceFiles() throws IOException {
        for (SourceFile file : SourceFile.values()) {
            Optional<ByteBuffer> body = file.read(source);
            if (body.isPresent()) {
                file.write(target, body.get(), true);
            }
        }
        if (SourceFile.TOPIC_ID.isCorrupt(source)) {
            problems.add(SourceFile.TOPIC_ID.path(source) + " is corrupt, and was left out.");
        }
    }

    private boolean copyAll(ManifestState contents) throws IOException {
        Set<Segment> wanted = new HashSet<>(contents.segments());
        for (Segment segment : List.copyOf(copies.keySet())) {
            if (!wanted.contains(segment)) {
                drop(segment);
            }
        }
        for (Segment segment : contents.segments()) {
            // A writer that recovers may cut or continue a segment, until a later record is durable.
            boolean immutable =
                    segment.sealed() && segment.lastOffset() < contents.point().lastOffset();
            if (!copies.containsKey(segment) && !copySegment(segment, immutable)) {
                drop(segment);
                return false;
            }
        }
        return true;
    }

    private void drop(Segment segment) throws IOException {
        copies.remove(segment);
        for (String name : segment.fileNames()) {
            disk.delete(target.path().resolve(name));
        }
    }

    /** Returns false if the segment is no longer listed, so that its names may have led to another's files. */
    private boolean copySegment(Segment segment, boolean immutable) throws IOException {
        CopiedFiles result = new CopiedFiles();
        copies.put(segment, result);
        for (IndexMetadata.Part index : segment.indexes().files()) {
            if (!linkOrCopy(segment, index.suffix(), index.length(), immutable, result)) {
                return false;
            }
        }
        return linkOrCopy(segment, SegmentFileNames.LOG, segment.logBytes(), immutable, result);
    }

    private boolean linkOrCopy(Segment segment, String suffix, long length, boolean immutable, CopiedFiles result)
            throws IOException {
        Path own = source.file(segment.baseOffset(), suffix);
        Path to = target.file(segment.baseOffset(), suffix);
        // The staged name goes first, because a rename between the two tries must not hide the file.
        for (Path from : List.of(source.staged(segment, suffix), own)) {
            try (DiskFile file = disk.openToRead(from)) {
                boolean linked = immutable && file.size() == length && disk.link(from, to);
                if (!reader.lists(segment)) {
                    return false;
                }
                if (linked) {
                    file.sync();
                    result.linkedBytes += length;
                } else {
                    long copied = copy(file, to, length);
                    result.copiedBytes += copied;
                    if (copied < length) {
                        result.damage.add(own + " has " + copied + " of its " + length + " bytes.");
                    }
                }
                return true;
            } catch (NoSuchFileException e) {
                if (!disk.isDirectory(target.path())) {
                    throw e;
                }
            }
        }
        result.damage.add(own + " is missing.");
        return reader.lists(segment);
    }

    private long copy(DiskFile from, Path to, long length) throws IOException {
        try (DiskFile file = disk.create(to)) {
            return FileCopy.durably(from, file, 0, length);
        }
    }

    /**
     * All of the copy is durable, so its recovery point names its last record, which the source's may not yet. The
     * batches in between are checked: no fsync has covered them, so the source's disk may have lost them.
     */
    private RecoveryPoint checkUnsynced(ManifestState contents, @Nullable Manifest before) throws IOException {
        RecoveryPoint point = contents.point();
        for (Segment segment : contents.segments()) {
            if (segment.lastOffset() > point.lastOffset()) {
                RangeStats known = Optional.ofNullable(before)
                        .flatMap(manifest -> manifest.state().active())
                        .filter(active -> active.id() == segment.id() && active.logBytes() < segment.logBytes())
                        .map(Segment::span)
                        .orElse(RangeStats.empty(segment.baseOffset()));
                TailScan tail = TailScan.ofTail(target, segment.grownTo(known, 0), 0);
                RecordFingerprint record = tail.last();
                boolean whole = record != null && record.offset() == segment.lastOffset();
                if (!whole && tail.fileBytes() == segment.logBytes()) {
                    requireNonNull(copies.get(segment))
                            .damage
                            .add(source.log(segment) + " is damaged at byte "
                                    + tail.segment().logBytes() + ", and so is its copy.");
                }
                point = point.at(segment.lastOffset(), whole ? record : null);
            }
        }
        return point;
    }

    private CheckpointSummary summary(LogSnapshot view) {
        problems.addAll(view.manifestWarnings());
        copies.values().forEach(files -> problems.addAll(files.damage));
        return new StoreCopier.Totals(
                source.generation() == 0 ? 1 : 0,
                copies.size(),
                copies.keySet().stream()
                        .mapToLong(segment -> segment.span().recordCount())
                        .sum(),
                copies.values().stream().mapToLong(files -> files.linkedBytes).sum(),
                copies.values().stream().mapToLong(files -> files.copiedBytes).sum(),
                List.copyOf(problems));
    }
}
