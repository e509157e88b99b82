package io.backspool.restore;

import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.time.InstantSource;
import java.util.concurrent.TimeUnit;

/**
 * When each record is sent, and with which timestamp. Both count from the first record that is sent, so delays never
 * add up, and a restore that resumes does not wait for the records that it skips.
 */
final class SendSchedule {
    private final RestoreRequest request;
    private final InstantSource clock;
    private long firstTimestamp = ArchivedRecord.NO_TIMESTAMP;
    private long startMillis;
    private long startNanos;

    @FunctionalInterface
    interface Sleeper {
        void sleep(long millis) throws IOException;
    }

    SendSchedule(RestoreRequest request) {
        this.request = request;
        clock = request.clock;
    }

    /** How long after the first record a record is due, or is stamped when timestamps are shifted. */
    static long scaled(RestoreRequest request, long millisAfterFirst) {
        Double speed = request.speed;
        return speed == null ? millisAfterFirst : Math.round(millisAfterFirst / speed);
    }

    /** Waits until a record is due, and returns its timestamp. One that the producer chose would not be known later. */
    long await(long archived, Sleeper sleeper) throws IOException {
        if (archived < 0) {
            return clock.millis();
        }
        if (firstTimestamp < 0) {
            firstTimestamp = archived;
            startMillis = clock.millis();
            startNanos = System.nanoTime();
        }
        long afterStart = scaled(request, archived - firstTimestamp);
        if (request.speed != null) {
            sleeper.sleep(afterStart - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos));
        }
        return switch (request.timestamps) {
            case KEEP -> archived;
            case NOW -> clock.millis();
            case SHIFT -> Math.max(0, startMillis + Math.min(afterStart, Long.MAX_VALUE - startMillis));
        };
    }
}
