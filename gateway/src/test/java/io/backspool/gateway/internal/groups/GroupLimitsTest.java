package io.backspool.gateway.internal.groups;

import static io.backspool.gateway.internal.groups.FakeClockGroups.GROUP;
import static io.backspool.gateway.internal.groups.FakeClockGroups.SESSION_MS;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.gateway.internal.groups.CommittedOffsets.Commit;
import io.backspool.gateway.internal.groups.FakeClockGroups.Client;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData.SyncGroupRequestAssignment;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class GroupLimitsTest {
    private final FakeClockGroups groups = new FakeClockGroups(new GroupLimits(2, 3, 64 << 10, 100 << 10, 20 << 10));

    private Client withMetadata(String name, int bytes) {
        Client client = groups.client(name);
        client.protocols.put("range", new byte[bytes]);
        return client;
    }

    @Test
    void aGroupTooManyIsRefusedUntilOneIsDeleted() {
        groups.client("a").in("one").commit(1);
        groups.client("a").in("two").commit(1);
        assertThat(groups.client("a").join().joinError()).isEqualTo(Errors.GROUP_MAX_SIZE_REACHED);
        assertThat(groups.client("a").commit(1)).isEqualTo(Errors.INVALID_COMMIT_OFFSET_SIZE);
        assertThat(groups.warnings).singleElement().asString().contains("holds 2 already", "--delete");
        groups.settle(groups.client("a").in("two"));
        groups.table.delete("one");
        groups.settle(groups.client("a"));
    }

    @Test
    void abandonedGroupsGiveWayOnlyWhenRoomIsShort() {
        groups.client("a").in("old").commit(1);
        groups.advance(2 * GroupLimits.ABANDONED_MS);
        assertThat(groups.table.list()).hasSize(1);
        assertThat(groups.warnings).isEmpty();

        groups.client("a").in("recent").commit(1);
        groups.advance(GroupLimits.ABANDONED_MS - 1);
        assertThat(groups.table.list()).extracting(ListedGroup::groupId).containsExactly("recent");
        assertThat(groups.warnings).singleElement().asString().contains("forgotten");

        groups.table.committed("recent", null);
        groups.client("a").in("new").commit(1);
        groups.advance(GroupLimits.ABANDONED_MS - 1);
        assertThat(groups.table.list()).hasSize(2);
    }

    @Test
    void abandonedGroupsGiveUpTheRoomOfTheirCommits() {
        Commit large = new Commit(1, "m".repeat(9500));
        assertThat(groups.client("a").commit(FakeClockGroups.PARTITION, large)).isEqualTo(Errors.NONE);
        groups.advance(GroupLimits.ABANDONED_MS);
        assertThat(groups.client("a").in("new").commit(FakeClockGroups.PARTITION, large))
                .isEqualTo(Errors.NONE);
    }

    @Test
    void aDeadMemberGoesWhateverSessionItAskedFor() {
        Client dead = groups.client("a");
        dead.sessionMs = Integer.MAX_VALUE;
        groups.settle(dead);
        groups.advance(GroupLimits.MAX_SESSION_MS - 1);
        assertThat(groups.memberIds()).containsExactly(dead.id);
        groups.advance(1);
        assertThat(groups.table.list()).isEmpty();
    }

    @Test
    void offersCountAsMembersUntilTheyLapse() {
        Client offered = groups.client("a").joinOnce();
        groups.client("b").joinOnce();
        groups.client("c").in("other").joinOnce();
        assertThat(groups.client("d").join().joinError()).isEqualTo(Errors.GROUP_MAX_SIZE_REACHED);
        assertThat(groups.warnings).singleElement().asString().contains("3 members");
        offered.joined();
        groups.settle(offered);
        groups.advance(SESSION_MS);
        groups.settle(groups.client("d"));
    }

    @Test
    void subscriptionsAreLimitedSinglyAndTogether() {
        assertThat(withMetadata("a", 65 << 10).join().joinError()).isEqualTo(Errors.MESSAGE_TOO_LARGE);
        Client first = withMetadata("a", 60 << 10);
        assertThat(first.join().joinError()).isEqualTo(Errors.NONE);
        assertThat(first.join().joinError()).as("counted once").isEqualTo(Errors.NONE);
        Client second = groups.client("b").in("other");
        groups.settle(second);
        second.protocols.put("range", new byte[60 << 10]);
        assertThat(second.join().joinError()).isEqualTo(Errors.GROUP_MAX_SIZE_REACHED);
        assertThat(withMetadata("c", 60 << 10).join().joinError()).isEqualTo(Errors.GROUP_MAX_SIZE_REACHED);
        first.leave();
        assertThat(second.join().joinError()).isEqualTo(Errors.NONE);
        assertThat(groups.warnings).hasSize(2);
    }

    @Test
    void anAssignmentThatDoesNotFitFailsAllThatWaitForIt() {
        Client leader = groups.client("a");
        groups.settle(leader);
        Client follower = groups.client("b").join();
        leader.join().joined();
        follower.sync();
        leader.sync(new SyncGroupRequestData()
                .setAssignments(List.of(new SyncGroupRequestAssignment()
                        .setMemberId(follower.id)
                        .setAssignment(new byte[100 << 10]))));
        assertThat(List.of(leader.syncError(), follower.syncError())).containsOnly(Errors.GROUP_MAX_SIZE_REACHED);
        groups.settle(leader, follower);
    }

    @Test
    void whenCommitsAreFullNoneIsEvictedAndThoseThereStillMove() {
        Client tool = groups.client("a");
        String metadata = "m".repeat(4000);
        assertThat(tool.commit(new TopicPartition("t", 0), new Commit(1, metadata)))
                .isEqualTo(Errors.NONE);
        assertThat(tool.commit(new TopicPartition("t", 1), new Commit(1, metadata)))
                .isEqualTo(Errors.NONE);
        assertThat(groups.client("b").in("other").commit(new TopicPartition("t", 0), new Commit(1, metadata)))
                .isEqualTo(Errors.INVALID_COMMIT_OFFSET_SIZE);
        assertThat(tool.commit(new TopicPartition("t", 1), new Commit(2, metadata)))
                .isEqualTo(Errors.NONE);
        assertThat(groups.table.committed(GROUP, null).values())
                .extracting(Commit::offset)
                .containsExactly(1L, 2L);
        assertThat(groups.table.list()).hasSize(1);
        assertThat(groups.warnings).singleElement().asString().contains("A commit was refused");
    }
}
