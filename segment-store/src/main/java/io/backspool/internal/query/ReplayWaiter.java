package io.backspool.internal.query;

import io.backspool.internal.io.IoRunnable;
import io.backspool.internal.log.StoredRecord;
import io.backspool.internal.segment.ReadContext;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Instant;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** The sleeps of a paced or following replay, which any thread may end for good. */
public class ReplayWaiter {
    private static final long SLICE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long LONG_WAIT_NANOS = TimeUnit.MINUTES.toNanos(1);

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

    /** Waits until a record is due, with a warning if that is far off. Returns false if the replay was stopped. */
    public boolean untilDue(StoredRecord record, Pacer pacer, ReadContext context) throws IOException {
        long now = nanoTime();
        long wait = pacer.nanosUntilDue(record.timestamp(), now);
        if (wait > LONG_WAIT_NANOS) {
            context.warn(String.format(
                    Locale.ROOT,
                    "At this speed the next record (%s, offset %d, from %s) is due in %,d s.",
                    record.location(),
                    record.offset(),
                    Instant.ofEpochMilli(record.timestamp()),
                    TimeUnit.NANOSECONDS.toSeconds(wait)));
        }
        return wait == 0 || until(now + wait);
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
