package io.backspool.examples.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.cluster.Broker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Two transactional producers whose records interleave. A payment's key is its ID, and its value is its account. */
final class Payments implements AutoCloseable {
    static final String TOPIC = "payments";
    static final int PARTITIONS = 3;
    static final int ACCOUNTS = 5;

    private final Producer<byte[], byte[]> committing;
    private final Producer<byte[], byte[]> aborting;
    private final String prefix;
    private final List<String> committed = new ArrayList<>();

    Payments(Broker broker, String prefix) {
        this.prefix = prefix;
        committing = broker.producer(Map.of("transactional.id", "till"));
        aborting = broker.producer(Map.of("transactional.id", "faulty-till"));
        committing.initTransactions();
        aborting.initTransactions();
    }

    /** Commits payments to every account and partition, with aborted ones between them. */
    void sendRound() {
        List<String> round = new ArrayList<>();
        committing.beginTransaction();
        aborting.beginTransaction();
        for (int i = 0; i < PARTITIONS * ACCOUNTS; i++) {
            round.add(prefix + (committed.size() + i));
            committing.send(payment(round.get(i), i));
            if (i % 4 == 0) {
                committing.flush();
                aborting.send(payment("aborted", i));
                aborting.flush();
            }
        }
        committing.commitTransaction();
        aborting.abortTransaction();
        committed.addAll(round);
    }

    /** Sends a payment in a transaction that never ends. */
    void leaveOpen() {
        aborting.beginTransaction();
        aborting.send(payment("open", 0));
        aborting.flush();
    }

    /** The IDs of the committed payments so far. */
    List<String> committed() {
        return List.copyOf(committed);
    }

    private static ProducerRecord<byte[], byte[]> payment(String id, int n) {
        return new ProducerRecord<>(
                TOPIC, n % PARTITIONS, id.getBytes(UTF_8), ("account-" + n % ACCOUNTS).getBytes(UTF_8));
    }

    @Override
    public void close() {
        committing.close(Duration.ZERO);
        aborting.close(Duration.ZERO);
    }
}
