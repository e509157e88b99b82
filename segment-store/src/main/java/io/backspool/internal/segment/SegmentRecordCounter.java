package io.backspool.internal.segment;

import io.backspool.internal.record.BatchHeader;
import io.backspool.internal.record.CorruptBatchException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Counts a segment's records for a timeline from its index and batch headers, without decoding any. It reports no
 * problem: where something does not check out it has no answer, and a {@link SegmentScan} finds out why.
 */
public final class SegmentRecordCounter {
    /** No answer. */
    public static final long UNKNOWN = -1;

    /** A range of a log's bytes, with inclusive bounds on its timestamps. */
    public record Zone(long start, long end, long minTimestamp, long maxTimestamp) {
        /** This zone and the one that follows it. */
        public Zone through(Zone next) {
            return new Zone(
                    start,
                    next.end,
                    Math.min(minTimestamp, next.minTimestamp),
                    Math.max(maxTimestamp, next.maxTimestamp));
        }
    }

    private final ReadContext context;
    private final SegmentSource source;
    private final Segment segment;
    private final BatchReader batches = new BatchReader(ByteBuffer.allocate(0));

    /** A counter that has read nothing yet. */
    public SegmentRecordCounter(ReadContext context, SegmentSource source, Segment segment) {
        this.context = context;
        this.source = source;
        this.segment = segment;
        batches.open((target, position) -> context.read(source, segment, target, position), segment.logBytes());
    }

    /** The zones that the index knows, in ascending order. */
    public List<Zone> zones() throws IOException {
        if (segment.indexes().isNone()) {
            return List.of();
        }
        try {
            return context.lookUp(source, segment, reader -> {
                List<Zone> zones = new ArrayList<>();
                reader.zones(0, Long.MAX_VALUE, (start, end, min, max) -> zones.add(new Zone(start, end, min, max)));
                return zones;
            });
        } catch (CorruptIndexException e) {
            return List.of();
        }
    }

    /** The lowest offset from a position on, or {@link #UNKNOWN} if no valid batch starts there. */
    public long offsetAt(long position) throws IOException {
        if (position == 0 || position == segment.logBytes()) {
            return position == 0 ? segment.baseOffset() : segment.lastOffset() + 1;
        }
        batches.seek(position, position + 1, BatchReader.UNKNOWN);
        try {
            return position > 0 && batches.next() && batches.agreesWithNext(segment.lastOffset())
                    ? batches.baseOffset()
                    : UNKNOWN;
        } catch (CorruptBatchException e) {
            return UNKNOWN;
        }
    }

    /** The number of records in a zone that covers the offsets {@code [first, end)}, or {@link #UNKNOWN}. */
    public long records(Zone zone, long first, long end) throws IOException {
        if (zone.start() == 0 && zone.end() == segment.logBytes()) {
            return segment.span().recordCount();
        }
        return segment.isDense() ? end - first : sumHeaders(zone, first, end);
    }

    private long sumHeaders(Zone zone, long first, long end) throws IOException {
        long records = 0;
        batches.seek(zone.start(), zone.end(), first);
        try {
            while (batches.nextHeader()) {
                int count = BatchHeader.recordCount(batches.buffer(), batches.at());
                if (count > batches.nextBase() - batches.baseOffset()) {
                    return UNKNOWN;
                }
                records += count;
            }
        } catch (CorruptBatchException e) {
            return UNKNOWN;
        }
        return batches.nextBase() == end ? records : UNKNOWN;
    }
}
