package io.backspool.restore;

import io.backspool.Replay;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongConsumer;

/**
 * What a restore would send and change, as {@link Restore#plan} has checked it. {@link #execute} carries it out. It
 * holds a replay open, so close it before the archive.
 */
public final class RestorePlan implements AutoCloseable {
    private final TargetCluster cluster;
    private final RestoreRequest request;
    private final List<TopicPlan> topics;
    private final RecoverySteps recovery;
    private final SourceCounts counts;
    private final long firstTimestamp;
    private final Replay toSend;
    private int damagedRanges;
    private long unjudged;
    private boolean exact;
    private boolean executed;
    private boolean allStored;

    /**
     * How a restore ended.
     *
     * @param sent how many records the cluster acknowledged
     * @param failure why the rest were not, or else why the offset map, a setting or a group was not written
     * @param resumable whether another run can finish after that failure
     * @param resumeAt the points that such a run needs if this was an append
     */
    public record Outcome(long sent, Optional<String> failure, boolean resumable, List<ResumePoint> resumeAt) {}

    /** What the plan's pass has found, apart from each topic's share. */
    record FirstPass(SourceCounts counts, long firstTimestamp, Replay replay) {}

    RestorePlan(
            TargetCluster cluster,
            RestoreRequest request,
            List<TopicPlan> topics,
            RecoverySteps recovery,
            FirstPass planned,
            Replay toSend) {
        this.cluster = cluster;
        this.request = request;
        this.topics = List.copyOf(topics);
        this.recovery = recovery;
        this.toSend = toSend;
        counts = planned.counts();
        firstTimestamp = planned.firstTimestamp();
        damagedRanges = planned.replay().damage().size();
        unjudged = planned.replay().unjudged();
        exact = planned.replay().isExact() && recovery.isExact();
    }

    /** What goes to each target, in the order of their names. It is empty if the selection matches nothing. */
    public List<TopicPlan> topics() {
        return topics;
    }

    /** The snapshots that the topics' settings come from, newest first. */
    public List<SnapshotUse> snapshots() {
        return recovery.topicSnapshots(bySource().keySet());
    }

    /** Where the groups are set, if the request names any. After {@link #execute}, it reflects the records stored. */
    public Optional<GroupsPlan> groups() {
        return recovery.groups(bySource().keySet());
    }

    private Map<String, TargetTopic> bySource() {
        Map<String, TargetTopic> targets = new HashMap<>();
        topics.forEach(plan -> plan.sources().forEach(source -> targets.put(source, plan.target)));
        return targets;
    }

    /** Whether {@link #execute} has got all records stored, even if a step after them failed. */
    public boolean hasStoredAll() {
        return allStored;
    }

    /** How long sending all of it takes, if the request sets a speed. */
    public Optional<Duration> duration() {
        long latest = topics.stream().mapToLong(plan -> plan.stats.latest).max().orElse(0);
        return request.speed == null
                ? Optional.empty()
                : Optional.of(Duration.ofMillis(SendSchedule.scaled(request, latest - firstTimestamp)));
    }

    /** Whether each pass so far is known to have read each selected record and commit, once. */
    public boolean isExact() {
        return exact;
    }

    /** How many damaged ranges the latest pass has skipped. */
    public int damagedRanges() {
        return damagedRanges;
    }

    /** How many records the latest pass has left out because a filter {@linkplain Replay#unjudged could not judge them}. */
    public long unjudged() {
        return unjudged;
    }

    /**
     * Creates the missing topics, sends the records, and then writes the offset map, the settings that had to wait, and
     * the groups' commits. Call it only once. Interrupting the thread stops it.
     *
     * @param progress is told how many records have been sent
     * @throws RestoreRefusedException if a target has been written to since the plan, unless this is an append
     */
    public Outcome execute(LongConsumer progress) throws IOException {
        if (executed) {
            throw new IllegalStateException("A plan is executed only once. Make another.");
        }
        executed = true;
        if (!request.mode.appends()) {
            cluster.checkUnchanged(topics.stream()
                    .filter(plan -> (plan.records() > 0 || request.translatesOffsets()) && plan.target.exists())
                    .map(plan -> plan.target)
                    .toList());
        }
        // The producer is made first, so that settings which it refuses leave no topic behind.
        try (OffsetMapFile map = request.offsetMap == null ? null : OffsetMapFile.create(request.offsetMap);
                RestoreProducer producer = new RestoreProducer(cluster, request, topics, counts)) {
            cluster.create(topics.stream()
                    .map(plan -> plan.creation)
                    .filter(Objects::nonNull)
                    .toList());
            OffsetTranslator translator = recovery.translator(bySource(), map);
            Outcome outcome = producer.run(
                    toSend, record -> translator.see(record.topic(), record.partition(), record.offset()), progress);
            damagedRanges = toSend.damage().size();
            unjudged = toSend.unjudged();
            exact &= toSend.isExact();
            allStored = outcome.failure().isEmpty();
            List<String> failures = allStored ? recovery.finish(topics, translator, map) : List.of();
            return failures.isEmpty() ? outcome : failedAfterRecords(outcome.sent(), failures);
        }
    }

    private Outcome failedAfterRecords(long sent, List<String> failures) {
        List<ResumePoint> points = new ArrayList<>();
        if (request.mode.appends()) {
            topics.forEach(plan -> plan.partitions()
                    .forEach(number -> points.add(
                            new ResumePoint(plan.name(), number, plan.stats.records(number), OptionalLong.empty()))));
        }
        String failure = Thread.interrupted() ? "The restore was interrupted." : String.join("\n", failures);
        return new Outcome(sent, Optional.of(failure), true, List.copyOf(points));
    }

    @Override
    public void close() throws IOException {
        toSend.close();
    }
}
