package io.backspool.internal.log;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.io.Disk;
import io.backspool.internal.io.SmallFiles;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.IndexMetadata;
import io.backspool.internal.segment.Segment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Rewrites a manifest as another installation would have left it, for tests. */
public final class ReleasedManifests {
    private ReleasedManifests() {}

    /** Leaves no memo and no revision, as the first release does. */
    public static void rewrite(Path store, TopicPartition partition) throws IOException {
        GenerationDirectory directory = StoreDirectory.open(Disk.local(), store).generation(partition, 0);
        write(directory, state(directory).segments());
    }

    /** The same, with another name for the format of every index. */
    public static void rewrite(Path store, TopicPartition partition, String format) throws IOException {
        GenerationDirectory directory = StoreDirectory.open(Disk.local(), store).generation(partition, 0);
        write(
                directory,
                state(directory).segments().stream()
                        .map(segment -> new Segment(
                                segment.id(),
                                segment.span(),
                                segment.firstAppendMillis(),
                                segment.lastAppendMillis(),
                                segment.sealed(),
                                renamed(segment.indexes(), format)))
                        .toList());
    }

    private static IndexMetadata renamed(IndexMetadata indexes, String format) {
        return new IndexMetadata(format, indexes.logBytes(), indexes.sealed(), indexes.files());
    }

    private static ManifestState state(GenerationDirectory directory) throws IOException {
        return requireNonNull(Manifest.read(directory, null)).state();
    }

    private static void write(GenerationDirectory directory, List<Segment> segments) throws IOException {
        ManifestState old = state(directory);
        ManifestState state =
                new ManifestState(segments, old.nextBase(), old.point(), old.notes(), Map.of(), List.of());
        for (String name : directory.names()) {
            if (name.startsWith("revision.") || name.equals("manifest")) {
                Files.delete(directory.path().resolve(name));
            }
        }
        byte[] snapshot = ManifestEntryFormat.encode(new ManifestEntry.Snapshot(0, state));
        SmallFiles.create(
                directory.disk(),
                directory.manifest(),
                ManifestFrames.fileHeader(1),
                ManifestFrames.frame(1, ManifestFrames.FILE_HEADER_BYTES, snapshot));
    }
}
