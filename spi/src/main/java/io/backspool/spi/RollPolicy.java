package io.backspool.spi;

/**
 * Decides when a segment is sealed and the next one begun. Selected by {@code roll.policy}; a segment rolls when any of
 * the listed policies says so.
 *
 * <p>Whatever the policies say, the store rolls before a position or a relative offset would pass 2^31-1, or an index
 * its size limit.
 */
public interface RollPolicy extends Provider {
    /**
     * Whether to seal the active segment now. This is asked before every batch, so keep it quick.
     *
     * @param active the active segment, which is never empty
     * @param next the batch about to be appended; its record count and size are zero when the partition is idle
     * @param nowMillis the wall clock, in epoch milliseconds
     */
    boolean shouldRoll(SegmentInfo active, BatchInfo next, long nowMillis);
}
