package io.backspool.connect.internal;

import static org.apache.kafka.common.record.TimestampType.CREATE_TIME;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.connect.internal.SimulatedPartition.Entry;
import io.backspool.connect.internal.SimulatedPartition.Kind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.metrics.PluginMetrics;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.apache.kafka.connect.sink.SinkTaskContext;

/**
 * One life of a task in a simulated worker, which calls it as Connect's WorkerSinkTask does:
 *
 * <ul>
 *   <li>A commit comes before the seeks that the last put asked for, and those come before the poll.
 *   <li>preCommit is shown the offset after the last fetched record, filtered or not, or else the one that was sought.
 *   <li>If the task returns any offset, the last sought or committed one of every other partition is committed too.
 *   <li>Nothing is committed if all offsets and their metadata equal those last sought or committed.
 *   <li>A wake-up can make the runtime skip open. It then knows no offset, and does not call close either.
 *   <li>The consumer resets to the earliest offset. It notices a truncation only if it has fetched since its last seek.
 * </ul>
 */
final class SimulatedWorker implements SinkTaskContext {
    static final int MAX_POLL = 6;

    /** What the consumer knows of an assigned partition. */
    private static final class Fetcher {
        final SimulatedPartition source;
        long position;
        boolean hasEpoch;

        Fetcher(SimulatedPartition source) {
            this.source = source;
            position = source.committed < 0 ? source.start : source.committed;
        }
    }

    /** Hears what the task cannot. */
    interface Observer {
        /** The consumer has been moved up from this position to the source's start. */
        void overtaken(SimulatedPartition source, long position);

        void sought(SimulatedPartition source);

        void fetched(SimulatedPartition source, Entry entry);

        void shown(SimulatedPartition source, long offset);
    }

    private final SinkTask task;
    private final Random random;
    private final BooleanSupplier alive;
    private final Observer observer;
    private final Map<TopicPartition, Fetcher> assigned = new LinkedHashMap<>();
    private final Map<TopicPartition, Long> current = new HashMap<>();
    private final Map<TopicPartition, OffsetAndMetadata> lastCommitted = new HashMap<>();
    private final Map<TopicPartition, Long> seeks = new HashMap<>();
    private final Set<TopicPartition> paused = new HashSet<>();
    private boolean commitRequested;

    SimulatedWorker(SinkTask task, Random random, BooleanSupplier alive, Observer observer) {
        this.task = task;
        this.random = random;
        this.alive = alive;
        this.observer = observer;
        task.initialize(this);
    }

    void assign(Collection<SimulatedPartition> sources, boolean wokenUp) {
        sources.forEach(source -> assigned.put(source.id, new Fetcher(source)));
        if (!wokenUp) {
            assigned.forEach((id, fetcher) -> {
                current.put(id, fetcher.position);
                lastCommitted.put(id, new OffsetAndMetadata(fetcher.position));
            });
            paused.retainAll(assigned.keySet());
            task.open(List.copyOf(assigned.keySet()));
            rewind();
        }
    }

    /** An eager rebalance takes all partitions away. */
    void revoke() {
        rewind();
        commit(true);
        lastCommitted.clear();
        assigned.clear();
    }

    /** Commits if that is due or was requested, and polls. A paused connector's task is given no records. */
    void iterate(boolean commitDue, boolean connectorPaused) {
        if (commitDue || commitRequested) {
            commit(false);
            commitRequested = false;
        }
        rewind();
        List<SinkRecord> records = new ArrayList<>();
        Map<TopicPartition, Long> fetched = new HashMap<>();
        for (Fetcher fetcher : assigned.values()) {
            if (!connectorPaused && !paused.contains(fetcher.source.id) && random.nextInt(5) > 0) {
                for (Entry entry : fetch(fetcher)) {
                    observer.fetched(fetcher.source, entry);
                    fetched.put(fetcher.source.id, entry.offset() + 1);
                    if (entry.kind() != Kind.FILTERED) {
                        records.add(convert(fetcher.source.id, entry));
                    }
                }
            }
        }
        task.put(records);
        current.putAll(fetched);
    }

    void truncated(SimulatedPartition source) {
        Fetcher fetcher = assigned.get(source.id);
        if (fetcher.hasEpoch) {
            fetcher.position = Math.min(fetcher.position, source.end);
        }
    }

    private List<Entry> fetch(Fetcher fetcher) {
        SimulatedPartition source = fetcher.source;
        if (fetcher.position < source.start) {
            observer.overtaken(source, fetcher.position);
        }
        if (fetcher.position < source.start || fetcher.position > source.end) {
            fetcher.position = source.start;
        }
        int limit = 1 + random.nextInt(MAX_POLL);
        List<Entry> entries = source.log.tailMap(fetcher.position).values().stream()
                .limit(limit)
                .toList();
        fetcher.position =
                entries.size() < limit ? source.end : entries.get(limit - 1).offset() + 1;
        fetcher.hasEpoch |= !entries.isEmpty();
        return entries;
    }

    private static SinkRecord convert(TopicPartition id, Entry entry) {
        Object value = entry.kind() == Kind.REJECTED ? "text" : new byte[] {(byte) entry.id()};
        return new SinkRecord(
                id.topic(), id.partition(), null, null, null, value, entry.offset(), entry.id(), CREATE_TIME);
    }

    private void rewind() {
        seeks.forEach((id, offset) -> {
            assertThat(assigned).as("the partitions that may be sought in").containsKey(id);
            assigned.get(id).position = offset;
            assigned.get(id).hasEpoch = false;
            observer.sought(assigned.get(id).source);
            current.put(id, offset);
            lastCommitted.put(id, new OffsetAndMetadata(offset));
        });
        seeks.clear();
    }

    private void commit(boolean closing) {
        Map<TopicPartition, OffsetAndMetadata> shown = new HashMap<>();
        current.forEach((id, offset) -> {
            if (assigned.containsKey(id)) {
                shown.put(id, new OffsetAndMetadata(offset));
                observer.shown(assigned.get(id).source, offset);
            }
        });
        if (shown.isEmpty()) {
            return;
        }
        Map<TopicPartition, OffsetAndMetadata> provided = task.preCommit(new HashMap<>(shown));
        if (closing) {
            task.close(List.copyOf(assigned.keySet()));
        }
        Map<TopicPartition, OffsetAndMetadata> before = Map.copyOf(lastCommitted);
        provided.forEach((id, offset) -> {
            assertThat(offset.offset()).isLessThanOrEqualTo(shown.get(id).offset());
            lastCommitted.replace(id, offset);
        });
        if (!lastCommitted.equals(before) && alive.getAsBoolean()) {
            lastCommitted.forEach((id, offset) -> assigned.get(id).source.committed = offset.offset());
        }
    }

    @Override
    public Map<String, String> configs() {
        throw new UnsupportedOperationException();
    }

    @Override
    public PluginMetrics pluginMetrics() {
        throw new UnsupportedOperationException();
    }

    @Override
    public void offset(Map<TopicPartition, Long> offsets) {
        seeks.putAll(offsets);
    }

    @Override
    public void offset(TopicPartition id, long offset) {
        seeks.put(id, offset);
    }

    @Override
    public void timeout(long millis) {}

    @Override
    public Set<TopicPartition> assignment() {
        return new HashSet<>(assigned.keySet());
    }

    @Override
    public void pause(TopicPartition... ids) {
        assertThat(assigned).containsKeys(ids);
        paused.addAll(List.of(ids));
    }

    @Override
    public void resume(TopicPartition... ids) {
        assertThat(assigned).containsKeys(ids);
        List.of(ids).forEach(paused::remove);
    }

    @Override
    public void requestCommit() {
        commitRequested = true;
    }

    /** A dead letter queue that loses everything. */
    @Override
    public ErrantRecordReporter errantRecordReporter() {
        return (record, error) -> CompletableFuture.completedFuture(null);
    }
}
