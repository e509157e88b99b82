package io.backspool.restore;

import static io.backspool.clusterstate.internal.ClusterConnection.failureOf;
import static java.util.Objects.requireNonNull;

import io.backspool.clusterstate.internal.ClusterConnection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsResult;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownMemberIdException;

/** The consumer groups of the cluster that a restore sends to: it reads their state, and commits for them. */
final class TargetGroups {
    static final String HAS_MEMBERS = "It has members. Stop them.";

    /** All requests of a round start their timeout together, and a broker answers them one after another. */
    private static final int GROUPS_AT_ONCE = 200;

    private static final Set<GroupState> IDLE = Set.of(GroupState.EMPTY, GroupState.DEAD, GroupState.UNKNOWN);

    private final ClusterConnection connection;

    /** A group as it is in the target. */
    record State(boolean hasMembers, Map<TopicPartition, OffsetAndMetadata> commits) {
        static final State ABSENT = new State(false, Map.of());
    }

    TargetGroups(ClusterConnection connection) {
        this.connection = connection;
    }

    /** Those of these groups that exist. Asking for the others would have a new cluster create its offsets topic. */
    Map<String, State> existing(Set<String> groups) throws IOException {
        Map<String, Boolean> hasMembers = new HashMap<>();
        for (GroupListing listing : connection.await(
                "list the consumer groups", connection.admin().listGroups().all())) {
            if (groups.contains(listing.groupId())) {
                hasMembers.put(
                        listing.groupId(), !IDLE.contains(listing.groupState().orElse(GroupState.UNKNOWN)));
            }
        }
        Map<String, State> states = new HashMap<>();
        for (List<String> round : rounds(hasMembers.keySet())) {
            ListConsumerGroupOffsetsResult answer = fetch(round);
            for (String group : round) {
                Map<TopicPartition, OffsetAndMetadata> commits = connection.await(
                        "read the offsets of the group '" + group + "'", answer.partitionsToOffsetAndMetadata(group));
                states.put(group, new State(requireNonNull(hasMembers.get(group)), commits));
            }
        }
        return states;
    }

    /** Commits, and reads back. Returns the groups that are not known to be set, each with the reason. */
    SortedMap<String, String> commit(Map<String, Map<TopicPartition, OffsetAndMetadata>> commits) throws IOException {
        SortedMap<String, String> failures = new TreeMap<>();
        boolean silent = false;
        for (List<String> round : rounds(commits.keySet())) {
            if (silent) {
                round.forEach(group -> failures.put(group, "It was not tried, since no coordinator answers."));
                continue;
            }
            Map<String, Future<Void>> answers = new TreeMap<>();
            round.forEach(group -> answers.put(
                    group,
                    connection
                            .admin()
                            .alterConsumerGroupOffsets(group, requireNonNull(commits.get(group)))
                            .all()));
            List<String> accepted = new ArrayList<>();
            silent = true;
            for (var answer : answers.entrySet()) {
                Throwable failure = failureOf(answer.getValue());
                silent &= failure instanceof TimeoutException;
                if (failure == null) {
                    accepted.add(answer.getKey());
                } else {
                    failures.put(answer.getKey(), explain(failure));
                }
            }
            readBack(accepted, commits, failures);
        }
        return failures;
    }

    private void readBack(
            List<String> groups,
            Map<String, Map<TopicPartition, OffsetAndMetadata>> commits,
            Map<String, String> failures)
            throws IOException {
        if (groups.isEmpty()) {
            return;
        }
        ListConsumerGroupOffsetsResult answer = fetch(groups);
        for (String group : groups) {
            var stored = answer.partitionsToOffsetAndMetadata(group);
            Throwable failure = failureOf(stored);
            if (failure != null) {
                failures.put(group, "Its offsets cannot be read back: " + explain(failure));
                continue;
            }
            Map<TopicPartition, OffsetAndMetadata> found = connection.await("read offsets back", stored);
            requireNonNull(commits.get(group)).forEach((partition, wanted) -> {
                OffsetAndMetadata held = found.get(partition);
                if (held == null || !isSame(held, wanted)) {
                    failures.putIfAbsent(
                            group, "Its commit in " + partition + " reads back otherwise. Stop what commits for it.");
                }
            });
        }
    }

    static boolean isSame(OffsetAndMetadata one, OffsetAndMetadata other) {
        return one.offset() == other.offset() && one.metadata().equals(other.metadata());
    }

    private ListConsumerGroupOffsetsResult fetch(List<String> groups) {
        Map<String, ListConsumerGroupOffsetsSpec> specs = new HashMap<>();
        groups.forEach(group -> specs.put(group, new ListConsumerGroupOffsetsSpec()));
        return connection.admin().listConsumerGroupOffsets(specs);
    }

    private String explain(Throwable failure) {
        if (failure instanceof UnknownMemberIdException) {
            return HAS_MEMBERS;
        }
        if (failure instanceof GroupAuthorizationException) {
            return "Setting it needs the ACL Read on the group.";
        }
        if (failure instanceof TimeoutException) {
            return "No coordinator answers. A new cluster has none while it has fewer brokers than its"
                    + " offsets.topic.replication.factor.";
        }
        return connection.settings().explain(failure);
    }

    private static List<List<String>> rounds(Collection<String> groups) {
        List<String> all = List.copyOf(groups);
        List<List<String>> rounds = new ArrayList<>();
        for (int from = 0; from < all.size(); from += GROUPS_AT_ONCE) {
            rounds.add(all.subList(from, Math.min(all.size(), from + GROUPS_AT_ONCE)));
        }
        return rounds;
    }
}
