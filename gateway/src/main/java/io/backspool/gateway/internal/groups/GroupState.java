package io.backspool.gateway.internal.groups;

/** Where a {@link Group} is in a rebalance. */
enum GroupState {
    /** It has no members. */
    EMPTY("Empty"),
    /** It waits for all members to join. */
    PREPARING_REBALANCE("PreparingRebalance"),
    /** A generation has begun, and waits for its leader's assignment. */
    COMPLETING_REBALANCE("CompletingRebalance"),
    STABLE("Stable");

    final String wireName;

    GroupState(String wireName) {
        this.wireName = wireName;
    }
}
