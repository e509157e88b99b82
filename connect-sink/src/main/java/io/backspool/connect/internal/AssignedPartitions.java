package io.backspool.connect.internal;

import io.backspool.internal.ingest.IngestStore;
import io.backspool.internal.ingest.PartitionBucket;
import io.backspool.internal.ingest.StoreBackedPartition;
import io.backspool.model.BackspoolException;
import io.backspool.model.LockedException;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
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
final class AssignedPartitions {
    /** How often a task maintains its partitions, even if no records come. */
    static final long TICK_MILLIS = 1_000;

    private static final Logger LOG = LoggerFactory.getLogger(AssignedPartitions.class);

    private final IngestStore store;
    private final SinkTaskContext context;
    private final InstantSource clock;
    private final TrackerRules rules;
    private final IntervalTimer tick;
    private final IntervalTimer sourceCheck;
    private final RetrySchedule retries;
    private final Map<TopicPartition, OpenPartition> open = new HashMap<>();
    private final TaskMetrics metrics;
    private final @Nullable TopicIdLookups topicIds;

    /** The open partitions that need each put, whether or not it has records of theirs. */
    private final Set<OpenPartition> busy = new LinkedHashSet<>();

    /** For each partition, the first offset that is not known to be archived here or elsewhere. */
    private final Map<TopicPartition, Long> nextOffsets = new HashMap<>();

    /** The partitions that the runtime has assigned without a call to open. It may revoke them as silently. */
    private final Set<TopicPartition> unannounced = new HashSet<>();

    /** Whether the next commit comes at the task's request, and whether the last one had to be left out. */
    private boolean commitRequested;

    private boolean commitWithheld;

    AssignedPartitions(
            IngestStore store,
            SinkConfig config,
            SinkTaskContext context,
            InstantSource clock,
            TopicIdLookups.@Nullable Source ids) {
        rules = config.rules();
        this.store = store;
        this.context = context;
        this.clock = clock;
        tick = new IntervalTimer(clock.millis(), TICK_MILLIS);
        sourceCheck = new IntervalTimer(clock.millis(), config.sourceCheckIntervalMillis());
        retries = new RetrySchedule(context);
        metrics = new TaskMetrics(config, clock, store);
        topicIds = ids == null ? null : new TopicIdLookups(ids, clock);
    }

    /** The last offset of each partition that has had a record since it was assigned. Any thread may ask. */
    Map<TopicPartition, Long> appendedOffsets() {
        return metrics.appendedOffsets();
    }

    void add(Collection<TopicPartition> ids) {
        remove(ids);
        if (rules.fromGroup()) {
            // Only a commit shows the group's offset, and only until the first record has been delivered.
            ids.forEach(retries::hold);
            requestCommit();
        }
        openNew(ids);
        retries.pauseWaiting();
    }

    private void openNew(Collection<TopicPartition> ids) {
        ids.stream()
                .map(TopicPartition::topic)
                .distinct()
                .forEach(topic -> RiskySettings.warningOn(topic).ifPresent(LOG::warn));
        openAll(ids);
    }

    private void openAll(Collection<TopicPartition> ids) {
        List<TopicPartition> started = new ArrayList<>();
        for (TopicPartition id : ids) {
            try {
                store.startOpen(id.topic(), id.partition());
                started.add(id);
            } catch (IOException | BackspoolException e) {
                onFailure(id, e);
            }
        }
        started.forEach(this::finishOpen);
        if (!started.isEmpty()) {
            // Otherwise a recreated topic's first records could go into the old generation.
            lookUpTopicIds();
        }
        started.forEach(id -> ifOpen(id).forEach(this::takeUp));
    }

    private void finishOpen(TopicPartition id) {
        try {
            track(id, store.open(id.topic(), id.partition(), metrics.of(id)::appended));
        } catch (IOException | BackspoolException e) {
            onFailure(id, e);
        }
    }

    private void lookUpTopicIds() {
        if (topicIds != null) {
            topicIds.run(
                    open.values(), ids -> attempt(List.copyOf(open.values()), partition -> partition.takeTopicId(ids)));
        }
    }

    private void takeUp(OpenPartition partition) {
        TopicPartition id = partition.id();
        StoreBackedPartition archive = partition.archive();
        try {
            Long groupOffset = nextOffsets.get(id);
            // The runtime shows no group offset for a partition that it has not announced.
            if (!rules.fromGroup()
                    || (unannounced.contains(id) && (archive.lastOffset() >= 0 || archive.generation() > 0))) {
                partition.resume();
            } else if (groupOffset != null && unannounced.contains(id)) {
                partition.tracker().followIfUnplaced(groupOffset);
            } else if (groupOffset != null) {
                partition.follow(groupOffset);
            }
            busy.add(partition);
            metrics.of(id).opened(archive);
            retries.opened(id);
            store.startCleaning(archive);
            LOG.info(
                    "{} is open in generation {}, with last offset {}", id, archive.generation(), archive.lastOffset());
        } catch (IOException | BackspoolException e) {
            onFailure(id, e);
        }
    }

    private void track(TopicPartition id, StoreBackedPartition archive) throws IOException {
        try {
            open.put(id, new OpenPartition(id, archive, context, rules, metrics.of(id), topicIds));
        } catch (IOException e) {
            // A failure to close is added to the first as suppressed.
            try (archive) {
                throw e;
            }
        }
    }

    void put(Collection<SinkRecord> records) {
        if (!unannounced.isEmpty()) {
            Set<TopicPartition> assigned = context.assignment();
            remove(unannounced.stream().filter(id -> !assigned.contains(id)).toList());
        }
        lookUpTopicIds();
        Set<OpenPartition> touched = new LinkedHashSet<>(busy);
        // A seek stalls the whole consumer for a moment, so all partitions are checked at the same time. The check
        // comes before the records, which may be the first from a topic that was recreated during a long wait.
        if (sourceCheck.resetIfExpired(clock.millis())) {
            attempt(List.copyOf(open.values()), OpenPartition::checkSource);
            touched = new LinkedHashSet<>(open.values());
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
            } catch (IOException | BackspoolException e) {
                onFailure(current.id(), e);
                current = null;
            }
        }
        touched.removeIf(partition -> !open.containsKey(partition.id()));
        attempt(touched, OpenPartition::endPut);
        maintainPartitions(records.isEmpty());
    }

    private @Nullable OpenPartition partitionOf(SinkRecord record) {
        TopicPartition id = new TopicPartition(record.originalTopic(), record.originalKafkaPartition());
        OpenPartition partition = open.get(id);
        if (partition == null && !retries.isWaiting(id) && !unannounced.contains(id)) {
            if (!context.assignment().contains(id)) {
                throw new ConnectException(
                        "A record of " + id + " arrived, but that partition is not assigned to this task. "
                                + "A transform must make its result with newRecord,"
                                + " which keeps the original topic and partition.");
            }
            unannounced.add(id);
        }
        retries.release(id);
        boolean first = !nextOffsets.containsKey(id);
        nextOffsets.merge(id, record.originalKafkaOffset(), Math::min);
        if (first && partition != null && unannounced.contains(id)) {
            // The runtime commits nothing for it until there has been a seek.
            attempt(List.of(partition), placed -> placed.tracker().followIfUnplaced(record.originalKafkaOffset()));
            return open.get(id);
        }
        return partition;
    }

    /** Runs after a put's records, so that the seeks that it asks for apply to all records still to come. */
    private void maintainPartitions(boolean idle) {
        long now = clock.millis();
        boolean ticked = tick.resetIfExpired(now);
        if (ticked) {
            attempt(List.copyOf(open.values()), OpenPartition::tick);
            rejoinBuckets();
            // A wake-up during a rebalance, as from pausing the connector, makes the runtime skip its call to open.
            context.assignment().stream().filter(this::isUnknown).forEach(unannounced::add);
        }
        for (TopicPartition id : List.copyOf(retries.held())) {
            Long groupOffset = nextOffsets.get(id);
            if (groupOffset != null) {
                attempt(ifOpen(id), partition -> partition.follow(groupOffset));
                retries.release(id);
            }
        }
        openNew(unannounced.stream().filter(this::isUnknown).toList());
        openAll(retries.due(now));
        retries.pauseWaiting();
        if (needsCommit(idle || ticked)) {
            requestCommit();
        }
    }

    /** Opens again the partitions that have found their catalogs to be ahead of them, or on another generation. */
    private void rejoinBuckets() {
        List<TopicPartition> apart = open.values().stream()
                .filter(partition -> partition
                        .archive()
                        .bucket()
                        .filter(PartitionBucket::needsJoin)
                        .isPresent())
                .map(OpenPartition::id)
                .toList();
        apart.forEach(this::release);
        openAll(apart);
    }

    private boolean isUnknown(TopicPartition id) {
        return !open.containsKey(id) && !retries.isWaiting(id);
    }

    private boolean needsCommit(boolean idle) {
        boolean rewound = busy.stream().anyMatch(OpenPartition::isRewound);
        // A filter may hold back all that a check reads, and then only a commit shows how far it has come.
        boolean needsPosition = rules.transformed()
                && (rewound
                        || (idle
                                && busy.stream()
                                        .anyMatch(partition ->
                                                partition.tracker().state().isChecking())));
        return needsPosition || !retries.held().isEmpty() || (commitWithheld && !rewound);
    }

    private void requestCommit() {
        commitRequested = true;
        context.requestCommit();
    }

    /** Fsyncs the partitions together, and returns the offsets that may then be committed. */
    Map<TopicPartition, OffsetAndMetadata> commit(Map<TopicPartition, OffsetAndMetadata> delivered) {
        boolean placed = false;
        for (Map.Entry<TopicPartition, OffsetAndMetadata> entry : delivered.entrySet()) {
            long offset = entry.getValue().offset();
            if (retries.held().contains(entry.getKey())) {
                nextOffsets.put(entry.getKey(), offset);
                placed = true;
            }
            attempt(ifOpen(entry.getKey()), partition -> partition.startSync(offset));
        }
        // With a commit the runtime sends what was last sought in every other partition, and the next owner starts
        // there.
        commitWithheld = rules.fromGroup() && busy.stream().anyMatch(OpenPartition::isRewound);
        Map<TopicPartition, OffsetAndMetadata> durable = new HashMap<>();
        delivered.forEach((id, limit) -> attempt(
                ifOpen(id), partition -> sync(partition, limit.offset()).ifPresent(next -> durable.put(id, next))));
        if (placed || !busy.isEmpty()) {
            // What is left to do waits for the next put.
            context.timeout(1);
        }
        commitRequested = false;
        return durable;
    }

    private Optional<OffsetAndMetadata> sync(OpenPartition partition, long delivered) throws IOException {
        OptionalLong next = partition.sync();
        if (next.isEmpty()) {
            return Optional.empty();
        }
        retries.synced(partition.id());
        nextOffsets.put(partition.id(), next.getAsLong());
        if (commitWithheld) {
            return Optional.empty();
        }
        // The runtime takes an offset that was sought for committed, and sends it only if its metadata differs.
        String metadata = partition.tracker().committing() ? "new generation" : "";
        // A check may request a commit, so such a commit must not start checks in turn.
        if (!commitRequested) {
            partition.tracker().checkJumps();
        }
        return Optional.of(new OffsetAndMetadata(Math.min(next.getAsLong(), delivered), metadata));
    }

    private List<OpenPartition> ifOpen(TopicPartition id) {
        OpenPartition partition = open.get(id);
        return partition == null ? List.of() : List.of(partition);
    }

    /** Closes partitions. The runtime may name some that are gone already. */
    void remove(Collection<TopicPartition> ids) {
        for (TopicPartition id : ids) {
            release(id);
            retries.revoked(id);
            metrics.revoked(id);
            nextOffsets.remove(id);
            unannounced.remove(id);
        }
    }

    void close() {
        remove(List.copyOf(open.keySet()));
        metrics.close();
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
                if (partition.isBusy()) {
                    busy.add(partition);
                } else {
                    busy.remove(partition);
                }
            } catch (IOException | BackspoolException e) {
                onFailure(partition.id(), e);
            }
        }
    }

    /** Pauses the partition for a retry if the disk or a lock is in the way. Anything else fails the task. */
    private void onFailure(TopicPartition id, Exception cause) {
        if (!(cause instanceof IOException || cause instanceof LockedException)) {
            throw new ConnectException("Cannot archive " + id + ". " + cause.getMessage(), cause);
        }
        release(id);
        if (cause instanceof IOException) {
            // A paused partition has no writer to clean through, and a full disk needs the room.
            store.cleanPaused(id.topic(), id.partition());
        }
        metrics.of(id).paused();
        long delay = retries.schedule(id, clock.millis());
        LOG.warn("{} is paused, and will be tried again in {} ms: {}", id, delay, cause.toString());
    }

    private void release(TopicPartition id) {
        OpenPartition partition = open.remove(id);
        if (partition != null) {
            busy.remove(partition);
            try {
                partition.close();
            } catch (IOException | RuntimeException e) {
                LOG.warn("{} did not close cleanly. Its next writer will fetch again what was not synced", id, e);
            }
        }
    }

    private interface Step {
        void apply(OpenPartition partition) throws IOException;
    }
}
