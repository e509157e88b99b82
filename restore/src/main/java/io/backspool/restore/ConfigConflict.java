package io.backspool.restore;

import io.backspool.restore.RestoreRefusal.Harm;
import io.backspool.restore.RestoreRequest.Timestamps;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A setting under which a target would reject records, change them or delete them at once.
 *
 * @param fit a value that would do
 * @param amount the age, lead or size that the harm speaks of
 */
record ConfigConflict(String setting, String fit, Harm harm, long amount) {
    static final String BEFORE = "message.timestamp.before.max.ms";
    static final String AFTER = "message.timestamp.after.max.ms";
    static final String DIFFERENCE = "message.timestamp.difference.max.ms";
    static final String TIMESTAMP_TYPE = "message.timestamp.type";
    static final List<String> SIZE_LIMITS = List.of("max.message.bytes", "segment.bytes");
    static final String NO_LIMIT = Long.toString(Long.MAX_VALUE);

    private static final int MIB = 1 << 20;

    /** How far the timestamps that are sent lie before and after the moment of sending, in milliseconds. */
    record Reach(long back, long ahead) {
        static Reach of(TopicStats stats, RestoreRequest request, long firstTimestamp) {
            if (!stats.isTimed() || request.timestamps == Timestamps.NOW) {
                return new Reach(0, 0);
            }
            if (request.timestamps == Timestamps.KEEP) {
                long now = request.clock.millis();
                return new Reach(now - stats.earliest, stats.latest - now);
            }
            // At a set speed each record waits for its own timestamp.
            return new Reach(
                    SendSchedule.scaled(request, firstTimestamp - stats.earliest),
                    request.speed == null ? stats.latest - firstTimestamp : 0);
        }

        /** The reach once the records have had time to be sent and read: a tenth older, but at most an hour. */
        Reach soon() {
            return new Reach(back + Math.min(back / 10, TimeUnit.HOURS.toMillis(1)), ahead);
        }
    }

    static List<ConfigConflict> ofTimes(TargetTopic target, TopicStats stats, RestoreRequest request, Reach reach) {
        List<ConfigConflict> conflicts = new ArrayList<>();
        if (request.timestamps != Timestamps.NOW
                && stats.isTimed()
                && "LogAppendTime".equals(target.config().get(TIMESTAMP_TYPE))) {
            conflicts.add(new ConfigConflict(TIMESTAMP_TYPE, "CreateTime", Harm.TIMESTAMPS_REPLACED, 0));
        }
        if (target.cleansBy("delete") && reach.back() > target.limit("retention.ms")) {
            conflicts.add(new ConfigConflict("retention.ms", "-1", Harm.EXPIRED, reach.back()));
        }
        for (String setting : exceeded(target, BEFORE, reach.back())) {
            conflicts.add(new ConfigConflict(setting, NO_LIMIT, Harm.TOO_OLD, reach.back()));
        }
        for (String setting : exceeded(target, AFTER, reach.ahead())) {
            conflicts.add(new ConfigConflict(setting, NO_LIMIT, Harm.TOO_NEW, reach.ahead()));
        }
        return conflicts;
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

    static List<ConfigConflict> ofSize(TargetTopic target, TopicStats stats) {
        long needed = RecordPayload.sizeAlone(stats.largestRecord);
        return SIZE_LIMITS.stream()
                .filter(setting -> needed > target.limit(setting))
                .map(setting -> new ConfigConflict(setting, sizeFit(stats), Harm.TOO_LARGE, stats.largestRecord))
                .toList();
    }

    /** A limit that the largest record fits. Compression can add a little to one that does not shrink. */
    static String sizeFit(TopicStats stats) {
        long needed = RecordPayload.sizeAlone(stats.largestRecord);
        return Long.toString((needed + needed / 4) / MIB * MIB + MIB);
    }

    /** Adds to the settings of a topic that is to be created a value for each conflict, unless they have one. */
    static void fit(
            TargetTopic preview, TopicStats stats, RestoreRequest request, Reach reach, Map<String, String> config) {
        ofTimes(preview, stats, request, reach.soon())
                .forEach(conflict -> config.putIfAbsent(conflict.setting(), conflict.fit()));
        if (config.containsKey(DIFFERENCE) && !request.topicConfig.containsKey(DIFFERENCE)) {
            // The broker's value of that setting is also its default for these two, which the preview does not show.
            Stream.of(BEFORE, AFTER)
                    .filter(preview::isUnlimited)
                    .forEach(setting -> config.putIfAbsent(setting, NO_LIMIT));
        }
        ofSize(preview, stats).forEach(conflict -> config.putIfAbsent(conflict.setting(), conflict.fit()));
    }

    RestoreRefusal refusal(TargetTopic target) {
        return new RestoreRefusal.HarmfulSetting(
                target.name(),
                target.exists(),
                setting,
                String.valueOf(target.config().get(setting)),
                fit,
                harm,
                amount);
    }
}
