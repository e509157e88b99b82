package io.backspool.internal.log;

import io.backspool.internal.io.Disk;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentFileNames;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds out whether a manifest is older than the logs beside it, as one that was put back from a copy is. */
final class OutdatedManifestCheck {
    private OutdatedManifestCheck() {}

    /** Whether the directory has moved on since the manifest. A writer's commit meanwhile has the same effect. */
    static boolean isOutdated(GenerationDirectory directory, Manifest manifest, List<String> names) throws IOException {
        long highest = ManifestRevision.highest(names);
        long own = ManifestRevision.of(manifest.state());
        return (highest > 0 || own > 0) ? highest > own : looksCleanedSince(directory, manifest, names);
    }

    /**
     * Judges a directory whose manifests were never counted. A crash only adds logs, and damage mostly takes one file,
     * but cleaning leaves listed logs missing or changed beside others that are new or have changed too.
     */
    private static boolean looksCleanedSince(GenerationDirectory directory, Manifest manifest, List<String> names)
            throws IOException {
        Set<String> present = names.stream()
                .filter(name -> name.endsWith(SegmentFileNames.LOG))
                .collect(Collectors.toSet());
        Set<String> listed = manifest.state().segments().stream()
                .map(OutdatedManifestCheck::logName)
                .collect(Collectors.toSet());
        Set<String> unlisted = new HashSet<>(present);
        unlisted.removeAll(listed);
        manifest.hints().forEach(hint -> unlisted.remove(logName(hint)));
        manifest.state().obsolete().forEach(unlisted::remove);
        unlisted.removeIf(name -> SegmentFileNames.parse(name).isEmpty());
        if (unlisted.isEmpty() && present.containsAll(listed)) {
            return false;
        }
        if (SegmentFileNames.parseAll(names).stream().anyMatch(file -> ExpiryMarker.isMarker(file, manifest))) {
            return false;
        }
        boolean missing = false;
        boolean changed = false;
        for (Segment segment : manifest.state().segments()) {
            long size = directory.size(segment, SegmentFileNames.LOG);
            missing |= size == Disk.ABSENT;
            changed |=
                    size != Disk.ABSENT && (segment.sealed() ? size != segment.logBytes() : size < segment.logBytes());
        }
        return unlisted.isEmpty() ? missing && changed : missing || changed;
    }

    private static String logName(Segment segment) {
        return SegmentFileNames.of(segment.baseOffset(), SegmentFileNames.LOG);
    }
}
