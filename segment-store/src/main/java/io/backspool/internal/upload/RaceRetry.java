package io.backspool.internal.upload;

import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Starts a change of a catalog again whenever it loses a race, after a random pause that grows. */
final class RaceRetry {
    private static final int MAX_ATTEMPTS = 12;
    private static final long MAX_BACKOFF_MILLIS = 200;

    /** One try, which throws a {@link StaleViewException} if it loses. */
    interface Attempt<T> {
        T run(boolean isFirst) throws IOException;
    }

    private RaceRetry() {}

    static <T> T run(Attempt<T> attempt) throws IOException {
        for (int count = 1; ; count++) {
            try {
                return attempt.run(count == 1);
            } catch (StaleViewException e) {
                if (count == MAX_ATTEMPTS) {
                    throw e;
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(
                        ThreadLocalRandom.current().nextLong(Math.min(MAX_BACKOFF_MILLIS, 1L << (count - 1)))));
            }
        }
    }
}
