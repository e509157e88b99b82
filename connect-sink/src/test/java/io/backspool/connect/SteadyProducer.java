package io.backspool.connect;

import io.backspool.cluster.Broker;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.apache.kafka.clients.producer.Producer;

/** Sends orders until it is stopped: plain ones amid transactions, of which every fourth is aborted. */
final class SteadyProducer {
    private static final int BATCH = 12;
    private static final long PAUSE_MILLIS = 80;

    private final FutureTask<Boolean> sending;
    private volatile boolean stopped;

    SteadyProducer(Broker broker, Orders orders) {
        sending = new FutureTask<>(() -> send(broker, orders));
        Thread thread = new Thread(sending, "steady-producer");
        thread.setDaemon(true);
        thread.start();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A consumer tells what has arrived.
    private boolean send(Broker broker, Orders orders) throws InterruptedException {
        try (Producer<byte[], byte[]> plain = broker.producer(Map.of());
                Producer<byte[], byte[]> transactional = broker.producer(Map.of("transactional.id", "steady"))) {
            transactional.initTransactions();
            for (int round = 1; !stopped; round++) {
                transactional.beginTransaction();
                orders.next(BATCH).forEach(transactional::send);
                transactional.flush();
                orders.next(BATCH).forEach(plain::send);
                Thread.sleep(PAUSE_MILLIS);
                if (round % 4 == 0) {
                    transactional.abortTransaction();
                } else {
                    transactional.commitTransaction();
                }
            }
        }
        return true;
    }

    /** Waits until the last transaction has ended, and throws what made the producer fail, if anything did. */
    void stop() throws InterruptedException, ExecutionException {
        stopped = true;
        sending.get();
    }
}
