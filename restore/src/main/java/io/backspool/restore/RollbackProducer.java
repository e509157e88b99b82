package io.backspool.restore;

import static java.util.Objects.requireNonNull;

import io.backspool.clusterstate.internal.ClusterConnection;
import io.backspool.model.BackspoolException;
import io.backspool.restore.RollbackPlan.Outcome;
import io.backspool.restore.RollbackRefusal.Reason;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import org.apache.kafka.common.KafkaException;

/** Sends a rollback's records, and looks for other writers before and after. */
final class RollbackProducer {
    private final ClusterConnection connection;
    private final TargetCluster cluster;
    private final RollbackTopic planned;
    private final String name;
    private final InstantSource clock;
    private long sent;

    RollbackProducer(ClusterConnection connection, TargetCluster cluster, RollbackTopic planned, InstantSource clock) {
        this.connection = connection;
        this.cluster = cluster;
        this.planned = planned;
        this.clock = clock;
        name = planned.target().name();
    }

    static IOException cannotRead(ClusterConnection connection, String topic, KafkaException cause) {
        return new IOException(
                "Cannot read " + topic + ": " + connection.settings().explain(cause) + " Nothing was sent.");
    }

    Outcome run(RollbackChanges changes, LongConsumer progress) throws IOException {
        TargetTopic target = checkUnchanged();
        Map<Integer, PartitionProgress> partitions = new TreeMap<>();
        for (int number : changes.partitions()) {
            partitions.put(number, new PartitionProgress(target, number));
        }
        if (partitions.isEmpty()) {
            return new Outcome(0, Optional.empty(), List.of());
        }
        ProducerSettings settings = new ProducerSettings(
                cluster.settings(), new ProducerSettings.TopicLoad(target, partitions.size(), changes.largestRecord()));
        try (RecoveringProducer producer =
                new RecoveringProducer(cluster, settings, List.copyOf(partitions.values()))) {
            String failure;
            try {
                producer.start();
                changes.drain(name, clock::millis, (record, bytes) -> {
                    producer.send(requireNonNull(partitions.get(record.partition())), record, bytes);
                    progress.accept(++sent);
                });
                producer.finish();
                return new Outcome(sent, Optional.empty(), writtenByOthers(target, partitions));
            } catch (IOException | BackspoolException e) {
                failure = String.valueOf(e.getMessage());
            } catch (KafkaException | IllegalStateException e) {
                failure = cluster.settings().explain(e);
            }
            failure = Thread.interrupted() ? "The rollback was interrupted." : failure;
            producer.stop();
            return new Outcome(
                    partitions.values().stream()
                            .mapToLong(PartitionProgress::stored)
                            .sum(),
                    Optional.of(failure),
                    List.of());
        }
    }

    /** The topic as it is now, which may have gained only markers and aborted records. */
    private TargetTopic checkUnchanged() throws IOException {
        try (RollbackTopic now = RollbackTopic.find(connection, cluster, name)) {
            if (!now.id().equals(planned.id())
                    || planned.target().ids().anyMatch(id -> now.end(id.partition()) < planned.end(id.partition()))) {
                throw new RollbackRefusedException(
                        Reason.OTHER_TOPIC, name + " has been recreated or truncated since the plan was made.");
            }
            RollbackRefusedException.throwIfAny(now.target()
                    .ids()
                    .filter(id -> now.firstFrom(id.partition(), planned.end(id.partition()))
                            .isPresent())
                    .map(id -> new RollbackRefusal(
                            Reason.CONCURRENT_WRITER,
                            id + " has been written to since the plan was made, so the plan is behind the topic."))
                    .toList());
            return now.target();
        } catch (KafkaException e) {
            throw cannotRead(connection, name, e);
        }
    }

    private List<Integer> writtenByOthers(TargetTopic before, Map<Integer, PartitionProgress> partitions)
            throws IOException {
        TargetTopic after = cluster.existing(Set.of(name)).get(name);
        if (after == null) {
            throw new IOException(name + " was deleted during the rollback.");
        }
        return after.ids()
                .map(id -> id.partition())
                .filter(number -> {
                    PartitionProgress own = partitions.get(number);
                    long start = number < before.partitions() ? before.ends().get(number) : 0;
                    return after.ends().get(number) > start + (own == null ? 0 : own.stored());
                })
                .toList();
    }
}
