package io.backspool.internal.log;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.segment.BatchReader;
import io.backspool.internal.segment.DamagedRange;
import io.backspool.internal.segment.LogRange;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentScan;
import io.backspool.internal.segment.SegmentSource;
import io.backspool.internal.segment.StaleSegmentException;
import io.backspool.model.Damage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The records of one generation of a partition that lie within some bounds, in offset order. It ends where its
 * snapshot did. If a segment is replaced or expires under it, it resumes by offset.
 */
final class LogCursor extends DecodingCursor {
    private final ConcurrentSegmentChange.Listener changes;

    private LogSnapshot log;
    private SegmentSource source;
    /** Where a batch was last fetched a second time, because it may have been corrupted on its way. */
    private long retriedOffset = -1;

    private boolean passedChecksum;

    private int nextSegment;
    private @Nullable SegmentScan scan;
    private long batchLastOffset = -1;

    /** For each of the snapshot's segments, a lower bound on the wanted timestamps from there on. */
    private long @Nullable [] floors;

    /** A cursor before the first record. It holds no buffer until it moves. */
    LogCursor(ReadContext context, LogSnapshot log, ReadBounds wanted, ConcurrentSegmentChange.Listener changes) {
        super(
                context,
                log.location(),
                wanted.withOffsets(wanted.fromOffset(), Math.min(wanted.toOffset(), log.endOffset())));
        this.log = log;
        this.changes = changes;
        source = log.sourceFor(context, bounds);
        nextSegment = firstSegment();
    }

    private int firstSegment() {
        return Math.max(log.indexOf(nextOffset), log.firstToReach(bounds.minTimestamp()));
    }

    @Override
    protected boolean findBatch() throws IOException, CorruptBatchException {
        do {
            try {
                if (nextBatchInSegment()) {
                    return true;
                }
            } catch (StaleSegmentException e) {
                resume();
            }
        } while (openNextSegment());
        if (log.isDeleted()) {
            context.report(
                    DamagedRange.ofDeletion(log.location()), log.location().missingAdvice());
        }
        return false;
    }

    private boolean nextBatchInSegment() throws IOException, CorruptBatchException {
        nextOffset = Math.max(nextOffset, batchLastOffset + 1);
        passedChecksum = false;
        if (scan == null || !scan.next()) {
            return false;
        }
        passedChecksum = true;
        batchLastOffset = scan.batch().nextBase() - 1;
        return true;
    }

    @Override
    protected LogRange following() {
        BatchReader batch = requireNonNull(scan).batch();
        return new LogRange(source, log.segments().get(nextSegment - 1), batch.nextPosition(), batch.end());
    }

    @Override
    public ByteBuffer buffer() {
        return requireNonNull(scan).batch().buffer();
    }

    @Override
    public int at() {
        return requireNonNull(scan).batch().at();
    }

    @Override
    protected long ownBytes() {
        return requireNonNull(scan).batch().ownBytes();
    }

    @Override
    public boolean isWithinTime() {
        return super.isWithinTime() || requireNonNull(scan).isWithinTime();
    }

    @Override
    public long batchFloor() throws IOException {
        return requireNonNull(scan).batchFloor();
    }

    @Override
    public long copyFollowing(ByteBuffer target) throws IOException {
        batchLastOffset = requireNonNull(scan).copyFollowing(target) - 1;
        return batchLastOffset + 1;
    }

    @Override
    public void rememberPosition() {
        if (scan != null) {
            scan.rememberPosition();
        }
    }

    private boolean openNextSegment() {
        List<Segment> segments = log.segments();
        while (nextSegment < segments.size()
                && !log.isPast(nextSegment, bounds.maxTimestamp())
                && Math.max(nextOffset, segments.get(nextSegment).baseOffset()) < bounds.toOffset()) {
            Segment segment = segments.get(nextSegment++);
            if (bounds.overlaps(segment.span())) {
                scan = scan == null ? new SegmentScan(context, source, bounds) : scan;
                nextOffset = Math.max(nextOffset, segment.baseOffset());
                scan.open(segment, nextOffset);
                return true;
            }
        }
        return false;
    }

    @Override
    protected void skipDamage(CorruptBatchException cause) throws IOException {
        if (!passedChecksum
                && nextOffset != retriedOffset
                && source.discard(log.segments().get(nextSegment - 1))) {
            retriedOffset = nextOffset;
            restart();
            return;
        }
        Damage damage;
        try {
            damage = requireNonNull(scan).skipDamage(cause);
        } catch (StaleSegmentException e) {
            resume();
            return;
        }
        if (damage.firstOffset() > log.state().point().lastOffset()) {
            // Past the recovery point, a bad batch is a torn write, and so the end.
            context.recordTornWrite(log.location(), damage.firstOffset());
            close();
        } else if (damage.lastOffset() >= nextOffset && damage.firstOffset() < bounds.toOffset()) {
            context.report(damage, log.location().damageAdvice());
        }
    }

    private void resume() throws IOException {
        LogSnapshot before = log;
        log = log.latest();
        floors = null;
        changes.changed(new ConcurrentSegmentChange(before, log, bounds.withOffsets(nextOffset, bounds.toOffset())));
        restart();
    }

    private void restart() {
        nextSegment = firstSegment();
        releaseRecords();
        closeScan();
        source.release();
        source = log.sourceFor(context, bounds.withOffsets(nextOffset, bounds.toOffset()));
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
    protected void rewind() {
        batchLastOffset = -1;
        requireNonNull(scan).rewind();
    }

    @Override
    protected void onClose() {
        closeScan();
        source.release();
    }

    private void closeScan() {
        if (scan != null) {
            scan.close();
            scan = null;
        }
    }
}
