package io.backspool.internal.log;

import io.backspool.internal.io.AppendFiles;
import io.backspool.internal.io.Closeables;
import io.backspool.internal.io.Disk;
import io.backspool.internal.io.SmallFiles;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.Segment;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Keeps a manifest, and the files in its directory, in step with what the partition holds. */
public final class ManifestWriter implements Closeable {
    private static final int MIN_JOURNAL_BYTES = 64 << 10;
    /** The pauses between them double from a millisecond, and add up to about a second. */
    private static final int RENAME_ATTEMPTS = 11;

    private final AppendFiles files;
    private final GenerationDirectory directory;
    private final PendingFileOperations pendingFiles;
    private final List<Segment> hints = new ArrayList<>();
    private ManifestState state;
    private AppendFiles.Tail journal;
    private long nonce;
    private long snapshotBytes;

    /** A writer for a directory that holds this state. It starts with a {@link #commit}. */
    ManifestWriter(
            AppendFiles files, GenerationDirectory directory, ManifestState state, PendingFileOperations pendingFiles) {
        this.files = files;
        this.directory = directory;
        this.state = state;
        this.pendingFiles = pendingFiles;
        journal = files.resume(directory.manifest(), 0);
    }

    /** Writes the first manifest of a directory in which all that the state lists is durable. */
    public static void create(AppendFiles files, GenerationDirectory directory, ManifestState state)
            throws IOException {
        try (ManifestWriter manifest =
                new ManifestWriter(files, directory, state, new PendingFileOperations(directory, null))) {
            manifest.commit(state);
        }
    }

    /** What has been published, durable or not. */
    ManifestState state() {
        state = state.advancedBy(hints);
        hints.clear();
        return state;
    }

    /** The name that readers expect the next segment to have. */
    long nextBase() {
        return hints.isEmpty() ? state.nextBase() : hints.get(hints.size() - 1).lastOffset() + 1;
    }

    /** Tells readers how far a segment has grown. */
    void publish(Segment segment) throws IOException {
        append(new ManifestEntry.Growth(segment));
        hints.add(segment);
    }

    /** Records, durably, that all that has been published is durable. */
    void checkpoint(RecoveryPoint point) throws IOException {
        if (journal.length() > 2 * snapshotBytes + MIN_JOURNAL_BYTES) {
            commit(state().withPoint(point));
        } else {
            append(new ManifestEntry.Synced(point));
            journal.sync();
            state = state().withPoint(point);
        }
    }

    private void append(ManifestEntry entry) throws IOException {
        journal.append(ManifestFrames.frame(nonce, journal.length(), ManifestEntryFormat.encode(entry)));
    }

    /**
     * Replaces the manifest in one step, and then brings the files into line with it. All that the new state lists
     * must be durable, under its own name or a staged one.
     */
    void commit(ManifestState next) throws IOException {
        pendingFiles.plan(state().segments(), next.segments());
        Disk disk = files.disk();
        Path manifest = directory.manifest();
        Path temp = manifest.resolveSibling(manifest.getFileName() + ".new");
        nonce = ThreadLocalRandom.current().nextLong();
        ManifestEntry snapshot = new ManifestEntry.Snapshot(disk.bootId(), pendingFiles.describe(next));
        ByteBuffer frame =
                ManifestFrames.frame(nonce, ManifestFrames.FILE_HEADER_BYTES, ManifestEntryFormat.encode(snapshot));
        snapshotBytes = ManifestFrames.FILE_HEADER_BYTES + (long) frame.remaining();
        journal.close();
        disk.delete(temp);
        try {
            SmallFiles.create(disk, temp, ManifestFrames.fileHeader(nonce), frame);
        } catch (IOException e) {
            // On a full disk, the temporary files of many partitions would take whatever room comes free.
            Closeables.closeAfter(e, () -> disk.delete(temp));
            throw e;
        }
        // A crash up to here leaves the old manifest, and staged files that recovery deletes.
        replace(disk, temp, manifest);
        disk.syncDirectory(directory.path());
        // A crash from here on leaves the new one, and recovery finishes the renames and deletions.
        journal = files.resume(manifest, snapshotBytes);
        state = next;
        pendingFiles.attempt();
    }

    /** Windows refuses to replace a file that is open, and a reader has the manifest open for a moment at each look. */
    private static void replace(Disk disk, Path temp, Path manifest) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                disk.rename(temp, manifest);
                return;
            } catch (AccessDeniedException e) {
                if (attempt == RENAME_ATTEMPTS) {
                    throw e;
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1L << (attempt - 1)));
            }
        }
    }

    /** The renames and deletions that the file system has refused so far. */
    PendingFileOperations pendingFiles() {
        return pendingFiles;
    }

    @Override
    public void close() throws IOException {
        journal.close();
    }
}
