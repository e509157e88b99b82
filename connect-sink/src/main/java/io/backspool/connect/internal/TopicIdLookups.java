package io.backspool.connect.internal;

import java.time.InstantSource;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a task looks up the IDs of its topics, one lookup at a time for all of its partitions. The task's thread
 * waits for an answer only when a partition opens or has changed, only briefly, and not if the last lookup let it down.
 */
final class TopicIdLookups {
    static final long INTERVAL_MILLIS = 5_000;
    private static final long MAX_WAIT_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** Where the IDs come from. It reports its own failures. */
    interface Source {
        /** Starts a lookup. Its answer leaves out the topics that do not exist. */
        Future<Map<String, String>> topicIds(Set<String> topics);
    }

    private final Source source;
    private final InstantSource clock;
    private final IntervalTimer interval;
    private @Nullable Future<Map<String, String>> pending;
    private boolean answering = true;
    private boolean due;
    private boolean urgent;

    TopicIdLookups(Source source, InstantSource clock) {
        this.source = source;
        this.clock = clock;
        interval = new IntervalTimer(clock.millis(), INTERVAL_MILLIS);
    }

    /** Asks for a lookup before the interval is over. */
    void requestSoon() {
        due |= answering;
    }

    /** Asks for a lookup that is worth waiting for. */
    void requestNow() {
        due = true;
        urgent = true;
    }

    /** Passes on the answer that has come, if any, and starts the lookup that is due, if any. */
    void run(Collection<OpenPartition> partitions, Consumer<Map<String, String>> answers) {
        boolean waits = urgent && answering;
        long deadline = System.nanoTime() + (waits ? MAX_WAIT_NANOS : 0);
        urgent = false;
        due |= interval.resetIfExpired(clock.millis());
        collect(deadline, answers);
        if (pending == null && due && !partitions.isEmpty()) {
            due = false;
            Set<String> topics = new HashSet<>();
            for (OpenPartition partition : partitions) {
                partition.askTopicId();
                topics.add(partition.id().topic());
            }
            pending = source.topicIds(topics);
            collect(deadline, answers);
        }
        answering &= !waits || pending == null;
    }

    private void collect(long deadline, Consumer<Map<String, String>> answers) {
        Future<Map<String, String>> lookup = pending;
        long nanos = deadline - System.nanoTime();
        if (lookup == null || (nanos <= 0 && !lookup.isDone())) {
            return;
        }
        try {
            Map<String, String> ids = lookup.get(Math.max(0, nanos), TimeUnit.NANOSECONDS);
            pending = null;
            answering = true;
            answers.accept(ids);
        } catch (ExecutionException e) {
            pending = null;
            answering = false;
        } catch (TimeoutException e) {
            answering = false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
