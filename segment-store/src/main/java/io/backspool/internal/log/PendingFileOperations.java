package io.backspool.internal.log;

import io.backspool.internal.io.Disk;
import io.backspool.internal.io.IoRunnable;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentFileNames;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The renames and deletions that a committed manifest still calls for. Readers are right whether or not they have
 * happened, so one that the file system refuses, as Windows does for a file in use, is simply tried again later.
 */
final class PendingFileOperations {
    private static final Logger LOG = LoggerFactory.getLogger(PendingFileOperations.class);

    private final GenerationDirectory directory;
    private final Map<Long, Segment> staged = new LinkedHashMap<>();
    private final Set<String> obsolete = new LinkedHashSet<>();

    /** Absent for the first manifest of a copy, which keeps the number of its original. */
    private final @Nullable ManifestRevision revision;

    private boolean warned;

    PendingFileOperations(GenerationDirectory directory, @Nullable ManifestRevision revision) {
        this.revision = revision;
        this.directory = directory;
    }

    /** Takes over what an earlier writer left undone. */
    void inherit(ManifestState state, List<SegmentFileNames.Parsed> files) {
        obsolete.addAll(state.obsolete());
        Map<Long, Segment> listed = byId(state.segments());
        for (SegmentFileNames.Parsed file : files) {
            file.stagedId().ifPresent(id -> {
                Segment owner = listed.get(id);
                if (owner == null) {
                    obsolete.add(file.name());
                } else {
                    staged.put(id, owner);
                }
            });
        }
    }

    /**
     * Deletes, without waiting for a commit, the staged indexes that no segment owns. On a full disk every attempt at
     * recovery stages some and fails to commit, and they would take whatever room comes free.
     */
    void dropUnlistedIndexes(List<SegmentFileNames.Parsed> files) throws IOException {
        List<SegmentFileNames.Parsed> unlisted = files.stream()
                .filter(file -> file.stagedId().isPresent() && obsolete.contains(file.name()))
                .filter(file -> !file.suffix().equals(SegmentFileNames.LOG))
                .filter(file -> !file.suffix().equals(ExpiryMarker.SUFFIX))
                .toList();
        if (unlisted.isEmpty()) {
            return;
        }
        // An older manifest, which may list them, must not come back after a crash.
        directory.disk().syncDirectory(directory.path());
        for (SegmentFileNames.Parsed file : unlisted) {
            try {
                directory.disk().delete(directory.path().resolve(file.name()));
            } catch (IOException e) {
                LOG.debug("{} is left until after the commit", file.name(), e);
            }
        }
    }

    /** Segments found past the manifest's end get new indexes, and those they had may be of another format. */
    void dropSupersededIndexes(List<Segment> segments, List<SegmentFileNames.Parsed> files) {
        Set<Long> unindexed = segments.stream()
                .filter(segment -> segment.indexes().files().isEmpty())
                .map(Segment::baseOffset)
                .collect(Collectors.toSet());
        files.stream()
                .filter(file ->
                        unindexed.contains(file.baseOffset()) && file.stagedId().isEmpty() && !file.isLog())
                .forEach(file -> obsolete.add(file.name()));
    }

    /** Adds what it takes to get from one list of segments to another. Those with new IDs are staged. */
    void plan(List<Segment> before, List<Segment> after) {
        Map<Long, Segment> gone = byId(before);
        for (Segment segment : after) {
            if (gone.remove(segment.id()) == null) {
                staged.put(segment.id(), segment);
            }
        }
        for (Segment segment : gone.values()) {
            obsolete.addAll(segment.fileNames());
            if (staged.remove(segment.id()) != null) {
                segment.suffixes().forEach(suffix -> obsolete.add(SegmentFileNames.staged(segment, suffix)));
            }
        }
        if (!obsolete.isEmpty()) {
            after.forEach(segment -> segment.fileNames().forEach(obsolete::remove));
        }
    }

    private static Map<Long, Segment> byId(List<Segment> segments) {
        Map<Long, Segment> byId = new LinkedHashMap<>();
        segments.forEach(segment -> byId.put(segment.id(), segment));
        return byId;
    }

    /** What the next manifest says: this state, with its revision and the files that are still to be deleted. */
    ManifestState describe(ManifestState next) {
        return (revision == null ? next : revision.next(next)).withObsolete(List.copyOf(obsolete));
    }

    /** Whether some of the segment's files may still have their staged names. */
    boolean isStaged(Segment segment) {
        return staged.containsKey(segment.id());
    }

    /** Does what is outstanding, as far as the file system allows. */
    void attempt() {
        try {
            renameAndDelete(directory.disk());
            warned = false;
        } catch (IOException e) {
            if (!warned) {
                LOG.warn(
                        "Files of {} cannot be renamed or removed yet, and will be tried again: {}",
                        directory,
                        e.toString());
            }
            warned = true;
        }
    }

    /** One file that is refused holds up no other. */
    private void renameAndDelete(Disk disk) throws IOException {
        List<IOException> failures = new ArrayList<>();
        if (revision != null) {
            succeeds(revision::mark, failures);
        }
        staged.values().removeIf(segment -> succeeds(() -> rename(disk, segment), failures));
        List<String> deleted = new ArrayList<>();
        for (String name : obsolete) {
            if (!awaitsRename(name)
                    && succeeds(() -> disk.delete(directory.path().resolve(name)), failures)) {
                deleted.add(name);
            }
        }
        if (!deleted.isEmpty()) {
            // The next manifest forgets these names, so the files must not come back after a crash.
            disk.syncDirectory(directory.path());
            deleted.forEach(obsolete::remove);
        }
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
    }

    private void rename(Disk disk, Segment segment) throws IOException {
        for (String suffix : segment.suffixes()) {
            Path file = directory.staged(segment, suffix);
            if (disk.size(file) != Disk.ABSENT) {
                disk.rename(file, directory.file(segment.baseOffset(), suffix));
            }
        }
    }

    /** A merge's inputs stay until its output has its own name, which is all that shows if the manifest is lost. */
    private boolean awaitsRename(String name) {
        return SegmentFileNames.parse(name)
                .filter(SegmentFileNames.Parsed::isLog)
                .filter(log -> staged.values().stream()
                        .anyMatch(segment ->
                                segment.baseOffset() <= log.baseOffset() && log.baseOffset() <= segment.lastOffset()))
                .isPresent();
    }

    private static boolean succeeds(IoRunnable step, List<IOException> failures) {
        try {
            step.run();
            return true;
        } catch (IOException e) {
            failures.add(e);
            return false;
        }
    }
}
