package io.backspool.cli.internal;

import io.backspool.restore.RecordedSettings;
import io.backspool.restore.RestorePlan;
import io.backspool.restore.TopicPlan;
import io.backspool.text.internal.HumanFormat;
import io.backspool.text.internal.time.TimePrinter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** What a restore will do, in words. */
final class RestorePlanText {
    private final RestoreOptions options;
    private final TimePrinter times;
    private final List<String> lines = new ArrayList<>();

    RestorePlanText(RestoreOptions options, TimePrinter times) {
        this.options = options;
        this.times = times;
    }

    List<String> describe(RestorePlan plan) {
        plan.topics().forEach(this::describe);
        List<String> unknown = plan.topics().stream()
                .filter(topic -> topic.configToCreate().isPresent()
                        && topic.recordedSettings().isEmpty())
                .map(TopicPlan::name)
                .toList();
        if (!unknown.isEmpty()) {
            lines.add("The archive does not know the replication factor or settings of " + UserText.some(unknown)
                    + ", such as cleanup.policy, retention.ms and min.insync.replicas: only a snapshot records them."
                    + " Give them with --replication-factor and --topic-config.");
        }
        plan.duration()
                .ifPresent(length ->
                        lines.add("At this speed, sending all of it takes " + HumanFormat.duration(length) + "."));
        lines.add(
                switch (options.timestamps) {
                    case KEEP -> "Timestamps are kept.";
                    case NOW -> "Timestamps become the time of sending.";
                    case SHIFT -> "Timestamps are shifted to start now.";
                });
        lines.add("Offsets are new."
                + (options.groups == null ? " Consumer groups are set only with --groups." : "")
                + (options.offsetMap == null
                        ? " For offsets that other systems have stored, see --offset-map."
                        : " Their map is written to " + Terminal.printable(options.offsetMap.toString())
                                + " once the records are there."));
        return lines;
    }

    /** A client that came too early may have created a changelog with the cluster's defaults. */
    static List<String> warnings(RestorePlan plan) {
        List<String> topics = plan.topics().stream()
                .filter(topic -> topic.recordedSettings()
                        .filter(settings -> settings.differing().containsKey("cleanup.policy"))
                        .isPresent())
                .map(TopicPlan::name)
                .toList();
        return topics.isEmpty()
                ? List.of()
                : List.of("A topic that exists keeps its cleanup.policy, and the old one was another for "
                        + UserText.some(topics) + ".");
    }

    /** The commands that apply the settings which would have deleted restored records, after a line that says so. */
    static List<String> commandsForLater(RestorePlan plan, ClusterOptions cluster) {
        List<String> lines = new ArrayList<>();
        String start = "  kafka-configs.sh --bootstrap-server " + UserText.quote(cluster.bootstrapServers)
                + (cluster.commandConfig == null
                        ? ""
                        : " --command-config " + UserText.quote(cluster.commandConfig.toString()))
                + " --alter --entity-type topics --entity-name ";
        for (TopicPlan topic : plan.topics()) {
            List<String> added = new ArrayList<>();
            List<String> deleted = new ArrayList<>();
            topic.recordedSettings()
                    .map(RecordedSettings::withheld)
                    .orElse(Map.of())
                    .forEach((name, value) ->
                            value.ifPresentOrElse(text -> added.add(name + "=" + text), () -> deleted.add(name)));
            if (!added.isEmpty() || !deleted.isEmpty()) {
                lines.add(start
                        + UserText.quote(topic.name())
                        + flag("--add-config", added)
                        + flag("--delete-config", deleted));
            }
        }
        if (!lines.isEmpty()) {
            lines.add(0, "Retention that would delete restored records is not applied. Once they have been read, run:");
        }
        return lines;
    }

    private static String flag(String name, List<String> values) {
        return values.isEmpty() ? "" : " " + name + " " + UserText.quote(String.join(",", values));
    }

    private void describe(TopicPlan topic) {
        boolean exists = topic.configToCreate().isEmpty();
        String route = String.join(", ", topic.sources()) + " -> " + topic.name() + ": ";
        if (topic.records() == 0) {
            lines.add(route + "no records");
            detail(exists ? "The topic stays as it is." : state(topic));
            topic.recordedSettings().ifPresent(settings -> describe(topic, settings));
            return;
        }
        int[] partitions =
                topic.partitions().stream().mapToInt(Integer::intValue).toArray();
        lines.add(route + HumanFormat.count(topic.records(), "record") + " (" + HumanFormat.size(topic.bytes())
                + ") to " + (partitions.length == 1 ? "partition " : "partitions ") + ranges(partitions)
                + (options.partitioning == RestoreOptions.Partitioning.KEY ? ", by key" : ""));
        topic.earliest()
                .ifPresent(earliest -> detail("Their timestamps run from " + times.print(earliest) + " to "
                        + times.print(topic.latest().orElseThrow()) + "."));
        detail(state(topic));
        if (exists && (options.replicationFactor != null || !options.topicConfig.isEmpty())) {
            detail("It keeps its settings: --replication-factor and --topic-config are for topics that are created.");
        }
        topic.recordedSettings().ifPresent(settings -> describe(topic, settings));
        topic.caveats().forEach((caveat, number) -> detail(caveat(caveat, number)));
    }

    private void describe(TopicPlan topic, RecordedSettings settings) {
        if (topic.configToCreate().isPresent()
                && options.replicationFactor == null
                && topic.replicationFactor().orElse(0) != settings.replicationFactor()) {
            detail("Left out: replication factor " + settings.replicationFactor() + ". "
                    + (topic.replicationFactor().isPresent()
                            ? "The cluster has too few brokers."
                            : "The cluster rejects it."));
        }
        settings.leftOut().forEach((setting, reason) -> detail("Left out: " + setting + ". " + reason));
        if (!settings.afterRecords().isEmpty()) {
            detail("After the records it gets " + list(settings.afterRecords()) + ", which could harm them meanwhile.");
        }
        if (!settings.withheld().isEmpty()) {
            detail("Not applied, since it would delete restored records: " + list(settings.withheld()) + ".");
        }
        if (!settings.differing().isEmpty()) {
            detail("It exists, so it does not get the old topic's "
                    + settings.differing().entrySet().stream()
                            .map(String::valueOf)
                            .collect(Collectors.joining(", "))
                    + ". Set them yourself, or delete the topic first.");
        }
    }

    private static String list(Map<String, Optional<String>> settings) {
        return settings.entrySet().stream()
                .map(setting -> setting.getValue()
                        .map(value -> setting.getKey() + "=" + value)
                        .orElse("the cluster's " + setting.getKey()))
                .collect(Collectors.joining(", "));
    }

    private String state(TopicPlan topic) {
        String partitions = HumanFormat.count(topic.partitionCount(), "partition");
        if (topic.configToCreate().isPresent()) {
            return "The topic will be created with " + partitions + ", "
                    + (topic.replicationFactor().isEmpty()
                            ? "the cluster's replication factor"
                            : "replication factor " + topic.replicationFactor().getAsInt())
                    + topic.configToCreate().orElseThrow().entrySet().stream()
                            .map(setting -> ", " + setting)
                            .collect(Collectors.joining())
                    + ".";
        }
        if (topic.held() == 0) {
            return "The topic has " + partitions + ", and is empty.";
        }
        return "The topic has " + partitions + ", and holds "
                + (options.resume || !options.resumeAt.isEmpty()
                        ? HumanFormat.number(topic.done()) + " of them already."
                        : "up to " + HumanFormat.count(topic.held(), "record") + ". These go after them.");
    }

    private static String caveat(TopicPlan.Caveat caveat, long number) {
        return switch (caveat) {
            case PARTITION_COUNT_DIFFERS ->
                "The archive has " + HumanFormat.count(number, "partition")
                        + ", so producers may put a key elsewhere than this does. See --partitioning key.";
            case LARGE_RECORD ->
                "One has " + HumanFormat.size(number)
                        + ". The brokers' socket.request.max.bytes, 100 MiB by default, must be higher.";
            case EXPIRES_SOON -> "The oldest are close to its retention.ms, so Kafka will soon delete them.";
            case EXPIRES ->
                "Its retention.ms lets Kafka delete the oldest in " + HumanFormat.duration(Duration.ofMillis(number))
                        + ".";
            case EXCEEDS_RETENTION_BYTES -> "They exceed its retention.bytes, so Kafka will delete the oldest.";
            case NO_TIMESTAMP ->
                HumanFormat.count(number, "record")
                        + " without a timestamp: Kafka will assign one, the time of sending. A time before 1970 counts as none.";
            case LOG_APPEND_TIME ->
                HumanFormat.count(number, "record") + " with LogAppendTime: the time is kept, as CreateTime.";
            case KEYLESS_COMPACTED ->
                HumanFormat.count(number, "record") + " without a key: compaction will delete such records.";
        };
    }

    private void detail(String line) {
        lines.add("  " + Terminal.printable(line));
    }

    /** Such as {@code 0-2, 5}. */
    private static String ranges(int[] numbers) {
        List<String> ranges = new ArrayList<>();
        for (int start = 0, end = 0; end < numbers.length; end++) {
            if (end + 1 == numbers.length || numbers[end + 1] != numbers[end] + 1) {
                ranges.add(numbers[start] + (start == end ? "" : "-" + numbers[end]));
                start = end + 1;
            }
        }
        return String.join(", ", ranges);
    }
}
