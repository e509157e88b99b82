package io.backspool.internal.segment;

import io.backspool.internal.record.BatchEncoder;
import io.backspool.internal.record.RangeStats;
import io.backspool.spi.IndexFormat;
import java.io.IOException;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Plans which bytes of a log a {@link SegmentScan} will read, for a source that has to fetch them ahead. */
public final class WantedBytes {
    /** A scan reads to the end of a batch that a range cuts, and looks at the header after it. */
    private static final int MARGIN_BYTES = 4 * BatchEncoder.BATCH_BYTES;

    private WantedBytes() {}

    /** Whether the plan is the whole log, with no look at its index. */
    public static boolean isAll(Segment segment, ReadBounds bounds) {
        RangeStats span = segment.span();
        return segment.indexes().isNone()
                || (bounds.fromOffset() <= segment.baseOffset()
                        && bounds.toOffset() > segment.lastOffset()
                        && bounds.includes(span.minTimestamp())
                        && bounds.includes(span.maxTimestamp())
                        && (bounds.keys().isEmpty() || !IndexBuilder.mayIndexKeys(segment)));
    }

    /** The ends of the ranges by their starts. Those with no more than a gap between them are one. Any thread may ask. */
    public static NavigableMap<Long, Long> of(
            SegmentCache cache, SegmentSource source, Segment segment, ReadBounds bounds, long gapBytes)
            throws IOException {
        NavigableMap<Long, Long> all = new TreeMap<>(Map.of(0L, segment.logBytes()));
        if (isAll(segment, bounds)) {
            return all;
        }
        try (var index = cache.index(source, segment)) {
            return index.get().lookUp(reader -> ask(reader, segment, bounds, gapBytes));
        } catch (CorruptIndexException e) {
            // The scan warns of it.
            return all;
        }
    }

    private static NavigableMap<Long, Long> ask(
            IndexFormat.Reader index, Segment segment, ReadBounds bounds, long gapBytes) {
        NavigableMap<Long, Long> wanted = new TreeMap<>();
        long limit = bounds.toOffset() > segment.lastOffset()
                ? segment.logBytes()
                : index.floorPosition(bounds.toOffset()) + MARGIN_BYTES;
        IndexedByteRanges ranges = new IndexedByteRanges();
        ranges.reset(!bounds.keys().isEmpty() && IndexBuilder.mayIndexKeys(segment));
        long position = 0;
        while (position < limit) {
            if (ranges.needsPage()) {
                ranges.load(index, segment, bounds, bounds.fromOffset(), position);
            }
            if (!ranges.next() || ranges.start() >= limit) {
                break;
            }
            position = ranges.end();
            Map.Entry<Long, Long> last = wanted.lastEntry();
            wanted.put(
                    last != null && ranges.start() - last.getValue() <= gapBytes ? last.getKey() : ranges.start(),
                    Math.min(segment.logBytes(), Math.min(position, limit) + MARGIN_BYTES));
        }
        return wanted;
    }
}
