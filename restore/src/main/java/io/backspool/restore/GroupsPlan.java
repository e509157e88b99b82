package io.backspool.restore;

import java.util.List;

/**
 * The part of a {@link RestorePlan} that sets consumer groups' positions.
 *
 * @param snapshots where the commits come from, newest first. For a topic that none has, it is the archive's {@code
 *     __consumer_offsets}, if there is one.
 * @param moves the new positions, sorted by group, topic and partition
 * @param skipped the commits that are not carried over
 */
public record GroupsPlan(List<SnapshotUse> snapshots, List<GroupMove> moves, List<SkippedCommit> skipped) {}
