package io.backspool.internal.segment;

import io.backspool.internal.record.BatchEncoder;
import io.backspool.internal.record.BatchStats;
import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.record.RecordDecoder;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;

/** For each position in a log, a lower bound on the selected timestamps from there on, for replay in time order. */
final class MinTimestampTable {
    private static final int MAX_PARTS = 512;

    /** A longer unindexed tail is not worth reading twice. */
    private static final int MAX_TAIL_BYTES = 16 << 20;

    private final long partBytes;
    private final long[] floors;

    private MinTimestampTable(Segment segment) {
        partBytes = Math.max(BatchEncoder.BATCH_BYTES, segment.logBytes() / MAX_PARTS);
        floors = new long[(int) (segment.logBytes() / partBytes) + 1];
        Arrays.fill(floors, Long.MAX_VALUE);
    }

    /** Asks the index, and reads what that does not cover. Where neither helps, the segment's own bound stands. */
    static MinTimestampTable of(ReadContext context, SegmentSource source, Segment segment, ReadBounds bounds)
            throws IOException {
        MinTimestampTable floors = new MinTimestampTable(segment);
        long lowest = bounds.floorOf(segment.span());
        if (lowest < 0 || segment.indexes().isNone() || !floors.measure(context, source, segment, bounds)) {
            Arrays.fill(floors.floors, lowest);
        }
        long floor = Long.MAX_VALUE;
        for (int part = floors.floors.length - 1; part >= 0; part--) {
            floor = Math.min(floor, floors.floors[part]);
            floors.floors[part] = Math.max(floor, lowest);
        }
        return floors;
    }

    private boolean measure(ReadContext context, SegmentSource source, Segment segment, ReadBounds bounds)
            throws IOException {
        try {
            long indexed = context.lookUp(source, segment, reader -> {
                reader.zones(
                        Math.max(0, bounds.minTimestamp()),
                        bounds.maxTimestamp(),
                        (start, end, min, max) -> add(end - 1, min));
                return reader.indexedBytes();
            });
            long tail = segment.logBytes() - indexed;
            boolean measurable = indexed >= 0 && tail >= 0 && tail <= MAX_TAIL_BYTES;
            if (measurable && tail > 0) {
                measureTail(source, segment, indexed);
            }
            return measurable;
        } catch (CorruptIndexException | CorruptBatchException | StaleSegmentException | NoSuchFileException e) {
            // The scan meets the same trouble, and deals with it.
            return false;
        }
    }

    private void measureTail(SegmentSource source, Segment segment, long start)
            throws IOException, CorruptBatchException {
        BatchReader.Source log = (target, position) -> source.readLog(segment, target, position);
        BatchReader batches = BatchReader.of(log, start, segment.logBytes(), BatchReader.UNKNOWN);
        try (RecordDecoder records = new RecordDecoder()) {
            for (BatchStats batch = new BatchStats(); batches.next(records, batch); ) {
                add(batch.position(), batch.minTimestamp());
            }
        }
    }

    private boolean add(long position, long timestamp) {
        int part = (int) (position / partBytes);
        floors[part] = Math.min(floors[part], timestamp);
        return true;
    }

    long from(long position) {
        return floors[(int) (position / partBytes)];
    }
}
