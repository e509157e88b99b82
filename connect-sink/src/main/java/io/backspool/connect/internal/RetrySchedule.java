package io.backspool.connect.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkTaskContext;

/** Pauses the partitions that cannot be written or await their group offset, and schedules retries with backoff. */
final class RetrySchedule {
    private static final long FIRST_DELAY_MILLIS = 1_000;
    private static final long LONGEST_DELAY_MILLIS = 30_000;

    private final SinkTaskContext context;
    private final Map<TopicPartition, IntervalTimer> waiting = new HashMap<>();
    private final Map<TopicPartition, Long> delays = new HashMap<>();

    private final Set<TopicPartition> held = new HashSet<>();
    private final Set<TopicPartition> paused = new HashSet<>();

    /** The runtime may or may not keep a pause through a rebalance, so these need a fresh pause, or a resume. */
    private final Set<TopicPartition> pausedBeforeRebalance = new HashSet<>();

    RetrySchedule(SinkTaskContext context) {
        this.context = context;
    }

    /** Schedules a retry, and returns the delay. It does not pause yet, because the partition may be on its way out. */
    long schedule(TopicPartition id, long nowMillis) {
        long delay = delays.merge(id, FIRST_DELAY_MILLIS, (last, first) -> Math.min(2 * last, LONGEST_DELAY_MILLIS));
        waiting.put(id, new IntervalTimer(nowMillis, delay));
        return delay;
    }

    /** Pauses the partitions that wait or are held. All of them must be assigned. */
    void pauseWaiting() {
        waiting.keySet().forEach(this::pause);
        held.forEach(this::pause);
    }

    private void pause(TopicPartition id) {
        if (paused.add(id)) {
            context.pause(id);
        }
    }

    /** Keeps a partition paused until it is released, whether or not it is open. */
    void hold(TopicPartition id) {
        held.add(id);
    }

    Set<TopicPartition> held() {
        return Collections.unmodifiableSet(held);
    }

    void release(TopicPartition id) {
        if (held.remove(id)) {
            resumeIfFree(id);
        }
    }

    boolean isWaiting(TopicPartition id) {
        return waiting.containsKey(id);
    }

    List<TopicPartition> due(long nowMillis) {
        List<TopicPartition> due = new ArrayList<>();
        waiting.forEach((id, delay) -> {
            if (delay.resetIfExpired(nowMillis)) {
                due.add(id);
            }
        });
        return due;
    }

    /** The partition is open. Its delay stays long until it has synced, because a full disk still lets it open. */
    void opened(TopicPartition id) {
        waiting.remove(id);
        resumeIfFree(id);
    }

    private void resumeIfFree(TopicPartition id) {
        if (waiting.containsKey(id) || held.contains(id)) {
            return;
        }
        boolean pausedEarlier = pausedBeforeRebalance.remove(id);
        if (paused.remove(id) || pausedEarlier) {
            context.resume(id);
        }
    }

    void synced(TopicPartition id) {
        delays.remove(id);
    }

    void revoked(TopicPartition id) {
        waiting.remove(id);
        delays.remove(id);
        held.remove(id);
        if (paused.remove(id)) {
            pausedBeforeRebalance.add(id);
        }
    }
}
