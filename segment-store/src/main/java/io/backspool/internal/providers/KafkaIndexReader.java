package io.backspool.internal.providers;

import io.backspool.spi.IndexFormat;
import java.io.IOException;

/** Looks up offsets and timestamps in Kafka's offset and time indexes, for both built-in index formats. */
final class KafkaIndexReader implements IndexFormat.Reader {
    private final long baseOffset;
    private final OffsetIndex offsets;
    private final TimeIndex times;
    private final long indexedBytes;
    private final long maxTimestamp;

    KafkaIndexReader(IndexFormat.Input files) throws IOException {
        baseOffset = files.baseOffset();
        offsets = OffsetIndex.open(files);
        times = TimeIndex.open(files);
        // Until the segment is sealed, the time index knows nothing of what follows the last offset entry.
        indexedBytes = files.sealed() ? files.logBytes() : offsets.position(offsets.lastSlot());
        maxTimestamp = times.maxTimestamp();
    }

    @Override
    public long indexedBytes() {
        return indexedBytes;
    }

    @Override
    public long floorPosition(long offset) {
        return offset < baseOffset ? 0 : offsets.position(offsets.floorSlot(offset - baseOffset));
    }

    /** A running maximum finds a window's start but never its end, so there is at most one zone. */
    @Override
    public void zones(long min, long max, IndexFormat.Zones out) {
        if (min > max || min > maxTimestamp) {
            return;
        }
        long start = offsets.position(slotBefore(min));
        if (start < indexedBytes) {
            out.add(start, indexedBytes, Long.MIN_VALUE, maxTimestamp);
        }
    }

    /**
     * The last offset entry before which every timestamp is known to be lower than this one, or -1. The timestamp must
     * not be above {@link #maxTimestamp}.
     */
    int slotBefore(long timestamp) {
        if (timestamp < 0) {
            return -1;
        }
        // Had the timestamp been reached by an earlier offset entry, a time entry written with that one would say so.
        int firstToReach = times.floorSlot(timestamp - 1) + 1;
        return offsets.floorSlot(times.relativeOffset(firstToReach) - 1);
    }

    int offsetEntries() {
        return offsets.count();
    }

    /** The last time entry's timestamp: none before {@link #indexedBytes} is higher. */
    long maxTimestamp() {
        return maxTimestamp;
    }
}
