package io.backspool.internal.fetch;

import io.backspool.model.Isolation;

/**
 * Where a served partition starts and ends. None of the three ever falls.
 *
 * @param start no selected record lies below it
 * @param lastStable the end for {@code read_committed}
 * @param end the end for {@code read_uncommitted}, which Kafka calls the high watermark
 */
public record PartitionOffsets(long start, long lastStable, long end) {
    /** The offset that a consumer at this level reaches. */
    public long end(Isolation isolation) {
        return isolation == Isolation.READ_COMMITTED ? lastStable : end;
    }
}
