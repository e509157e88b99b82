package io.backspool.gateway.internal.groups;

import static io.backspool.gateway.internal.groups.FakeClockGroups.GROUP;
import static io.backspool.gateway.internal.groups.FakeClockGroups.PARTITION;
import static io.backspool.gateway.internal.groups.FakeClockGroups.REBALANCE_MS;
import static io.backspool.gateway.internal.groups.FakeClockGroups.SESSION_MS;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.gateway.internal.groups.CommittedOffsets.Commit;
import io.backspool.gateway.internal.groups.FakeClockGroups.Client;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroupMember;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

/** Clients join, stall, crash and lose connections at random. Then they behave, and the group must settle. */
class GroupHistoryTest {
    private static final int TICK_MS = 1000;

    private final Set<Errors> seen = EnumSet.noneOf(Errors.class);

    @Test
    void randomHistoriesKeepTheInvariants() {
        for (int seed = 0; seed < Integer.getInteger("backspool.seeds", 100); seed++) {
            try {
                new History(seed).run();
            } catch (AssertionError e) {
                throw new AssertionError("Seed " + seed, e);
            }
        }
        assertThat(seen)
                .contains(
                        Errors.NONE,
                        Errors.UNKNOWN_MEMBER_ID,
                        Errors.ILLEGAL_GENERATION,
                        Errors.REBALANCE_IN_PROGRESS,
                        Errors.FENCED_INSTANCE_ID,
                        Errors.INCONSISTENT_GROUP_PROTOCOL);
    }

    private enum Phase {
        OUTSIDE,
        JOINING,
        JOINED,
        SYNCING,
        READING
    }

    /** A client, and where it is in the protocol. */
    private static final class Peer {
        final Client client;
        Phase phase = Phase.OUTSIDE;

        Peer(Client client) {
            this.client = client;
        }
    }

    private record Wait(CompletableFuture<?> answer, Set<String> supported, long since) {}

    private final class History {
        private final FakeClockGroups groups = new FakeClockGroups(GroupLimits.DEFAULT);
        private final Random random;
        private final List<Peer> peers = new ArrayList<>();
        private final List<Peer> crashed = new ArrayList<>();
        private final List<Wait> waits = new ArrayList<>();
        private final Map<TopicPartition, Commit> commits = new HashMap<>();
        private int generation;
        private String protocol = "";

        History(int seed) {
            random = new Random(seed);
            for (int slot = 0; slot < 4; slot++) {
                peers.add(start(slot));
            }
        }

        private Peer start(int slot) {
            Client client = slot < 2 ? groups.staticClient("s" + slot) : groups.client("d" + slot);
            client.version = List.of(client.instanceId == null ? 2 : 5, 9).get(random.nextInt(2));
            return new Peer(client);
        }

        void run() {
            for (int step = 0; step < 400; step++) {
                disturb();
                check();
            }
            peers.forEach(peer -> peer.client.supports("range", "sticky"));
            behave(2 * REBALANCE_MS);
            int settled = generation;
            behave(2 * REBALANCE_MS);
            assertThat(generation).isEqualTo(settled);
            assertThat(peers).allMatch(peer -> peer.phase == Phase.READING && peer.client.generation == settled);
            assertThat(groups.memberIds()).hasSameSizeAs(peers);

            groups.advance(SESSION_MS);
            assertThat(groups.state()).isEqualTo(commits.isEmpty() ? "Dead" : "Empty");
        }

        private void behave(int millis) {
            for (int passed = 0; passed < millis; passed += TICK_MS) {
                for (Peer peer : peers) {
                    proceed(peer);
                    check();
                }
                groups.advance(TICK_MS);
                check();
            }
        }

        private void disturb() {
            int slot = random.nextInt(peers.size());
            Peer peer = peers.get(slot);
            switch (random.nextInt(40)) {
                case 0 -> restart(slot);
                case 1 -> disconnect(peer);
                case 2 -> seen.add(peer.client.leave());
                case 3 -> {
                    disconnect(peer);
                    List<String> choices = List.of("range", "sticky", "range sticky", "sticky range");
                    peer.client.supports(choices.get(random.nextInt(4)).split(" ", -1));
                }
                case 4, 5, 6 -> commit(peer);
                case 7 -> commit(crashed.isEmpty() ? peer : crashed.get(random.nextInt(crashed.size())));
                case 8 -> stall(peer, random.nextInt(40));
                case 9 ->
                    peers.stream()
                            .filter(each -> each.phase == Phase.JOINED)
                            .findFirst()
                            .ifPresent(unsynced -> stall(unsynced, 30));
                case 10, 11, 12 -> groups.advance(TICK_MS);
                default -> proceed(peer);
            }
        }

        /** Time passes, in which one client sends heartbeats and does nothing else. */
        private void stall(Peer peer, int ticks) {
            for (int i = 0; i < ticks; i++) {
                seen.add(peer.client.heartbeat());
                groups.advance(TICK_MS);
                check();
            }
        }

        /** The old process's connection may stay open, as when its machine has gone. */
        private void restart(int slot) {
            if (random.nextBoolean()) {
                disconnect(peers.get(slot));
            }
            crashed.add(peers.get(slot));
            peers.set(slot, start(slot));
        }

        private void disconnect(Peer peer) {
            peer.client.joining.cancel(false);
            peer.client.syncing.cancel(false);
            peer.phase = Phase.OUTSIDE;
        }

        private void proceed(Peer peer) {
            Client client = peer.client;
            switch (peer.phase) {
                case OUTSIDE -> join(peer);
                case JOINING -> {
                    if (client.joining.isDone()) {
                        peer.phase = next(client.joinError(), Phase.JOINED);
                    }
                }
                case JOINED -> {
                    waits.add(new Wait(client.sync().syncing, Set.of(), groups.now));
                    peer.phase = Phase.SYNCING;
                }
                case SYNCING -> {
                    if (client.syncing.isDone()) {
                        peer.phase = next(client.syncError(), Phase.READING);
                    }
                    if (peer.phase == Phase.READING) {
                        assertThat(client.assignment()).isEqualTo(client.generation + ":" + client.name);
                    }
                }
                case READING -> peer.phase = next(client.heartbeat(), Phase.READING);
            }
        }

        private Phase next(Errors error, Phase onSuccess) {
            seen.add(error);
            return error == Errors.NONE ? onSuccess : Phase.OUTSIDE;
        }

        private void join(Peer peer) {
            Set<String> supported = Set.copyOf(peer.client.protocols.keySet());
            waits.add(new Wait(peer.client.join().joining, supported, groups.now));
            peer.phase = Phase.JOINING;
        }

        /** Generations never go back, and each has one protocol, which all of its members support. */
        private void checkJoin(JoinGroupResponseData response, Set<String> supported) {
            if (response.errorCode() != Errors.NONE.code()) {
                return;
            }
            assertThat(response.generationId()).isGreaterThanOrEqualTo(generation);
            if (response.generationId() > generation) {
                generation = response.generationId();
                protocol = response.protocolName();
            }
            assertThat(response.protocolName()).isEqualTo(protocol).isIn(supported);
            assertThat(response.members().isEmpty())
                    .isEqualTo(!response.leader().equals(response.memberId()));
        }

        private void commit(Peer peer) {
            Client client = peer.client;
            List<String> members = groups.memberIds();
            boolean entitled = members.isEmpty()
                    ? client.generation < 0
                    : members.contains(client.id)
                            && client.generation == generation
                            && !groups.state().equals("CompletingRebalance");
            long offset = random.nextInt(1000);
            Errors error = client.commit(offset);
            seen.add(error);
            assertThat(error == Errors.NONE).isEqualTo(entitled);
            if (entitled) {
                commits.put(PARTITION, new Commit(offset, ""));
            }
        }

        private void check() {
            for (Wait wait : waits) {
                if (!wait.answer().isDone()) {
                    assertThat(groups.now - wait.since()).as("a wait").isLessThan(REBALANCE_MS);
                } else if (!wait.answer().isCancelled() && wait.answer().join() instanceof JoinGroupResponseData join) {
                    checkJoin(join, wait.supported());
                }
            }
            waits.removeIf(wait -> wait.answer().isDone());
            assertThat(groups.table.committed(GROUP, null)).isEqualTo(commits);
            assertThat(groups.table.describe(GROUP).stream()
                            .flatMap(group -> group.members().stream())
                            .map(DescribedGroupMember::groupInstanceId)
                            .filter(Objects::nonNull))
                    .doesNotHaveDuplicates();
            if (groups.state().equals("Dead")) {
                generation = 0;
            }
        }
    }
}
