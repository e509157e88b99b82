package io.backspool.restore.internal;

import io.backspool.restore.Refusal;
import io.backspool.restore.Refusal.Kind;
import io.backspool.restore.RestoreRequest;
import io.backspool.restore.RestoreRequest.Mode;
import io.backspool.restore.RestoreRequest.Partitioning;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;

/** Holds a load against its target: it fits a missing topic to the load, and finds every reason to refuse. */
final class TargetValidator {
    private final TargetCluster cluster;
    private final RestoreRequest options;
    private final TopicStats load;
    private final ConfigConflict.Reach reach;

    TargetValidator(TargetCluster cluster, RestoreRequest options, TopicStats load, ConfigConflict.Reach reach) {
        this.cluster = cluster;
        this.options = options;
        this.load = load;
        this.reach = reach;
    }

    /**
     * A missing topic gets the user's settings, and departs from the cluster's defaults only where they would do harm.
     */
    TopicTransfer transferTo(TargetTopic target) throws IOException {
        if (target.exists()) {
            return new TopicTransfer(options, target, load, reach, null);
        }
        Map<String, String> config = new TreeMap<>(options.topicConfig());
        NewTopic topic = new NewTopic(
                        target.name(),
                        Optional.of(target.partitions()),
                        Optional.ofNullable(options.replicationFactor()).map(Integer::shortValue))
                .configs(config);
        TargetTopic preview = cluster.preview(topic);
        if (preview.cleansBy("compact") && config.putIfAbsent("cleanup.policy", "delete") == null) {
            preview = cluster.preview(topic);
        }
        int settled = config.size();
        // Retention goes by the records' own timestamps, and the old topic's may have been longer than the default.
        if (preview.cleansBy("delete") && !preview.isUnlimited("retention.ms")) {
            config.putIfAbsent("retention.ms", "-1");
        }
        if (preview.cleansBy("delete") && preview.limit("retention.bytes") < Long.MAX_VALUE) {
            config.putIfAbsent("retention.bytes", "-1");
        }
        ConfigConflict.ofTimes(preview, load, options, reach.soon())
                .forEach(conflict -> config.putIfAbsent(conflict.setting(), conflict.fit()));
        if (config.containsKey(ConfigConflict.DIFFERENCE)
                && !options.topicConfig().containsKey(ConfigConflict.DIFFERENCE)) {
            // The broker's value of that setting is also its default for these two, which the preview does not show.
            Stream.of(ConfigConflict.BEFORE, ConfigConflict.AFTER)
                    .filter(preview::isUnlimited)
                    .forEach(setting -> config.putIfAbsent(setting, ConfigConflict.NO_LIMIT));
        }
        ConfigConflict.ofSize(preview, load)
                .forEach(conflict -> config.putIfAbsent(conflict.setting(), conflict.fit()));
        return new TopicTransfer(
                options, config.size() == settled ? preview : cluster.preview(topic), load, reach, topic);
    }

    List<Refusal> refusals(TargetTopic target) {
        List<Refusal> refusals = new ArrayList<>();
        load.sources.forEach((topic, generations) -> {
            if (generations.size() > 1 && !options.allGenerations()) {
                refusals.add(new Refusal(
                        Kind.SEVERAL_GENERATIONS,
                        topic,
                        Map.of(
                                "generations",
                                generations.stream().map(String::valueOf).collect(Collectors.joining(", ")))));
            }
        });
        if (options.partitioning() == Partitioning.KEEP && target.partitions() < load.selectedPartitions) {
            refusals.add(new Refusal(
                    Kind.TOO_FEW_PARTITIONS,
                    target.name(),
                    Map.of(
                            "partitions",
                            String.valueOf(target.partitions()),
                            "needed",
                            String.valueOf(load.selectedPartitions))));
        }
        refusalOfRecords(target).ifPresent(refusals::add);
        if (target.cleansBy("compact") && load.keyless > 0) {
            refusals.add(
                    new Refusal(Kind.KEYLESS_RECORDS, target.name(), Map.of("count", String.valueOf(load.keyless))));
        }
        ConfigConflict.ofTimes(target, load, options, reach)
                .forEach(conflict -> refusals.add(conflict.refusal(target)));
        if (!cluster.settings().compresses()) {
            ConfigConflict.ofSize(target, load).forEach(conflict -> refusals.add(conflict.refusal(target)));
        }
        return refusals;
    }

    private Optional<Refusal> refusalOfRecords(TargetTopic target) {
        if (target.held() == 0) {
            return Optional.empty();
        }
        if (options.mode() == Mode.RESUME) {
            return IntStream.range(0, target.partitions())
                    .filter(partition -> target.held(partition) > 0 && !load.agreeing.get(partition))
                    .mapToObj(partition -> new Refusal(
                            Kind.RESUME_MISMATCH,
                            target.name(),
                            Map.of(
                                    "partition",
                                    String.valueOf(partition),
                                    "held",
                                    String.valueOf(target.held(partition)),
                                    "selected",
                                    String.valueOf(load.records(partition)),
                                    "start",
                                    String.valueOf(target.starts().get(partition)))))
                    .findFirst();
        }
        if (!options.mode().appends()) {
            return Optional.of(new Refusal(
                    Kind.NOT_EMPTY,
                    target.name(),
                    Map.of("held", String.valueOf(target.held()), "source", load.sources.firstKey())));
        }
        return target.cleansBy("compact") && options.mode() != Mode.FORCE_APPEND
                ? Optional.of(new Refusal(Kind.APPEND_TO_COMPACTED, target.name(), Map.of()))
                : Optional.empty();
    }
}
