package io.backspool.connect.internal;

import io.backspool.internal.lifecycle.Cleaner;
import io.backspool.internal.writer.PartitionWriter;
import io.backspool.internal.writer.StoreWriter;
import io.backspool.model.BackspoolException;
import io.backspool.model.LockedException;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The partitions of a running task. Each is open, or waits for a retry after a lock or the disk stood in its way.
 *
 * <p>A waiting partition drops the records that it is handed, because its retry seeks back to where the store stands.
 * The runtime's own retry is never used: it would deliver the old batch again after that seek.
 */
final class Assignment {
    /** How often a task looks after its partitions, even if no records come. */
    static final long TICK_MILLIS = 1_000;

    private static final Logger LOG = LoggerFactory.getLogger(Assignment.class);

    private final StoreWriter store;
    private final SinkTaskContext context;
    private final InstantSource clock;
    private final SourceTracker.Rules rules;
    private final Interval tick;
    private final Interval sourceCheck;
    private final Retries retries;
    private final Cleaner cleaner;
    private final Map<TopicPartition, OpenPartition> open = new HashMap<>();
    private final TaskMetrics metrics;
    private final boolean fromGroup;

    /** Where each partition that has had records must go back to after a failure, if its store cannot say. */
    private final Map<TopicPartition, Long> owed = new HashMap<>();

    Assignment(StoreWriter store, SinkConfig config, SinkTaskContext context, InstantSource clock) {
        this.store = store;
        this.context = context;
        this.clock = clock;
        cleaner = new Cleaner(clock);
        rules = config.rules();
        tick = new Interval(clock.millis(), TICK_MILLIS);
        sourceCheck = new Interval(clock.millis(), config.sourceCheckIntervalMillis());
        retries = new Retries(context);
        fromGroup = config.resumesFromGroup();
        metrics = TaskMetrics.publish(config, clock, cleaner::errors);
    }

    void add(Collection<TopicPartition> ids) {
        remove(ids);
        openAll(ids);
        retries.pauseWaiting();
    }

    private void openAll(Collection<TopicPartition> ids) {
        List<TopicPartition> started = new ArrayList<>();
        for (TopicPartition id : ids) {
            try {
                store.startOpen(inStore(id));
                started.add(id);
            } catch (IOException | LockedException e) {
                suspend(id, e);
            } catch (BackspoolException e) {
                throw refusal(id, e);
            }
        }
        started.forEach(this::finishOpen);
    }

    private static io.backspool.internal.layout.TopicPartition inStore(TopicPartition id) {
        return new io.backspool.internal.layout.TopicPartition(id.topic(), id.partition());
    }

    private void finishOpen(TopicPartition id) {
        try {
            PartitionWriter writer = store.open(inStore(id));
            OpenPartition partition = new OpenPartition(id, writer, context, rules, metrics.of(id));
            open.put(id, partition);
            if (fromGroup) {
                partition.follow(owed.get(id));
            } else {
                partition.resume();
            }
            metrics.of(id).opened(writer);
            retries.opened(id);
            cleaner.add(writer);
            LOG.info("{} is open in generation {}, with last offset {}", id, writer.generation(), writer.lastOffset());
        } catch (IOException e) {
            suspend(id, e);
        } catch (BackspoolException e) {
            throw refusal(id, e);
        }
    }

    void put(Collection<SinkRecord> records) {
        Set<OpenPartition> touched = new HashSet<>();
        // A seek stalls the whole consumer for a moment, so all partitions are checked at the same time. The check
        // comes before the records, which may be the first from a topic that was recreated during a long wait.
        if (sourceCheck.lap(clock.millis())) {
            attempt(List.copyOf(open.values()), OpenPartition::checkSource);
            touched.addAll(open.values());
        }
        OpenPartition current = null;
        for (SinkRecord record : records) {
            // Records come in runs from one partition, which spares most of them a lookup.
            if (current == null || !current.holds(record)) {
                current = partitionOf(record);
                if (current == null) {
                    continue;
                }
                touched.add(current);
            }
            try {
                current.accept(record);
            } catch (IOException e) {
                touched.remove(current);
                suspend(current.id(), e);
                current = null;
            } catch (BackspoolException e) {
                throw refusal(current.id(), e);
            }
        }
        attempt(touched, OpenPartition::endPut);
        lookAfterPartitions();
    }

    private @Nullable OpenPartition partitionOf(SinkRecord record) {
        TopicPartition id = new TopicPartition(record.originalTopic(), record.originalKafkaPartition());
        OpenPartition partition = open.get(id);
        if (partition == null && !retries.isWaiting(id)) {
            throw new ConnectException(
                    "A record of " + id + " arrived, but that partition is not assigned to this task. "
                            + "A transform must make its result with newRecord,"
                            + " which keeps the original topic and partition.");
        }
        owed.merge(id, record.originalKafkaOffset(), Math::min);
        return partition;
    }

    /** Runs after a put's records, so that the seeks that it asks for apply to all records still to come. */
    private void lookAfterPartitions() {
        long now = clock.millis();
        if (tick.lap(now)) {
            attempt(List.copyOf(open.values()), OpenPartition::tick);
        }
        openAll(retries.due(now));
        retries.pauseWaiting();
    }

    /** Lets the partitions wait for the disk together. Each must then be given to {@link #sync}. */
    void startSync(Collection<TopicPartition> ids) {
        attempt(ids.stream().filter(open::containsKey).map(open::get).toList(), OpenPartition::startSync);
    }

    /** Fsyncs a partition, and returns the offset that may then be committed, if any. */
    OptionalLong sync(TopicPartition id) {
        OpenPartition partition = open.get(id);
        if (partition == null) {
            return OptionalLong.empty();
        }
        try {
            OptionalLong next = partition.sync();
            if (next.isPresent()) {
                retries.synced(id);
                owed.put(id, next.getAsLong());
            }
            return next;
        } catch (IOException e) {
            suspend(id, e);
            return OptionalLong.empty();
        }
    }

    /** Lets go of partitions. The runtime may name some that are gone already. */
    void remove(Collection<TopicPartition> ids) {
        for (TopicPartition id : ids) {
            release(id);
            retries.revoked(id);
            metrics.revoked(id);
            owed.remove(id);
        }
    }

    void close() {
        remove(List.copyOf(open.keySet()));
        metrics.close();
        cleaner.close();
        try {
            store.close();
        } catch (IOException e) {
            LOG.warn("The store did not close cleanly", e);
        }
    }

    private void attempt(Collection<OpenPartition> partitions, Step step) {
        for (OpenPartition partition : partitions) {
            try {
                step.apply(partition);
            } catch (IOException e) {
                suspend(partition.id(), e);
            } catch (BackspoolException e) {
                throw refusal(partition.id(), e);
            }
        }
    }

    private void suspend(TopicPartition id, Exception cause) {
        release(id);
        metrics.of(id).paused();
        long delay = retries.schedule(id, clock.millis());
        LOG.warn("{} is paused, and will be tried again in {} ms: {}", id, delay, cause.toString());
    }

    private void release(TopicPartition id) {
        OpenPartition partition = open.remove(id);
        if (partition != null) {
            try {
                partition.close();
            } catch (IOException | RuntimeException e) {
                LOG.warn("{} did not close cleanly. Its next writer will fetch again what was not synced", id, e);
            }
        }
    }

    private static ConnectException refusal(TopicPartition id, BackspoolException cause) {
        return new ConnectException("Cannot archive " + id + ". " + cause.getMessage(), cause);
    }

    private interface Step {
        void apply(OpenPartition partition) throws IOException;
    }
}
