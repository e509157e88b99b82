package io.backspool.internal.query;

import io.backspool.internal.log.ConcurrentSegmentChange;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.record.RangeStats;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentRecordCounter;
import io.backspool.internal.segment.SegmentRecordCounter.Zone;
import io.backspool.internal.segment.StaleSegmentException;
import java.io.IOException;
import java.util.List;

/**
 * Counts one generation of a partition into a histogram. A segment or a run of zones that lies in one bucket is counted
 * whole. The offsets in between are replayed, and so is whatever is in doubt, which leaves damage and files that change
 * to the cursor.
 */
final class SegmentHistogramScan {
    /** Finding a run's ends costs about as much as decoding this many zones. */
    private static final int SHORTEST_RUN = 3;

    /** Decoding pauses this often, because the buckets may have grown enough to hold the zones that follow. */
    private static final int ZONES_PER_PAUSE = 64;

    private final ReadContext context;
    private final LogSnapshot log;
    private final ReadBounds bounds;
    private final TimestampHistogram histogram;
    private final ConcurrentSegmentChange.Listener changes;

    /** All that is below this offset has been counted. */
    private long next;

    SegmentHistogramScan(
            ReadContext context,
            LogSnapshot log,
            ReadBounds bounds,
            TimestampHistogram histogram,
            ConcurrentSegmentChange.Listener changes) {
        this.changes = changes;
        this.context = context;
        this.log = log;
        this.bounds = bounds;
        this.histogram = histogram;
        next = bounds.fromOffset();
    }

    /** Adds the records that lie within the bounds. */
    void count() throws IOException {
        if (log.manifestWarnings().isEmpty()) {
            for (Segment segment : log.segments()) {
                takeShortcuts(segment);
            }
        }
        decodeUpTo(Long.MAX_VALUE);
    }

    private void takeShortcuts(Segment segment) throws IOException {
        RangeStats span = segment.span();
        if (!span.allTimed()
                || segment.lastOffset() < next
                || segment.baseOffset() >= bounds.toOffset()
                || !bounds.overlaps(span)) {
            return;
        }
        decodeUpTo(segment.baseOffset());
        SegmentRecordCounter counter = new SegmentRecordCounter(context, log.source(), segment);
        try {
            Zone whole = new Zone(0, segment.logBytes(), span.minTimestamp(), span.maxTimestamp());
            if (log.source().isComplete(segment) && !(isInOneBucket(whole) && countWhole(counter, whole))) {
                countZones(counter);
            }
        } catch (StaleSegmentException e) {
            decodeUpTo(segment.lastOffset() + 1);
        }
    }

    private void countZones(SegmentRecordCounter counter) throws IOException {
        List<Zone> zones = counter.zones();
        int waiting = 0;
        for (int first = 0, end; first < zones.size() && next < bounds.toOffset(); first = end) {
            Zone run = zones.get(first);
            for (end = first + 1; end < zones.size() && continues(run, zones.get(end)); end++) {
                run = run.through(zones.get(end));
            }
            if (end - first >= SHORTEST_RUN && countWhole(counter, run)) {
                waiting = 0;
            } else if (bounds.overlaps(run.minTimestamp(), run.maxTimestamp()) && ++waiting == ZONES_PER_PAUSE) {
                decodeUpTo(counter.offsetAt(run.end()));
                waiting = 0;
            }
        }
    }

    private boolean continues(Zone run, Zone zone) {
        return run.end() == zone.start() && isInOneBucket(run.through(zone));
    }

    private boolean isInOneBucket(Zone zone) {
        return zone.minTimestamp() >= 0
                && bounds.includes(zone.minTimestamp())
                && bounds.includes(zone.maxTimestamp())
                && histogram.joins(zone.minTimestamp(), zone.maxTimestamp());
    }

    /** Counts a run without decoding it, if it lies within the wanted offsets and its headers check out. */
    private boolean countWhole(SegmentRecordCounter counter, Zone run) throws IOException {
        long first = counter.offsetAt(run.start());
        long end = counter.offsetAt(run.end());
        if (first < next || end <= first || end > bounds.toOffset()) {
            return false;
        }
        long records = counter.records(run, first, end);
        if (records == SegmentRecordCounter.UNKNOWN) {
            return false;
        }
        decodeUpTo(first);
        histogram.add(run.minTimestamp(), records);
        next = end;
        return true;
    }

    private void decodeUpTo(long offset) throws IOException {
        long end = Math.min(offset, bounds.toOffset());
        if (end <= next) {
            return;
        }
        histogram.addAll(log.cursor(context, bounds.withOffsets(next, end), changes), Long.MAX_VALUE);
        next = end;
    }
}
