package io.backspool.gateway.internal.groups;

import io.backspool.gateway.internal.protocol.Request;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DeleteGroupsResponseData;
import org.apache.kafka.common.message.DeleteGroupsResponseData.DeletableGroupResult;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.FindCoordinatorResponseData.Coordinator;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.HeartbeatResponseData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.LeaveGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupResponseData.MemberResponse;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Answers the requests that find, join, leave and administer groups, in the shape of each version. */
final class GroupHandlers {
    private static final int FIRST_BATCHED_FIND = 4;
    private static final int FIRST_BATCHED_LEAVE = 3;
    private static final int FIRST_DESCRIBE_WITH_NOT_FOUND = 6;
    private static final byte GROUP_KEY = 0;
    private static final byte TRANSACTION_KEY = 1;
    private static final byte SHARE_KEY = 2;
    private static final int OPERATIONS =
            (1 << AclOperation.READ.code()) | (1 << AclOperation.DESCRIBE.code()) | (1 << AclOperation.DELETE.code());

    private final GroupTable groups;

    GroupHandlers(GroupTable groups) {
        this.groups = groups;
    }

    static FindCoordinatorResponseData findCoordinator(Request request) {
        FindCoordinatorRequestData find = (FindCoordinatorRequestData) request.body();
        FindCoordinatorResponseData response = new FindCoordinatorResponseData();
        if (request.version() >= FIRST_BATCHED_FIND) {
            return response.setCoordinators(find.coordinatorKeys().stream()
                    .distinct()
                    .map(key -> coordinator(request, find.keyType()).setKey(key))
                    .toList());
        }
        Coordinator found = coordinator(request, find.keyType());
        return response.setErrorCode(found.errorCode())
                .setErrorMessage(found.errorMessage())
                .setNodeId(found.nodeId())
                .setHost(found.host())
                .setPort(found.port());
    }

    /** Clients give up on an authorization error, and retry most others for ever. */
    private static Coordinator coordinator(Request request, byte keyType) {
        return switch (keyType) {
            case GROUP_KEY ->
                new Coordinator()
                        .setNodeId(Request.BROKER_ID)
                        .setHost(request.brokerHost())
                        .setPort(request.brokerPort());
            case TRANSACTION_KEY ->
                noCoordinator(Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED, "Backspool's gateway is read-only.");
            case SHARE_KEY ->
                noCoordinator(Errors.CLUSTER_AUTHORIZATION_FAILED, "Backspool's gateway has no share groups.");
            default -> noCoordinator(Errors.INVALID_REQUEST, "The type of coordinator is unknown.");
        };
    }

    private static Coordinator noCoordinator(Errors error, String message) {
        return new Coordinator()
                .setErrorCode(error.code())
                .setErrorMessage(message)
                .setNodeId(-1)
                .setPort(-1);
    }

    CompletableFuture<JoinGroupResponseData> join(Request request) {
        JoinGroupRequestData join = (JoinGroupRequestData) request.body();
        return groups.join(join.groupId(), join.memberId(), MemberProfile.of(request, join), request.version());
    }

    HeartbeatResponseData heartbeat(Request request) {
        return new HeartbeatResponseData()
                .setErrorCode(
                        groups.heartbeat((HeartbeatRequestData) request.body()).code());
    }

    LeaveGroupResponseData leave(Request request) {
        LeaveGroupRequestData leave = (LeaveGroupRequestData) request.body();
        LeaveGroupResponseData response = new LeaveGroupResponseData();
        if (request.version() < FIRST_BATCHED_LEAVE) {
            return response.setErrorCode(
                    groups.leave(leave.groupId(), leave.memberId(), null).code());
        }
        for (MemberIdentity member : leave.members()) {
            Errors error = groups.leave(leave.groupId(), member.memberId(), member.groupInstanceId());
            response.members()
                    .add(new MemberResponse()
                            .setMemberId(member.memberId())
                            .setGroupInstanceId(member.groupInstanceId())
                            .setErrorCode(error.code()));
        }
        return response;
    }

    ListGroupsResponseData list(Request request) {
        ListGroupsRequestData list = (ListGroupsRequestData) request.body();
        Predicate<String> states = filter(list.statesFilter());
        Predicate<String> types = filter(list.typesFilter());
        return new ListGroupsResponseData()
                .setGroups(groups.list().stream()
                        .filter(group -> states.test(group.groupState()) && types.test(group.groupType()))
                        .toList());
    }

    private static Predicate<String> filter(List<String> names) {
        Set<String> wanted = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        wanted.addAll(names);
        return name -> wanted.isEmpty() || wanted.contains(name);
    }

    /** A group that is named twice is described once, so that a small request cannot make a vast response. */
    DescribeGroupsResponseData describe(Request request) {
        DescribeGroupsRequestData describe = (DescribeGroupsRequestData) request.body();
        DescribeGroupsResponseData response = new DescribeGroupsResponseData();
        for (String groupId : new LinkedHashSet<>(describe.groups())) {
            DescribedGroup group = groups.describe(groupId).orElseGet(() -> absent(groupId, request.version()));
            if (describe.includeAuthorizedOperations() && group.errorCode() == Errors.NONE.code()) {
                group.setAuthorizedOperations(OPERATIONS);
            }
            response.groups().add(group);
        }
        return response;
    }

    private static DescribedGroup absent(String groupId, int version) {
        DescribedGroup group = new DescribedGroup().setGroupId(groupId).setGroupState("Dead");
        return version < FIRST_DESCRIBE_WITH_NOT_FOUND
                ? group
                : group.setErrorCode(Errors.GROUP_ID_NOT_FOUND.code())
                        .setErrorMessage("The group has no members and no committed offsets.");
    }

    DeleteGroupsResponseData delete(Request request) {
        DeleteGroupsResponseData response = new DeleteGroupsResponseData();
        for (String groupId : new LinkedHashSet<>(((DeleteGroupsRequestData) request.body()).groupsNames())) {
            response.results()
                    .add(new DeletableGroupResult()
                            .setGroupId(groupId)
                            .setErrorCode(groups.delete(groupId).code()));
        }
        return response;
    }
}
