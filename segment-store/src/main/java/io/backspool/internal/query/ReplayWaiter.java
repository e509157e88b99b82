package io.backspool.internal.query;

import io.backspool.internal.io.IoRunnable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** The sleeps of a paced or following replay, which any thread may end for good. */
public class ReplayWaiter {
    private static final long SLICE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final CountDownLatch stopped = new CountDownLatch(1);

    /** Every record asks, so this is kept apart from the latch. */
    private volatile boolean over;

    private IoRunnable idle = () -> {};

    /** Sets what to do before each wait, and again every slice of it. */
    public void whenIdle(IoRunnable step) {
        idle = step;
    }

    long nanoTime() {
        return System.nanoTime();
    }

    /** Waits until a moment of {@link #nanoTime}. Returns false if the replay was stopped. */
    boolean until(long deadline) throws IOException {
        while (!isStopped() && deadline - nanoTime() > 0) {
            idle.run();
            try {
                if (stopped.await(Math.min(SLICE_NANOS, deadline - nanoTime()), TimeUnit.NANOSECONDS)) {
                    break;
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("The replay was interrupted.");
            }
        }
        return !isStopped();
    }

    public void stop() {
        over = true;
        stopped.countDown();
    }

    public boolean isStopped() {
        return over;
    }
}
