package io.backspool.cli.internal.restore;

import io.backspool.cli.internal.format.HumanFormat;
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
    private final RestoreOptions options;
    private final TopicStats load;
    private final ConfigConflict.Reach reach;

    TargetValidator(TargetCluster cluster, RestoreOptions options, TopicStats load, ConfigConflict.Reach reach) {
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
            return new TopicTransfer(target, load, reach, null);
        }
        Map<String, String> config = new TreeMap<>(options.topicConfig);
        NewTopic topic = new NewTopic(
                        target.name(),
                        Optional.of(target.partitions()),
                        Optional.ofNullable(options.replicationFactor).map(Integer::shortValue))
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
                .forEach(misfit -> config.putIfAbsent(misfit.setting(), misfit.fit()));
        if (config.containsKey(ConfigConflict.DIFFERENCE)
                && !options.topicConfig.containsKey(ConfigConflict.DIFFERENCE)) {
            // The broker's value of that setting is also its default for these two, which the preview does not show.
            Stream.of(ConfigConflict.BEFORE, ConfigConflict.AFTER)
                    .filter(preview::isUnlimited)
                    .forEach(setting -> config.putIfAbsent(setting, ConfigConflict.NO_LIMIT));
        }
        ConfigConflict.ofSize(preview, load).forEach(misfit -> config.putIfAbsent(misfit.setting(), misfit.fit()));
        return new TopicTransfer(config.size() == settled ? preview : cluster.preview(topic), load, reach, topic);
    }

    /** Each names the way forward. */
    List<String> refusals(TargetTopic target, boolean allGenerations) {
        List<String> refusals = new ArrayList<>();
        String name = target.name();
        load.sources.forEach((topic, generations) -> {
            if (generations.size() > 1 && !allGenerations) {
                refusals.add(topic + " was recreated, and the selection has records of its generations "
                        + generations.stream().map(String::valueOf).collect(Collectors.joining(", "))
                        + ". Choose one with --generation N, or send them one after another with --generation all.");
            }
        });
        if (options.partitioning == RestoreOptions.Partitioning.KEEP && target.partitions() < load.selectedPartitions) {
            refusals.add(name + " has " + HumanFormat.count(target.partitions(), "partition")
                    + ", and the selection needs " + load.selectedPartitions
                    + ". Add partitions, or spread the records with --partitioning key.");
        }
        refusalOfRecords(target).ifPresent(refusals::add);
        if (target.cleansBy("compact") && load.keyless > 0) {
            refusals.add(name + " is compacted, so it would reject the " + HumanFormat.count(load.keyless, "record")
                    + " without a key. Restore to a topic with cleanup.policy=delete.");
        }
        ConfigConflict.ofTimes(target, load, options, reach).forEach(misfit -> refusals.add(misfit.describe(target)));
        if (!cluster.settings().compresses()) {
            ConfigConflict.ofSize(target, load).forEach(misfit -> refusals.add(misfit.describe(target)));
        }
        return refusals;
    }

    private Optional<String> refusalOfRecords(TargetTopic target) {
        if (target.held() == 0) {
            return Optional.empty();
        }
        if (options.resume) {
            return IntStream.range(0, target.partitions())
                    .filter(partition -> target.held(partition) > 0 && !load.agreeing.get(partition))
                    .mapToObj(partition -> disagreement(target, partition))
                    .findFirst();
        }
        if (!options.append) {
            return Optional.of(target.name() + " already holds up to " + HumanFormat.count(target.held(), "record")
                    + ". Finish a restore that was cut short with --resume, add to them with --append, or choose"
                    + " another topic with --rename " + load.sources.firstKey() + "=NEW.");
        }
        return target.cleansBy("compact") && !options.force
                ? Optional.of(target.name() + " is compacted, so the archived values would replace any newer ones of"
                        + " their keys. If that is what you want, add --force.")
                : Optional.empty();
    }

    private String disagreement(TargetTopic target, int partition) {
        long held = target.held(partition);
        return "Cannot resume: " + target.name() + "-" + partition + " holds " + HumanFormat.count(held, "record")
                + ", and "
                + (held > load.records(partition)
                        ? "the selection has only " + HumanFormat.number(load.records(partition)) + " for it"
                        : "the last is not the one that the selection has in that place")
                + (target.starts().get(partition) > 0
                        ? ". If Kafka has deleted some that the first run sent, delete the topic and start again."
                                + " Otherwise give the options of the first run, with a fixed window."
                        : ". Give the options of the first run, with a fixed window, or delete the topic and start again.");
    }
}
