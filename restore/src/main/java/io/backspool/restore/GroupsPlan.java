package io.backspool.restore;

import java.util.List;

/**
 * The consumer groups' share of a {@link RestorePlan}.
 *
 * @param snapshots where the commits come from, newest first. For a topic that none has, it is the archive's {@code
 *     __consumer_offsets}, if there is one.
 * @param moves sorted by group, topic and partition
 */
public record GroupsPlan(List<SnapshotUse> snapshots, List<GroupMove> moves, List<SkippedCommit> skipped) {}
