package io.backspool.restore;

import io.backspool.Query;
import io.backspool.clusterstate.internal.Commit;
import io.backspool.model.BadInputException;
import io.backspool.model.Order;
import io.backspool.restore.RestoreRefusal.Departure;
import io.backspool.restore.RestoreRefusal.Untranslatable;
import io.backspool.restore.RestoreRequest.Partitioning;
import io.backspool.text.internal.HumanFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The part of a restore that follows its records: the offset map, the settings that had to wait, and the groups. */
final class RecoverySteps {
    private static final int MAX_NAMED = 10;

    private final TargetCluster cluster;
    private final RestoreRequest request;
    private final Query query;
    private final RecordedCluster recorded;
    private final Optional<GroupMover> groups;

    RecoverySteps(TargetCluster cluster, RestoreRequest request, Query query, RecordedCluster recorded) {
        this.cluster = cluster;
        this.request = request;
        this.query = query;
        this.recorded = recorded;
        groups = recorded.commits().map(commits -> new GroupMover(cluster.groups(), request, commits));
    }

    /** Refuses what shows without reading the archive. One offset divides read from unread only in the old order. */
    static void checkRequest(RestoreRequest request, Query query) throws IOException {
        if (!request.translatesOffsets()) {
            return;
        }
        Map<Departure, Boolean> departures = new TreeMap<>(Map.of(
                Departure.TIME_ORDER,
                query.order() == Order.TIME,
                Departure.PARTITIONED_BY_KEY,
                request.partitioning == Partitioning.KEY,
                Departure.ALL_GENERATIONS,
                request.allGenerations,
                Departure.APPEND,
                request.mode.appends()));
        refuse(departures.entrySet().stream()
                .filter(Map.Entry::getValue)
                .<RestoreRefusal>map(departure -> new Untranslatable("", departure.getKey()))
                .toList());
        if (request.offsetMap != null) {
            OffsetMapFile.create(request.offsetMap).close();
        }
    }

    void checkTargets(Map<String, TopicStats> byTarget) {
        refuse(byTarget.entrySet().stream()
                .filter(target ->
                        request.translatesOffsets() && target.getValue().sources.size() > 1)
                .<RestoreRefusal>map(target -> new Untranslatable(target.getKey(), Departure.MERGED_TOPICS))
                .toList());
    }

    private static void refuse(List<RestoreRefusal> refusals) {
        if (!refusals.isEmpty()) {
            throw new RestoreRefusedException(refusals);
        }
    }

    /** A translator for one pass. It follows no partition unless groups or a map are asked for. */
    OffsetTranslator translator(Map<String, TargetTopic> bySource, @Nullable OffsetMapFile map) {
        OffsetTranslator translator = new OffsetTranslator(map == null ? OffsetTranslator.Listener.NONE : map);
        if (!request.translatesOffsets()) {
            return translator;
        }
        Map<TopicPartition, List<Commit>> commits =
                recorded.commits().map(RecordedCommits::entries).orElse(List.of()).stream()
                        .map(RecordedCommits.Entry::commit)
                        .collect(Collectors.groupingBy(
                                commit -> new TopicPartition(commit.topic(), commit.partition())));
        bySource.forEach((topic, target) -> {
            for (int partition = 0; partition < target.partitions(); partition++) {
                if (query.selects(topic, partition)) {
                    translator.add(
                            topic,
                            partition,
                            target.name(),
                            target.starts().get(partition),
                            commits.getOrDefault(new TopicPartition(topic, partition), List.of()).stream()
                                    .mapToLong(Commit::offset));
                }
            }
        });
        return translator;
    }

    /** Plans the groups by the first pass, and refuses those that cannot be set. */
    void planGroups(OffsetTranslator translator, Map<String, TopicStats> byTarget) throws IOException {
        recorded.problems().forEach(cluster::warn);
        if (groups.isPresent() && !byTarget.isEmpty()) {
            recorded.commits().orElseThrow().warnings().forEach(cluster::warn);
            refuse(groups.get().plan(translator, byTarget));
        }
    }

    /** Takes every step even if one fails, since each is of use alone. Returns the failures, as sentences. */
    List<String> finish(List<TopicPlan> topics, OffsetTranslator translator, @Nullable OffsetMapFile map) {
        List<String> failures = new ArrayList<>();
        Map<String, Map<String, Optional<String>>> changes = new HashMap<>();
        topics.forEach(topic -> topic.recordedSettings()
                .map(RecordedSettings::afterRecords)
                .filter(settings -> !settings.isEmpty())
                .ifPresent(settings -> changes.put(topic.name(), settings)));
        attempt(failures, () -> {
            if (map != null) {
                translator.finish();
                map.publish();
            }
        });
        attempt(failures, () -> check("Cannot give their recorded settings to ", "topic", cluster.alter(changes)));
        attempt(failures, () -> {
            if (groups.isPresent()) {
                check("Cannot set ", "group", groups.get().commit(translator));
            }
        });
        return failures;
    }

    @FunctionalInterface
    private interface Step {
        void run() throws IOException;
    }

    private static void attempt(List<String> failures, Step step) {
        try {
            step.run();
        } catch (IOException | BadInputException e) {
            failures.add(String.valueOf(e.getMessage()));
        }
    }

    private static void check(String action, String noun, SortedMap<String, String> reasons) throws IOException {
        if (!reasons.isEmpty()) {
            throw new IOException(action + HumanFormat.count(reasons.size(), noun) + ":"
                    + reasons.entrySet().stream()
                            .limit(MAX_NAMED)
                            .map(reason -> "\n  " + reason.getKey() + ": " + reason.getValue())
                            .collect(Collectors.joining())
                    + (reasons.size() > MAX_NAMED ? "\n  and " + (reasons.size() - MAX_NAMED) + " more." : ""));
        }
    }

    List<SnapshotUse> topicSnapshots(Set<String> sources) {
        return recorded.uses(sources);
    }

    Optional<GroupsPlan> groups(Set<String> sources) {
        return groups.map(mover -> new GroupsPlan(
                recorded.commits().orElseThrow().snapshots().uses(sources), mover.moves(), mover.skipped()));
    }

    /** Whether the settings, and all the commits that were asked for, could be read. */
    boolean isExact() {
        return recorded.problems().isEmpty();
    }
}
