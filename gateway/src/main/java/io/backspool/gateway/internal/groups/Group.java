package io.backspool.gateway.internal.groups;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroupMember;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.JoinGroupResponseData.JoinGroupResponseMember;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The state machine of one group under the classic protocol, driven by {@link GroupTable} under its lock.
 *
 * <p>Any change of members starts a rebalance. When all have joined, or the rebalance times out, a generation begins.
 * Its leader is sent all subscriptions, and syncs an assignment for each member, which makes the group stable.
 */
final class Group {
    private static final int GROUP_BYTES = 768;
    private static final int OFFER_BYTES = 128;
    /** A client joins at once with the ID that it is offered. One that comes later is told to ask again. */
    private static final int OFFER_TIMEOUT_MS = 30_000;

    private static final int FIRST_VERSION_WITH_OFFER = 4;
    private static final int FIRST_VERSION_WITH_SKIP = 9;

    private final String id;
    private final GroupBudget budget;
    private final Executor replies;
    private final Members members = new Members();
    private final CommittedOffsets offsets = new CommittedOffsets();
    /** Member IDs that were sent with MEMBER_ID_REQUIRED, and when each lapses. No rebalance waits for them. */
    private final Map<String, Long> offers = new HashMap<>();

    private GroupState state = GroupState.EMPTY;
    private int generation;
    private String protocolType = "";
    private String protocol = "";
    private String leader = "";
    /** When members must have joined, or once a generation has begun, synced. */
    private long deadline;

    private long lastUsed;

    Group(String id, GroupBudget budget, Executor replies) {
        this.id = id;
        this.budget = budget;
        this.replies = replies;
    }

    CompletableFuture<JoinGroupResponseData> join(String memberId, MemberProfile profile, int version, long now) {
        Member known = members.find(memberId, profile.instanceId());
        Errors refusal = checkJoin(memberId, profile, known);
        if (refusal != Errors.NONE) {
            return completedFuture(Member.joinError(refusal, memberId));
        }
        if (known != null) {
            return memberId.isEmpty() ? replace(known, profile, version, now) : rejoin(known, profile, now);
        }
        String newId = memberId.isEmpty() ? profile.newMemberId() : memberId;
        if (memberId.isEmpty() && profile.instanceId() == null && version >= FIRST_VERSION_WITH_OFFER) {
            offers.put(newId, now + Math.min(profile.sessionTimeoutMs(), OFFER_TIMEOUT_MS));
            return completedFuture(Member.joinError(Errors.MEMBER_ID_REQUIRED, newId));
        }
        offers.remove(newId);
        Member member = new Member(newId, profile, replies, now);
        members.add(member);
        protocolType = profile.protocolType();
        return joinRebalance(member, now);
    }

    private Errors checkJoin(String memberId, MemberProfile profile, @Nullable Member known) {
        boolean offered = profile.instanceId() == null && offers.containsKey(memberId);
        if (!memberId.isEmpty() && !offered) {
            Errors identity = Members.identify(known, memberId);
            if (identity != Errors.NONE) {
                return identity;
            }
        }
        if (known != null && !Objects.equals(known.profile.instanceId(), profile.instanceId())) {
            return Errors.UNKNOWN_MEMBER_ID;
        }
        if (!isCompatible(profile, known)) {
            return Errors.INCONSISTENT_GROUP_PROTOCOL;
        }
        if (!budget.admitsProfile(profile)) {
            return Errors.MESSAGE_TOO_LARGE;
        }
        boolean fits = known == null
                ? (offered || budget.admitsMember()) && budget.admitsBytes(profile.bytes() + bytesOfType(profile))
                : budget.admitsBytes(profile.bytes() - known.profile.bytes());
        return fits ? Errors.NONE : Errors.GROUP_MAX_SIZE_REACHED;
    }

    private boolean isCompatible(MemberProfile profile, @Nullable Member replaced) {
        String type = profile.protocolType();
        return (state == GroupState.EMPTY ? !type.isEmpty() : type.equals(protocolType))
                && !members.commonProtocols(profile, replaced).isEmpty();
    }

    private long bytesOfType(MemberProfile profile) {
        return 2L * Math.max(0, profile.protocolType().length() - protocolType.length());
    }

    private CompletableFuture<JoinGroupResponseData> rejoin(Member member, MemberProfile profile, long now) {
        boolean unchanged = member.profile.hasSameProtocols(profile);
        member.profile = profile;
        // A stable group's leader joins to assign anew, as when a topic has grown. Others have lost their answer.
        boolean lostAnswer =
                state == GroupState.COMPLETING_REBALANCE || (state == GroupState.STABLE && !member.id.equals(leader));
        if (unchanged && lostAnswer) {
            member.heard(now);
            return completedFuture(joined(member));
        }
        return joinRebalance(member, now);
    }

    /** A static member has restarted. It takes over the assignment of its former self, which is fenced. */
    private CompletableFuture<JoinGroupResponseData> replace(Member old, MemberProfile profile, int version, long now) {
        Member member = new Member(profile.newMemberId(), profile, replies, now);
        member.assignment = old.assignment;
        member.isNew = old.isNew;
        member.hasSynced = true;
        old.fail(Errors.FENCED_INSTANCE_ID, now);
        members.remove(old);
        members.add(member);
        boolean leads = old.id.equals(leader);
        if (leads) {
            leader = member.id;
        }
        if (state != GroupState.STABLE
                || !members.electProtocol().equals(protocol)
                || !old.profile.canPassAssignmentTo(profile, protocol, old.assignment)) {
            return joinRebalance(member, now);
        }
        JoinGroupResponseData response = joined(member);
        if (leads && version >= FIRST_VERSION_WITH_SKIP) {
            response.setSkipAssignment(true);
        } else if (leads) {
            // An older client that knew that it leads would make an assignment, which a stable group ignores.
            response.setLeader(old.id).setMembers(List.of());
        }
        return completedFuture(response);
    }

    private CompletableFuture<JoinGroupResponseData> joinRebalance(Member member, long now) {
        CompletableFuture<JoinGroupResponseData> answer = member.awaitJoin(now);
        rebalance(now);
        return answer;
    }

    /** Starts a rebalance unless one is collecting members, and begins a generation if none is missing. */
    private void rebalance(long now) {
        if (members.all().isEmpty()) {
            state = GroupState.EMPTY;
            generation++;
            protocol = "";
            leader = "";
            return;
        }
        if (state != GroupState.PREPARING_REBALANCE) {
            state = GroupState.PREPARING_REBALANCE;
            deadline = now + members.rebalanceTimeoutMs();
            members.all().forEach(member -> member.answer(Member.syncError(Errors.REBALANCE_IN_PROGRESS), now));
        }
        if (members.all().stream().allMatch(Member::isJoining)) {
            beginGeneration(now);
        }
    }

    /** Static members that have not joined keep their place until their session ends, but cannot lead. */
    private void beginGeneration(long now) {
        deadline = now + members.rebalanceTimeoutMs();
        List<String> joining = members.all().stream()
                .filter(Member::isJoining)
                .map(member -> member.id)
                .toList();
        if (joining.isEmpty()) {
            return;
        }
        state = GroupState.COMPLETING_REBALANCE;
        generation++;
        protocol = members.electProtocol();
        leader = joining.contains(leader) ? leader : joining.get(0);
        for (Member member : members.all()) {
            member.assignment = Member.NO_BYTES;
            member.isNew = false;
            member.hasSynced = false;
            member.answer(joined(member), now);
        }
    }

    private JoinGroupResponseData joined(Member member) {
        JoinGroupResponseData response = new JoinGroupResponseData()
                .setGenerationId(generation)
                .setProtocolType(protocolType)
                .setProtocolName(protocol)
                .setLeader(leader)
                .setMemberId(member.id);
        if (member.id.equals(leader)) {
            for (Member each : members.all()) {
                response.members()
                        .add(new JoinGroupResponseMember()
                                .setMemberId(each.id)
                                .setGroupInstanceId(each.profile.instanceId())
                                .setMetadata(each.profile.metadata(protocol)));
            }
        }
        return response;
    }

    CompletableFuture<SyncGroupResponseData> sync(SyncGroupRequestData request, long now) {
        Member member = members.find(request.memberId(), request.groupInstanceId());
        Errors refusal = checkGeneration(member, request.memberId(), request.generationId());
        if (member == null || refusal != Errors.NONE) {
            return completedFuture(Member.syncError(refusal));
        }
        if ((request.protocolType() != null && !request.protocolType().equals(protocolType))
                || (request.protocolName() != null && !request.protocolName().equals(protocol))) {
            return completedFuture(Member.syncError(Errors.INCONSISTENT_GROUP_PROTOCOL));
        }
        member.heard(now);
        if (state == GroupState.PREPARING_REBALANCE) {
            return completedFuture(Member.syncError(Errors.REBALANCE_IN_PROGRESS));
        }
        member.hasSynced = true;
        if (state == GroupState.STABLE) {
            return completedFuture(synced(member));
        }
        CompletableFuture<SyncGroupResponseData> answer = member.awaitSync(now);
        if (member.id.equals(leader)) {
            assign(request, now);
        }
        return answer;
    }

    private void assign(SyncGroupRequestData request, long now) {
        Map<String, byte[]> assignments = new HashMap<>();
        request.assignments().forEach(each -> assignments.put(each.memberId(), each.assignment()));
        if (!budget.admitsBytes(
                assignments.values().stream().mapToLong(bytes -> bytes.length).sum())) {
            members.all().forEach(member -> member.fail(Errors.GROUP_MAX_SIZE_REACHED, now));
            rebalance(now);
            return;
        }
        state = GroupState.STABLE;
        for (Member member : members.all()) {
            member.assignment = assignments.getOrDefault(member.id, Member.NO_BYTES);
            member.answer(synced(member), now);
        }
    }

    private SyncGroupResponseData synced(Member member) {
        return new SyncGroupResponseData()
                .setProtocolType(protocolType)
                .setProtocolName(protocol)
                .setAssignment(member.assignment);
    }

    Errors heartbeat(String memberId, @Nullable String instanceId, int claimedGeneration, long now) {
        Errors refusal = hear(memberId, instanceId, claimedGeneration, now);
        return refusal == Errors.NONE && state == GroupState.PREPARING_REBALANCE
                ? Errors.REBALANCE_IN_PROGRESS
                : refusal;
    }

    /**
     * Why a commit is refused, or {@code NONE}. Members commit while a rebalance prepares, before they give up their
     * partitions. Tools and consumers that use {@code assign} name no generation, and need a group without members.
     */
    Errors checkCommit(String memberId, @Nullable String instanceId, int claimedGeneration, long now) {
        if (claimedGeneration < 0 && state == GroupState.EMPTY) {
            return Errors.NONE;
        }
        Errors refusal = hear(memberId, instanceId, claimedGeneration, now);
        return refusal == Errors.NONE && state == GroupState.COMPLETING_REBALANCE
                ? Errors.REBALANCE_IN_PROGRESS
                : refusal;
    }

    private Errors hear(String memberId, @Nullable String instanceId, int claimedGeneration, long now) {
        Member member = members.find(memberId, instanceId);
        Errors refusal = checkGeneration(member, memberId, claimedGeneration);
        if (member != null && refusal == Errors.NONE) {
            member.heard(now);
        }
        return refusal;
    }

    private Errors checkGeneration(@Nullable Member found, String memberId, int claimedGeneration) {
        Errors identity = Members.identify(found, memberId);
        return identity == Errors.NONE && claimedGeneration != generation ? Errors.ILLEGAL_GENERATION : identity;
    }

    /** An administrator removes a static member by its instance ID alone. */
    Errors leave(String memberId, @Nullable String instanceId, long now) {
        if (offers.remove(memberId) != null) {
            return Errors.NONE;
        }
        Member member = members.find(memberId, instanceId);
        Errors refusal = member != null && memberId.isEmpty() ? Errors.NONE : Members.identify(member, memberId);
        if (refusal == Errors.NONE) {
            expel(each -> each.equals(member), now);
        }
        return refusal;
    }

    /** Acts on closed connections and on all time-outs that have passed. */
    void expire(long now) {
        offers.values().removeIf(lapse -> now >= lapse);
        if (state == GroupState.EMPTY) {
            return;
        }
        // A member that may own partitions keeps its session when its connection closes, as it may still be reading.
        expel(member -> (member.dropCancelledRequest(now) && member.isNew) || member.hasTimedOut(now), now);
        if (now < deadline) {
            return;
        }
        if (state == GroupState.PREPARING_REBALANCE) {
            expel(member -> !member.isJoining() && member.profile.instanceId() == null, now);
            if (state == GroupState.PREPARING_REBALANCE) {
                beginGeneration(now);
            }
        } else {
            expel(member -> !member.hasSynced, now);
        }
    }

    private void expel(Predicate<Member> condition, long now) {
        List<Member> expelled = members.all().stream().filter(condition).toList();
        for (Member member : expelled) {
            members.remove(member);
            member.fail(Errors.UNKNOWN_MEMBER_ID, now);
        }
        if (!expelled.isEmpty()) {
            rebalance(now);
        }
    }

    DescribedGroup describe() {
        boolean stable = state == GroupState.STABLE;
        DescribedGroup described = new DescribedGroup()
                .setGroupId(id)
                .setGroupState(state.wireName)
                .setProtocolType(protocolType)
                .setProtocolData(stable ? protocol : "");
        for (Member member : members.all()) {
            described
                    .members()
                    .add(new DescribedGroupMember()
                            .setMemberId(member.id)
                            .setGroupInstanceId(member.profile.instanceId())
                            .setClientId(member.profile.clientId())
                            .setClientHost("/" + member.profile.clientHost())
                            .setMemberMetadata(stable ? member.profile.metadata(protocol) : Member.NO_BYTES)
                            .setMemberAssignment(member.assignment));
        }
        return described;
    }

    String id() {
        return id;
    }

    GroupState state() {
        return state;
    }

    String protocolType() {
        return protocolType;
    }

    CommittedOffsets offsets() {
        return offsets;
    }

    /** The number of members, with those that have been offered an ID. */
    int size() {
        return members.all().size() + offers.size();
    }

    /** The heap that all but its commits take. */
    long membershipBytes() {
        long bytes = GROUP_BYTES + 2L * (id.length() + protocolType.length());
        for (String offer : offers.keySet()) {
            bytes += OFFER_BYTES + 2L * offer.length();
        }
        for (Member member : members.all()) {
            bytes += member.profile.bytes() + member.assignment.length;
        }
        return bytes;
    }

    void markUsed(long now) {
        lastUsed = now;
    }

    boolean isAbandoned(long now) {
        return size() == 0 && now - lastUsed >= GroupLimits.ABANDONED_MS;
    }

    /** Whether nothing is lost by forgetting it. Member IDs are never used twice, so its generation need not last. */
    boolean isUnused() {
        return size() == 0 && offsets.isEmpty();
    }
}
