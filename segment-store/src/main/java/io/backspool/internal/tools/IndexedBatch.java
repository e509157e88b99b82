package io.backspool.internal.tools;

/**
 * The position, offsets and timestamps of a batch, against which {@link IndexDump} checks index entries.
 *
 * @param minTimestamp {@link Long#MAX_VALUE} if no record has a timestamp
 * @param maxBefore the highest timestamp of the batches before it
 */
record IndexedBatch(
        long position,
        long end,
        long baseOffset,
        long lastOffset,
        long minTimestamp,
        long maxTimestamp,
        long maxBefore) {}
