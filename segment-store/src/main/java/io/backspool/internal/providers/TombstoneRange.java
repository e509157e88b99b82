package io.backspool.internal.providers;

import io.backspool.spi.SegmentInfo;

/** An entry of a {@link CompactionMemo}: an inclusive offset range with tombstones, and when it was first compacted. */
record TombstoneRange(long firstOffset, long lastOffset, long compactedMillis) {
    /** One range for this and a later one. It takes the later time, because a tombstone may go late but never early. */
    TombstoneRange through(TombstoneRange later) {
        return new TombstoneRange(firstOffset, later.lastOffset, Math.max(compactedMillis, later.compactedMillis));
    }

    boolean overlaps(SegmentInfo segment) {
        return segment.baseOffset() <= lastOffset && segment.lastOffset() >= firstOffset;
    }
}
