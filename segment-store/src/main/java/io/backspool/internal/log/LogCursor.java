package io.backspool.internal.log;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.record.BatchHeader;
import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.record.RecordDecoder;
import io.backspool.internal.segment.BatchReader;
import io.backspool.internal.segment.CursorMemoryShare;
import io.backspool.internal.segment.DeletedDirectoryDamage;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentScan;
import io.backspool.internal.segment.StaleSegmentException;
import io.backspool.model.Damage;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The records of one generation of a partition that lie within some bounds, in offset order. It ends where its
 * snapshot did. If a segment is replaced or expires under it, it resumes by offset.
 */
final class LogCursor implements RecordCursor {

    private final ReadContext context;
    private final CursorMemoryShare held;
    private final ReadBounds bounds;
    private final RecordDecoder records;
    private final StoredRecord record;
    private final ConcurrentSegmentChange.Listener changes;

    private LogSnapshot log;
    private int nextSegment;
    private @Nullable SegmentScan scan;
    private boolean closed;

    /** All that is below this offset has been returned or passed over. */
    private long nextOffset;

    private long batchLastOffset = -1;

    /** For each of the snapshot's segments, a lower bound on the wanted timestamps from there on. */
    private long @Nullable [] floors;

    /** A cursor before the first record. It holds no buffer until it moves. */
    LogCursor(ReadContext context, LogSnapshot log, ReadBounds wanted, ConcurrentSegmentChange.Listener changes) {
        this.changes = changes;
        this.context = context;
        held = new CursorMemoryShare(context);
        this.log = log;
        long end = Math.min(wanted.toOffset(), log.endOffset());
        bounds = new ReadBounds(wanted.fromOffset(), end, wanted.minTimestamp(), wanted.maxTimestamp());
        records = context.newDecoder();
        record = new StoredRecord(log.directory(), records);
        nextOffset = wanted.fromOffset();
        nextSegment = firstSegment();
    }

    private int firstSegment() {
        return Math.max(log.indexOf(nextOffset), log.firstToReach(bounds.minTimestamp()));
    }

    @Override
    public boolean next() throws IOException {
        try {
            return advance();
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    private boolean advance() throws IOException {
        CorruptBatchException bad = null;
        while (!closed) {
            try {
                if (bad != null) {
                    survive(bad);
                    bad = null;
                } else if (nextInBatch()) {
                    return true;
                } else if (!nextBatch()) {
                    close();
                    if (log.isDeleted()) {
                        DeletedDirectoryDamage deleted = new DeletedDirectoryDamage(log.directory());
                        context.report(deleted, deleted.advice());
                    }
                }
            } catch (CorruptBatchException e) {
                bad = e;
            } catch (StaleSegmentException e) {
                bad = null;
                resume();
            }
        }
        return false;
    }

    private boolean nextInBatch() throws CorruptBatchException {
        while (records.next()) {
            long offset = records.offset();
            if (offset >= nextOffset && offset < bounds.toOffset() && bounds.includes(records.timestamp())) {
                records.readContent();
                nextOffset = offset + 1;
                return true;
            }
        }
        return false;
    }

    private boolean nextBatch() throws IOException, CorruptBatchException {
        while (true) {
            nextOffset = Math.max(nextOffset, batchLastOffset + 1);
            if (scan != null && scan.next()) {
                BatchReader batch = scan.batch();
                batchLastOffset = BatchHeader.lastOffset(batch.buffer(), batch.at());
                if (batchLastOffset >= nextOffset
                        && BatchHeader.maxTimestamp(batch.buffer(), batch.at()) >= bounds.minTimestamp()) {
                    records.open(batch.buffer(), batch.at());
                    held.set((long) batch.ownBytes() + records.ownBytes());
                    return true;
                }
            } else if (!openNextSegment()) {
                return false;
            }
        }
    }

    private boolean openNextSegment() {
        List<Segment> segments = log.segments();
        while (nextSegment < segments.size()
                && !log.isPast(nextSegment, bounds.maxTimestamp())
                && Math.max(nextOffset, segments.get(nextSegment).baseOffset()) < bounds.toOffset()) {
            Segment segment = segments.get(nextSegment++);
            if (bounds.overlaps(segment.span().minTimestamp(), segment.span().maxTimestamp())) {
                scan = scan == null ? new SegmentScan(context, log.source(), bounds) : scan;
                nextOffset = Math.max(nextOffset, segment.baseOffset());
                scan.open(segment, nextOffset);
                return true;
            }
        }
        return false;
    }

    private void survive(CorruptBatchException cause) throws IOException {
        records.clear();
        Damage damage = requireNonNull(scan).skipDamage(cause);
        if (damage.firstOffset() > log.state().point().lastOffset()) {
            // Past the recovery point, a bad batch is a torn write, and so the end.
            context.recordTornWrite(log.directory(), damage.firstOffset());
            close();
        } else if (damage.lastOffset() >= nextOffset && damage.firstOffset() < bounds.toOffset()) {
            context.report(log.directory(), damage);
        }
    }

    private void resume() throws IOException {
        LogSnapshot before = log;
        log = log.latest();
        floors = null;
        ReadBounds unread = new ReadBounds(nextOffset, bounds.toOffset(), bounds.minTimestamp(), bounds.maxTimestamp());
        changes.changed(new ConcurrentSegmentChange(before, log, unread));
        nextSegment = firstSegment();
        closeScan();
    }

    @Override
    public long floor() throws IOException {
        if (floors == null) {
            List<Segment> segments = log.segments();
            floors = new long[segments.size() + 1];
            floors[segments.size()] = Long.MAX_VALUE;
            for (int i = segments.size() - 1; i >= 0; i--) {
                floors[i] =
                        Math.min(floors[i + 1], bounds.floorOf(segments.get(i).span()));
            }
        }
        return Math.min(floors[nextSegment], scan == null ? Long.MAX_VALUE : scan.floor());
    }

    @Override
    public boolean park() {
        if (!held.isWanted()) {
            return false;
        }
        nextOffset = records.offset();
        batchLastOffset = -1;
        requireNonNull(scan).rewind();
        releaseRecords();
        return true;
    }

    private void releaseRecords() {
        records.release();
        held.set(0);
    }

    private void closeScan() {
        releaseRecords();
        if (scan != null) {
            scan.close();
            scan = null;
        }
    }

    @Override
    public StoredRecord record() {
        return record;
    }

    @Override
    public void close() {
        closed = true;
        closeScan();
    }
}
