package io.backspool.connect.internal;

import java.util.List;

/**
 * What the sink knew of a partition's source at an offset commit, beyond what the archived records show.
 *
 * @param lastOffset the store's last record at that time
 * @param next every offset below it is archived, noted, filtered out, another store's, or in one of the jumps
 * @param stretchStart the offset since which this store has received all that the consumer did
 * @param groupIsStale whether the consumer group may still have an offset of the generation before
 * @param jumps the offsets that the consumer has skipped, and that no check has looked into
 */
record SourcePosition(long lastOffset, long next, long stretchStart, boolean groupIsStale, List<OffsetRange> jumps) {}
