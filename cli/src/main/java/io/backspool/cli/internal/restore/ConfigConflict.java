package io.backspool.cli.internal.restore;

import io.backspool.cli.internal.format.HumanFormat;
import io.backspool.cli.internal.restore.RestoreOptions.Timestamps;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A setting under which a target would reject records, change them or delete them at once.
 *
 * @param fit a value that would do
 * @param harm what would happen, to follow "it would"
 * @param otherWay how else to get past it, if at all, to follow a comma
 */
record ConfigConflict(String setting, String fit, String harm, String otherWay) {
    static final String BEFORE = "message.timestamp.before.max.ms";
    static final String AFTER = "message.timestamp.after.max.ms";
    static final String DIFFERENCE = "message.timestamp.difference.max.ms";
    static final String NO_LIMIT = Long.toString(Long.MAX_VALUE);

    private static final int MIB = 1 << 20;
    private static final String RESTAMP = ", or send other timestamps with --timestamps now";

    /** How far the timestamps that are sent lie before and after the moment of sending, in milliseconds. */
    record Reach(long back, long ahead) {
        static Reach of(TopicStats load, RestoreOptions options, long firstTimestamp, long now) {
            if (!load.isTimed() || options.timestamps == Timestamps.NOW) {
                return new Reach(0, 0);
            }
            if (options.timestamps == Timestamps.KEEP) {
                return new Reach(now - load.earliest, load.latest - now);
            }
            // At a set speed each record waits for its own timestamp.
            return new Reach(
                    options.scaled(firstTimestamp - load.earliest),
                    options.speed == null ? load.latest - firstTimestamp : 0);
        }

        /** The reach once the records have had time to be sent and read: a tenth older, but at most an hour. */
        Reach soon() {
            return new Reach(back + Math.min(back / 10, TimeUnit.HOURS.toMillis(1)), ahead);
        }
    }

    static List<ConfigConflict> ofTimes(TargetTopic target, TopicStats load, RestoreOptions options, Reach reach) {
        List<ConfigConflict> misfits = new ArrayList<>();
        if (options.timestamps != Timestamps.NOW
                && load.isTimed()
                && "LogAppendTime".equals(target.config().get("message.timestamp.type"))) {
            misfits.add(new ConfigConflict(
                    "message.timestamp.type",
                    "CreateTime",
                    "replace the timestamps",
                    ", or accept that with --timestamps now"));
        }
        String old = "records that are " + HumanFormat.duration(Duration.ofMillis(Math.max(0, reach.back()))) + " old";
        if (target.cleansBy("delete") && reach.back() > target.limit("retention.ms")) {
            misfits.add(new ConfigConflict("retention.ms", "-1", "at once delete " + old, RESTAMP));
        }
        for (String setting : exceeded(target, BEFORE, reach.back())) {
            misfits.add(new ConfigConflict(setting, NO_LIMIT, "reject " + old, RESTAMP));
        }
        for (String setting : exceeded(target, AFTER, reach.ahead())) {
            misfits.add(new ConfigConflict(
                    setting,
                    NO_LIMIT,
                    "reject timestamps that are " + HumanFormat.duration(Duration.ofMillis(reach.ahead())) + " ahead",
                    options.timestamps == Timestamps.SHIFT
                            ? ", or send each record at its time with --speed"
                            : RESTAMP));
        }
        return misfits;
    }

    /** Before Kafka 4.0, a limit for both directions applies wherever the one for this direction is lifted. */
    private static List<String> exceeded(TargetTopic target, String direction, long distance) {
        long limit = target.limit(direction);
        return limit < Long.MAX_VALUE && distance <= limit
                ? List.of()
                : Stream.of(direction, DIFFERENCE)
                        .filter(setting -> distance > target.limit(setting))
                        .toList();
    }

    static List<ConfigConflict> ofSize(TargetTopic target, TopicStats load) {
        long needed = RecordPayload.sizeAlone(load.largestRecord);
        return Stream.of("max.message.bytes", "segment.bytes")
                .filter(setting -> needed > target.limit(setting))
                .map(setting -> new ConfigConflict(
                        setting,
                        // Compression can add a little to a record that does not shrink.
                        Long.toString((needed + needed / 4) / MIB * MIB + MIB),
                        "reject a record of " + HumanFormat.size(load.largestRecord),
                        ", or set compression.type in --command-config if that makes it fit"))
                .toList();
    }

    /** The refusal. */
    String describe(TargetTopic target) {
        String present = setting + "=" + target.config().get(setting);
        return target.exists()
                ? target.name() + " has " + present + ", so it would " + harm + ". Set " + setting + "=" + fit
                        + " on it" + otherWay + "."
                : "With --topic-config " + present + ", " + target.name() + " would " + harm + ". Leave that out"
                        + otherWay + ".";
    }
}
