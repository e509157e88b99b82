package io.backspool.internal.providers;

import io.backspool.spi.SegmentInfo;

/** Computes a segment's age for {@code retention.ms} and for the compaction lag. */
final class SegmentAge {
    private SegmentAge() {}

    /**
     * The time since the segment's highest timestamp. The last append caps that timestamp, so that one record dated in
     * the future cannot keep the segment young, and stands in for it where no record has one.
     */
    static long millis(SegmentInfo segment, long nowMillis) {
        long newest = segment.maxTimestamp() < 0
                ? segment.lastAppendMillis()
                : Math.min(segment.maxTimestamp(), segment.lastAppendMillis());
        return Math.max(0, nowMillis - newest);
    }
}
