package io.backspool.clusterstate.internal;

import io.backspool.clusterstate.internal.history.PollCursor;
import io.backspool.clusterstate.internal.history.PollEncoder;
import io.backspool.clusterstate.internal.history.WriterState;
import io.backspool.internal.io.Closeables;
import io.backspool.internal.io.Disk;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.internal.snapshots.SnapshotLogWriter;
import io.backspool.model.LockedException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Adds polls to a store's history, in the partition of one named writer. One thread uses it at a time. After an {@link
 * IOException}, close it and open another.
 */
public final class SnapshotWriter implements Closeable {
    /** The retention that keeps every snapshot. */
    public static final long KEEP_ALL = -1;

    private static final long SEGMENT_MILLIS = Duration.ofDays(1).toMillis();

    /** A reader decodes a whole segment, so one ends at this size, or at a few times that of its full snapshot. */
    private static final long SEGMENT_BYTES = 4 << 20;

    private static final int FULL_SNAPSHOTS_PER_SEGMENT = 5;

    private final SnapshotLogWriter log;
    private final Identity identity;
    private WriterState state = WriterState.EMPTY;

    /** Null if the next poll has nothing to build on. */
    private PollCursor.@Nullable Tail tail;

    /**
     * Who writes, and what it keeps.
     *
     * @param name the same after a restart, and different for each writer of a store
     * @param connectorGroups the groups of the connector that writes; other writers of the store leave them out too
     * @param retentionMillis how long polls are kept at least, or {@link #KEEP_ALL}; the last one before stays too
     */
    public record Identity(String name, Set<String> connectorGroups, long retentionMillis) {}

    private SnapshotWriter(SnapshotLogWriter log, Identity identity) {
        this.log = log;
        this.identity = identity;
    }

    /** Opens a writer that keeps all, and creates the store if there is none. */
    public static SnapshotWriter open(Path store, String name) throws IOException {
        return open(Disk.local(), store, new Identity(name, Set.of(), KEEP_ALL), warning -> {});
    }

    /**
     * Opens a writer, and creates the store if there is none. Damage in its partition causes a warning, and it goes on
     * from the last poll that it can read.
     *
     * @throws LockedException if a writer of that name has the store open
     */
    public static SnapshotWriter open(Disk disk, Path store, Identity identity, Consumer<String> warnings)
            throws IOException {
        SnapshotWriter writer = new SnapshotWriter(SnapshotLogWriter.open(disk, store, identity.name()), identity);
        try (SegmentCache cache = new SegmentCache()) {
            PollCursor last = new PollCursor(writer.log.reader(cache, warnings), Long.MAX_VALUE);
            if (last.hasPoll()) {
                writer.state = last.state();
                writer.tail = last.tail();
            }
            return writer;
        } catch (IOException | RuntimeException e) {
            Closeables.closeAfter(e, writer);
            throw e;
        }
    }

    /**
     * Adds a snapshot as a complete poll of its topics. Other topics stay as they were, and each commit takes its
     * topic's ID.
     */
    public void write(Snapshot snapshot) throws IOException {
        write(Poll.of(snapshot));
    }

    /** Adds a poll, durably. What it did not read stays as it was. */
    public void write(Poll poll) throws IOException {
        if (poll.snapshot().time().isBefore(Instant.EPOCH)) {
            throw new IllegalArgumentException("A snapshot cannot be older than 1970.");
        }
        WriterState next = state.after(poll, identity.name(), identity.connectorGroups());
        long time = next.time();
        PollCursor.Tail segment = tail != null && canTake(tail, time) ? tail : null;
        List<byte[]> records = segment == null ? PollEncoder.full(next) : PollEncoder.changes(state, next);
        long bytes = records.stream().mapToLong(record -> record.length).sum();
        if (segment == null) {
            log.roll();
            segment = new PollCursor.Tail(-1, time, bytes, 0);
        }
        log.append(time, records);
        state = next;
        tail = new PollCursor.Tail(
                log.activeOffset(), segment.startTime(), segment.fullBytes(), segment.bytes() + bytes);
        if (identity.retentionMillis() != KEEP_ALL) {
            expireBefore(time - identity.retentionMillis());
        }
    }

    /** A poll stands until the next complete one, however much later that is, so the one that stood then is kept. */
    private void expireBefore(long time) throws IOException {
        if (log.hasSegmentBefore(time)) {
            try (SegmentCache cache = new SegmentCache()) {
                PollCursor standing = new PollCursor(log.reader(cache, warning -> {}), time);
                if (standing.hasPoll()) {
                    log.deleteBefore(time, standing.tail().offset());
                }
            }
        }
    }

    /** A segment that ends in an unfinished or unreadable poll takes no more. */
    private boolean canTake(PollCursor.Tail segment, long time) {
        long retention = identity.retentionMillis();
        return segment.offset() == log.activeOffset()
                && segment.bytes() < Math.max(SEGMENT_BYTES, FULL_SNAPSHOTS_PER_SEGMENT * segment.fullBytes())
                && Math.abs(time - segment.startTime())
                        < (retention == KEEP_ALL ? SEGMENT_MILLIS : Math.min(SEGMENT_MILLIS, retention));
    }

    /** What this writer knows. */
    WriterState state() {
        return state;
    }

    @Override
    public void close() throws IOException {
        log.close();
    }
}
