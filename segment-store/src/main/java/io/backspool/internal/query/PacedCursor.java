package io.backspool.internal.query;

import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoredRecord;
import io.backspool.internal.segment.ReadContext;
import java.io.IOException;
import java.time.Instant;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/**
 * Delays each record so that a replay keeps the pace of the timestamps, or a multiple of it. Every moment is counted
 * from the first record's, so delays never add up.
 */
public final class PacedCursor implements RecordCursor {
    private static final double NANOS_PER_MILLI = 1e6;
    private static final long LONG_WAIT_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** About 73 years, so that no sum overflows. */
    private static final double MAX_NANOS = Long.MAX_VALUE / 4.0;

    private final RecordCursor records;
    private final double speed;
    private final ReplayWaiter waiter;
    private final ReadContext context;
    private long firstTimestamp = -1;
    private long startNanos;

    public PacedCursor(RecordCursor records, double speed, ReplayWaiter waiter, ReadContext context) {
        this.records = records;
        this.speed = speed;
        this.waiter = waiter;
        this.context = context;
    }

    @Override
    public boolean next() throws IOException {
        if (!records.next()) {
            return false;
        }
        long timestamp = records.record().timestamp();
        if (firstTimestamp < 0) {
            firstTimestamp = timestamp;
            startNanos = waiter.nanoTime();
        }
        if (timestamp <= firstTimestamp) {
            return true;
        }
        long due = startNanos + (long) Math.min(MAX_NANOS, (timestamp - firstTimestamp) * NANOS_PER_MILLI / speed);
        long wait = due - waiter.nanoTime();
        if (wait > LONG_WAIT_NANOS) {
            context.warn(String.format(
                    Locale.ROOT,
                    "At this speed the next record (%s, offset %d, from %s) is due in %,d s.",
                    records.record().directory(),
                    records.record().offset(),
                    Instant.ofEpochMilli(timestamp),
                    TimeUnit.NANOSECONDS.toSeconds(wait)));
        }
        return waiter.until(due);
    }

    @Override
    public StoredRecord record() {
        return records.record();
    }

    @Override
    public void close() {
        records.close();
    }
}
