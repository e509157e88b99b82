package io.backspool.restore;

import static io.backspool.clusterstate.internal.ClusterConnection.failureOf;
import static io.backspool.text.internal.HumanFormat.number;
import static java.util.Objects.requireNonNull;

import io.backspool.clusterstate.internal.ClusterConnection;
import io.backspool.clusterstate.internal.OffsetsProbe;
import io.backspool.restore.RollbackRefusal.Reason;
import io.backspool.restore.RollbackScan.Hole;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The topic of a rollback, up to where it ended when it was looked up. Reading it throws Kafka's exceptions. */
final class RollbackTopic implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration READ_PATIENCE = Duration.ofSeconds(60);

    /** A transaction's markers follow a moment after its producer is told that it has ended. */
    private static final Duration MARKER_PATIENCE = Duration.ofSeconds(1);

    /**
     * A broker always sends one batch. This much more lets no batch with records follow a marker, which has 78 bytes,
     * but does let a marker follow a batch that the cleaner has emptied, which has 61 and must not pass for a marker.
     */
    private static final int ONE_BATCH_BYTES = 61 + 78;

    private final ClusterConnection connection;
    private final TargetTopic target;
    private final Optional<String> id;
    private @Nullable Consumer<byte[], byte[]> committed;
    private @Nullable Consumer<byte[], byte[]> batches;
    private @Nullable Boolean transactional;

    private RollbackTopic(ClusterConnection connection, TargetTopic target, Optional<String> id) {
        this.connection = connection;
        this.target = target;
        this.id = id;
    }

    /** Looks a topic up, and refuses one that is missing, is not compacted, or has an open transaction. */
    static RollbackTopic find(ClusterConnection connection, TargetCluster cluster, String name) throws IOException {
        TargetTopic target = cluster.existing(Set.of(name)).get(name);
        if (target == null) {
            throw new RollbackRefusedException(Reason.NO_TOPIC, "The cluster has no topic '" + name + "'.");
        }
        TopicDescription description = connection.await(
                "look up the topic '" + name + "'",
                requireNonNull(connection
                        .admin()
                        .describeTopics(Set.of(name))
                        .topicNameValues()
                        .get(name)));
        if (description.isInternal() || !target.cleansBy("compact")) {
            throw new RollbackRefusedException(
                    Reason.NOT_COMPACTED,
                    description.isInternal()
                            ? "Only Kafka itself writes to " + name + "."
                            : name + " is not compacted, so new records would not replace the bad ones.");
        }
        RollbackTopic topic = new RollbackTopic(
                connection, target, Optional.of(OffsetsProbe.idOf(description)).filter(id -> !id.isEmpty()));
        long deadline = System.nanoTime() + MARKER_PATIENCE.toNanos();
        List<RollbackRefusal> open = topic.openTransactions();
        while (!open.isEmpty() && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(POLL.toNanos());
            open = topic.openTransactions();
        }
        RollbackRefusedException.throwIfAny(open);
        return topic;
    }

    private List<RollbackRefusal> openTransactions() throws IOException {
        var stable = connection.await(
                "read the topic's offsets",
                connection
                        .admin()
                        .listOffsets(
                                target.ids().collect(Collectors.toMap(each -> each, each -> OffsetSpec.latest())),
                                new ListOffsetsOptions(IsolationLevel.READ_COMMITTED))
                        .all());
        List<RollbackRefusal> open = new ArrayList<>();
        target.ids().forEach(partition -> {
            long offset = requireNonNull(stable.get(partition)).offset();
            if (offset < end(partition.partition())) {
                open.add(new RollbackRefusal(
                        Reason.OPEN_TRANSACTION,
                        partition + " has an open transaction from offset " + number(offset) + "."));
            }
        });
        return open;
    }

    TargetTopic target() {
        return target;
    }

    /** Its ID, if the cluster gives topics one. */
    Optional<String> id() {
        return id;
    }

    /** The offset that a partition's next record gets, which is 0 if there is no such partition. */
    long end(int partition) {
        return partition < target.partitions() ? target.ends().get(partition) : 0;
    }

    /** A partition's first committed record from an offset on. */
    Optional<RollbackRecord> firstFrom(int partition, long offset) {
        Iterator<RollbackRecord> records = read(new TopicPartition(target.name(), partition), offset);
        return records.hasNext() ? Optional.of(records.next()) : Optional.empty();
    }

    /** One partition is read at a time. */
    private Iterator<RollbackRecord> read(TopicPartition partition, long offset) {
        long from = Math.max(offset, target.starts().get(partition.partition()));
        long end = end(partition.partition());
        if (from >= end) {
            return Collections.emptyIterator();
        }
        committed = committed == null ? open(Map.of("isolation.level", "read_committed")) : committed;
        Consumer<byte[], byte[]> consumer = committed;
        consumer.assign(Set.of(partition));
        consumer.seek(partition, from);
        return new Iterator<>() {
            private Iterator<ConsumerRecord<byte[], byte[]>> fetched = Collections.emptyIterator();

            @Override
            public boolean hasNext() {
                while (!fetched.hasNext() && consumer.position(partition, READ_PATIENCE) < end) {
                    fetched = advance(consumer, partition).stream()
                            .filter(record -> record.offset() < end)
                            .iterator();
                }
                return fetched.hasNext();
            }

            @Override
            public RollbackRecord next() {
                return RollbackRecord.of(fetched.next());
            }
        };
    }

    private Consumer<byte[], byte[]> open(Map<String, ?> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.put("bootstrap.servers", connection.addresses());
        all.put("auto.offset.reset", "none");
        // Nothing is asked for that is not there, and a follower's cleaner may stand elsewhere than the leader's.
        all.put("fetch.max.wait.ms", 0);
        all.put("client.rack", "");
        return connection.settings().consumer(all);
    }

    /** Polls until the position moves. */
    private static List<ConsumerRecord<byte[], byte[]>> advance(
            Consumer<byte[], byte[]> consumer, TopicPartition partition) {
        long position = consumer.position(partition, READ_PATIENCE);
        long deadline = System.nanoTime() + READ_PATIENCE.toNanos();
        while (System.nanoTime() - deadline < 0) {
            List<ConsumerRecord<byte[], byte[]>> records = consumer.poll(POLL).records(partition);
            if (consumer.position(partition, READ_PATIENCE) > position) {
                return records;
            }
        }
        throw new TimeoutException("No broker serves the records of " + partition + ".");
    }

    RollbackScan.Source partition(TopicPartition partition) {
        return new RollbackScan.Source() {
            @Override
            public long startOffset() {
                return target.starts().get(partition.partition());
            }

            @Override
            public Iterator<RollbackRecord> records() {
                return read(partition, 0);
            }

            @Override
            public boolean isTransactional() throws IOException {
                transactional = transactional == null ? endsInMarker() || hasTransactionalProducer() : transactional;
                return transactional;
            }

            @Override
            public boolean fills(Hole hole) throws IOException {
                return isTransactional() && hasBatchesFor(partition, hole);
            }
        };
    }

    /** A broker forgets an idle producer after a day, but does not clean the end of a log. */
    private boolean endsInMarker() {
        return target.ids()
                .map(TopicPartition::partition)
                .anyMatch(number -> target.held(number) > 0
                        && firstFrom(number, end(number) - 1).isEmpty());
    }

    /** A cluster that cannot tell has none. */
    private boolean hasTransactionalProducer() throws IOException {
        var answer = connection.admin().describeProducers(target.ids().toList()).all();
        return failureOf(answer) == null
                && connection.await("list the topic's producers", answer).values().stream()
                        .flatMap(partition -> partition.activeProducers().stream())
                        .anyMatch(producer -> producer.coordinatorEpoch().isPresent());
    }

    /**
     * A consumer never sees a marker. But given a batch at a time, its position shows where each batch ends, and a marker
     * is a batch of one offset with no record. The walk starts just before the hole, so that the compacted end of a
     * longer batch does not pass for one.
     */
    private boolean hasBatchesFor(TopicPartition partition, Hole hole) {
        batches = batches != null
                ? batches
                : open(Map.of(
                        "isolation.level",
                        "read_uncommitted",
                        "max.partition.fetch.bytes",
                        ONE_BATCH_BYTES,
                        "max.poll.records",
                        Integer.MAX_VALUE));
        long offset = Math.max(hole.from() - 1, target.starts().get(partition.partition()));
        batches.assign(Set.of(partition));
        batches.seek(partition, offset);
        while (offset < hole.to()) {
            int records = advance(batches, partition).size();
            long offsets = batches.position(partition, READ_PATIENCE) - offset;
            if (records != offsets && !(offsets == 1 && offset >= hole.from())) {
                return false;
            }
            offset += offsets;
        }
        return true;
    }

    @Override
    public void close() {
        Stream.of(committed, batches)
                .filter(Objects::nonNull)
                .forEach(consumer -> consumer.close(CloseOptions.timeout(Duration.ZERO)));
    }
}
