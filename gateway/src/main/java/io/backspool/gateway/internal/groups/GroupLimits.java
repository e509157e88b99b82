package io.backspool.gateway.internal.groups;

/**
 * The most that all groups together may hold, which {@link GroupBudget} enforces. Bytes are estimates of heap.
 *
 * @param members counts those too that have been given an ID and have yet to join with it
 * @param joinBytes for what one member says when it joins
 * @param membershipBytes for groups, members, subscriptions and assignments
 * @param commitBytes for committed offsets, apart so that consumers can still join and read when it is used up
 */
record GroupLimits(int groups, int members, long joinBytes, long membershipBytes, long commitBytes) {
    static final GroupLimits DEFAULT = new GroupLimits(5_000, 2_000, 1 << 20, 16 << 20, 16 << 20);

    /**
     * The longest name or commit metadata, in characters. Other clients are sent these, and text of this length fits
     * the protocol's strings even if it came as malformed UTF-8, which grows threefold.
     */
    static final int MAX_TEXT = 4096;

    /** The most that a broker allows by default. A longer one is cut to this, so that no dead member stays for good. */
    static final int MAX_SESSION_MS = 30 * 60 * 1000;

    /** A group that has had no member and no request for so long may be forgotten, if its room is needed. */
    static final long ABANDONED_MS = 24 * 60 * 60 * 1000L;
}
