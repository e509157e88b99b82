package io.backspool.internal.segment;

import io.backspool.internal.providers.ZonedIndexFormat;
import java.io.IOException;
import java.util.Arrays;

/**
 * The lowest timestamp of each zone in a stretch of a log. A batch's header has only its highest, so with these a copy is
 * indexed without being decompressed.
 */
final class ZoneFloors {
    /** What stands for a batch that has to be decoded. */
    static final long UNKNOWN = -1;

    private static final int MAX_ZONES = 16 << 10;

    /** The start, end and lowest timestamp of each zone. */
    private long[] zones = new long[3 * 64];

    private int length;
    private int at;
    private long knownUntil = Long.MAX_VALUE;

    private ZoneFloors() {}

    /** The zones from a position on. There are none unless the store's own format has described every record. */
    static ZoneFloors of(ReadContext context, SegmentSource source, Segment segment, long position) throws IOException {
        ZoneFloors floors = new ZoneFloors();
        if (!segment.span().allTimed() || !segment.indexes().format().equals(ZonedIndexFormat.NAME)) {
            return floors;
        }
        try {
            return context.lookUp(source, segment, reader -> {
                reader.zones(
                        0, Long.MAX_VALUE, (start, end, min, max) -> end <= position || floors.add(start, end, min));
                return floors;
            });
        } catch (CorruptIndexException | StaleSegmentException e) {
            return new ZoneFloors();
        }
    }

    private boolean add(long start, long end, long minTimestamp) {
        zones = length == zones.length ? Arrays.copyOf(zones, 2 * length) : zones;
        zones[length++] = start;
        zones[length++] = end;
        zones[length++] = minTimestamp;
        knownUntil = length == 3 * MAX_ZONES ? end : Long.MAX_VALUE;
        return length < 3 * MAX_ZONES;
    }

    /** Whether it has all that the index knows of a position. */
    boolean reaches(long position) {
        return position < knownUntil;
    }

    /** No record of the batch that lies in this range is older. The ranges that are asked for ascend. */
    long of(long start, long end) {
        while (at < length && zones[at + 1] <= start) {
            at += 3;
        }
        return at < length && zones[at] <= start && end <= zones[at + 1] ? zones[at + 2] : UNKNOWN;
    }
}
