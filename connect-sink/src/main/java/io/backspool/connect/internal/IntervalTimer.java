package io.backspool.connect.internal;

/** A span of time that repeats. A clock that is set back ends it, so that no wait outlasts its length. */
final class IntervalTimer {
    private final long lengthMillis;
    private long startMillis;

    IntervalTimer(long nowMillis, long lengthMillis) {
        this.startMillis = nowMillis;
        this.lengthMillis = lengthMillis;
    }

    /** Whether the span has passed. If so, the next one starts now. */
    boolean lap(long nowMillis) {
        if (nowMillis >= startMillis && nowMillis - startMillis < lengthMillis) {
            return false;
        }
        startMillis = nowMillis;
        return true;
    }
}
