package io.backspool.internal.query;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;

/**
 * Says when records are due if they are to keep the pace of their timestamps, or a multiple of it. It times a query
 * that has a speed, and serves a program that does its own waiting, as a restore does. Every moment is counted from
 * the first record's, so delays never add up. One thread at a time may use it.
 */
public final class Pacer {
    private static final double NANOS_PER_MILLI = 1e6;

    /** About 73 years, so that no sum overflows. */
    private static final double MAX_NANOS = Long.MAX_VALUE / 4.0;

    private final double speed;
    private long firstTimestamp = ArchivedRecord.NO_TIMESTAMP;
    private long startNanos;

    /**
     * A pacer that goes this many times as fast as the timestamps.
     *
     * @throws BadInputException unless the speed is a number above 0
     */
    public Pacer(double speed) {
        if (!Double.isFinite(speed) || speed <= 0) {
            throw new BadInputException("The speed must be a number above 0, not " + speed + ".");
        }
        this.speed = speed;
    }

    /**
     * The nanoseconds until the next record is due, or 0 if its moment has passed or it has no timestamp.
     *
     * @param nowNanos the present, as {@link System#nanoTime} tells it
     */
    public long nanosUntilDue(long timestamp, long nowNanos) {
        if (firstTimestamp < 0) {
            firstTimestamp = timestamp;
            startNanos = nowNanos;
        }
        if (timestamp <= firstTimestamp) {
            return 0;
        }
        long afterStart = (long) Math.min(MAX_NANOS, (timestamp - firstTimestamp) * NANOS_PER_MILLI / speed);
        return Math.max(0, afterStart - (nowNanos - startNanos));
    }
}
