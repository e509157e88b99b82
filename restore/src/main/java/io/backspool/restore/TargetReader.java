package io.backspool.restore;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Reads what the targets of a restore hold, with no consumer group. It throws Kafka's exceptions, and a {@link
 * TimeoutException} when a step outlasts its patience.
 */
final class TargetReader implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(50);
    private static final Duration LONGEST_PROBE = Duration.ofSeconds(1);
    private static final long MAX_SLACK = 1L << 40;

    private final Consumer<byte[], byte[]> consumer;
    private final Duration patience;

    @FunctionalInterface
    interface Visitor {
        void visit(long offset, SentRecordHash stored);
    }

    TargetReader(TargetCluster cluster, Duration patience) {
        this.patience = patience;
        // It leaves time to try another broker.
        long requestMillis = Math.min(
                patience.toMillis() / 2,
                cluster.settings().number("request.timeout.ms").orElse(Long.MAX_VALUE));
        consumer = cluster.settings()
                .consumer(Map.of(
                        "bootstrap.servers", cluster.addresses(),
                        "request.timeout.ms", (int) requestMillis,
                        "auto.offset.reset", "none",
                        "isolation.level", "read_uncommitted",
                        // Only a leader knows where its log ends.
                        "client.rack", ""));
    }

    /** The leader of each of these partitions that has one. */
    Map<TopicPartition, Node> leaders(Collection<TopicPartition> partitions) {
        return leaders(partitions, topic -> consumer.partitionsFor(topic, patience));
    }

    /** The same, as another client sees them. */
    static Map<TopicPartition, Node> leaders(
            Collection<TopicPartition> partitions, Function<String, List<PartitionInfo>> lookup) {
        Map<TopicPartition, Node> leaders = new HashMap<>();
        partitions.stream()
                .map(TopicPartition::topic)
                .distinct()
                .flatMap(topic -> lookup.apply(topic).stream())
                .filter(info -> info.leader() != null && !info.leader().isEmpty())
                .forEach(info -> leaders.put(new TopicPartition(info.topic(), info.partition()), info.leader()));
        leaders.keySet().retainAll(new HashSet<>(partitions));
        return leaders;
    }

    /**
     * The end of each partition, once everything that its leader had stored by this call lies before it.
     *
     * <p>The end that a broker reports leaves out what its followers have yet to copy. But it refuses a fetch only if
     * that is beyond all that it has stored, which gives a bound to wait for. Where others keep writing, a fetch just
     * past the end is never refused, so the probe moves further out until one is.
     */
    Map<TopicPartition, Long> replicatedEnds(Collection<TopicPartition> partitions) {
        Map<TopicPartition, Long> replicated = new HashMap<>();
        Map<TopicPartition, Long> bounds = new HashMap<>();
        Map<TopicPartition, Long> slacks = new HashMap<>();
        partitions.forEach(partition -> slacks.put(partition, 0L));
        long deadline = System.nanoTime() + patience.toNanos();
        while (!slacks.isEmpty()) {
            if (System.nanoTime() - deadline > 0) {
                throw new TimeoutException(
                        "The replicas of " + slacks.keySet().iterator().next() + " lag behind its leader.");
            }
            consumer.assign(Set.copyOf(slacks.keySet()));
            Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment(), patience);
            ends.forEach((partition, end) -> consumer.seek(partition, end + requireNonNull(slacks.get(partition)) + 1));
            Map<TopicPartition, Long> refused = probe();
            refused.forEach((partition, offset) -> bounds.merge(partition, offset - 1, Math::min));
            slacks.replaceAll(
                    (partition, slack) -> refused.containsKey(partition) ? 0 : Math.min(MAX_SLACK, 256 * (slack + 1)));
            ends.forEach((partition, end) -> {
                if (end >= bounds.getOrDefault(partition, Long.MAX_VALUE)) {
                    replicated.put(partition, end);
                    slacks.remove(partition);
                }
            });
        }
        return replicated;
    }

    /** The positions at which a fetch is refused. */
    private Map<TopicPartition, Long> probe() {
        Map<TopicPartition, Long> refused = new HashMap<>();
        consumer.resume(consumer.paused());
        long deadline = System.nanoTime() + Math.min(patience.toNanos() / 8, LONGEST_PROBE.toNanos());
        while (refused.size() < consumer.assignment().size() && System.nanoTime() - deadline < 0) {
            try {
                consumer.pause(consumer.poll(POLL).partitions());
            } catch (OffsetOutOfRangeException e) {
                refused.putAll(e.offsetOutOfRangePartitions());
                consumer.pause(e.partitions());
            }
        }
        return refused;
    }

    /** The last record of each partition that has any. One that ends in a transaction's marker has none. */
    Map<TopicPartition, SentRecordHash> lastRecords(Collection<TargetTopic> targets) {
        Map<TopicPartition, SentRecordHash> found = new HashMap<>();
        Map<TopicPartition, Long> ends = new HashMap<>();
        targets.forEach(target -> target.ids()
                .filter(id -> target.held(id.partition()) > 0)
                .forEach(id -> ends.put(id, target.ends().get(id.partition()))));
        consumer.assign(ends.keySet());
        ends.forEach((id, end) -> consumer.seek(id, end - 1));
        while (!ends.isEmpty()) {
            try {
                readUpTo(ends, (id, record) -> found.put(id, SentRecordHash.of(record)));
            } catch (OffsetOutOfRangeException e) {
                ends.keySet().removeAll(e.partitions());
                consumer.assign(ends.keySet());
            }
        }
        return found;
    }

    /** Shows the records from one offset up to another, and returns false if the log no longer has that range. */
    boolean read(TopicPartition partition, long from, long to, Visitor visitor) {
        consumer.assign(Set.of(partition));
        consumer.seek(partition, from);
        try {
            readUpTo(
                    new HashMap<>(Map.of(partition, to)),
                    (id, record) -> visitor.visit(record.offset(), SentRecordHash.of(record)));
            return true;
        } catch (OffsetOutOfRangeException e) {
            return false;
        }
    }

    /** Reads the assigned partitions from their positions, and removes each from the map at its end. */
    private void readUpTo(
            Map<TopicPartition, Long> ends, BiConsumer<TopicPartition, ConsumerRecord<byte[], byte[]>> visitor) {
        consumer.resume(consumer.paused());
        long deadline = System.nanoTime() + patience.toNanos();
        while (true) {
            ends.entrySet().removeIf(end -> consumer.position(end.getKey(), patience) >= end.getValue());
            if (ends.isEmpty()) {
                return;
            }
            if (System.nanoTime() - deadline > 0) {
                throw new TimeoutException("No broker serves the records of "
                        + ends.keySet().iterator().next() + ".");
            }
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                TopicPartition id = new TopicPartition(record.topic(), record.partition());
                if (record.offset() < ends.getOrDefault(id, 0L)) {
                    deadline = System.nanoTime() + patience.toNanos();
                    visitor.accept(id, record);
                }
            }
        }
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
