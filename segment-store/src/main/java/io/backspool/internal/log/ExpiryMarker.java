package io.backspool.internal.log;

import io.backspool.internal.io.Disk;
import io.backspool.internal.io.IoCallable;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentFileNames;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Drops a generation's oldest segments on a disk that has no room for a new manifest.
 *
 * <pre>
 * marker := lastOffset ".expired." nonce
 * </pre>
 *
 * <p>The name says that all up to that offset has expired from the manifest with that nonce, so the next commit voids
 * it. It is made by renaming the oldest log, which takes no space, and tells readers in the same step to look for it.
 */
public final class ExpiryMarker {
    static final String SUFFIX = ".expired";

    private ExpiryMarker() {}

    /** The manifest as its file has it, and the directory's stamp when the markers were looked for. */
    public record Search(Manifest file, long stamp) {}

    /** The manifest, as it would be had it been replaced in place of each marker. */
    static @Nullable Manifest readManifest(
            GenerationDirectory directory, @Nullable Manifest earlier, IoCallable<List<String>> names)
            throws IOException {
        Disk disk = directory.disk();
        Search search = earlier == null ? null : earlier.search();
        Manifest file = Manifest.readFile(directory, search == null ? earlier : search.file(), names);
        while (file != null
                && !file.outdated()
                && disk.size(directory.file(firstBase(file), SegmentFileNames.LOG)) == Disk.ABSENT) {
            long stamp = disk.stamp(directory.path());
            if (search != null
                    && stamp != Disk.NO_STAMP
                    && stamp == search.stamp()
                    && file.nonce() == search.file().nonce()
                    && file.fileBytes() == search.file().fileBytes()) {
                return earlier;
            }
            List<SegmentFileNames.Parsed> listing = SegmentFileNames.parseAll(names.call());
            // A commit deletes the markers, so the listing counts only if there has been none.
            Manifest again = Manifest.readFile(directory, file, names);
            if (again != null && again.nonce() == file.nonce()) {
                return withMarkers(new Search(again, stamp), listing);
            }
            file = again;
        }
        return file;
    }

    private static long firstBase(Manifest manifest) {
        List<Segment> segments = manifest.state().segments();
        return segments.isEmpty()
                ? manifest.state().nextBase()
                : segments.get(0).baseOffset();
    }

    private static Manifest withMarkers(Search search, List<SegmentFileNames.Parsed> listing) {
        Manifest file = search.file();
        long expired = listing.stream()
                .filter(name -> isMarker(name, file))
                .mapToLong(SegmentFileNames.Parsed::baseOffset)
                .max()
                .orElse(-1);
        ManifestState state = file.state();
        RecoveryPoint point = state.point();
        Stream<String> gone =
                listing.stream().filter(name -> name.baseOffset() <= expired).map(SegmentFileNames.Parsed::name);
        ManifestState left = state.withSegments(after(expired, state.segments()))
                .withNextBase(Math.max(state.nextBase(), expired + 1))
                .withPoint(expired > point.lastOffset() ? point.at(expired, null) : point)
                .withObsolete(Stream.concat(state.obsolete().stream(), gone).toList());
        // Readers take an unchanged nonce as proof that every segment is still there.
        long nonce = file.nonce() + expired + 1;
        return new Manifest(
                nonce,
                file.bootId(),
                left,
                after(expired, file.hints()),
                file.validBytes(),
                file.fileBytes(),
                false,
                search);
    }

    static boolean isMarker(SegmentFileNames.Parsed name, Manifest file) {
        return name.suffix().equals(SUFFIX)
                && name.baseOffset() < Long.MAX_VALUE
                && name.stagedId().equals(OptionalLong.of(file.nonce()));
    }

    private static List<Segment> after(long offset, List<Segment> segments) {
        return segments.stream()
                .filter(segment -> segment.baseOffset() > offset)
                .toList();
    }

    /**
     * Drops, durably, the segments up to the one that ends at an offset. The caller holds the lock, and no writer is
     * open. Their files stay until {@link #deleteObsolete}.
     */
    public static void create(GenerationDirectory directory, long lastOffset) throws IOException {
        Disk disk = directory.disk();
        // An older manifest, to which the marker would mean nothing, must not come back after a crash.
        disk.syncDirectory(directory.path());
        List<String> names = directory.names();
        Manifest file = Manifest.readFile(directory, null, () -> names);
        if (file == null || file.outdated()) {
            throw new IOException(directory.manifest() + " is missing, damaged or older than the logs.");
        }
        List<SegmentFileNames.Parsed> expired = SegmentFileNames.parseAll(names).stream()
                .filter(name -> name.baseOffset() >= firstBase(file) && name.baseOffset() <= lastOffset)
                .toList();
        Path log = expired.stream()
                .filter(SegmentFileNames.Parsed::isLog)
                .findFirst()
                .map(name -> directory.path().resolve(name.name()))
                .orElseThrow(() -> new IOException(directory + " has no log up to offset " + lastOffset + "."));
        Path marker = directory.file(lastOffset, SUFFIX + "." + HexFormat.of().toHexDigits(file.nonce()));
        try {
            disk.rename(log, marker);
        } catch (IOException e) {
            // A full directory needs a block for the new name. Indexes can give one, since a writer rebuilds them.
            // One is kept, to take the log's place under that name.
            for (SegmentFileNames.Parsed name :
                    expired.stream().filter(ExpiryMarker::isIndex).skip(1).toList()) {
                disk.delete(directory.path().resolve(name.name()));
            }
            disk.rename(log, marker);
        }
        disk.syncDirectory(directory.path());
    }

    private static boolean isIndex(SegmentFileNames.Parsed name) {
        return name.stagedId().isEmpty() && !name.isLog();
    }

    /**
     * Deletes the files that the manifest no longer needs, which recovery can do only after its commit. The caller
     * holds the lock, and no writer is open.
     */
    public static void deleteObsolete(GenerationDirectory directory) throws IOException {
        List<String> names = directory.names();
        Manifest manifest = Manifest.readLocked(directory, names);
        if (manifest == null || manifest.outdated()) {
            return;
        }
        Search search = manifest.search();
        Manifest file = search == null ? manifest : search.file();
        Disk disk = directory.disk();
        // What was just read must outlive a crash before anything is deleted on its word.
        disk.syncDirectory(directory.path());
        List<SegmentFileNames.Parsed> listing = SegmentFileNames.parseAll(names);
        List<SegmentFileNames.Parsed> markers =
                listing.stream().filter(name -> isMarker(name, file)).toList();
        if (!markers.isEmpty()) {
            shrink(directory, markers.get(markers.size() - 1), listing);
        }
        List<String> kept = markers.stream().map(SegmentFileNames.Parsed::name).toList();
        ManifestState state = manifest.state();
        PendingFileOperations pendingFiles =
                new PendingFileOperations(directory, new ManifestRevision(directory, state, names));
        pendingFiles.inherit(
                state.withObsolete(state.obsolete().stream()
                        .filter(name -> !kept.contains(name))
                        .toList()),
                listing.stream().filter(name -> !markers.contains(name)).toList());
        pendingFiles.attempt();
    }

    /** A new marker still has a log's bytes. It cannot be truncated, since a reader or a checkpoint may share the file. */
    private static void shrink(
            GenerationDirectory directory, SegmentFileNames.Parsed marker, List<SegmentFileNames.Parsed> listing)
            throws IOException {
        Optional<SegmentFileNames.Parsed> index = listing.stream()
                .filter(name -> isIndex(name) && name.baseOffset() <= marker.baseOffset())
                .max(Comparator.comparingLong(SegmentFileNames.Parsed::baseOffset));
        if (index.isPresent()) {
            Path path = directory.path();
            directory.disk().rename(path.resolve(index.get().name()), path.resolve(marker.name()));
            directory.disk().syncDirectory(path);
        }
    }
}
