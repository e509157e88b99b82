package io.backspool.internal.segment;

import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A bounded pool of the direct buffers that an archive's scans borrow. No one waits for one. Thread-safe. */
final class BufferPool<T> {
    /** How many replays may have their full number at once. Further ones read less at a time. */
    private static final int FULLY_BUFFERED_REPLAYS = 3;

    private final int perReplay;
    private final Supplier<T> factory;
    private final Queue<T> kept;
    private final Semaphore spare;

    /** A pool of which one replay may use so many, and which keeps as many between replays. */
    BufferPool(int perReplay, Supplier<T> factory) {
        this.perReplay = perReplay;
        this.factory = factory;
        kept = new ArrayBlockingQueue<>(perReplay);
        spare = new Semaphore(FULLY_BUFFERED_REPLAYS * perReplay);
    }

    void clear() {
        kept.clear();
    }

    /** What one replay has borrowed. One thread uses it at a time. */
    final class Quota {
        private int taken;

        @Nullable
        T take() {
            if (taken == perReplay || !spare.tryAcquire()) {
                return null;
            }
            taken++;
            T free = kept.poll();
            return free == null ? factory.get() : free;
        }

        void giveBack(T buffer) {
            taken--;
            kept.offer(buffer);
            spare.release();
        }
    }
}
