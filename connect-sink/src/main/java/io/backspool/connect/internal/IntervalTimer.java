package io.backspool.connect.internal;

/** A timer for periodic work and backoff. It also fires if the clock is set back, so no wait outlasts its interval. */
final class IntervalTimer {
    private final long lengthMillis;
    private long startMillis;

    IntervalTimer(long nowMillis, long lengthMillis) {
        this.startMillis = nowMillis;
        this.lengthMillis = lengthMillis;
    }

    /** Whether the interval has passed. If so, the next one starts now. */
    boolean resetIfExpired(long nowMillis) {
        if (nowMillis >= startMillis && nowMillis - startMillis < lengthMillis) {
            return false;
        }
        startMillis = nowMillis;
        return true;
    }
}
