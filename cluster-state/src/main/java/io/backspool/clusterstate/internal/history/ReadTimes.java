package io.backspool.clusterstate.internal.history;

/**
 * When a topic's offsets, its settings and the whole list of its groups were last read, in epoch milliseconds. What the
 * latest poll read has {@link #NOW}, so that a poll which finds nothing new changes no topic.
 */
record ReadTimes(long offsets, long config, long groups) {
    static final long NOW = -1;
    static final long NEVER = -2;
    static final ReadTimes ALL_NOW = new ReadTimes(NOW, NOW, NOW);

    /** The same, with a poll's time in the place of {@link #NOW}. */
    ReadTimes at(long pollTime) {
        return new ReadTimes(at(offsets, pollTime), at(config, pollTime), at(groups, pollTime));
    }

    static long at(long time, long now) {
        return time == NOW ? now : time;
    }
}
