package io.backspool.connect;

import static java.util.Comparator.comparingInt;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.Archive;
import io.backspool.Bucket;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.cluster.Broker;
import io.backspool.cluster.S3Endpoint;
import io.backspool.cluster.S3Identity;
import io.backspool.cluster.Worker;
import io.backspool.clusterstate.internal.Snapshot;
import io.backspool.clusterstate.internal.SnapshotHistory;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Note;
import io.backspool.model.Order;
import io.backspool.model.PartitionSummary;
import io.backspool.model.Verification;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Three workers with a store each make one archive in a bucket, whatever happens to them under a steady producer.
 *
 * <p>Kafka only ever loses records that the bucket has, both when the topic is trimmed and when it is deleted. So
 * nothing that a consumer has read may be missing.
 */
@DisabledOnOs(OS.WINDOWS)
@ExtendWith(SharedCluster.Resolver.class)
class BucketScaleOutIT {
    private static final String NAME = "fleet";
    private static final int PARTITIONS = 6;
    private static final int WORKERS = 3;
    private static final boolean FULL = Boolean.getBoolean("backspool.full");

    private final SharedCluster shared;
    private final Broker broker;
    private final ArchivedTopic topic;
    private final WorkerFleet fleet;
    private final String url;
    private final Map<String, String> settings;
    private final Orders orders = new Orders(NAME, PARTITIONS);
    private final Random random = new Random(Long.getLong("backspool.seed", 1));

    /** The topic's lives, whose places here are their generations. */
    private final List<Life> lives = new ArrayList<>();

    private SteadyProducer producer;
    private int tasks = WORKERS;

    private enum Fault {
        KILL,
        REBALANCE,
        FREEZE,
        STRIP_ONE,
        STRIP_ALL
    }

    /** One life of the topic, and what a consumer has read of it, by partition and offset. */
    private record Life(String topicId, NavigableSet<ArchivedRecord> consumed) {}

    BucketScaleOutIT(SharedCluster shared) throws IOException {
        this.shared = shared;
        broker = shared.cluster().broker();
        topic = new ArchivedTopic(shared, NAME, PARTITIONS, Map.of());
        fleet = new WorkerFleet(shared, NAME);
        url = shared.s3().judgesRaces()
                ? shared.s3().createBucket(NAME) + "/kafka"
                : Files.createDirectory(shared.dir().resolve("fleet-bucket"))
                        .toUri()
                        .toString();
        settings = ExampleSettings.of(NAME, NAME, WorkerFleet.STORE);
        settings.putAll(Map.of(
                "remote.url", url,
                "remote.upload.interval.ms", "700",
                "segment.bytes", "8192",
                "local.retention.bytes", "8192",
                "retention.check.interval.ms", "700",
                "source.check.interval.ms", "2000",
                "source.admin.bootstrap.servers", broker.bootstrapServers(),
                "snapshot.interval.ms", "1000"));
    }

    @Test
    void bucketAloneHoldsBothLivesOfATopicAfterWorkersAreKilledFrozenAndStripped() throws Exception {
        try (S3Endpoint.Scope ignored = shared.s3().useInThisJvm(S3Identity.READER);
                fleet) {
            for (int i = 0; i < WORKERS; i++) {
                fleet.addWorker();
            }
            fleet.run(settings, tasks);
            fleet.awaitBalanced();
            startLife();
            try {
                fleet.await("every store has shed records", this::everyStoreHasShedRecords);
                suffer(Fault.KILL, Fault.FREEZE);
                recreateTopicBehindAFrozenWorker();
                suffer(Fault.REBALANCE, Fault.STRIP_ONE);
            } finally {
                producer.stop();
            }
            awaitAllUploaded();
            for (Worker worker : fleet.workers()) {
                fleet.strip(worker);
            }
            assertBucket();
        }
    }

    private void startLife() throws Exception {
        String id = Objects.requireNonNull(broker.admin()
                        .describeTopics(List.of(NAME))
                        .allTopicNames()
                        .get()
                        .get(NAME))
                .topicId()
                .toString();
        lives.add(new Life(
                id, new TreeSet<>(comparingInt(ArchivedRecord::partition).thenComparingLong(ArchivedRecord::offset))));
        producer = new SteadyProducer(broker, orders);
    }

    /** No partition has moved yet, so a store that starts after offset 0 has deleted records. */
    private boolean everyStoreHasShedRecords() throws IOException {
        for (Worker worker : fleet.workers()) {
            try (Archive store = Archive.open(WorkerFleet.store(worker))) {
                if (store.partitions().stream().noneMatch(it -> it.firstOffset().orElse(0) > 0)) {
                    return false;
                }
            }
        }
        return true;
    }

    /** The full test goes on with every fault twice, in a random order. */
    private void suffer(Fault... first) throws Exception {
        List<Fault> faults = new ArrayList<>(List.of(first));
        for (int round = 0; FULL && round < 2; round++) {
            List<Fault> all = new ArrayList<>(List.of(Fault.values()));
            Collections.shuffle(all, random);
            faults.addAll(all);
        }
        for (Fault fault : faults) {
            inflict(fault, anyWorker());
            awaitProgress();
        }
    }

    private Worker anyWorker() {
        return fleet.workers().get(random.nextInt(WORKERS));
    }

    private void inflict(Fault fault, Worker victim) throws Exception {
        switch (fault) {
            case KILL -> {
                fleet.kill(victim);
                fleet.restart(victim);
            }
            case REBALANCE -> {
                tasks = tasks == WORKERS ? WORKERS + 2 : WORKERS;
                fleet.run(settings, tasks);
            }
            case FREEZE -> {
                fleet.freeze(victim);
                awaitProgress();
                fleet.thaw(victim);
            }
            case STRIP_ONE -> strip(List.of(victim));
            case STRIP_ALL -> strip(fleet.workers());
        }
    }

    /** Kafka is trimmed too, so that the new stores cannot be filled from there. */
    private void strip(List<Worker> victims) throws Exception {
        Map<TopicPartition, RecordsToDelete> starts = new HashMap<>();
        consumeAndAwaitUpload()
                .forEach((partition, last) ->
                        starts.put(new TopicPartition(NAME, partition), RecordsToDelete.beforeOffset(last / 2)));
        for (Worker victim : victims) {
            fleet.strip(victim);
        }
        broker.admin().deleteRecords(starts).all().get();
        for (Worker victim : victims) {
            fleet.restart(victim);
        }
    }

    /** The frozen worker wakes with a tail of the old life, at offsets that the new life has reached too. */
    private void recreateTopicBehindAFrozenWorker() throws Exception {
        Worker zombie = anyWorker();
        fleet.freeze(zombie);
        fleet.awaitBalanced();
        producer.stop();
        long longest = Collections.max(awaitAllUploaded().values());
        broker.deleteTopic(NAME);
        broker.createTopic(NAME, PARTITIONS);
        broker.produce(orders.next(PARTITIONS * (int) (longest + 50)));
        startLife();
        awaitProgress();
        fleet.thaw(zombie);
        awaitProgress();
    }

    /** Waits until the workers that are awake have all partitions, and the bucket has what has been sent until then. */
    private void awaitProgress() {
        fleet.awaitBalanced();
        consumeAndAwaitUpload();
    }

    /** The producer has stopped, but its last transaction may still hide records. A further record shows the end. */
    private Map<Integer, Long> awaitAllUploaded() {
        Map<Integer, Long> ends = new HashMap<>();
        broker.produce(orders.next(PARTITIONS)).forEach(sent -> ends.put(sent.partition(), sent.offset()));
        fleet.await(
                "the bucket has the whole topic", () -> consumeAndAwaitUpload().equals(ends));
        return ends;
    }

    /** Returns the last offset that the consumer has read of each partition. */
    private Map<Integer, Long> consumeAndAwaitUpload() {
        int generation = lives.size() - 1;
        NavigableSet<ArchivedRecord> consumed = lives.get(generation).consumed();
        consumed.addAll(topic.source());
        Map<Integer, Long> lasts = new HashMap<>();
        consumed.forEach(record -> lasts.put(record.partition(), record.offset()));
        fleet.await("generation " + generation + " is uploaded up to " + lasts, () -> {
            try (Archive bucket = Archive.open(Bucket.at(url).path())) {
                return bucket.partitions().stream()
                                .filter(it -> it.generation() == generation
                                        && it.lastOffset().orElse(-1) >= lasts.getOrDefault(it.partition(), -1L))
                                .count()
                        == PARTITIONS;
            }
        });
        return lasts;
    }

    private void assertBucket() throws IOException {
        try (Archive bucket = Archive.open(List.of(Bucket.at(url).path()), warning -> {})) {
            List<PartitionSummary> summaries = bucket.partitions();
            assertThat(summaries).hasSize(2 * PARTITIONS);
            for (PartitionSummary summary : summaries) {
                assertGeneration(bucket, summary);
            }

            Verification verification = bucket.verify();
            assertThat(verification.findings()).isEmpty();
            assertThat(verification.records())
                    .isGreaterThanOrEqualTo(lives.stream()
                            .mapToLong(life -> life.consumed().size())
                            .sum());

            SnapshotHistory history = SnapshotHistory.of(bucket);
            assertThat(history.latest().flatMap(BucketScaleOutIT::topicId))
                    .contains(lives.get(1).topicId());
            assertThat(history.newest(
                            Instant.MAX,
                            it -> topicId(it).equals(Optional.of(lives.get(0).topicId()))))
                    .isPresent();
        }
    }

    private static Optional<String> topicId(Snapshot snapshot) {
        return Optional.ofNullable(snapshot.topics().get(NAME)).map(it -> it.id());
    }

    /** A generation is its life, record for record. The old one may also have records of the new, if it doubts them. */
    private void assertGeneration(Archive bucket, PartitionSummary summary) throws IOException {
        String name = "partition " + summary.partition() + ", generation " + summary.generation();
        List<ArchivedRecord> expected = consumed(summary.generation(), summary.partition());
        List<ArchivedRecord> found;
        try (Replay replay = bucket.replay(Query.topics(NAME)
                .partitions(summary.partition())
                .generation(summary.generation())
                .order(Order.OFFSET))) {
            found = replay.stream().map(BucketScaleOutIT::withoutGeneration).toList();
        }

        assertThat(summary.topicId())
                .as(name)
                .contains(lives.get(summary.generation()).topicId());
        Set<ArchivedRecord> own = new HashSet<>(expected);
        assertThat(found.stream().filter(own::contains)).as(name).containsExactlyElementsOf(expected);
        assertThat(found.stream().map(ArchivedRecord::offset))
                .as(name)
                .isSorted()
                .doesNotHaveDuplicates();
        assertThat(found.stream().filter(record -> !own.contains(record)))
                .as(name)
                .isSubsetOf(consumed(1, summary.partition()))
                .allMatch(record -> summary.notes().stream().anyMatch(note -> doubts(note, record)));
        assertThat(summary.notes())
                .as(name)
                .allMatch(note -> summary.generation() == 0 && isLeftByDeletion(note, expected));
    }

    private static boolean doubts(Note note, ArchivedRecord record) {
        return note.kind() == Note.Kind.DOUBTFUL
                && note.firstOffset() <= record.offset()
                && record.offset() <= note.lastOffset();
    }

    /** Once the topic is gone, no check can tell whether the offsets last skipped were markers and aborted records. */
    private static boolean isLeftByDeletion(Note note, List<ArchivedRecord> life) {
        return switch (note.kind()) {
            case DOUBTFUL -> true;
            case UNVERIFIED_JOIN ->
                life.stream()
                        .map(ArchivedRecord::offset)
                        .noneMatch(offset -> offset == note.firstOffset() || offset == note.lastOffset());
            case GAP -> false;
        };
    }

    private List<ArchivedRecord> consumed(int generation, int partition) {
        return lives.get(generation).consumed().stream()
                .filter(record -> record.partition() == partition)
                .toList();
    }

    /** A consumer's records have no generation. */
    private static ArchivedRecord withoutGeneration(ArchivedRecord record) {
        ArchivedRecord.Builder copy = ArchivedRecord.builder(record.topic(), record.partition())
                .offset(record.offset())
                .timestamp(record.timestamp(), record.timestampType())
                .key(record.key())
                .value(record.value());
        record.headers().forEach(header -> copy.header(header.name(), header.value()));
        return copy.build();
    }
}
