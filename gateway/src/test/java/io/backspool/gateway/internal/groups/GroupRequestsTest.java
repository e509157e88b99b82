package io.backspool.gateway.internal.groups;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.backspool.gateway.internal.TestGateway;
import io.backspool.gateway.internal.WireClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.FindCoordinatorResponseData.Coordinator;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData.JoinGroupRequestProtocol;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.LeaveGroupResponseData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopic;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The group requests and versions that the Java client of these tests does not send. */
class GroupRequestsTest {
    private TestGateway gateway;
    private WireClient client;

    @BeforeEach
    void start(@TempDir Path store) throws IOException {
        TestGateway.write(store, "orders", 2, 10);
        gateway = TestGateway.start(store);
        client = WireClient.connect(gateway);
    }

    @AfterEach
    void stop() throws IOException {
        client.close();
        gateway.close();
    }

    private static JoinGroupRequestData join() {
        JoinGroupRequestData join = new JoinGroupRequestData()
                .setGroupId("g")
                .setProtocolType("test")
                .setSessionTimeoutMs(600_000);
        join.protocols().add(new JoinGroupRequestProtocol().setName("p"));
        return join;
    }

    private DescribedGroup describe(int version) throws IOException {
        DescribeGroupsRequestData twice = new DescribeGroupsRequestData().setGroups(List.of("g", "g"));
        List<DescribedGroup> groups =
                client.ask(twice, version, new DescribeGroupsResponseData()).groups();
        assertThat(groups).hasSize(1);
        return groups.get(0);
    }

    @Test
    void onlyGroupsHaveACoordinator() throws IOException {
        assertThat(client.ask(new FindCoordinatorRequestData().setKey("g"), 0, new FindCoordinatorResponseData())
                        .port())
                .isEqualTo(gateway.port());
        List<Errors> byKeyType = List.of(
                Errors.NONE,
                Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
                Errors.CLUSTER_AUTHORIZATION_FAILED,
                Errors.INVALID_REQUEST);
        for (byte type = 0; type < byKeyType.size(); type++) {
            short expected = byKeyType.get(type).code();
            FindCoordinatorRequestData single =
                    new FindCoordinatorRequestData().setKeyType(type).setKey("a");
            assertThat(client.ask(single, 3, new FindCoordinatorResponseData()).errorCode())
                    .isEqualTo(expected);
            FindCoordinatorRequestData batch =
                    new FindCoordinatorRequestData().setKeyType(type).setCoordinatorKeys(List.of("a", "b"));
            assertThat(client.ask(batch, 4, new FindCoordinatorResponseData()).coordinators())
                    .allMatch(found -> found.errorCode() == expected)
                    .extracting(Coordinator::key)
                    .containsExactly("a", "b");
        }
    }

    @Test
    void aMemberJoinsIsDescribedAndLeavesInEveryVersion() throws IOException {
        for (int version = 0; version <= 9; version++) {
            JoinGroupResponseData joined = client.ask(join(), version, new JoinGroupResponseData());
            if (version >= 4) {
                assertThat(joined.errorCode()).isEqualTo(Errors.MEMBER_ID_REQUIRED.code());
                joined = client.ask(join().setMemberId(joined.memberId()), version, new JoinGroupResponseData());
            }
            assertThat(describe(Math.min(version, 6)).members().get(0).memberId())
                    .isEqualTo(joined.leader());
            LeaveGroupRequestData leave = new LeaveGroupRequestData().setGroupId("g");
            if (version < 3) {
                leave.setMemberId(joined.memberId());
            } else {
                leave.members().add(new MemberIdentity().setMemberId(joined.memberId()));
            }
            client.ask(leave, Math.min(version, 5), new LeaveGroupResponseData());
            DescribedGroup gone = describe(Math.min(version, 6));
            assertThat(gone.groupState()).isEqualTo("Dead");
            assertThat(Errors.forCode(gone.errorCode()))
                    .isEqualTo(version < 6 ? Errors.NONE : Errors.GROUP_ID_NOT_FOUND);
        }
    }

    @Test
    void closingTheConnectionOfAWaitingJoinRemovesTheNewMember() throws IOException {
        client.ask(join(), 2, new JoinGroupResponseData());
        try (WireClient other = WireClient.connect(gateway)) {
            other.send(join(), 2);
            await().until(() -> describe(0).members().size() == 2);
        }
        await().until(() -> describe(0).members().size() == 1);
    }

    @Test
    void aCommitOfAnUnknownPartitionFailsAloneInEveryUnbatchedVersion() throws IOException {
        for (int version = 1; version <= 7; version++) {
            long offset = version;
            List<OffsetCommitRequestPartition> partitions = IntStream.of(1, 2, -1)
                    .mapToObj(index -> new OffsetCommitRequestPartition()
                            .setPartitionIndex(index)
                            .setCommittedOffset(offset)
                            .setCommittedLeaderEpoch(3)
                            .setCommittedMetadata(null))
                    .toList();
            OffsetCommitRequestData commit = new OffsetCommitRequestData()
                    .setGroupId("g")
                    .setTopics(List.of(
                            new OffsetCommitRequestTopic().setName("orders").setPartitions(partitions)));
            assertThat(client.ask(commit, version + 1, new OffsetCommitResponseData())
                            .topics()
                            .get(0)
                            .partitions())
                    .extracting(answer -> Errors.forCode(answer.errorCode()))
                    .containsExactly(Errors.NONE, Errors.UNKNOWN_TOPIC_OR_PARTITION, Errors.UNKNOWN_TOPIC_OR_PARTITION);

            OffsetFetchRequestData fetch = new OffsetFetchRequestData()
                    .setGroupId("g")
                    .setTopics(List.of(
                            new OffsetFetchRequestTopic().setName("orders").setPartitionIndexes(List.of(0, 1, 1))));
            assertThat(client.ask(fetch, version, new OffsetFetchResponseData())
                            .topics()
                            .get(0)
                            .partitions())
                    .allMatch(answer -> answer.committedLeaderEpoch() == -1)
                    .extracting(answer -> answer.committedOffset())
                    .containsExactly(0L, offset);
        }
    }
}
