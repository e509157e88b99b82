package io.backspool.gateway.internal.groups;

import static io.backspool.gateway.internal.groups.FakeClockGroups.GROUP;
import static io.backspool.gateway.internal.groups.FakeClockGroups.PARTITION;
import static io.backspool.gateway.internal.groups.FakeClockGroups.REBALANCE_MS;
import static io.backspool.gateway.internal.groups.FakeClockGroups.SESSION_MS;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.gateway.internal.groups.CommittedOffsets.Commit;
import io.backspool.gateway.internal.groups.FakeClockGroups.Client;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Assignment;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.clients.consumer.internals.ConsumerProtocol;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.JoinGroupResponseData.JoinGroupResponseMember;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData.SyncGroupRequestAssignment;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;

class GroupTableTest {
    private final FakeClockGroups groups = new FakeClockGroups(GroupLimits.DEFAULT);
    private final Client a = groups.client("a");
    private final Client b = groups.client("b");
    private final Client c = groups.client("c");

    private void settleBoth(Client leader, Client follower) {
        groups.settle(leader);
        groups.settle(leader, follower);
    }

    /** Lets time pass while some clients send heartbeats. */
    private void pass(long millis, Client... alive) {
        for (long left = millis; left > 0; left -= 1000) {
            for (Client client : alive) {
                client.heartbeat();
            }
            groups.advance(Math.min(left, 1000));
        }
    }

    @Test
    void theFirstMemberIsOfferedAnIdAndThenLeadsWithoutDelay() {
        assertThat(a.joinOnce().joinError()).isEqualTo(Errors.MEMBER_ID_REQUIRED);
        assertThat(a.id).startsWith("a-");
        assertThat(a.joinOnce().joined().leader()).isEqualTo(a.id);
        assertThat(a.sync().assignment()).isEqualTo("1:a");
    }

    @Test
    void anOfferThatIsNotTakenHoldsUpNobodyAndLapses() {
        b.joinOnce().joined();
        groups.settle(a);
        pass(SESSION_MS, a);
        assertThat(b.joinOnce().joinError()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    }

    @Test
    void aFollowerWaitsForItsLeaderAndOnlyTheLeaderSeesTheMembers() {
        groups.settle(a);
        assertThat(b.join().joining).isNotDone();
        assertThat(a.heartbeat()).isEqualTo(Errors.REBALANCE_IN_PROGRESS);
        a.join();
        assertThat(b.joined().members()).isEmpty();
        assertThat(a.joined().members())
                .extracting(JoinGroupResponseMember::memberId)
                .containsExactly(a.id, b.id);
        assertThat(b.sync().syncing).isNotDone();
        assertThat(a.sync().assignment()).isEqualTo("2:a");
        assertThat(b.assignment()).isEqualTo("2:b");
    }

    @Test
    void aFollowerStartsARebalanceOnlyWithNewMetadataButALeaderAlways() {
        settleBoth(a, b);
        assertThat(b.join().sync().assignment()).isEqualTo("2:b");
        b.protocols.put("range", new byte[] {'x'});
        groups.settle(a, b);
        assertThat(b.assignment()).isEqualTo("3:x");
        assertThat(a.join().joining).isNotDone();
    }

    @Test
    void aSilentMemberGoesWhenItsSessionEnds() {
        settleBoth(a, b);
        pass(SESSION_MS - 1, b);
        assertThat(b.heartbeat()).isEqualTo(Errors.NONE);
        groups.advance(1);
        assertThat(b.heartbeat()).isEqualTo(Errors.REBALANCE_IN_PROGRESS);
        assertThat(b.join().sync().assignment()).isEqualTo("3:b");
        assertThat(a.commit(1)).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    }

    @Test
    void aMemberThatDoesNotJoinAgainGoesWhenTheRebalanceTimesOut() {
        groups.settle(a);
        b.join();
        pass(REBALANCE_MS - 1, a);
        assertThat(b.joining).isNotDone();
        groups.advance(1);
        assertThat(b.sync().assignment()).isEqualTo("2:b");
        assertThat(a.heartbeat()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    }

    @Test
    void aLeaderThatNeverSyncsIsReplacedThoughItSendsHeartbeats() {
        groups.settle(a);
        b.join();
        a.join().joined();
        b.sync();
        pass(REBALANCE_MS - 1, a);
        assertThat(b.syncing).isNotDone();
        groups.advance(1);
        assertThat(b.syncError()).isEqualTo(Errors.REBALANCE_IN_PROGRESS);
        assertThat(b.join().sync().assignment()).isEqualTo("3:b");
    }

    @Test
    void aNewMemberGoesAtOnceWhenItsConnectionCloses() {
        groups.settle(a);
        b.join().joining.cancel(false);
        groups.advance(0);
        assertThat(a.join().joined().members()).hasSize(1);
    }

    @Test
    void aMemberWithPartitionsKeepsItsSessionWhenItsConnectionCloses() {
        settleBoth(a, b);
        a.join();
        pass(SESSION_MS + 1000, b);
        a.joining.cancel(false);
        groups.advance(0);
        b.join();
        groups.advance(SESSION_MS - 1);
        assertThat(b.joining).isNotDone();
        groups.advance(1);
        assertThat(b.sync().assignment()).isEqualTo("3:b");
    }

    @Test
    void aJoinOnANewConnectionAnswersTheOneOnTheOld() {
        groups.settle(a);
        var first = b.join().joining;
        b.join();
        assertThat(first).isCompletedWithValue(Member.joinError(Errors.REBALANCE_IN_PROGRESS, b.id));
        a.join();
        assertThat(b.joinError()).isEqualTo(Errors.NONE);
    }

    @Test
    void theProtocolIsTheCommonOneThatMostPrefer() {
        settleBoth(a.supports("range", "sticky"), b.supports("other", "sticky", "range"));
        assertThat(a.joined().protocolName()).isEqualTo("range");
        assertThat(c.supports("other").join().joinError()).isEqualTo(Errors.INCONSISTENT_GROUP_PROTOCOL);
        groups.settle(a, b, c.supports("sticky", "range"));
        assertThat(a.joined().protocolName()).isEqualTo("sticky");
        b.sync(new SyncGroupRequestData().setProtocolName("range"));
        assertThat(b.syncError()).isEqualTo(Errors.INCONSISTENT_GROUP_PROTOCOL);
    }

    @Test
    void badJoinsAreRefusedAndLeaveNothing() {
        assertThat(a.in("").join().joinError()).isEqualTo(Errors.INVALID_GROUP_ID);
        assertThat(b.supports().join().joinError()).isEqualTo(Errors.INCONSISTENT_GROUP_PROTOCOL);
        assertThat(b.supports("p".repeat(5000)).join().joinError()).isEqualTo(Errors.INVALID_REQUEST);
        c.sessionMs = 0;
        assertThat(c.join().joinError()).isEqualTo(Errors.INVALID_SESSION_TIMEOUT);
        assertThat(groups.table.list()).isEmpty();
    }

    @Test
    void aRestartedStaticMemberTakesOverWithoutARebalanceAndFencesItsFormerSelf() {
        Client old = groups.staticClient("s");
        settleBoth(old, b);
        Client restarted = groups.staticClient("s");
        assertThat(restarted.join().joined().skipAssignment()).isTrue();
        assertThat(restarted.sync().assignment()).isEqualTo("2:s");
        assertThat(b.heartbeat()).isEqualTo(Errors.NONE);
        assertThat(List.of(
                        old.heartbeat(),
                        old.commit(1),
                        old.leave(),
                        old.sync().syncError(),
                        old.join().joinError()))
                .containsOnly(Errors.FENCED_INSTANCE_ID);

        Client olderClient = groups.staticClient("s");
        olderClient.version = 5;
        assertThat(olderClient.join().joined().leader()).isEqualTo(restarted.id);
        assertThat(olderClient.sync().assignment()).isEqualTo("2:s");
    }

    @Test
    void aRestartedStaticConsumerRebalancesIfPartitionsWouldStayUnread() {
        List<TopicPartition> owned = List.of(PARTITION, new TopicPartition("orders", 1));
        assertThat(keepsGeneration("same", owned, owned, "orders")).isTrue();
        assertThat(keepsGeneration("more topics", owned, owned, "orders", "refunds"))
                .isFalse();
        assertThat(keepsGeneration("revoking", owned, List.of(PARTITION), "orders"))
                .isFalse();
    }

    private boolean keepsGeneration(
            String group, List<TopicPartition> owned, List<TopicPartition> assigned, String... laterTopics) {
        Client old = staticConsumer(group, new Subscription(List.of("orders"), null, owned));
        old.join().joined();
        old.sync(new SyncGroupRequestData()
                .setAssignments(List.of(new SyncGroupRequestAssignment()
                        .setMemberId(old.id)
                        .setAssignment(
                                Utils.toArray(ConsumerProtocol.serializeAssignment(new Assignment(assigned)))))));
        Client restarted = staticConsumer(group, new Subscription(List.of(laterTopics)));
        return restarted.join().joined().generationId() == old.generation;
    }

    private Client staticConsumer(String group, Subscription subscription) {
        Client client = groups.staticClient("s").in(group);
        client.protocolType = "consumer";
        client.protocols.put("range", Utils.toArray(ConsumerProtocol.serializeSubscription(subscription)));
        return client;
    }

    @Test
    void aStaticMemberThatMissesARebalanceKeepsItsShareButNotTheLead() {
        Client absent = groups.staticClient("s");
        groups.settle(absent);
        b.join();
        pass(REBALANCE_MS, absent);
        assertThat(b.joined().members()).hasSize(2);
        b.sync();
        assertThat(absent.heartbeat()).isEqualTo(Errors.ILLEGAL_GENERATION);
        assertThat(absent.join().sync().assignment()).isEqualTo("2:s");
    }

    @Test
    void anAdministratorRemovesAStaticMemberByItsInstanceId() {
        settleBoth(groups.staticClient("s"), b);
        assertThat(groups.table.leave(GROUP, "", "other")).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(groups.table.leave(GROUP, "", "s")).isEqualTo(Errors.NONE);
        assertThat(groups.memberIds()).containsExactly(b.id);
    }

    @Test
    void onlyTheCurrentGenerationCommits() {
        assertThat(c.commit(1)).as("an assign consumer, alone").isEqualTo(Errors.NONE);
        groups.settle(a);
        assertThat(c.commit(2)).as("beside members").isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        b.join();
        assertThat(a.commit(3)).as("before giving up partitions").isEqualTo(Errors.NONE);
        assertThat(a.joinOnce().commit(4)).isEqualTo(Errors.ILLEGAL_GENERATION);
        a.joined();
        assertThat(a.commit(5)).as("before the assignment").isEqualTo(Errors.REBALANCE_IN_PROGRESS);
        assertThat(groups.table.committed(GROUP, null)).isEqualTo(Map.of(PARTITION, new Commit(3, "")));
    }

    @Test
    void anEmptyGroupLastsOnlyWithCommitsAndThenUntilItIsDeleted() {
        groups.settle(a);
        a.leave();
        assertThat(groups.state()).isEqualTo("Dead");
        assertThat(a.commit(1)).isEqualTo(Errors.UNKNOWN_MEMBER_ID);

        groups.settle(b);
        b.commit(7);
        assertThat(groups.table.delete(GROUP)).isEqualTo(Errors.NON_EMPTY_GROUP);
        groups.advance(400L * 24 * 3600 * 1000);
        assertThat(groups.state()).isEqualTo("Empty");
        assertThat(groups.table.committed(GROUP, null)).isEqualTo(Map.of(PARTITION, new Commit(7, "")));
        assertThat(groups.table.delete(GROUP)).isEqualTo(Errors.NONE);
        assertThat(groups.table.delete(GROUP)).isEqualTo(Errors.GROUP_ID_NOT_FOUND);
    }
}
