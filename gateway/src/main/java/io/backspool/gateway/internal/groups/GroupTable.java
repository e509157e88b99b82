package io.backspool.gateway.internal.groups;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.backspool.gateway.internal.groups.CommittedOffsets.Commit;
import io.backspool.gateway.internal.protocol.ThrottledWarnings;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * All groups by ID, for the handlers. Its monitor guards them, and is never held while a file is read or a waiting
 * request is answered. A group is in the table only while it has members or commits.
 */
final class GroupTable {
    private final Map<String, Group> groups = new LinkedHashMap<>();
    private final GroupBudget budget;
    private final LongSupplier clock;
    private final Executor replies;
    private final ThrottledWarnings warnings;

    /**
     * Starts with no groups.
     *
     * @param clock milliseconds that never go back
     * @param replies completes the futures of requests that have waited
     */
    GroupTable(GroupLimits limits, LongSupplier clock, Executor replies, ThrottledWarnings warnings) {
        this.budget = new GroupBudget(limits, groups.values(), warnings);
        this.clock = clock;
        this.replies = replies;
        this.warnings = warnings;
    }

    synchronized CompletableFuture<JoinGroupResponseData> join(
            String groupId, String memberId, MemberProfile profile, int version) {
        Errors refusal;
        if (groupId.isEmpty() || groupId.length() > GroupLimits.MAX_TEXT) {
            refusal = Errors.INVALID_GROUP_ID;
        } else if (profile.sessionTimeoutMs() <= 0) {
            refusal = Errors.INVALID_SESSION_TIMEOUT;
        } else if (profile.hasOverlongName()) {
            refusal = Errors.INVALID_REQUEST;
        } else if (memberId.isEmpty() && !create(groupId)) {
            refusal = Errors.GROUP_MAX_SIZE_REACHED;
        } else {
            return update(groupId, group -> group.join(memberId, profile, version, clock.getAsLong()));
        }
        return completedFuture(Member.joinError(refusal, memberId));
    }

    synchronized CompletableFuture<SyncGroupResponseData> sync(SyncGroupRequestData request) {
        return update(request.groupId(), group -> group.sync(request, clock.getAsLong()));
    }

    synchronized Errors heartbeat(HeartbeatRequestData request) {
        return update(
                request.groupId(),
                group -> group.heartbeat(
                        request.memberId(), request.groupInstanceId(), request.generationId(), clock.getAsLong()));
    }

    synchronized Errors leave(String groupId, String memberId, @Nullable String instanceId) {
        return update(groupId, group -> group.leave(memberId, instanceId, clock.getAsLong()));
    }

    /** Stores commits for the group and member that a request names, and gives the errors of those that it refuses. */
    synchronized Map<TopicPartition, Errors> commit(
            OffsetCommitRequestData request, Map<TopicPartition, Commit> commits) {
        if (request.groupId().length() > GroupLimits.MAX_TEXT) {
            return refuseAll(commits, Errors.INVALID_GROUP_ID);
        }
        int generation = request.generationIdOrMemberEpoch();
        if (generation < 0 && !commits.isEmpty() && !create(request.groupId())) {
            return refuseAll(commits, Errors.INVALID_COMMIT_OFFSET_SIZE);
        }
        return update(request.groupId(), group -> {
            Errors refusal =
                    group.checkCommit(request.memberId(), request.groupInstanceId(), generation, clock.getAsLong());
            return refusal == Errors.NONE ? store(group.offsets(), commits) : refuseAll(commits, refusal);
        });
    }

    private Map<TopicPartition, Errors> store(CommittedOffsets offsets, Map<TopicPartition, Commit> commits) {
        Map<TopicPartition, Errors> refused = new HashMap<>();
        long share = offsets.bytes() + budget.commitRoom();
        commits.forEach((partition, commit) -> {
            if (!offsets.put(partition, commit, share - offsets.bytes())) {
                budget.commitRefused();
                refused.put(partition, Errors.INVALID_COMMIT_OFFSET_SIZE);
            }
        });
        return refused;
    }

    private static Map<TopicPartition, Errors> refuseAll(Map<TopicPartition, Commit> commits, Errors error) {
        Map<TopicPartition, Errors> refused = new HashMap<>();
        commits.keySet().forEach(partition -> refused.put(partition, error));
        return refused;
    }

    /** A group's commits of some partitions, or of all. */
    synchronized Map<TopicPartition, Commit> committed(
            String groupId, @Nullable Collection<TopicPartition> partitions) {
        Group group = groups.get(groupId);
        if (group == null) {
            return Map.of();
        }
        group.markUsed(clock.getAsLong());
        if (partitions == null) {
            return group.offsets().all();
        }
        Map<TopicPartition, Commit> found = new HashMap<>();
        partitions.forEach(partition -> found.computeIfAbsent(partition, group.offsets()::get));
        return found;
    }

    synchronized List<ListedGroup> list() {
        return groups.values().stream()
                .map(group -> new ListedGroup()
                        .setGroupId(group.id())
                        .setProtocolType(group.protocolType())
                        .setGroupState(group.state().wireName)
                        .setGroupType("classic"))
                .toList();
    }

    synchronized Optional<DescribedGroup> describe(String groupId) {
        return Optional.ofNullable(groups.get(groupId)).map(Group::describe);
    }

    synchronized Errors delete(String groupId) {
        Group group = groups.get(groupId);
        if (group == null) {
            return Errors.GROUP_ID_NOT_FOUND;
        }
        if (group.state() != GroupState.EMPTY) {
            return Errors.NON_EMPTY_GROUP;
        }
        groups.remove(groupId);
        return Errors.NONE;
    }

    /** Acts on closed connections and on all time-outs that have passed. */
    synchronized void expire() {
        long now = clock.getAsLong();
        groups.values().forEach(group -> group.expire(now));
        groups.values().removeIf(Group::isUnused);
        if (budget.isCrowded() && groups.values().removeIf(group -> group.isAbandoned(now))) {
            warnings.warn(
                    "abandoned-groups",
                    "Room for groups is short, so the commits of those that were not used for a day are forgotten."
                            + " Such a group would read from the start again.");
        }
    }

    /** Adds a group unless it is there, and says whether it is now. {@link #update} must follow. */
    private boolean create(String groupId) {
        if (!groups.containsKey(groupId)) {
            Group group = new Group(groupId, budget, replies);
            if (!budget.admitsGroup(group)) {
                return false;
            }
            groups.put(groupId, group);
        }
        return true;
    }

    /** A group that is not in the table answers as an empty one does, which sends its former members to join anew. */
    private <T> T update(String groupId, Function<Group, T> change) {
        Group group = groups.containsKey(groupId) ? groups.get(groupId) : new Group(groupId, budget, replies);
        group.markUsed(clock.getAsLong());
        T result = change.apply(group);
        if (group.isUnused()) {
            groups.remove(groupId);
        }
        return result;
    }
}
