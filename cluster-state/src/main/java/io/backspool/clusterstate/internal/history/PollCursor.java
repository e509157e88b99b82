package io.backspool.clusterstate.internal.history;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.snapshots.SnapshotLogReader;
import io.backspool.model.BackspoolException;
import io.backspool.model.RecordVisitor;
import io.backspool.model.ReplayedRecord;
import io.backspool.spi.Bytes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Walks back through one writer's polls, in the order in which they were written, whatever its clock did. It passes
 * over those whose time is after a limit. It reads only the segments that it reaches, each at most twice.
 */
public final class PollCursor {
    private final SnapshotLogReader log;
    private final List<SnapshotLogReader.Span> segments;
    private final long limit;

    private int segment;
    private @Nullable SegmentRead read;

    /** The offset of the last record of the poll that the cursor stood on before. */
    private long laterOffset = Long.MAX_VALUE;

    private boolean followedByLoss;

    /**
     * How to get back to a poll from the one after it.
     *
     * @param offset that of the earlier poll's last record
     */
    private record Undo(long offset, List<byte[]> changes) {}

    /** A cursor on the last poll whose time is at or before the limit, if there is one. */
    public PollCursor(SnapshotLogReader log, long limit) throws IOException {
        this.log = log;
        this.limit = limit;
        segments = log.segments();
        segment = segments.size();
        enterEarlierSegment(false);
    }

    /** Whether the cursor is on a poll. */
    public boolean hasPoll() {
        return read != null;
    }

    /** What the writer knew after the current poll. */
    public WriterState state() {
        return requireNonNull(requireNonNull(read).state);
    }

    /** Whether a repair has noted that the polls after the current one are lost. */
    boolean isFollowedByLoss() {
        return followedByLoss;
    }

    Path store() {
        return log.store();
    }

    SnapshotLogReader log() {
        return log;
    }

    /** Moves to the poll before. */
    public void back() throws IOException {
        SegmentRead current = requireNonNull(read);
        if (!current.keepsUndos) {
            // Most callers never step back, and are spared this.
            current = readSegment(true);
            read = current;
        }
        if (current.state != null && current.undo()) {
            followedByLoss = false;
        } else {
            enterEarlierSegment(true);
        }
    }

    private void enterEarlierSegment(boolean keepsUndos) throws IOException {
        read = null;
        while (read == null && --segment >= 0) {
            SnapshotLogReader.Span span = segments.get(segment);
            if (span.minTimestamp() > limit) {
                laterOffset = span.firstOffset();
            } else {
                SegmentRead found = readSegment(keepsUndos);
                read = found.state == null ? null : found;
            }
        }
        followedByLoss = read != null && !read.followed && log.hasGapBetween(read.offset, laterOffset);
        if (read != null) {
            laterOffset = segments.get(segment).firstOffset();
        } else if (!keepsUndos && log.hasGapBetween(-1, laterOffset)) {
            log.warn("The snapshots in " + log.directory() + " were lost to damage.");
        }
    }

    private SegmentRead readSegment(boolean keepsUndos) throws IOException {
        SegmentRead visitor = new SegmentRead(keepsUndos);
        log.read(segments.get(segment), visitor);
        return visitor;
    }

    /** What a writer needs to go on in the current poll's segment. */
    public Tail tail() {
        SegmentRead current = requireNonNull(read);
        return new Tail(current.offset, current.startTime, current.fullBytes, current.bytes);
    }

    /**
     * A segment as far as it has been written.
     *
     * @param offset that of the last record of its last complete poll
     * @param fullBytes the size of its first poll, before compression
     * @param bytes the size of all its records, before compression
     */
    public record Tail(long offset, long startTime, long fullBytes, long bytes) {}

    /** Decodes a segment, and keeps the last state within the limit. */
    private final class SegmentRead implements RecordVisitor {
        private final boolean keepsUndos;
        private final PollDecoder decoder = new PollDecoder(null);

        /** Changes take far less memory than the states that they lead to. */
        private final Deque<Undo> undos = new ArrayDeque<>();

        private @Nullable WriterState state;
        private long offset;
        private boolean followed;
        private long nextOffset = -1;
        private long startTime;
        private long fullBytes;
        private long bytes;

        SegmentRead(boolean keepsUndos) {
            this.keepsUndos = keepsUndos;
        }

        @Override
        public void visit(ReplayedRecord record) throws IOException {
            if (record.offset() != nextOffset) {
                decoder.skip();
            }
            nextOffset = record.offset() + 1;
            WriterState next = decode(record);
            if (next == null) {
                return;
            }
            if (fullBytes == 0) {
                fullBytes = bytes;
                startTime = next.time;
            }
            followed = next.time > limit;
            if (!followed) {
                if (keepsUndos && state != null) {
                    undos.push(new Undo(offset, PollEncoder.changes(next, state)));
                }
                state = next;
                offset = record.offset();
            }
        }

        private @Nullable WriterState decode(ReplayedRecord record) {
            Bytes value = record.value();
            byte[] json = value == null ? new byte[0] : value.toArray();
            bytes += json.length;
            try {
                return decoder.accept(json);
            } catch (IOException e) {
                throw new BackspoolException(
                        "The record at offset " + record.offset() + " of " + log.directory() + " is not a snapshot: "
                                + e.getMessage() + ". `backspool drop` can remove that partition.",
                        e);
            }
        }

        boolean undo() throws IOException {
            Undo undo = undos.poll();
            if (undo == null) {
                return false;
            }
            PollDecoder backwards = new PollDecoder(state);
            for (byte[] record : undo.changes()) {
                state = backwards.accept(record);
            }
            offset = undo.offset();
            return true;
        }
    }
}
