package io.backspool.restore;

import static java.util.Objects.requireNonNull;

import io.backspool.clusterstate.internal.Commit;
import io.backspool.restore.RecordedCommits.Entry;
import io.backspool.restore.RestoreRequest.Mode;
import io.backspool.restore.TargetGroups.State;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Plans where a restore sets the selected consumer groups, and sets them once the records are there. */
final class GroupMover {
    private final TargetGroups cluster;
    private final RestoreRequest request;
    private final RecordedCommits recorded;
    private final List<Entry> entries = new ArrayList<>();
    private final List<SkippedCommit> skipped;
    private Map<String, State> planned = Map.of();

    /** The same length as the entries. */
    private List<GroupMove> moves = List.of();

    GroupMover(TargetGroups cluster, RestoreRequest request, RecordedCommits recorded) {
        this.cluster = cluster;
        this.request = request;
        this.recorded = recorded;
        skipped = new ArrayList<>(recorded.skipped());
    }

    /** Translates the commits by the plan's pass, and returns the reasons to refuse. */
    List<RestoreRefusal> plan(OffsetTranslator translator, Map<String, TopicStats> byTarget) throws IOException {
        Map<String, SortedSet<String>> otherGeneration = new TreeMap<>();
        for (Entry entry : recorded.entries()) {
            Commit commit = entry.commit();
            TopicStats stats = byTarget.get(request.targetOf(commit.topic()));
            if (stats == null || !translator.follows(commit.topic(), commit.partition())) {
                skipped.add(entry.skipped(SkippedCommit.Reason.NOT_RESTORED));
            } else if (entry.sameGeneration() && isAsExpected(commit.topic(), stats)) {
                entries.add(entry);
            } else {
                add(otherGeneration, commit.topic(), commit.group());
            }
        }
        if (!otherGeneration.isEmpty()) {
            return refusals(otherGeneration, RestoreRefusal.CommitsOfOtherGeneration::new);
        }
        if (entries.isEmpty() && !recorded.unmatched().isEmpty()) {
            return List.of(new RestoreRefusal.NoGroupMatches(
                    requireNonNull(request.groups).pattern(), List.copyOf(recorded.unmatched())));
        }
        planned = cluster.existing(groups());
        translate(translator);
        return refusalsOfTarget();
    }

    /** The commits were chosen for a generation before the records were read, and a filter may have left another. */
    private boolean isAsExpected(String topic, TopicStats stats) {
        Set<Integer> selected = requireNonNull(stats.sources.get(topic));
        OptionalInt expected = recorded.archived().generation(topic);
        return selected.isEmpty() || (expected.isPresent() && selected.contains(expected.getAsInt()));
    }

    private List<RestoreRefusal> refusalsOfTarget() {
        Map<String, SortedSet<String>> busy = new TreeMap<>();
        Map<String, SortedSet<String>> movedOn = new TreeMap<>();
        boolean resumes = request.mode == Mode.RESUME;
        for (GroupMove move : moves) {
            long present = move.replaced().orElse(-1);
            // In an empty target a commit is stale. In one that is resumed, it can be an application's progress.
            if (resumes && present > move.newOffset()) {
                add(movedOn, move.newTopic(), move.group());
            } else if (planned.getOrDefault(move.group(), State.ABSENT).hasMembers()
                    && !(resumes && present == move.newOffset())) {
                add(busy, move.newTopic(), move.group());
            }
        }
        List<RestoreRefusal> refusals = new ArrayList<>(refusals(busy, RestoreRefusal.GroupsHaveMembers::new));
        refusals.addAll(refusals(movedOn, RestoreRefusal.GroupsMovedOn::new));
        return refusals;
    }

    private void translate(OffsetTranslator translator) {
        moves = entries.stream()
                .map(Entry::commit)
                .map(commit -> {
                    OffsetTranslator.Partition seen = translator.partition(commit.topic(), commit.partition());
                    long offset = seen.translate(commit.offset());
                    TopicPartition target = new TopicPartition(request.targetOf(commit.topic()), commit.partition());
                    OffsetAndMetadata present = planned.getOrDefault(commit.group(), State.ABSENT)
                            .commits()
                            .get(target);
                    return new GroupMove(
                            commit.group(),
                            commit.topic(),
                            commit.partition(),
                            commit.offset(),
                            target.topic(),
                            offset,
                            seen.end() - offset,
                            present == null ? OptionalLong.empty() : OptionalLong.of(present.offset()),
                            recorded.caveats(commit, seen));
                })
                .toList();
    }

    /**
     * Sets the groups by the pass that sent the records, which on a growing store can have fewer than the plan's.
     * Returns those that are not set, each with the reason.
     */
    SortedMap<String, String> commit(OffsetTranslator translator) throws IOException {
        translate(translator);
        Map<String, State> states = cluster.existing(groups());
        SortedMap<String, String> failures = new TreeMap<>();
        Map<String, Map<TopicPartition, OffsetAndMetadata>> commits = new TreeMap<>();
        for (int i = 0; i < moves.size(); i++) {
            GroupMove move = moves.get(i);
            State state = states.getOrDefault(move.group(), State.ABSENT);
            TopicPartition partition = new TopicPartition(move.newTopic(), move.partition());
            OffsetAndMetadata present = state.commits().get(partition);
            long offset = present == null ? -1 : present.offset();
            // It has no leader epoch: that of the old cluster would make consumers see a truncation.
            OffsetAndMetadata wanted = new OffsetAndMetadata(
                    move.newOffset(), entries.get(i).commit().metadata());
            if (offset > move.newOffset() && offset != move.replaced().orElse(-1)) {
                failures.put(
                        move.group(),
                        "It has meanwhile committed " + offset + " in " + partition + ", and would be rewound.");
            } else if (state.hasMembers()) {
                if (offset != move.newOffset()) {
                    failures.putIfAbsent(move.group(), TargetGroups.HAS_MEMBERS);
                }
            } else if (present == null || !TargetGroups.isSame(present, wanted)) {
                commits.computeIfAbsent(move.group(), group -> new HashMap<>()).put(partition, wanted);
            }
        }
        commits.keySet().removeAll(failures.keySet());
        failures.putAll(cluster.commit(commits));
        return failures;
    }

    List<GroupMove> moves() {
        return moves;
    }

    List<SkippedCommit> skipped() {
        return List.copyOf(skipped);
    }

    private Set<String> groups() {
        return entries.stream().map(entry -> entry.commit().group()).collect(Collectors.toSet());
    }

    private static void add(Map<String, SortedSet<String>> byTopic, String topic, String group) {
        byTopic.computeIfAbsent(topic, name -> new TreeSet<>()).add(group);
    }

    private static List<RestoreRefusal> refusals(
            Map<String, SortedSet<String>> byTopic, BiFunction<String, List<String>, RestoreRefusal> kind) {
        return byTopic.entrySet().stream()
                .map(groups -> kind.apply(groups.getKey(), List.copyOf(groups.getValue())))
                .toList();
    }
}
