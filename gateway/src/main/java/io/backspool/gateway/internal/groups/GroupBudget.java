package io.backspool.gateway.internal.groups;

import io.backspool.gateway.internal.protocol.ThrottledWarnings;
import io.backspool.text.internal.HumanFormat;
import java.util.Collection;

/**
 * Tells a {@link Group} whether it may grow, and warns of each limit that is reached. It adds up the groups each
 * time, so there is no count to keep in step.
 */
final class GroupBudget {
    private static final String DELETE = " Delete unused groups with kafka-consumer-groups --delete, or restart.";

    private final GroupLimits limits;
    private final Collection<Group> groups;
    private final ThrottledWarnings warnings;

    /** Watches a live view of all groups. */
    GroupBudget(GroupLimits limits, Collection<Group> groups, ThrottledWarnings warnings) {
        this.limits = limits;
        this.groups = groups;
        this.warnings = warnings;
    }

    boolean admitsGroup(Group group) {
        if (groups.size() >= limits.groups()) {
            return refuse("A new group was refused: the gateway holds " + limits.groups() + " already." + DELETE);
        }
        return admitsBytes(group.membershipBytes());
    }

    boolean admitsMember() {
        return groups.stream().mapToInt(Group::size).sum() < limits.members()
                || refuse("A consumer was refused: the gateway's groups have " + limits.members()
                        + " members already. Stop some consumers.");
    }

    boolean admitsProfile(MemberProfile profile) {
        return profile.bytes() <= limits.joinBytes()
                || refuse("A consumer was refused: its subscription is over " + HumanFormat.size(limits.joinBytes())
                        + ". Subscribe it to fewer topics.");
    }

    boolean admitsBytes(long more) {
        return more <= 0
                || groups.stream().mapToLong(Group::membershipBytes).sum() + more <= limits.membershipBytes()
                || refuse("A consumer was refused: groups, subscriptions and assignments have used up their "
                        + HumanFormat.size(limits.membershipBytes()) + ". Stop some consumers." + DELETE);
    }

    /** The bytes that are left for commits. */
    long commitRoom() {
        return limits.commitBytes()
                - groups.stream().mapToLong(group -> group.offsets().bytes()).sum();
    }

    /** Whether so little room is left for groups or for commits that abandoned groups are to give way. */
    boolean isCrowded() {
        return groups.size() > limits.groups() - Math.max(1, limits.groups() / 10)
                || commitRoom() < limits.commitBytes() / 10;
    }

    void commitRefused() {
        refuse("A commit was refused: committed offsets have used up their " + HumanFormat.size(limits.commitBytes())
                + "." + DELETE);
    }

    private boolean refuse(String warning) {
        warnings.warn(warning, warning);
        return false;
    }
}
