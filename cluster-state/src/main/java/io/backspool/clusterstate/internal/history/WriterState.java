package io.backspool.clusterstate.internal.history;

import io.backspool.clusterstate.internal.Commit;
import io.backspool.clusterstate.internal.Poll;
import io.backspool.clusterstate.internal.Snapshot;
import io.backspool.clusterstate.internal.TopicState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** All that one writer knows after a poll. Immutable; successive states share what has not changed. */
public final class WriterState {
    /** The state before the first poll. */
    public static final WriterState EMPTY = new WriterState(0, "", List.of(), List.of(), Map.of());

    final long time;
    final String writer;
    final List<String> connectorGroups;
    final List<String> problems;
    final Map<String, KnownTopic> topics;

    WriterState(
            long time,
            String writer,
            List<String> connectorGroups,
            List<String> problems,
            Map<String, KnownTopic> topics) {
        this.time = time;
        this.writer = writer;
        this.connectorGroups = connectorGroups;
        this.problems = problems;
        this.topics = topics;
    }

    /** The poll's time, in epoch milliseconds. */
    public long time() {
        return time;
    }

    /** The archiving connector's own groups, which the writer leaves out. */
    public List<String> connectorGroups() {
        return connectorGroups;
    }

    /** The names of the topics. */
    public Set<String> topicNames() {
        return Set.copyOf(topics.keySet());
    }

    /** The clusters that the topics were read in. */
    public Set<String> clusterIds() {
        return topics.values().stream().map(KnownTopic::clusterId).collect(Collectors.toSet());
    }

    /** The groups that have a commit. */
    public Set<String> groupNames() {
        return topics.values().stream()
                .flatMap(topic -> topic.groups().keySet().stream())
                .collect(Collectors.toSet());
    }

    /** The state after a further poll. What that did not read stays as it was. */
    public WriterState after(Poll poll, String name, Set<String> leftOut) {
        Snapshot snapshot = poll.snapshot();
        Map<String, Map<String, GroupOffsets.Builder>> commits = new HashMap<>();
        snapshot.topics().keySet().forEach(topic -> commits.put(topic, new HashMap<>()));
        for (Commit commit : snapshot.commits()) {
            Map<String, GroupOffsets.Builder> groups = commits.get(commit.topic());
            if (groups == null || commit.offset() < 0) {
                throw new IllegalArgumentException(commit + " has no topic in its snapshot, or no offset.");
            }
            groups.computeIfAbsent(commit.group(), group -> new GroupOffsets.Builder())
                    .set(commit.partition(), commit.offset(), commit.metadata());
        }
        Map<String, KnownTopic> next = new TreeMap<>();
        topics.forEach((topic, known) -> next.put(topic, known.keptFrom(time)));
        snapshot.topics().forEach((topic, state) -> {
            KnownTopic old = next.get(topic);
            if (old == null || !old.is(snapshot.clusterId(), state.id())) {
                TopicState unknown = new TopicState(state.id(), 0, Map.of(), List.of());
                ReadTimes never = new ReadTimes(ReadTimes.NEVER, ReadTimes.NEVER, ReadTimes.NEVER);
                old = new KnownTopic(snapshot.clusterId(), unknown, never, Map.of());
            }
            boolean hasConfig = !poll.unreadConfigs().contains(topic);
            Map<String, GroupOffsets> groups = unreadGroups(old, poll.groups());
            commits.getOrDefault(topic, Map.of()).forEach((group, offsets) -> groups.put(group, offsets.build()));
            next.put(
                    topic,
                    new KnownTopic(
                            snapshot.clusterId(),
                            new TopicState(
                                    state.id(),
                                    state.replicationFactor(),
                                    hasConfig
                                            ? Map.copyOf(state.config())
                                            : old.state().config(),
                                    List.copyOf(state.partitions())),
                            new ReadTimes(
                                    ReadTimes.NOW,
                                    hasConfig ? ReadTimes.NOW : old.readAt().config(),
                                    poll.groups().all()
                                            ? ReadTimes.NOW
                                            : old.readAt().groups()),
                            groups));
        });
        return new WriterState(
                snapshot.time().toEpochMilli(),
                name,
                leftOut.stream().sorted().toList(),
                List.copyOf(snapshot.problems()),
                next);
    }

    private static Map<String, GroupOffsets> unreadGroups(KnownTopic old, Poll.Groups read) {
        Map<String, GroupOffsets> groups = new TreeMap<>();
        old.groups().forEach((group, offsets) -> {
            if (!read.cover(group)) {
                groups.put(group, offsets.keptFrom(old.readAt().offsets()));
            }
        });
        return groups;
    }
}
