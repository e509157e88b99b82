package io.backspool.restore;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.clusterstate.internal.GroupHistory;
import io.backspool.clusterstate.internal.Names;
import io.backspool.clusterstate.internal.SnapshotHistory;
import io.backspool.clusterstate.internal.TopicState;
import io.backspool.model.DamageException;
import io.backspool.model.PartitionSummary;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * What an archive knows of the old cluster's topics and groups, for one restore. It is read before the records are, so
 * that on a growing store they reach at least as far as it says.
 */
final class RecordedCluster {
    private final Map<String, Topic> topics = new TreeMap<>();
    private final List<String> problems = new ArrayList<>();
    private Optional<SnapshotChoice> forTopics = Optional.empty();
    private Optional<SnapshotChoice> afterWindow = Optional.empty();
    private Optional<RecordedCommits> commits = Optional.empty();

    /** A selected topic, and the partitions to create it with. */
    record Topic(TopicState state, int partitions) {}

    RecordedCluster(Archive archive, Query query, RestoreRequest request) throws IOException {
        try {
            read(archive, query, request);
        } catch (DamageException e) {
            if (!query.skipsDamaged() || request.groups != null) {
                throw e;
            }
            topics.clear();
            forTopics = Optional.empty();
            afterWindow = Optional.empty();
            problems.add("No topic gets its recorded settings, since the snapshots are damaged: " + e.getMessage());
        }
    }

    /** This asks for no counts or times, for which a broker's log would have to be read. */
    private static boolean hasRecreatedTopic(Archive archive) throws IOException {
        Map<String, String> ids = new HashMap<>();
        for (PartitionSummary copy : archive.partitions()) {
            String id = copy.topicId().orElse(null);
            if (id != null && (copy.generation() > 0 || !id.equals(ids.computeIfAbsent(copy.topic(), first -> id)))) {
                return true;
            }
        }
        return false;
    }

    private void read(Archive archive, Query query, RestoreRequest request) throws IOException {
        SnapshotHistory history = SnapshotHistory.of(archive);
        boolean usesSnapshots = history.latest().isPresent() || request.groups != null;
        if (!usesSnapshots && !hasRecreatedTopic(archive)) {
            return;
        }
        ArchivedTopics archived = new ArchivedTopics(archive, query, history);
        List<RestoreRefusal> mixed = archived.mixedLives();
        if (!mixed.isEmpty() && !request.allGenerations) {
            throw new RestoreRefusedException(mixed);
        }
        List<String> leftOut = archived.leftOut();
        if (!leftOut.isEmpty()) {
            problems.add("The chosen generation leaves out records with the same topic ID in "
                    + Names.some("partition", leftOut) + ", since each partition of each store counts its own.");
        }
        if (!usesSnapshots) {
            return;
        }
        Instant time = query.to().orElse(GroupHistory.LATEST);
        SnapshotChoice choice = new SnapshotChoice(history, archived, time);
        forTopics = Optional.of(choice);
        choice.byTopic().keySet().forEach(topic -> take(topic, choice, archived));
        // Later settings are a better guess than the new cluster's defaults. For commits that does not hold.
        if (query.to().isPresent() && !topics.keySet().containsAll(archived.names())) {
            SnapshotChoice later = new SnapshotChoice(history, archived, GroupHistory.LATEST);
            afterWindow = Optional.of(later);
            later.byTopic().keySet().stream()
                    .filter(archived.names()::contains)
                    .forEach(topic -> take(topic, later, archived));
        }
        if (request.groups != null) {
            Instant at = request.groupsAt == null ? time : request.groupsAt;
            SnapshotChoice forGroups = at.equals(time) ? choice : new SnapshotChoice(history, archived, at);
            commits =
                    Optional.of(new RecordedCommits(GroupHistory.of(archive), archived, forGroups, at, request.groups));
            problems.addAll(commits.get().problems());
        }
    }

    private void take(String topic, SnapshotChoice choice, ArchivedTopics archived) {
        TopicState state = choice.newestState(topic);
        topics.putIfAbsent(
                topic, new Topic(state, Math.max(state.partitions().size(), archived.partitionCount(topic))));
    }

    /** The selected topics that a snapshot has, whether or not the archive holds anything of them. */
    Map<String, Topic> topics() {
        return topics;
    }

    /** The groups' commits, if any are asked for. */
    Optional<RecordedCommits> commits() {
        return commits;
    }

    /** Why the records, the settings or the commits may be incomplete, as sentences. */
    List<String> problems() {
        return problems;
    }

    /** The snapshots that the settings of these topics come from. */
    List<SnapshotUse> uses(Set<String> restored) {
        List<SnapshotUse> uses = new ArrayList<>();
        Set<String> left = new HashSet<>(restored);
        forTopics.ifPresent(choice -> {
            uses.addAll(choice.uses(left));
            left.removeAll(choice.byTopic().keySet());
        });
        afterWindow.ifPresent(choice -> uses.addAll(0, choice.uses(left)));
        return List.copyOf(uses);
    }
}
