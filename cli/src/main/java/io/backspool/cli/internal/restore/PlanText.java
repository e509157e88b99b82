package io.backspool.cli.internal.restore;

import io.backspool.cli.internal.format.HumanFormat;
import io.backspool.cli.internal.restore.RestoreOptions.Timestamps;
import io.backspool.cli.internal.time.TimePrinter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.NewTopic;

/** What a restore will do, in words. */
final class PlanText {
    private static final int USUAL_REQUEST_LIMIT = 100 << 20;

    private final RestoreOptions options;
    private final TimePrinter times;
    private final List<String> lines = new ArrayList<>();

    PlanText(RestoreOptions options, TimePrinter times) {
        this.options = options;
        this.times = times;
    }

    List<String> describe(List<TopicTransfer> transfers, long firstTimestamp) {
        transfers.forEach(this::describe);
        if (transfers.stream().anyMatch(transfer -> transfer.creation() != null)) {
            lines.add("The archive does not know a topic's replication factor or settings, such as cleanup.policy,"
                    + " retention.ms and min.insync.replicas. Give them with --replication-factor and --topic-config.");
        }
        long latest = transfers.stream()
                .mapToLong(transfer -> transfer.load().latest)
                .max()
                .orElse(0);
        if (options.speed != null) {
            lines.add("At this speed, sending all of it takes "
                    + HumanFormat.duration(Duration.ofMillis(options.scaled(latest - firstTimestamp))) + ".");
        }
        lines.add(
                switch (options.timestamps) {
                    case KEEP -> "Timestamps are kept.";
                    case NOW -> "Timestamps become the time of sending.";
                    case SHIFT -> "Timestamps are shifted to start now.";
                });
        lines.add("Offsets are new: those that consumer groups or other systems have stored do not carry over.");
        return lines;
    }

    private void describe(TopicTransfer transfer) {
        TopicStats load = transfer.load();
        TargetTopic target = transfer.target();
        int[] partitions = load.partitions();
        String route = String.join(", ", load.sources.keySet()) + " -> " + target.name() + ": ";
        if (load.records == 0) {
            lines.add(route + "no records");
            detail(target.exists() ? "The topic stays as it is." : state(transfer));
            return;
        }
        lines.add(route
                + HumanFormat.count(load.records, "record") + " ("
                + HumanFormat.size(load.bytes()) + ") to "
                + (partitions.length == 1 ? "partition " : "partitions ") + ranges(partitions)
                + (options.partitioning == RestoreOptions.Partitioning.KEY ? ", by key" : ""));
        if (load.isTimed()) {
            detail("Their timestamps run from " + times.print(Instant.ofEpochMilli(load.earliest)) + " to "
                    + times.print(Instant.ofEpochMilli(load.latest)) + ".");
        }
        detail(state(transfer));
        caveats(transfer);
    }

    private String state(TopicTransfer transfer) {
        TargetTopic target = transfer.target();
        NewTopic creation = transfer.creation();
        String partitions = HumanFormat.count(target.partitions(), "partition");
        if (creation != null) {
            return "The topic will be created with " + partitions + ", "
                    + (options.replicationFactor == null
                            ? "the cluster's replication factor"
                            : "replication factor " + options.replicationFactor)
                    + creation.configs().entrySet().stream()
                            .map(setting -> ", " + setting)
                            .collect(Collectors.joining())
                    + ".";
        }
        if (target.held() == 0) {
            return "The topic has " + partitions + ", and is empty.";
        }
        return "The topic has " + partitions + ", and holds "
                + (options.resume || !options.resumeAt.isEmpty()
                        ? HumanFormat.number(transfer.done(options)) + " of them already."
                        : "up to " + HumanFormat.count(target.held(), "record") + ". These go after them.");
    }

    private void caveats(TopicTransfer transfer) {
        TopicStats load = transfer.load();
        TargetTopic target = transfer.target();
        if (target.exists() && (options.replicationFactor != null || !options.topicConfig.isEmpty())) {
            detail("It keeps its settings: --replication-factor and --topic-config are for topics that are created.");
        }
        if (options.partitioning == RestoreOptions.Partitioning.KEEP
                && target.partitions() != load.archivedPartitions) {
            detail("The archive has " + HumanFormat.count(load.archivedPartitions, "partition")
                    + ", so producers may put a key elsewhere than this does. See --partitioning key.");
        }
        if (RecordPayload.sizeAlone(load.largestRecord) > USUAL_REQUEST_LIMIT) {
            detail("One has " + HumanFormat.size(load.largestRecord)
                    + ". The brokers' socket.request.max.bytes, 100 MiB by default, must be higher.");
        }
        if (transfer.expiresSoon()) {
            detail("The oldest are close to its retention.ms, so Kafka will soon delete them.");
        } else if (target.cleansBy("delete") && target.limit("retention.ms") < Long.MAX_VALUE) {
            long left =
                    target.limit("retention.ms") - Math.max(0, transfer.reach().back());
            detail("Its retention.ms lets Kafka delete the oldest in " + HumanFormat.duration(Duration.ofMillis(left))
                    + ".");
        }
        if (load.overflows(target)) {
            detail("They exceed its retention.bytes, so Kafka will delete the oldest.");
        }
        if (options.timestamps != Timestamps.NOW && load.untimed > 0) {
            detail(
                    HumanFormat.count(load.untimed, "record")
                            + " without a timestamp: Kafka will assign one, the time of sending. A time before 1970 counts as none.");
        }
        if (options.timestamps == Timestamps.KEEP && load.brokerTimed > 0) {
            detail(HumanFormat.count(load.brokerTimed, "record")
                    + " with LogAppendTime: the time is kept, as CreateTime.");
        }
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
