package io.backspool.internal.segment;

/** One cursor's share of the memory that a {@link ReadContext} holds for large batches. */
public final class CursorMemoryShare {
    /** Batches of the usual size need less, and reading one again for each of its records would be slow. */
    private static final int LARGE_BYTES = 64 << 10;

    private final ReadContext context;
    private long largeBytes;

    /** An empty share. */
    public CursorMemoryShare(ReadContext context) {
        this.context = context;
    }

    /** Says how large the cursor's own buffers are now. */
    public void set(long bytes) {
        long large = bytes > LARGE_BYTES ? bytes : 0;
        context.hold(large - largeBytes);
        largeBytes = large;
    }

    /** Whether the cursor should release its buffers while it waits. */
    public boolean isWanted() {
        return largeBytes > 0 && context.isShortOfMemory();
    }
}
