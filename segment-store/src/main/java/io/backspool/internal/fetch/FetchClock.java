package io.backspool.internal.fetch;

import io.backspool.internal.io.IoCallable;
import io.backspool.internal.query.Pacer;
import java.io.IOException;
import java.util.function.LongSupplier;

/** The one clock by which a {@link ServedArchive} with a speed holds records back. Thread-safe. */
final class FetchClock {
    private final Pacer pacer;
    private final LongSupplier nanoTime;
    private final IoCallable<Long> firstTimestamp;
    private boolean started;

    /** Whether the pacer has a timestamp to count from. It has none while no record is selected. */
    private boolean anchored;

    /** A clock that asks for the selection's first timestamp, or -1, when it starts. */
    FetchClock(double speed, LongSupplier nanoTime, IoCallable<Long> firstTimestamp) {
        pacer = new Pacer(speed);
        this.nanoTime = nanoTime;
        this.firstTimestamp = firstTimestamp;
    }

    /** Starts the clock, unless it runs. */
    synchronized void start() throws IOException {
        if (!started) {
            isDue(firstTimestamp.call());
            started = true;
        }
    }

    /** Whether a selected record may be sent. */
    synchronized boolean isDue(long timestamp) {
        anchored |= timestamp >= 0;
        return pacer.nanosUntilDue(timestamp, nanoTime.getAsLong()) == 0;
    }

    /** Whether all records up to a timestamp may be sent. */
    synchronized boolean isPast(long timestamp) {
        return anchored && isDue(timestamp);
    }
}
