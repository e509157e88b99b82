package io.backspool.internal.segment;

import io.backspool.spi.IndexFormat;
import java.util.Arrays;

/**
 * The byte ranges of a log that its index selects for a {@link SegmentScan}, with adjacent ones merged. It asks for a
 * page at a time, small at first, so that a replay that wants one record does not list every zone.
 */
final class IndexedByteRanges {
    private static final int MAX_RANGES = 512;
    private static final long FIRST_PAGE_BYTES = 8 << 10;
    private static final int PAGE_GROWTH = 32;

    private long[] edges = new long[8];
    private int count;
    private int taken;
    private boolean complete;
    private long pageBytes;

    private long floor;
    private long from;
    private long indexedBytes;
    private long lastZoneEnd;
    private long bytesLeft;

    /** The first of the page's runs of zones whose timestamps all lie within the bounds, as starts and ends. */
    private long[] inside = new long[8];

    private int insideCount;

    /** Forgets the last log. */
    void reset() {
        insideCount = 0;
        count = 0;
        taken = 0;
        complete = false;
        pageBytes = FIRST_PAGE_BYTES;
    }

    /** Selects all from one position to another, and nothing after it. */
    void only(long start, long end) {
        reset();
        append(start, end);
        complete = true;
    }

    boolean needsPage() {
        return taken == count && !complete;
    }

    /** Fills the next page with ranges from a position on. Throws if the provider's answer is invalid. */
    IndexedByteRanges load(
            IndexFormat.Reader index, Segment segment, ReadBounds bounds, long fromOffset, long position) {
        insideCount = 0;
        count = 0;
        taken = 0;
        indexedBytes = within(index.indexedBytes(), segment.indexes().logBytes(), "indexedBytes");
        floor = fromOffset <= segment.baseOffset() ? 0 : index.floorPosition(fromOffset);
        from = Math.max(position, within(floor, segment.indexes().logBytes(), "floorPosition"));
        if (floor > 0 && floor == segment.logBytes() && fromOffset <= segment.lastOffset()) {
            throw new IllegalStateException("floorPosition put the offset " + fromOffset + " past the end of the log");
        }
        complete = true;
        if (bounds.isTimed()) {
            if (from > position) {
                // Only the batch at the floor can show that the floor is too high, so it is read in any case.
                append(from, Math.min(from + 1, segment.logBytes()));
            }
            lastZoneEnd = 0;
            bytesLeft = pageBytes;
            pageBytes = Math.min(Integer.MAX_VALUE, pageBytes * PAGE_GROWTH);
            index.zones(
                    bounds.minTimestamp(),
                    bounds.maxTimestamp(),
                    (start, end, min, max) -> addZone(start, end, bounds.includes(min) && bounds.includes(max)));
        }
        if (complete) {
            append(bounds.isTimed() ? Math.max(from, indexedBytes) : from, segment.logBytes());
        }
        return this;
    }

    private boolean addZone(long start, long end, boolean isInside) {
        if (start < lastZoneEnd || end < start || end > indexedBytes) {
            throw new IllegalStateException("the zone [" + start + ", " + end + ") is out of order or out of bounds");
        }
        lastZoneEnd = end;
        if (complete && end > from) {
            append(Math.max(start, from), end);
            if (isInside) {
                addInside(start, end);
            }
            bytesLeft -= end - start;
            complete = bytesLeft > 0 && count < 2 * MAX_RANGES;
        }
        return complete;
    }

    private void addInside(long start, long end) {
        if (insideCount > 0 && inside[insideCount - 1] == start) {
            inside[insideCount - 1] = end;
        } else if (insideCount < 2 * MAX_RANGES) {
            inside = insideCount == inside.length ? Arrays.copyOf(inside, 2 * insideCount) : inside;
            inside[insideCount++] = start;
            inside[insideCount++] = end;
        }
    }

    /** How far from a position on the zones show all timestamps to lie within the bounds. */
    long insideUntil(long position) {
        for (int i = 0; i < insideCount && inside[i] <= position; i += 2) {
            if (position < inside[i + 1]) {
                return inside[i + 1];
            }
        }
        return position;
    }

    private static long within(long position, long limit, String method) {
        if (position < 0 || position > limit) {
            throw new IllegalStateException(method + " returned " + position + " for a log of " + limit + " bytes");
        }
        return position;
    }

    private void append(long start, long end) {
        if (start >= end) {
            return;
        }
        if (count > 0 && edges[count - 1] >= start) {
            edges[count - 1] = end;
            return;
        }
        if (count == edges.length) {
            edges = Arrays.copyOf(edges, 2 * count);
        }
        edges[count++] = start;
        edges[count++] = end;
    }

    /** Moves to the page's next range, if it has one. */
    boolean next() {
        if (taken == count) {
            return false;
        }
        taken += 2;
        return true;
    }

    /** Where the index says that the wanted offsets begin. */
    long floor() {
        return floor;
    }

    long start() {
        return edges[taken - 2];
    }

    long end() {
        return edges[taken - 1];
    }
}
