package io.backspool.restore;

import static io.backspool.restore.ConfigConflict.NO_LIMIT;

import io.backspool.clusterstate.internal.TopicState;
import io.backspool.model.BadInputException;
import io.backspool.restore.RestoreRequest.Mode;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.admin.NewTopic;
import org.jspecify.annotations.Nullable;

/**
 * Gives one target the settings that a snapshot has for its topic.
 *
 * <p>A setting that would harm the records has a stand-in while they are sent. What is left to do then follows from the
 * stand-ins that the topic has, so a restore that resumes comes to the same answer as the one that created it.
 */
final class SettingsPlanner {
    private static final String POLICY = "cleanup.policy";
    private static final String MIN_LAG = "min.compaction.lag.ms";
    private static final String MAX_LAG = "max.compaction.lag.ms";
    private static final String MIN_IN_SYNC = "min.insync.replicas";
    private static final String FOR_EVER = "-1";
    private static final List<String> RETENTION = List.of("retention.ms", "retention.bytes");
    private static final List<String> LOCAL_RETENTION = List.of("local.retention.ms", "local.retention.bytes");
    private static final List<String> TIME_LIMITS =
            List.of(ConfigConflict.BEFORE, ConfigConflict.AFTER, ConfigConflict.DIFFERENCE);
    private static final Set<String> NAME_BROKERS = Set.of(
            "leader.replication.throttled.replicas",
            "follower.replication.throttled.replicas",
            "confluent.placement.constraints");

    /** The least time that consumers get to read the oldest record. */
    private static final Duration MIN_GRACE = Duration.ofMinutes(10);

    private final TargetCluster cluster;
    private final RestoreRequest request;
    private final TopicStats stats;
    private final ConfigConflict.Reach reach;
    private final TargetTopic target;
    private final int recordedFactor;

    /** The recorded settings, without those that the request overrides or that are left out. */
    private final Map<String, String> wanted = new TreeMap<>();

    private final Map<String, String> leftOut = new TreeMap<>();
    private final Map<String, Optional<String>> afterRecords = new TreeMap<>();
    private final Map<String, Optional<String>> withheld = new TreeMap<>();
    private @Nullable Integer factor;

    SettingsPlanner(
            TargetCluster cluster,
            RestoreRequest request,
            TopicStats stats,
            ConfigConflict.Reach reach,
            TargetTopic target,
            TopicState recorded) {
        this.cluster = cluster;
        this.request = request;
        this.stats = stats;
        this.reach = reach;
        this.target = target;
        recordedFactor = recorded.replicationFactor();
        recorded.config().forEach((name, value) -> {
            if (request.topicConfig.containsKey(name)) {
                return;
            }
            if (NAME_BROKERS.contains(name)) {
                leftOut.put(name + "=" + value, "It names the old cluster's brokers.");
            } else {
                wanted.put(name, value);
            }
        });
    }

    TopicPlan plan() throws IOException {
        return target.exists() ? planExisting() : planMissing();
    }

    private TopicPlan planExisting() {
        if (stats.records > 0 && (request.mode == Mode.RESUME || !request.resumeAt.isEmpty())) {
            findStandIns(target.own());
        }
        Map<String, String> differing = new TreeMap<>(wanted);
        differing
                .entrySet()
                .removeIf(setting -> setting.getValue().equals(target.config().get(setting.getKey()))
                        || afterRecords.containsKey(setting.getKey())
                        || withheld.containsKey(setting.getKey()));
        return new TopicPlan(request, target, stats, reach, null, settings(differing));
    }

    private TopicPlan planMissing() throws IOException {
        factor = request.replicationFactor;
        if (factor == null && recordedFactor > 0) {
            factor = Math.min(recordedFactor, cluster.brokers());
        }
        TargetTopic asItWas = previewAccepted();
        Map<String, String> config = new TreeMap<>(wanted);
        BiConsumer<String, String> override = (name, value) -> {
            if (!request.topicConfig.containsKey(name)) {
                config.put(name, value);
            }
        };
        if (factor != null && asItWas.config().containsKey(MIN_IN_SYNC) && asItWas.limit(MIN_IN_SYNC) > factor) {
            override.accept(MIN_IN_SYNC, factor.toString());
            if (wanted.containsKey(MIN_IN_SYNC)) {
                leftOut.put(MIN_IN_SYNC + "=" + wanted.get(MIN_IN_SYNC), "The topic has fewer replicas.");
            }
        }
        // Compaction is never taken from the new cluster's defaults.
        if (asItWas.cleansBy("compact") && !wanted.containsKey(POLICY) && !request.topicConfig.containsKey(POLICY)) {
            config.put(POLICY, "delete");
            asItWas = preview(config);
        }
        if (stats.records > 0) {
            standIns(asItWas).forEach(override);
            LOCAL_RETENTION.stream().filter(this::wouldDelete).forEach(config::remove);
            if (asItWas.cleansBy("compact")) {
                pauseCompaction(asItWas, config);
            }
            findStandIns(config);
        }
        TargetTopic created = config.equals(wanted) ? asItWas : preview(config);
        return new TopicPlan(request, created, stats, reach, newTopic(config), settings(Map.of()));
    }

    /** Leaves out what the cluster rejects. Its answer does not say which setting that is, so each is tried. */
    private TargetTopic previewAccepted() throws IOException {
        try {
            return preview(wanted);
        } catch (BadInputException e) {
            if (request.replicationFactor == null && !accepts(Map.of())) {
                factor = null;
            }
        }
        TargetTopic preview = preview(Map.of());
        Map<String, String> accepted = new TreeMap<>();
        Map<String, String> reasons = new HashMap<>();
        // One setting can need another, as a local retention needs a longer retention.
        for (int before = -1; before < accepted.size(); ) {
            before = accepted.size();
            for (var setting : wanted.entrySet()) {
                if (accepted.putIfAbsent(setting.getKey(), setting.getValue()) == null) {
                    try {
                        preview = preview(accepted);
                    } catch (BadInputException e) {
                        accepted.remove(setting.getKey());
                        reasons.put(setting.getKey(), String.valueOf(e.getMessage()));
                    }
                }
            }
        }
        reasons.keySet().removeAll(accepted.keySet());
        reasons.forEach((name, reason) -> leftOut.put(
                name + "=" + wanted.remove(name),
                reason.replaceFirst("^Cannot create .*?: ", "The cluster rejects it: ")));
        return preview;
    }

    private Map<String, String> standIns(TargetTopic asItWas) {
        Map<String, String> standIns = new HashMap<>();
        // Records grow older while they are sent, so a recorded limit is lifted even if they are within it now.
        TIME_LIMITS.stream().filter(wanted::containsKey).forEach(name -> standIns.put(name, NO_LIMIT));
        ConfigConflict.fit(asItWas, stats, request, reach, standIns);
        standIns.keySet().removeAll(RETENTION);
        if (asItWas.cleansBy("delete")) {
            RETENTION.stream()
                    .filter(name -> exceeds(name, asItWas.limit(name)))
                    .forEach(name -> standIns.put(name, FOR_EVER));
        }
        return standIns;
    }

    /** The cleaner would take records by which a restore recognises its place, after an outage or when it resumes. */
    private void pauseCompaction(TargetTopic asItWas, Map<String, String> config) throws IOException {
        Map<String, String> paused = new TreeMap<>(config);
        paused.put(MIN_LAG, NO_LIMIT);
        if (asItWas.limit(MAX_LAG) < Long.MAX_VALUE) {
            paused.put(MAX_LAG, NO_LIMIT);
        }
        if (stats.keyless > 0 && !request.topicConfig.containsKey(POLICY)) {
            paused.put(POLICY, "delete");
            if (!asItWas.cleansBy("delete")) {
                RETENTION.forEach(name -> paused.put(name, FOR_EVER));
            }
        }
        paused.keySet().removeAll(request.topicConfig.keySet());
        if (accepts(paused)) {
            config.putAll(paused);
        }
    }

    /** Works out what is left to do about a topic that has these settings of its own. */
    private void findStandIns(Map<String, String> own) {
        Map<String, String> standIns = new HashMap<>(Map.of(MIN_LAG, NO_LIMIT, MAX_LAG, NO_LIMIT));
        TIME_LIMITS.forEach(name -> standIns.put(name, NO_LIMIT));
        ConfigConflict.SIZE_LIMITS.forEach(name -> standIns.put(name, ConfigConflict.sizeFit(stats)));
        standIns.put(ConfigConflict.TIMESTAMP_TYPE, "CreateTime");
        String policy = request.topicConfig.getOrDefault(POLICY, wanted.getOrDefault(POLICY, "delete"));
        // Without the pause, a topic that deletes is one that somebody has made so on purpose.
        if (policy.contains("compact") && NO_LIMIT.equals(own.get(MIN_LAG)) && "delete".equals(own.get(POLICY))) {
            standIns.put(POLICY, "delete");
            if (!policy.contains("delete")) {
                RETENTION.forEach(name -> standIns.put(name, FOR_EVER));
            }
        }
        standIns.forEach((name, standIn) -> noteIfHeld(own, name, standIn, afterRecords));
        if (policy.contains("delete")) {
            RETENTION.forEach(name -> noteIfHeld(own, name, FOR_EVER, withheld));
        }
        LOCAL_RETENTION.stream()
                .filter(name -> wouldDelete(name) && !own.containsKey(name))
                .forEach(name -> withheld.put(name, Optional.ofNullable(wanted.get(name))));
    }

    private void noteIfHeld(Map<String, String> own, String name, String standIn, Map<String, Optional<String>> to) {
        if (standIn.equals(own.get(name))
                && !standIn.equals(wanted.get(name))
                && !request.topicConfig.containsKey(name)) {
            to.put(name, Optional.ofNullable(wanted.get(name)));
        }
    }

    private boolean wouldDelete(String retention) {
        return exceeds(retention, TargetTopic.missing(target.name(), 0, wanted).limit(retention));
    }

    /** Whether a retention would delete records at once, or before their age or size has grown by a quarter. */
    private boolean exceeds(String retention, long limit) {
        if (retention.endsWith(".bytes")) {
            // A log is larger than its records, and applications add to it as soon as they start.
            return stats.largestPartitionBytes() + stats.largestPartitionBytes() / 4 > limit;
        }
        long age = Math.max(0, reach.back());
        return age + Math.max(age / 4, MIN_GRACE.toMillis()) > limit;
    }

    private boolean accepts(Map<String, String> config) throws IOException {
        try {
            preview(config);
            return true;
        } catch (BadInputException e) {
            return false;
        }
    }

    private TargetTopic preview(Map<String, String> config) throws IOException {
        return cluster.preview(newTopic(config));
    }

    private NewTopic newTopic(Map<String, String> config) {
        Map<String, String> all = new TreeMap<>(config);
        all.putAll(request.topicConfig);
        return new NewTopic(
                        target.name(),
                        Optional.of(target.partitions()),
                        Optional.ofNullable(factor).map(Integer::shortValue))
                .configs(all);
    }

    private RecordedSettings settings(Map<String, String> differing) {
        return new RecordedSettings(
                recordedFactor,
                Collections.unmodifiableMap(afterRecords),
                Collections.unmodifiableMap(withheld),
                Collections.unmodifiableMap(leftOut),
                Collections.unmodifiableMap(differing));
    }
}
