package io.backspool.internal.segment;

/** One cursor's share of the memory that a {@link ReadContext} holds for large batches. */
public final class BatchMemoryShare {
    /** Batches of the usual size need less, and reading one again for each of its records would be slow. */
    private static final int LARGE_BYTES = 64 << 10;

    private final ReadContext reading;
    private long largeBytes;

    /** A share of nothing. */
    public BatchMemoryShare(ReadContext reading) {
        this.reading = reading;
    }

    /** Says how large the cursor's own buffers are now. */
    public void set(long bytes) {
        long large = bytes > LARGE_BYTES ? bytes : 0;
        reading.hold(large - largeBytes);
        largeBytes = large;
    }

    /** Whether the cursor should let go of its buffers while it waits. */
    public boolean isWanted() {
        return largeBytes > 0 && reading.isShortOfMemory();
    }
}
