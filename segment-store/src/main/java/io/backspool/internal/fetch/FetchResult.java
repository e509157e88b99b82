package io.backspool.internal.fetch;

/**
 * The outcome of {@link ServedPartition#fetch}.
 *
 * @param offsets the partition's offsets, for the response; no batch reaches past them
 * @param neededBytes for {@link Status#NEEDS_ROOM}, the size of the first batch; otherwise 0
 */
public record FetchResult(Status status, PartitionOffsets offsets, int neededBytes) {
    /** Only {@link #OK} comes with batches. */
    public enum Status {
        /** The buffer has the batches. It has none at the end, or while the next record is not due. */
        OK,
        /** The first batch is larger than the buffer. Fetch again with room for it; the size may change meanwhile. */
        NEEDS_ROOM,
        /** The offset lies before the start or past the end, or retention has taken it. */
        OUT_OF_RANGE,
        /** The next records are damaged, or two stores disagree on them. The archive's user has been warned. */
        DAMAGED
    }
}
