package io.backspool.restore;

import static java.util.Objects.requireNonNull;

import io.backspool.clusterstate.internal.ClusterConnection;
import io.backspool.model.BadInputException;
import io.backspool.restore.PartitionProgress.Pending;
import io.backspool.text.internal.HumanFormat;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.NetworkException;
import org.apache.kafka.common.errors.NotLeaderOrFollowerException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Gets each record of a restore stored once and in order, without the brokers' producer state.
 *
 * <p>A partition has one batch in flight, so nothing overtakes a batch that fails. At the first error the producer is
 * closed. If the error may pass, the ends of the partitions are read to see which records have arrived, and a new
 * producer sends the others. Only the thread that made it may use it.
 */
final class RecoveringProducer implements AutoCloseable {
    static final int MAX_PENDING_RECORDS = 100_000;

    /** For the requests to healthy brokers that were on their way when the producer was closed. */
    private static final Duration IN_FLIGHT_WAIT = Duration.ofSeconds(1);

    private static final Duration FIRST_PATIENCE = Duration.ofSeconds(2);
    private static final Duration LEADER_CHECK = Duration.ofSeconds(3);
    private static final Duration LAST_ACKNOWLEDGEMENTS = Duration.ofSeconds(1);
    private static final long MAX_NAP_MILLIS = 100;

    private final TargetCluster cluster;
    private final ProducerSettings settings;
    private final List<PartitionProgress> partitions;
    private final Thread owner = Thread.currentThread();
    private final AtomicReference<@Nullable Failure> failure = new AtomicReference<>();
    private volatile Producer<byte[], byte[]> producer;
    private Map<TopicPartition, Node> leaders = Map.of();
    private int pendingRecords;
    private long pendingBytes;
    private boolean sendTimedOut;

    /** Null while records are being stored. */
    private @Nullable Stall stall;

    private long leadersCheckedNanos = System.nanoTime();
    private Map<PartitionProgress, Long> storedAtLeaderCheck = Map.of();

    private record Failure(TopicPartition partition, Exception cause) {}

    /** A time in which no record has been stored. */
    private static final class Stall {
        private final long startNanos = System.nanoTime();
        private long throttleMillis;
        private Duration patience = FIRST_PATIENCE;
        private @Nullable Exception lastError;

        long millis() {
            return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
        }
    }

    @FunctionalInterface
    private interface Attempt {
        void run(Duration patience) throws IOException;
    }

    RecoveringProducer(TargetCluster cluster, ProducerSettings settings, List<PartitionProgress> partitions) {
        this.cluster = cluster;
        this.settings = settings;
        this.partitions = partitions;
        producer = settings.open(cluster.settings().bootstrapServers(), FIRST_PATIENCE);
    }

    /** Finds the partitions' leaders. The topics must exist by now. */
    void start() throws IOException {
        try {
            leaders = TargetReader.leaders(ids(partitions), producer::partitionsFor);
        } catch (TimeoutException e) {
            persist(patience -> reopen(cluster.addresses(), patience));
        }
    }

    void send(PartitionProgress partition, ProducerRecord<byte[], byte[]> record, long bytes) throws IOException {
        release(partition);
        while (pendingRecords >= MAX_PENDING_RECORDS
                || (pendingRecords > 0 && pendingBytes + bytes > settings.windowBytes())) {
            await(MAX_NAP_MILLIS);
        }
        partition.add(new Pending(record, bytes));
        pendingRecords++;
        pendingBytes += bytes;
        if (!handOver(partition, record)) {
            recover();
        }
    }

    /** Lets time pass, and meanwhile looks after the records that are on their way. */
    void idle(long millis) throws IOException {
        long start = System.nanoTime();
        for (long left = millis; left > 0; left = millis - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start)) {
            if (pendingRecords > 0) {
                await(left);
            } else {
                sleep(left);
            }
        }
    }

    /** Returns once every record is stored, and none twice. */
    void finish() throws IOException {
        while (pendingRecords > 0) {
            await(MAX_NAP_MILLIS);
        }
        // The last answer can itself be a failure, which is set only after its record is counted.
        producer.close(Duration.ZERO);
        Failure last = failure.get();
        if (last != null && last.cause() instanceof IOException fatal) {
            throw fatal;
        }
        List<PartitionProgress> repeating =
                partitions.stream().filter(PartitionProgress::hasRepeated).toList();
        if (!repeating.isEmpty()) {
            persist(patience -> {
                try (TargetReader reader = new TargetReader(cluster, patience)) {
                    Map<TopicPartition, Long> ends = reader.replicatedEnds(ids(repeating));
                    for (PartitionProgress partition : repeating) {
                        partition.checkRepeats(reader, requireNonNull(ends.get(partition.id())));
                    }
                }
            });
        }
    }

    /** Gives the records that are on their way a moment to be acknowledged. No count changes afterwards. */
    void stop() {
        producer.close(LAST_ACKNOWLEDGEMENTS);
    }

    /** Returns false if the producer has failed. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the answer.
    private boolean handOver(PartitionProgress partition, ProducerRecord<byte[], byte[]> record) throws IOException {
        while (failure.get() == null) {
            sendTimedOut = false;
            try {
                producer.send(record, (answer, error) -> answered(partition, answer, error));
            } catch (KafkaException | IllegalStateException e) {
                if (failure.get() == null) {
                    throw e;
                }
                return false;
            }
            if (!sendTimedOut) {
                return true;
            }
            if (!releaseAll()) {
                watch();
            }
        }
        return false;
    }

    @SuppressWarnings("ReferenceEquality")
    private void answered(PartitionProgress partition, RecordMetadata answer, @Nullable Exception error) {
        if (error == null) {
            try {
                partition.acknowledge(answer);
            } catch (IOException e) {
                fail(partition, e);
            }
        } else if (error instanceof TimeoutException && Thread.currentThread() == owner) {
            // The buffer is full, and the producer has not taken the record.
            sendTimedOut = true;
        } else {
            fail(partition, error);
        }
    }

    /** The producer would go on with the records behind a failed one, and leave a hole. */
    private void fail(PartitionProgress partition, Exception cause) {
        Failure first = failure.getAndUpdate(earlier ->
                earlier == null || cause instanceof IOException ? new Failure(partition.id(), cause) : earlier);
        if (first == null) {
            producer.close(Duration.ZERO);
        }
    }

    private boolean release(PartitionProgress partition) {
        int before = pendingRecords;
        for (Pending stored = partition.release(); stored != null; stored = partition.release()) {
            pendingRecords--;
            pendingBytes -= stored.bytes();
            stall = null;
        }
        return pendingRecords < before;
    }

    private boolean releaseAll() {
        boolean any = false;
        for (PartitionProgress partition : partitions) {
            any |= release(partition);
        }
        return any;
    }

    /** Waits a little for records to be stored. */
    private void await(long maxMillis) throws IOException {
        if (failure.get() != null) {
            recover();
        } else if (!releaseAll()) {
            watch();
            sleep(Math.min(Math.min(maxMillis, MAX_NAP_MILLIS), 1 + stall().millis() / 16));
        }
    }

    private Stall stall() {
        if (stall == null) {
            stall = new Stall();
        }
        return stall;
    }

    private void watch() throws IOException {
        Stall present = stall();
        if (present.millis() >= MAX_NAP_MILLIS) {
            present.throttleMillis = Math.max(present.throttleMillis, throttleMillis());
            checkStall();
        }
        if (System.nanoTime() - leadersCheckedNanos > LEADER_CHECK.toNanos()) {
            checkLeaders();
            leadersCheckedNanos = System.nanoTime();
        }
    }

    /** The longest pause that a broker has lately asked for, under a quota. */
    private long throttleMillis() {
        return producer.metrics().values().stream()
                .filter(metric -> metric.metricName().name().equals("produce-throttle-time-max"))
                .mapToLong(metric -> ((Number) metric.metricValue()).longValue())
                .max()
                .orElse(0);
    }

    private void checkStall() throws IOException {
        Stall present = stall();
        if (present.millis() > settings.stallLimit().toMillis() + present.throttleMillis) {
            Exception error = present.lastError;
            boolean silent = error == null || error instanceof TimeoutException || error instanceof NetworkException;
            throw new IOException((silent ? "The cluster has stopped answering" : "The cluster is not taking records")
                    + ": none was stored in " + HumanFormat.duration(settings.stallLimit()) + "."
                    + (error == null
                            ? ""
                            : " The last error: " + cluster.settings().explain(error)));
        }
    }

    /** A frozen broker never answers. Once others lead its partitions, what it still stores no longer counts. */
    private void checkLeaders() {
        List<PartitionProgress> stuck = storedAtLeaderCheck.entrySet().stream()
                .filter(earlier -> earlier.getKey().stored() == earlier.getValue())
                .map(Map.Entry::getKey)
                .filter(PartitionProgress::isWaiting)
                .toList();
        storedAtLeaderCheck = new HashMap<>();
        partitions.stream()
                .filter(PartitionProgress::isWaiting)
                .forEach(partition -> storedAtLeaderCheck.put(partition, partition.stored()));
        if (stuck.isEmpty()) {
            return;
        }
        try (TargetReader reader = new TargetReader(cluster, stall().patience)) {
            Map<TopicPartition, Node> now = reader.leaders(ids(stuck));
            if (ids(stuck).stream().allMatch(id -> hasMoved(leaders.get(id), now.get(id)))) {
                fail(stuck.get(0), new NotLeaderOrFollowerException("Its leader is silent, and has been replaced."));
            }
        } catch (RetriableException | BadInputException e) {
            stall().patience = stall().patience.plusSeconds(1);
        }
    }

    private static boolean hasMoved(@Nullable Node before, @Nullable Node now) {
        return now != null && (before == null || before.id() != now.id());
    }

    private void recover() throws IOException {
        do {
            producer.close(Duration.ZERO);
            Failure failed = requireNonNull(failure.get());
            if (failed.cause() instanceof IOException fatal) {
                throw fatal;
            }
            String why = cluster.settings().explain(failed.cause());
            if (!(failed.cause() instanceof RetriableException)) {
                throw new IOException(failed.partition() + " did not take a record: " + why);
            }
            releaseAll();
            if (stall().lastError == null) {
                cluster.warn("Sending to " + failed.partition() + " was cut off: " + why
                        + " The restore will check what has arrived, and go on.");
            }
            stall().lastError = failed.cause();
            checkStall();
            sleep(IN_FLIGHT_WAIT.toMillis());
            persist(this::reconcile);
        } while (!resend());
    }

    private void reconcile(Duration patience) throws IOException {
        List<PartitionProgress> waiting =
                partitions.stream().filter(PartitionProgress::isWaiting).toList();
        Map<TopicPartition, Node> answering;
        try (TargetReader reader = new TargetReader(cluster, patience)) {
            Map<TopicPartition, Long> ends = reader.replicatedEnds(ids(waiting));
            for (PartitionProgress partition : waiting) {
                partition.reconcile(reader, requireNonNull(ends.get(partition.id())));
                release(partition);
            }
            answering = reader.leaders(ids(waiting));
        }
        // The producer would wait for ever on a frozen broker, so it starts from those that have just answered.
        reopen(answering.isEmpty() ? cluster.addresses() : ClusterConnection.addresses(answering.values()), patience);
    }

    private void reopen(String servers, Duration patience) {
        producer.close(Duration.ZERO);
        producer = settings.open(servers, patience);
        failure.set(null);
        leaders = TargetReader.leaders(ids(partitions), producer::partitionsFor);
        storedAtLeaderCheck = Map.of();
    }

    private boolean resend() throws IOException {
        for (PartitionProgress partition : partitions) {
            for (Pending each : partition.pending()) {
                if (!handOver(partition, each.record())) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Tries with new clients, since old ones may hang on a frozen broker, until the stall has lasted too long. */
    private void persist(Attempt attempt) throws IOException {
        while (true) {
            try {
                attempt.run(stall().patience);
                return;
            } catch (RetriableException | BadInputException e) {
                // A client cannot even start while a broker's name does not resolve.
                stall().lastError = e;
                stall().patience = stall().patience.plusSeconds(1);
                checkStall();
                sleep(MAX_NAP_MILLIS);
            } catch (KafkaException e) {
                throw new IOException("Cannot read which records have arrived: "
                        + cluster.settings().explain(e));
            }
        }
    }

    private static List<TopicPartition> ids(List<PartitionProgress> partitions) {
        return partitions.stream().map(PartitionProgress::id).toList();
    }

    private static void sleep(long millis) throws InterruptedIOException {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }
}
