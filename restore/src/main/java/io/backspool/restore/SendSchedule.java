package io.backspool.restore;

import io.backspool.internal.query.Pacer;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * When each record is sent, and with which timestamp. Both count from the first record that is sent, so delays never
 * add up, and a restore that resumes does not wait for the records that it skips.
 */
final class SendSchedule {
    private final RestoreRequest request;
    private final @Nullable Pacer pacer;
    private long firstTimestamp = ArchivedRecord.NO_TIMESTAMP;
    private long startMillis;

    @FunctionalInterface
    interface Sleeper {
        void sleep(long millis) throws IOException;
    }

    SendSchedule(RestoreRequest request) {
        this.request = request;
        pacer = request.speed == null ? null : new Pacer(request.speed);
    }

    /** A distance between archived timestamps as it is once they are shifted, which is also how long sending takes. */
    static long scaled(RestoreRequest request, long millisAfterFirst) {
        Double speed = request.speed;
        return speed == null ? millisAfterFirst : Math.round(millisAfterFirst / speed);
    }

    /** Waits until a record is due, and returns its timestamp. One that the producer chose would not be known later. */
    long await(long archived, Sleeper sleeper) throws IOException {
        if (archived < 0) {
            return request.clock.millis();
        }
        if (firstTimestamp < 0) {
            firstTimestamp = archived;
            startMillis = request.clock.millis();
        }
        long afterStart = scaled(request, archived - firstTimestamp);
        if (pacer != null) {
            // Rounded up, so that no record is sent early.
            sleeper.sleep(TimeUnit.NANOSECONDS.toMillis(pacer.nanosUntilDue(archived, System.nanoTime()) + 999_999));
        }
        return switch (request.timestamps) {
            case KEEP -> archived;
            case NOW -> request.clock.millis();
            case SHIFT -> Math.max(0, startMillis + Math.min(afterStart, Long.MAX_VALUE - startMillis));
        };
    }
}
