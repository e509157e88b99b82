package io.backspool.connect.internal;

/** Counts the ticks for which a {@link SinkOffsetTracker} has waited for the source to answer a check. */
final class CheckTimeout {
    /** For how many ticks a check waits at first. */
    static final int TICKS = 10;

    private long silentTicks;
    private long limit = TICKS;

    /** Says that the consumer has moved. */
    void restart() {
        silentTicks = 0;
    }

    /** Counts a tick. Each timeout doubles the next, since a broker that is only slow must get its answer in. */
    boolean expires() {
        boolean expired = ++silentTicks > limit;
        limit *= expired ? 2 : 1;
        return expired;
    }

    /** Counts a tick against a limit that never grows. */
    boolean expiresAtFirstLimit() {
        return ++silentTicks > TICKS;
    }

    /** Says that a check is over. */
    void resetLimit() {
        limit = TICKS;
    }
}
