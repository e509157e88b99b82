package io.backspool.restore;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;

/** A restore that has been found safe. It holds a replay open, so close it before the archive. */
public interface RestorePlan extends AutoCloseable {
    /**
     * How a restore ended.
     *
     * @param restored how many records the cluster acknowledged
     * @param failure why the rest were not, if any were not
     * @param resumable whether another run can finish after that failure
     * @param resumeAt the points that such a run needs if this was an append, each {@code TOPIC-PARTITION=COUNT@OFFSET}
     */
    record Outcome(long restored, Optional<String> failure, boolean resumable, List<String> resumeAt) {}

    /** What goes to each target, in the order of their names. It is empty if the selection matches nothing. */
    List<TopicPlan> topics();

    /** How long sending all of it takes, if the request sets a speed. */
    Optional<Duration> duration();

    /** Whether each pass so far is known to have read each selected record, once. */
    boolean isExact();

    /** How many damaged ranges the latest pass has skipped. */
    int damagedRanges();

    /**
     * Creates the missing topics, and sends the records. Call it only once. Interrupting the thread stops it.
     *
     * @param progress is told how many records have been sent
     * @throws RestoreRefusedException if a target has been written to since the plan, unless this is an append
     */
    Outcome execute(LongConsumer progress) throws IOException;

    @Override
    void close() throws IOException;
}
