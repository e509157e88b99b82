package io.backspool.clusterstate.internal;

import java.util.List;
import java.util.Set;

/**
 * The answer to one poll of a cluster, with what it leaves unknown, so that the history can keep what it knew of that.
 *
 * @param snapshot the topics whose offsets were read; its problems say what else failed
 * @param missingTopics those that were asked for, and that the cluster says it does not have
 * @param unreadConfigs the snapshot's topics whose settings could not be read
 * @param warnings limits that do not make the poll partial, such as a missing permission to read records
 */
public record Poll(
        Snapshot snapshot, Set<String> missingTopics, Set<String> unreadConfigs, Groups groups, List<String> warnings) {
    /**
     * Which groups a poll knows about.
     *
     * @param all whether no group can be missing
     * @param read those whose coordinator answered, even if with no commit
     */
    public record Groups(boolean all, Set<String> read) {
        /** Whether the group has no other commits than those in the snapshot. */
        public boolean cover(String group) {
            return all || read.contains(group);
        }
    }

    /** A poll that read all that a snapshot has, and found no other group. */
    public static Poll of(Snapshot snapshot) {
        return new Poll(snapshot, Set.of(), Set.of(), new Groups(true, Set.of()), List.of());
    }

    /** Whether something that the cluster has could not be read. */
    public boolean isPartial() {
        return !snapshot.problems().isEmpty();
    }
}
