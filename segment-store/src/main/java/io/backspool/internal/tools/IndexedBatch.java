package io.backspool.internal.tools;

/**
 * What an index may say of a batch.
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
