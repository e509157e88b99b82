package io.backspool.internal.log;

import io.backspool.internal.record.RangeStats;
import io.backspool.internal.record.SpanAccumulator;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.Segment;
import java.util.List;

/**
 * Offsets of a generation whose records a store leaves to its bucket.
 *
 * @param to exclusive
 * @param minTimestamp with {@code maxTimestamp}, bounds on their records' times
 */
public record RemoteRange(long from, long to, long minTimestamp, long maxTimestamp) {
    /** A range whose records are among those of some segments. */
    public static RemoteRange of(long from, long to, List<Segment> segments) {
        SpanAccumulator all = new SpanAccumulator(RangeStats.empty(0));
        segments.forEach(segment -> all.add(segment.span()));
        return new RemoteRange(from, to, all.minTimestamp(), all.maxTimestamp());
    }

    /** Whether it may have a record within some bounds. */
    public boolean overlaps(ReadBounds bounds) {
        return bounds.overlapsOffsets(from, to - 1) && bounds.overlaps(minTimestamp, maxTimestamp);
    }

    RemoteRange through(RemoteRange next) {
        return new RemoteRange(
                from,
                Math.max(to, next.to),
                Math.min(minTimestamp, next.minTimestamp),
                Math.max(maxTimestamp, next.maxTimestamp));
    }

    /** What is left of it without some offsets. */
    List<RemoteRange> without(OffsetSet offsets) {
        return new OffsetSet()
                .add(from, to).remove(offsets).ranges().stream()
                        .map(left -> new RemoteRange(left.from(), left.to(), minTimestamp, maxTimestamp))
                        .toList();
    }
}
