package io.backspool.internal.segment;

import io.backspool.internal.io.BackgroundThreads;
import io.backspool.internal.io.Closeables;
import io.backspool.internal.io.DiskFile;
import io.backspool.internal.io.HandleCache;
import io.backspool.internal.io.IoCallable;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Predicate;

/** The open logs, mapped indexes and read buffers that an archive's readers share. All are bounded. Thread-safe. */
public final class SegmentCache implements Closeable {
    private static final int BUFFERS = 16;
    private static final int READ_AHEADS = 4;
    private static final int BUFFER_BYTES = 256 << 10;
    private static final int OPEN_LOGS = 128;
    private static final int MAPPED_SEGMENTS = 256;
    /** An index from a bucket is on the heap, and counts as one segment's for each so many bytes. */
    private static final int HEAP_BYTES_PER_SEGMENT = 128 << 10;

    /** A copy of a store has the same IDs, and a live segment's indexes are mapped anew as they grow. */
    private record Key(Path directory, long baseOffset, long id, long version) {}

    private final HandleCache<Key, DiskFile> logs = new HandleCache<>(OPEN_LOGS);
    private final HandleCache<Key, OpenIndexReader> indexes =
            new HandleCache<>(MAPPED_SEGMENTS, index -> 1 + index.heapBytes() / HEAP_BYTES_PER_SEGMENT);
    private final Executor background = BackgroundThreads.pool("backspool-read", READ_AHEADS);
    final BufferPool<ByteBuffer> buffers = new BufferPool<>(BUFFERS, () -> ByteBuffer.allocateDirect(BUFFER_BYTES));
    final BufferPool<ReadAhead> readAheads = new BufferPool<>(READ_AHEADS, () -> new ReadAhead(background));

    /** Reads a segment's log for a source that keeps it in a file, which stays open for as long as it is listed. */
    public void readLog(
            SegmentSource source, Segment segment, IoCallable<DiskFile> opener, ByteBuffer target, long position)
            throws IOException {
        try (var log = logs.acquire(key(source, segment, 0), () -> source.lists(segment), opener)) {
            log.get().fill(target, position);
        }
    }

    HandleCache<?, OpenIndexReader>.Lease index(SegmentSource source, Segment segment) throws IOException {
        return indexes.acquire(key(source, segment, segment.indexes().logBytes()), () -> source.lists(segment), () -> {
            OpenIndexReader index = OpenIndexReader.open(source, segment);
            // Files that match their checksums are the right ones, whatever has become of the segment.
            return index.isUsable() ? index : ifListed(source, segment, index);
        });
    }

    private static Key key(SegmentSource source, Segment segment, long version) {
        return new Key(source.location().path(), segment.baseOffset(), segment.id(), version);
    }

    /** Files are opened by name, so they are the segment's own only if it is still listed afterwards. */
    public static <T extends Closeable> T ifListed(SegmentSource source, Segment segment, T opened) throws IOException {
        try {
            StaleSegmentException.requireListed(source, segment);
            return opened;
        } catch (IOException | RuntimeException e) {
            Closeables.closeAfter(e, opened);
            throw e;
        }
    }

    /** Releases a directory's other segments, so that the space of deleted files is freed. */
    public void retain(GenerationDirectory directory, Set<Long> ids) throws IOException {
        Predicate<Key> gone = key -> key.directory().equals(directory.path()) && !ids.contains(key.id());
        indexes.evictIf(gone);
        logs.evictIf(gone);
    }

    /** Releases the files that have not been read since the last call, if they have been deleted or replaced. */
    public void releaseDeleted() throws IOException {
        indexes.evictStale();
        logs.evictStale();
    }

    @Override
    public void close() throws IOException {
        buffers.clear();
        readAheads.clear();
        Closeables.closeAll(List.of(indexes, logs));
    }
}
