package io.backspool.restore;

import io.backspool.Replay;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongConsumer;

/** A restore that has been found safe. It holds a replay open, so close it before the archive. */
public final class RestorePlan implements AutoCloseable {
    private final TargetCluster cluster;
    private final RestoreRequest request;
    private final List<TopicPlan> topics;
    private final SourceCounts counts;
    private final long firstTimestamp;
    private final Replay toSend;
    private int damagedRanges;
    private boolean exact;
    private boolean executed;

    /**
     * How a restore ended.
     *
     * @param restored how many records the cluster acknowledged
     * @param failure why the rest were not, if any were not
     * @param resumable whether another run can finish after that failure
     * @param resumeAt the points that such a run needs if this was an append
     */
    public record Outcome(long restored, Optional<String> failure, boolean resumable, List<ResumePoint> resumeAt) {}

    RestorePlan(
            TargetCluster cluster,
            RestoreRequest request,
            List<TopicPlan> topics,
            SourceCounts counts,
            long firstTimestamp,
            Replay planned,
            Replay toSend) {
        this.cluster = cluster;
        this.request = request;
        this.topics = List.copyOf(topics);
        this.counts = counts;
        this.toSend = toSend;
        this.firstTimestamp = firstTimestamp;
        damagedRanges = planned.damage().size();
        exact = planned.isExact();
    }

    /** What goes to each target, in the order of their names. It is empty if the selection matches nothing. */
    public List<TopicPlan> topics() {
        return topics;
    }

    /** How long sending all of it takes, if the request sets a speed. */
    public Optional<Duration> duration() {
        long latest = topics.stream().mapToLong(plan -> plan.stats.latest).max().orElse(0);
        return request.speed == null
                ? Optional.empty()
                : Optional.of(Duration.ofMillis(SendSchedule.scaled(request, latest - firstTimestamp)));
    }

    /** Whether each pass so far is known to have read each selected record, once. */
    public boolean isExact() {
        return exact;
    }

    /** How many damaged ranges the latest pass has skipped. */
    public int damagedRanges() {
        return damagedRanges;
    }

    /**
     * Creates the missing topics, and sends the records. Call it only once. Interrupting the thread stops it.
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
                    .filter(plan -> plan.records() > 0 && plan.target.exists())
                    .map(plan -> plan.target)
                    .toList());
        }
        // The producer is made first, so that settings which it refuses leave no topic behind.
        try (RestoreProducer producer = new RestoreProducer(cluster, request, topics, counts)) {
            cluster.create(topics.stream()
                    .map(plan -> plan.creation)
                    .filter(Objects::nonNull)
                    .toList());
            Outcome outcome = producer.run(toSend, progress);
            damagedRanges = toSend.damage().size();
            exact &= toSend.isExact();
            return outcome;
        }
    }

    @Override
    public void close() throws IOException {
        toSend.close();
    }
}
