package io.backspool.cli.internal;

import io.backspool.restore.RestorePlan;
import io.backspool.restore.TopicPlan;
import io.backspool.text.internal.HumanFormat;
import io.backspool.text.internal.time.TimePrinter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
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
        if (plan.topics().stream().anyMatch(topic -> topic.configToCreate().isPresent())) {
            lines.add("The archive does not know a topic's replication factor or settings, such as cleanup.policy,"
                    + " retention.ms and min.insync.replicas. Give them with --replication-factor and --topic-config.");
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
        lines.add("Offsets are new: those that consumer groups or other systems have stored do not carry over.");
        return lines;
    }

    private void describe(TopicPlan topic) {
        boolean exists = topic.configToCreate().isEmpty();
        String route = String.join(", ", topic.sources()) + " -> " + topic.name() + ": ";
        if (topic.records() == 0) {
            lines.add(route + "no records");
            detail(exists ? "The topic stays as it is." : state(topic));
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
        topic.caveats().forEach((caveat, number) -> detail(caveat(caveat, number)));
    }

    private String state(TopicPlan topic) {
        String partitions = HumanFormat.count(topic.partitionCount(), "partition");
        if (topic.configToCreate().isPresent()) {
            return "The topic will be created with " + partitions + ", "
                    + (options.replicationFactor == null
                            ? "the cluster's replication factor"
                            : "replication factor " + options.replicationFactor)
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
        };
    }

    private void detail(String line) {
        lines.add("  " + line);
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
