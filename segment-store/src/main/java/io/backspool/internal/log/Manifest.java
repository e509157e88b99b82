package io.backspool.internal.log;

import io.backspool.internal.io.DiskFile;
import io.backspool.internal.io.IoCallable;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A manifest as it was read.
 *
 * <p>Only a snapshot can drop or replace a segment, and a snapshot takes a new file. Appended entries tell nothing that
 * the logs do not, so a journal that is cut short still gives the same answers, and an unchanged nonce proves that
 * every segment is still there.
 *
 * @param state what is durable
 * @param hints the last descriptions of the segments that grew after that
 * @param validBytes how much of the file consists of valid frames, one after another
 * @param fileBytes the length of the file
 * @param outdated whether it is older than the logs beside it, and so says nothing of them
 * @param search set if the first log is absent, so that expiry markers were looked for
 */
public record Manifest(
        long nonce,
        long bootId,
        ManifestState state,
        List<Segment> hints,
        long validBytes,
        long fileBytes,
        boolean outdated,
        ExpiryMarker.@Nullable Search search) {
    /** Room for millions of segments. Whatever lies beyond it is not read. */
    private static final int MAX_BYTES = 512 << 20;

    /** The directory's manifest, or null if it has no usable one. What an earlier reading holds is not read again. */
    public static @Nullable Manifest read(GenerationDirectory directory, @Nullable Manifest earlier)
            throws IOException {
        return ExpiryMarker.readManifest(directory, earlier, directory::names);
    }

    /** As {@link #read}, for the holder of the partition's lock, under which one listing stays true. */
    static @Nullable Manifest readLocked(GenerationDirectory directory, List<String> names) throws IOException {
        return ExpiryMarker.readManifest(directory, null, () -> names);
    }

    /** As {@link #read}, without regard to expiry markers. */
    static @Nullable Manifest readFile(
            GenerationDirectory directory, @Nullable Manifest earlier, IoCallable<List<String>> names)
            throws IOException {
        try (DiskFile file = directory.disk().openToRead(directory.manifest())) {
            OptionalLong nonce = ManifestFrames.nonce(file);
            if (nonce.isEmpty()) {
                return null;
            }
            long size = Math.min(file.size(), MAX_BYTES);
            if (earlier != null && earlier.nonce == nonce.getAsLong() && earlier.validBytes <= size) {
                return earlier.validBytes == size ? earlier : earlier.followedBy(read(file, earlier.validBytes, size));
            }
            Manifest manifest = parse(read(file, ManifestFrames.FILE_HEADER_BYTES, size), nonce.getAsLong());
            return manifest == null ? null : manifest.checked(directory, names.call());
        } catch (NoSuchFileException e) {
            return null;
        }
    }

    /** A manifest that a writer has replaced during the check was current when it was read. */
    private Manifest checked(GenerationDirectory directory, List<String> names) throws IOException {
        if (!OutdatedManifestCheck.isOutdated(directory, this, names)) {
            return this;
        }
        try (DiskFile file = directory.disk().openToRead(directory.manifest())) {
            boolean stillThere = ManifestFrames.nonce(file).equals(OptionalLong.of(nonce));
            return new Manifest(nonce, bootId, state, hints, validBytes, fileBytes, stillThere, null);
        }
    }

    private static ByteBuffer read(DiskFile file, long start, long end) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate((int) Math.max(0, end - start));
        file.fill(bytes, start);
        return bytes.flip();
    }

    private static @Nullable Manifest parse(ByteBuffer frames, long nonce) {
        byte[] first = ManifestFrames.entry(frames, 0, nonce, ManifestFrames.FILE_HEADER_BYTES);
        if (first == null || !(ManifestEntryFormat.decode(first) instanceof ManifestEntry.Snapshot snapshot)) {
            return null;
        }
        int size = ManifestFrames.HEADER_BYTES + first.length;
        long end = (long) ManifestFrames.FILE_HEADER_BYTES + size;
        return new Manifest(nonce, snapshot.bootId(), snapshot.state(), List.of(), end, end, false, null)
                .followedBy(frames.slice(size, frames.limit() - size));
    }

    private Manifest followedBy(ByteBuffer frames) {
        List<Segment> grown = new ArrayList<>(hints);
        RecoveryPoint point = state.point();
        long lowestBase =
                hints.isEmpty() ? state.active().map(Segment::baseOffset).orElse(state.nextBase()) : 0;
        int durable = 0;
        int valid = 0;
        for (int at = 0; at < frames.limit(); ) {
            byte[] bytes = ManifestFrames.entry(frames, at, nonce, validBytes + at);
            ManifestEntry entry = bytes == null ? null : ManifestEntryFormat.decode(bytes);
            boolean inSequence = at == valid;
            if (entry instanceof ManifestEntry.Synced synced) {
                // Past a bad frame only these count: they still tell damage in a log from a torn write.
                point = synced.point();
                durable = inSequence ? grown.size() : durable;
            } else if (entry instanceof ManifestEntry.Growth growth && inSequence) {
                inSequence = growth.segment().baseOffset() >= lowestBase && add(grown, durable, growth.segment());
            } else {
                inSequence = false;
            }
            at += bytes == null ? 1 : ManifestFrames.HEADER_BYTES + bytes.length;
            valid = inSequence ? at : valid;
        }
        ManifestState synced = state.advancedBy(grown.subList(0, durable)).withPoint(point);
        List<Segment> unsynced = List.copyOf(grown.subList(durable, grown.size()));
        return new Manifest(
                nonce, bootId, synced, unsynced, validBytes + valid, validBytes + frames.limit(), outdated, null);
    }

    /** Adds a description, in place of an earlier hint on the same segment. Returns false if it is out of order. */
    private static boolean add(List<Segment> grown, int durable, Segment segment) {
        int last = grown.size() - 1;
        boolean same = last >= 0 && grown.get(last).baseOffset() == segment.baseOffset();
        if (same && last >= durable) {
            grown.set(last, segment);
            return true;
        }
        return (last < 0 || same || grown.get(last).lastOffset() < segment.baseOffset()) && grown.add(segment);
    }
}
