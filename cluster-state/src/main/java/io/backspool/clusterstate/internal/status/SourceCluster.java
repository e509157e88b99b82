package io.backspool.clusterstate.internal.status;

import io.backspool.clusterstate.internal.ClientSettings;
import io.backspool.clusterstate.internal.ClusterConnection;
import io.backspool.clusterstate.internal.OffsetsProbe;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** What a status check asks of the cluster. Each call covers many partitions, in a few requests to each broker. */
final class SourceCluster {
    private static final long PATIENCE_MILLIS = 30_000;
    private static final Duration POLL = Duration.ofMillis(200);

    /** A partition as the cluster has it now. The topic's ID is empty if the cluster has none. */
    record Partition(TopicPartition name, String topicId, long start, long lastStable, long highWatermark) {}

    /** Offsets from one, inclusive, to another, exclusive. */
    record Range(long from, long to) {}

    /** Is given the first records of a range: at least one, and at most what one fetch brings. */
    interface Reader {
        void read(TopicPartition partition, List<ConsumerRecord<byte[], byte[]>> records) throws IOException;
    }

    private final ClusterConnection connection;
    private final ClientSettings settings;

    SourceCluster(ClusterConnection connection) {
        this.connection = connection;
        settings = connection.settings();
    }

    Set<String> topics() throws IOException {
        return connection.await(
                "list the topics",
                connection
                        .admin()
                        .listTopics(new ListTopicsOptions().listInternal(true))
                        .names());
    }

    /** The partitions of some topics. One that has no leader is added to {@code offline} instead. */
    List<Partition> partitions(Collection<String> topics, List<TopicPartition> offline) throws IOException {
        Map<TopicPartition, String> ids = new HashMap<>();
        for (KafkaFuture<TopicDescription> answer :
                connection.admin().describeTopics(topics).topicNameValues().values()) {
            if (ClusterConnection.failureOf(answer) instanceof UnknownTopicOrPartitionException) {
                continue;
            }
            TopicDescription topic = connection.await("describe the topics", answer);
            for (TopicPartitionInfo info : topic.partitions()) {
                TopicPartition name = new TopicPartition(topic.name(), info.partition());
                if (info.leader() == null || info.leader().isEmpty()) {
                    offline.add(name);
                } else {
                    ids.put(name, OffsetsProbe.idOf(topic));
                }
            }
        }
        // In this order, none can pass the next while the topic grows.
        Map<TopicPartition, Long> starts = startOffsets(ids.keySet());
        Map<TopicPartition, Long> stable = lastStableOffsets(ids.keySet());
        Map<TopicPartition, Long> ends = offsets(ids.keySet(), OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
        List<Partition> partitions = new ArrayList<>();
        ids.forEach((name, id) -> partitions.add(new Partition(
                name, id, starts.getOrDefault(name, 0L), stable.getOrDefault(name, 0L), ends.getOrDefault(name, 0L))));
        return partitions;
    }

    Map<TopicPartition, Long> startOffsets(Set<TopicPartition> partitions) throws IOException {
        return offsets(partitions, OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED);
    }

    private Map<TopicPartition, Long> lastStableOffsets(Set<TopicPartition> partitions) throws IOException {
        return offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
    }

    private Map<TopicPartition, Long> offsets(Set<TopicPartition> partitions, OffsetSpec spec, IsolationLevel level)
            throws IOException {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        if (!partitions.isEmpty()) {
            ListOffsetsResult answer = connection
                    .admin()
                    .listOffsets(
                            partitions.stream().collect(Collectors.toMap(Function.identity(), name -> spec)),
                            new ListOffsetsOptions(level));
            connection.await("list the offsets", answer.all()).forEach((name, at) -> offsets.put(name, at.offset()));
        }
        return offsets;
    }

    /** Reads the first records of each range. The reader is not called for a range that has none. */
    void readFirst(Map<TopicPartition, Range> ranges, IsolationLevel level, Reader reader) throws IOException {
        Map<TopicPartition, Range> open = new HashMap<>(ranges);
        open.values().removeIf(range -> range.from() >= range.to());
        if (open.isEmpty()) {
            return;
        }
        try (KafkaConsumer<byte[], byte[]> consumer = settings.consumer(Map.of(
                "isolation.level",
                level.name().toLowerCase(Locale.ROOT),
                "auto.offset.reset",
                "earliest",
                "max.poll.records",
                Integer.MAX_VALUE,
                "max.partition.fetch.bytes",
                256 << 10,
                "fetch.max.bytes",
                16 << 20))) {
            consumer.assign(open.keySet());
            open.forEach((partition, range) -> consumer.seek(partition, range.from()));
            drain(consumer, open, reader);
        } catch (KafkaException e) {
            throw new IOException("Cannot read the topics: " + settings.explain(e));
        }
    }

    private void drain(KafkaConsumer<byte[], byte[]> consumer, Map<TopicPartition, Range> open, Reader reader)
            throws IOException {
        long patience = settings.number("default.api.timeout.ms").orElse(PATIENCE_MILLIS);
        long progressed = System.nanoTime();
        while (!open.isEmpty()) {
            // This drops what was fetched ahead for the partitions that are done.
            consumer.assign(open.keySet());
            ConsumerRecords<byte[], byte[]> polled = consumer.poll(POLL);
            for (Map.Entry<TopicPartition, Range> entry : Map.copyOf(open).entrySet()) {
                TopicPartition partition = entry.getKey();
                Range range = entry.getValue();
                List<ConsumerRecord<byte[], byte[]>> records = polled.records(partition).stream()
                        .filter(record -> record.offset() >= range.from() && record.offset() < range.to())
                        .toList();
                long position = records.isEmpty() ? consumer.position(partition) : range.to();
                if (!records.isEmpty()) {
                    reader.read(partition, records);
                }
                if (position > range.from()) {
                    progressed = System.nanoTime();
                    open.compute(
                            partition, (name, old) -> position < range.to() ? new Range(position, range.to()) : null);
                }
            }
            if (Duration.ofNanos(System.nanoTime() - progressed).toMillis() > patience) {
                throw new IOException(
                        "Cannot read " + open.keySet().iterator().next() + ": its broker has stopped answering.");
            }
        }
    }

    /** Of these partitions, those whose oldest open transaction no coordinator knows of, with its first offset. */
    Map<TopicPartition, Long> hangingTransactions(Set<TopicPartition> partitions) throws IOException {
        if (partitions.isEmpty()) {
            return Map.of();
        }
        // A hanging transaction usually shares its partition with live ones, so the producer must match too.
        Map<TopicPartition, Long> producers = new HashMap<>();
        connection
                .await(
                        "list the producers",
                        connection.admin().describeProducers(partitions).all())
                .forEach((name, state) -> state.activeProducers().stream()
                        .filter(producer ->
                                producer.currentTransactionStartOffset().isPresent())
                        .min(Comparator.comparingLong(producer ->
                                producer.currentTransactionStartOffset().orElseThrow()))
                        .ifPresent(oldest -> producers.put(name, oldest.producerId())));
        ListTransactionsOptions unfinished = new ListTransactionsOptions()
                .filterStates(List.of(
                        TransactionState.ONGOING, TransactionState.PREPARE_COMMIT, TransactionState.PREPARE_ABORT));
        List<String> ids =
                connection
                        .await(
                                "list the transactions",
                                connection.admin().listTransactions(unfinished).all())
                        .stream()
                        .filter(listing -> producers.containsValue(listing.producerId()))
                        .map(TransactionListing::transactionalId)
                        .toList();
        if (!ids.isEmpty()) {
            connection
                    .await(
                            "describe the transactions",
                            connection.admin().describeTransactions(ids).all())
                    .values()
                    .forEach(known ->
                            known.topicPartitions().forEach(name -> producers.remove(name, known.producerId())));
        }
        // Asked after the coordinators, so that a transaction which has ended meanwhile shows by another offset.
        return lastStableOffsets(producers.keySet());
    }
}
