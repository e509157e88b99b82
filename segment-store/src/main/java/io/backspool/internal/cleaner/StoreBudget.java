package io.backspool.internal.cleaner;

import io.backspool.internal.config.SnapshotTopic;
import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.io.Disk;
import io.backspool.internal.io.IoCallable;
import io.backspool.internal.log.LockedPartition;
import io.backspool.internal.log.LogReader;
import io.backspool.internal.log.LogUsage;
import io.backspool.internal.log.PolicyMark;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.log.UploadState;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.Removal;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Measures a whole store against {@code store.max.bytes}, and plans its deletions, for {@link BackgroundBudget} and the
 * {@code clean} command. Not thread-safe.
 */
public final class StoreBudget {
    /** Kafka and Schema Registry keep these compacted. */
    private static final Set<String> ALWAYS_COMPACTED = Set.of("_schemas", "__consumer_offsets", "__transaction_state");

    /** A pass that seals or recovers a segment learns its age, and the next one deletes by that. */
    static final int MAX_PASSES = 3;

    private static final long SOURCE_INTERVAL_MILLIS = 60_000;

    private final StoreDirectory store;
    private final StoreSettings settings;
    private final InstantSource clock;
    private final Predicate<String> chosen;
    private final IoCallable<SourceTopics> source;
    private Map<TopicPartition, Meters> meters = Map.of();
    private boolean readsGrownLogs;
    private SourceTopics atSource = SourceTopics.compacting(topic -> true);
    private long sourceDueMillis = Long.MIN_VALUE;

    /**
     * What is known of the topics in Kafka.
     *
     * @param compacted those that are spared
     * @param undecided those that may yet prove to be compacted. They lose nothing, and no other topic pays for that.
     */
    public record SourceTopics(Predicate<String> compacted, Predicate<String> undecided) {
        /** No topic is undecided. */
        public static SourceTopics compacting(Predicate<String> compacted) {
            return new SourceTopics(compacted, topic -> false);
        }
    }

    /** The meters of a partition's generations, which stay the same while its directory has this stamp. */
    private record Meters(long stamp, List<LogUsage.Meter> generations) {}

    /**
     * The budget that the settings name.
     *
     * @param chosen the topics that may lose segments
     * @param source is asked anew before any deletion
     */
    public StoreBudget(
            StoreDirectory store,
            StoreSettings settings,
            InstantSource clock,
            Predicate<String> chosen,
            IoCallable<SourceTopics> source) {
        this.store = store;
        this.settings = settings;
        this.clock = clock;
        this.chosen = chosen;
        this.source = source;
    }

    /** Measures the store. A partition that cannot be read counts as empty, so that no other pays for it. */
    BudgetPlan plan(Consumer<IOException> failures) throws IOException {
        List<LogUsage> logs = new ArrayList<>();
        Map<TopicPartition, Meters> current = new HashMap<>();
        for (TopicPartition partition : store.partitions()) {
            try {
                Meters found = metersOf(partition);
                current.put(partition, found);
                for (LogUsage.Meter meter : found.generations) {
                    LogUsage log = meter.measure();
                    logs.add(readsGrownLogs && log.listed() && log.hasGrown() ? read(log.directory()) : log);
                }
            } catch (IOException e) {
                failures.accept(new IOException("Cannot measure " + partition + ": " + e, e));
            }
        }
        meters = current;
        readsGrownLogs = false;
        return plan(logs);
    }

    /** Has the next plan read what the manifests lack, where no writer can add that to them. */
    void readGrownLogsNext() {
        readsGrownLogs = true;
    }

    private LogUsage read(GenerationDirectory directory) throws IOException {
        try (SegmentCache cache = new SegmentCache()) {
            return LogUsage.of(directory, new LogReader(directory, cache).snapshot(), clock.millis());
        }
    }

    private Meters metersOf(TopicPartition partition) throws IOException {
        long stamp = store.disk().stamp(store.generation(partition, 0).path());
        Meters known = meters.get(partition);
        return known != null && stamp != Disk.NO_STAMP && stamp == known.stamp
                ? known
                : new Meters(
                        stamp,
                        store.generations(partition).stream()
                                .map(LogUsage.Meter::new)
                                .toList());
    }

    private BudgetPlan plan(List<LogUsage> logs) throws IOException {
        long maxBytes = settings.maxBytes().orElseThrow();
        if (clock.millis() >= sourceDueMillis
                || logs.stream().mapToLong(LogUsage::bytes).sum() > maxBytes) {
            atSource = source.call();
            sourceDueMillis = clock.millis() + SOURCE_INTERVAL_MILLIS;
        }
        Map<String, List<LogUsage>> byTopic = new HashMap<>();
        logs.forEach(log -> byTopic.computeIfAbsent(log.directory().topic(), topic -> new ArrayList<>())
                .add(log));
        NavigableMap<String, String> spared = new TreeMap<>();
        byTopic.forEach((topic, own) -> whySpared(topic, own).ifPresent(why -> spared.put(topic, why)));
        Map<String, BudgetPlan.Doubt> doubts = new HashMap<>();
        byTopic.forEach((topic, own) -> doubt(topic, own).ifPresent(doubt -> doubts.put(topic, doubt)));
        Map<GenerationDirectory, Long> deletableBelow = new HashMap<>();
        for (LogUsage log : logs) {
            Optional<String> bucket = log.bucket()
                    .or(() -> settings.forTopic(log.directory().topic()).remoteUrl());
            deletableBelow.put(log.directory(), UploadState.deletableBelow(log.directory(), bucket));
        }
        return new BudgetPlan(logs, spared, doubts, deletableBelow, maxBytes);
    }

    private Optional<BudgetPlan.Doubt> doubt(String topic, List<LogUsage> logs) {
        Set<PolicyMark> marks = logs.stream().map(LogUsage::policy).collect(Collectors.toSet());
        if (marks.contains(PolicyMark.LOST) && !settings.overridesPolicies(topic)) {
            return Optional.of(BudgetPlan.Doubt.LOST_MANIFEST);
        }
        if (marks.contains(PolicyMark.UNMARKED)
                && !marks.contains(PolicyMark.ADOPTED)
                && !settings.overridesPolicies(topic)) {
            return Optional.of(BudgetPlan.Doubt.UNMARKED);
        }
        return atSource.undecided().test(topic) ? Optional.of(BudgetPlan.Doubt.NO_SNAPSHOT) : Optional.empty();
    }

    private Optional<String> whySpared(String topic, List<LogUsage> logs) {
        if (topic.equals(SnapshotTopic.NAME)) {
            return Optional.of("snapshots");
        }
        if (!chosen.test(topic)) {
            return Optional.of("not chosen");
        }
        if (ALWAYS_COMPACTED.contains(topic)
                || settings.forTopic(topic).compacts()
                || logs.stream().anyMatch(log -> log.policy() == PolicyMark.COMPACTED)) {
            return Optional.of("compacted");
        }
        if (atSource.compacted().test(topic)) {
            return Optional.of("compacted in Kafka, or with no snapshot of its settings");
        }
        return logs.stream().allMatch(LogUsage::listed)
                ? Optional.empty()
                : Optional.of("a manifest is lost: run backspool repair");
    }

    /**
     * Tells a listener what {@link #enforce} would delete, with no lock and no write.
     *
     * @param earlier what the retention policies would remove first; a rewritten segment counts with its present size
     * @return why the budget cannot be met, if it cannot
     */
    public Optional<String> preview(List<Removal> earlier, Consumer<Removal> listener) throws IOException {
        if (settings.maxBytes().isEmpty()) {
            return Optional.empty();
        }
        Map<GenerationDirectory, Long> expired = new HashMap<>();
        earlier.stream()
                .filter(Removal::deletesSegments)
                .forEach(step -> expired.merge(
                        store.generation(new TopicPartition(step.topic(), step.partition()), step.generation()),
                        step.lastOffset(),
                        Math::max));
        try (SegmentCache cache = new SegmentCache()) {
            List<LogUsage> logs = new ArrayList<>();
            for (TopicPartition partition : store.partitions()) {
                for (GenerationDirectory directory : store.generations(partition)) {
                    logs.add(read(directory).after(expired.getOrDefault(directory, -1L)));
                }
            }
            BudgetPlan plan = plan(logs);
            for (BudgetPlan.Step step : plan.steps()) {
                if (!step.due().isEmpty()) {
                    GenerationDirectory directory = step.log().directory();
                    long gone = expired.getOrDefault(directory, -1L);
                    long last = step.due().get(step.due().size() - 1).lastOffset();
                    BudgetDeletion.preview(directory, cache, clock, gone, last, listener);
                }
            }
            return shortfall(plan);
        }
    }

    /**
     * Deletes what is due, for a caller that has locked all of the chosen topics and appends nothing. If the disk fails
     * one generation, the others still lose their segments.
     *
     * @return why the budget cannot be met, if it cannot
     */
    Optional<String> enforce(Map<TopicPartition, LockedPartition> locked, Consumer<Removal> listener)
            throws IOException {
        if (settings.maxBytes().isEmpty()) {
            return Optional.empty();
        }
        BudgetDeletion deletion = new BudgetDeletion(this, clock, listener);
        for (int pass = 1; ; pass++) {
            List<IOException> failures = new ArrayList<>();
            BudgetPlan plan = plan(failures::add);
            boolean again = false;
            for (BudgetPlan.Step step : plan.steps()) {
                LockedPartition partition = locked.get(step.log().partition());
                try {
                    if (partition != null && !step.due().isEmpty()) {
                        again |= deletion.applyToIdle(partition, step);
                    }
                } catch (IOException e) {
                    failures.add(e);
                }
            }
            if (!again || pass == MAX_PASSES) {
                if (!failures.isEmpty()) {
                    throw new IOException(
                            "Cannot finish applying store.max.bytes: "
                                    + failures.get(0).getMessage() + " Fix that, and clean again.",
                            failures.get(0));
                }
                return shortfall(plan);
            }
        }
    }

    private static Optional<String> shortfall(BudgetPlan plan) {
        List<String> reasons = new ArrayList<>();
        if (plan.sparedExcess() > 0) {
            reasons.add(plan.describeExcess());
        }
        if (plan.waitingBytes() > 0) {
            reasons.add(plan.describeWaiting());
        }
        return reasons.isEmpty() ? Optional.empty() : Optional.of(String.join(" ", reasons));
    }
}
