package io.backspool.internal.query;

import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoredRecord;
import io.backspool.internal.segment.ReadContext;
import java.io.IOException;
import java.time.Instant;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** Gives out each record at its moment. Every moment is counted from the first record's, so delays never add up. */
final class PacedCursor implements RecordCursor {
    private static final double NANOS_PER_MILLI = 1e6;
    private static final long LONG_WAIT_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** About 73 years, so that no sum overflows. */
    private static final double MAX_NANOS = Long.MAX_VALUE / 4.0;

    private final RecordCursor records;
    private final double speed;
    private final ReplayWaiter waiting;
    private final ReadContext reading;
    private long firstTimestamp = -1;
    private long startNanos;

    PacedCursor(RecordCursor records, double speed, ReplayWaiter waiting, ReadContext reading) {
        this.records = records;
        this.speed = speed;
        this.waiting = waiting;
        this.reading = reading;
    }

    @Override
    public boolean next() throws IOException {
        if (!records.next()) {
            return false;
        }
        long timestamp = records.record().timestamp();
        if (firstTimestamp < 0) {
            firstTimestamp = timestamp;
            startNanos = waiting.nanoTime();
        }
        if (timestamp <= firstTimestamp) {
            return true;
        }
        long due = startNanos + (long) Math.min(MAX_NANOS, (timestamp - firstTimestamp) * NANOS_PER_MILLI / speed);
        long wait = due - waiting.nanoTime();
        if (wait > LONG_WAIT_NANOS) {
            reading.warn(String.format(
                    Locale.ROOT,
                    "At this speed the next record (%s, offset %d, from %s) is due in %,d s.",
                    records.record().directory(),
                    records.record().offset(),
                    Instant.ofEpochMilli(timestamp),
                    TimeUnit.NANOSECONDS.toSeconds(wait)));
        }
        return waiting.until(due);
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
