package io.backspool.restore;

import io.backspool.restore.RestoreRequest.Mode;
import io.backspool.restore.RestoreRequest.Partitioning;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;

/** Checks the selected records against their target: it fits a missing topic to them, and finds every reason to refuse. */
final class TargetValidator {
    private final TargetCluster cluster;
    private final RestoreRequest request;
    private final TopicStats stats;
    private final ConfigConflict.Reach reach;

    TargetValidator(TargetCluster cluster, RestoreRequest request, TopicStats stats, ConfigConflict.Reach reach) {
        this.cluster = cluster;
        this.request = request;
        this.stats = stats;
        this.reach = reach;
    }

    /**
     * A missing topic gets the user's settings, and those that a snapshot has for it. Without one, it departs from the
     * cluster's defaults only where they would do harm.
     */
    TopicPlan plan(TargetTopic target) throws IOException {
        if (stats.recorded != null) {
            return new SettingsPlanner(cluster, request, stats, reach, target, stats.recorded).plan();
        }
        if (target.exists()) {
            return new TopicPlan(request, target, stats, reach, null);
        }
        Map<String, String> config = new TreeMap<>(request.topicConfig);
        NewTopic topic = new NewTopic(
                        target.name(),
                        Optional.of(target.partitions()),
                        Optional.ofNullable(request.replicationFactor).map(Integer::shortValue))
                .configs(config);
        TargetTopic preview = cluster.preview(topic);
        if (preview.cleansBy("compact") && config.putIfAbsent("cleanup.policy", "delete") == null) {
            preview = cluster.preview(topic);
        }
        int given = config.size();
        // Retention goes by the records' own timestamps, and the old topic's may have been longer than the default.
        if (preview.cleansBy("delete") && !preview.isUnlimited("retention.ms")) {
            config.putIfAbsent("retention.ms", "-1");
        }
        if (preview.cleansBy("delete") && preview.limit("retention.bytes") < Long.MAX_VALUE) {
            config.putIfAbsent("retention.bytes", "-1");
        }
        ConfigConflict.fit(preview, stats, request, reach, config);
        return new TopicPlan(request, config.size() == given ? preview : cluster.preview(topic), stats, reach, topic);
    }

    List<RestoreRefusal> refusals(TargetTopic target) {
        List<RestoreRefusal> refusals = new ArrayList<>();
        stats.sources.forEach((topic, generations) -> {
            if (generations.size() > 1 && !request.allGenerations) {
                refusals.add(new RestoreRefusal.SeveralGenerations(topic, List.copyOf(generations)));
            }
        });
        if (request.partitioning == Partitioning.KEEP && target.partitions() < stats.selectedPartitions) {
            refusals.add(
                    new RestoreRefusal.TooFewPartitions(target.name(), target.partitions(), stats.selectedPartitions));
        }
        refusalOfRecords(target).ifPresent(refusals::add);
        // With nothing left to send no setting does harm, and an earlier run may have applied those that would.
        if (stats.records == 0 || (request.mode == Mode.RESUME && target.held() == stats.records)) {
            return refusals;
        }
        if (target.cleansBy("compact") && stats.keyless > 0) {
            refusals.add(new RestoreRefusal.KeylessRecords(target.name(), stats.keyless));
        }
        ConfigConflict.ofTimes(target, stats, request, reach)
                .forEach(conflict -> refusals.add(conflict.refusal(target)));
        if (!cluster.settings().compresses()) {
            ConfigConflict.ofSize(target, stats).forEach(conflict -> refusals.add(conflict.refusal(target)));
        }
        return refusals;
    }

    private Optional<RestoreRefusal> refusalOfRecords(TargetTopic target) {
        if (target.held() == 0) {
            return Optional.empty();
        }
        if (request.mode == Mode.RESUME) {
            return IntStream.range(0, target.partitions())
                    .filter(partition -> target.held(partition) > 0 && !stats.agreeing.get(partition))
                    .<RestoreRefusal>mapToObj(partition -> new RestoreRefusal.ResumeMismatch(
                            target.name(),
                            partition,
                            target.starts().get(partition),
                            target.held(partition),
                            stats.records(partition)))
                    .findFirst();
        }
        if (!request.mode.appends()) {
            return Optional.of(new RestoreRefusal.NotEmpty(target.name(), stats.sources.firstKey(), target.held()));
        }
        return target.cleansBy("compact") && request.mode != Mode.FORCE_APPEND
                ? Optional.of(new RestoreRefusal.AppendToCompacted(target.name()))
                : Optional.empty();
    }
}
