package io.backspool.gateway.internal.groups;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.gateway.internal.groups.CommittedOffsets.Commit;
import io.backspool.gateway.internal.protocol.ThrottledWarnings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroupMember;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData.SyncGroupRequestAssignment;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** A {@link GroupTable} whose time the test moves, and clients that send it one request at a time. */
final class FakeClockGroups {
    static final String GROUP = "g";
    static final TopicPartition PARTITION = new TopicPartition("orders", 0);
    static final int SESSION_MS = 10_000;
    static final int REBALANCE_MS = 25_000;

    final List<String> warnings = new ArrayList<>();
    final GroupTable table;
    long now;

    FakeClockGroups(GroupLimits limits) {
        table = new GroupTable(limits, () -> now, Runnable::run, new ThrottledWarnings(warnings::add));
    }

    void advance(long millis) {
        now += millis;
        table.expire();
    }

    String state() {
        return table.describe(GROUP).map(DescribedGroup::groupState).orElse("Dead");
    }

    List<String> memberIds() {
        return table.describe(GROUP).stream()
                .flatMap(group -> group.members().stream())
                .map(DescribedGroupMember::memberId)
                .toList();
    }

    /** Takes clients through a rebalance. All but the last are members already, and the first leads. */
    void settle(Client... clients) {
        for (int i = clients.length - 1; i >= 0; i--) {
            clients[i].join();
        }
        for (Client client : clients) {
            assertThat(client.joinError()).isEqualTo(Errors.NONE);
            assertThat(client.sync().syncError()).isEqualTo(Errors.NONE);
        }
    }

    Client client(String name) {
        return new Client(name, null);
    }

    Client staticClient(String instanceId) {
        return new Client(instanceId, instanceId);
    }

    /** As a leader, it assigns each member the text of the generation and of that member's metadata. */
    final class Client {
        final String name;
        final @Nullable String instanceId;
        final Map<String, byte[]> protocols = new LinkedHashMap<>();
        String group = GROUP;
        String protocolType = "test";
        int version = 9;
        int sessionMs = SESSION_MS;
        String id = "";
        int generation = -1;
        CompletableFuture<JoinGroupResponseData> joining =
                CompletableFuture.completedFuture(new JoinGroupResponseData());
        CompletableFuture<SyncGroupResponseData> syncing =
                CompletableFuture.completedFuture(new SyncGroupResponseData());

        private Client(String name, @Nullable String instanceId) {
            this.name = name;
            this.instanceId = instanceId;
            supports("range");
        }

        Client supports(String... names) {
            protocols.clear();
            for (String protocol : names) {
                protocols.put(protocol, name.getBytes(UTF_8));
            }
            return this;
        }

        Client in(String groupId) {
            group = groupId;
            return this;
        }

        Client joinOnce() {
            MemberProfile profile = new MemberProfile(
                    instanceId, name, "host", sessionMs, REBALANCE_MS, protocolType, new LinkedHashMap<>(protocols));
            joining = table.join(group, id, profile, version);
            return this;
        }

        /** Joins, and again with the ID that it is offered. */
        Client join() {
            if (joinOnce().joining.isDone() && joinError() == Errors.MEMBER_ID_REQUIRED) {
                joinOnce();
            }
            return this;
        }

        /** Reads the answer to its join, which must have come. */
        JoinGroupResponseData joined() {
            assertThat(joining).isCompleted();
            JoinGroupResponseData response = joining.join();
            id = response.errorCode() == Errors.UNKNOWN_MEMBER_ID.code() ? "" : response.memberId();
            generation = response.generationId();
            return response;
        }

        Errors joinError() {
            return Errors.forCode(joined().errorCode());
        }

        Client sync() {
            List<SyncGroupRequestAssignment> assignments = joined().members().stream()
                    .map(member -> new SyncGroupRequestAssignment()
                            .setMemberId(member.memberId())
                            .setAssignment((generation + ":" + new String(member.metadata(), UTF_8)).getBytes(UTF_8)))
                    .toList();
            return sync(new SyncGroupRequestData().setAssignments(assignments));
        }

        Client sync(SyncGroupRequestData request) {
            syncing = table.sync(request.setGroupId(group)
                    .setMemberId(id)
                    .setGroupInstanceId(instanceId)
                    .setGenerationId(generation));
            return this;
        }

        Errors syncError() {
            assertThat(syncing).isCompleted();
            return Errors.forCode(syncing.join().errorCode());
        }

        String assignment() {
            assertThat(syncError()).isEqualTo(Errors.NONE);
            return new String(syncing.join().assignment(), UTF_8);
        }

        Errors heartbeat() {
            return table.heartbeat(new HeartbeatRequestData()
                    .setGroupId(group)
                    .setMemberId(id)
                    .setGroupInstanceId(instanceId)
                    .setGenerationId(generation));
        }

        Errors commit(long offset) {
            return commit(PARTITION, new Commit(offset, ""));
        }

        Errors commit(TopicPartition partition, Commit commit) {
            OffsetCommitRequestData request = new OffsetCommitRequestData()
                    .setGroupId(group)
                    .setMemberId(id)
                    .setGroupInstanceId(instanceId)
                    .setGenerationIdOrMemberEpoch(generation);
            return table.commit(request, Map.of(partition, commit)).getOrDefault(partition, Errors.NONE);
        }

        Errors leave() {
            return table.leave(group, id, instanceId);
        }
    }
}
