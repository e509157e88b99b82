package io.backspool.bench;

import java.io.IOException;
import java.net.ConnectException;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** The Kafka consumers that {@link ServeSuite} runs in its own JVM. */
final class Consumers {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final int KNOCK_MILLIS = 2;

    private Consumers() {}

    /** Starts a server, and may or may not wait for it. */
    @FunctionalInterface
    interface Start {
        void run() throws IOException;
    }

    /** The seconds from starting a server until a consumer, which connects as soon as it can, has the first record. */
    static double secondsToFirstRecord(String address, String topic, Start server)
            throws IOException, InterruptedException, ExecutionException {
        ExecutorService thread = Executors.newSingleThreadExecutor();
        // The default pauses between attempts would count against a broker, which listens before it leads.
        try (Consumer<byte[], byte[]> consumer = open(
                address, Map.of("retry.backoff.ms", "5", "retry.backoff.max.ms", "5", "reconnect.backoff.ms", "5"))) {
            consumer.assign(List.of(new TopicPartition(topic, 0)));
            Future<Long> arrival = thread.submit(() -> {
                awaitPort(address);
                Lab.check("The first offset", poll(consumer).iterator().next().offset(), 0);
                return System.nanoTime();
            });
            long start = System.nanoTime();
            server.run();
            return (arrival.get() - start) / 1e9;
        } finally {
            thread.shutdownNow();
        }
    }

    static void awaitPort(String address) throws IOException, InterruptedException {
        URI server = URI.create("//" + address);
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (true) {
            try {
                new Socket(server.getHost(), server.getPort()).close();
                return;
            } catch (ConnectException e) {
                if (System.nanoTime() - deadline > 0) {
                    throw new IOException("Nothing listens at " + address, e);
                }
                Thread.sleep(KNOCK_MILLIS);
            }
        }
    }

    /**
     * Has many consumers, each in a group of its own, read and check so many records at once. None leaves before all
     * are done. Returns the bytes of values a second, with the consumers' start in the time.
     */
    static double crowd(String address, SharedTopic topic, int consumers, int records)
            throws InterruptedException, ExecutionException {
        ExecutorService threads = Executors.newFixedThreadPool(consumers);
        CountDownLatch joined = new CountDownLatch(consumers);
        List<Consumer<byte[], byte[]>> all = new ArrayList<>();
        try {
            List<Callable<Long>> readers = new ArrayList<>();
            for (int i = 0; i < consumers; i++) {
                Consumer<byte[], byte[]> consumer = open(address, Map.of("group.id", "crowd-" + i));
                all.add(consumer);
                readers.add(() -> read(consumer, topic, records, joined));
            }
            long start = System.nanoTime();
            long bytes = 0;
            for (Future<Long> reader : threads.invokeAll(readers)) {
                bytes += reader.get();
            }
            return bytes * 1e9 / (double) (System.nanoTime() - start);
        } finally {
            all.forEach(consumer -> threads.execute(consumer::close));
            threads.shutdown();
            threads.awaitTermination(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        }
    }

    private static long read(Consumer<byte[], byte[]> consumer, SharedTopic topic, int records, CountDownLatch joined)
            throws InterruptedException {
        ConsumerRecords<byte[], byte[]> polled;
        try {
            consumer.subscribe(List.of(topic.name()));
            polled = poll(consumer);
        } finally {
            joined.countDown();
        }
        joined.await();
        long[] next = new long[SharedTopic.PARTITIONS];
        long bytes = 0;
        for (int count = 0; ; polled = poll(consumer)) {
            for (ConsumerRecord<byte[], byte[]> record : polled) {
                Lab.check("The next offset", record.offset(), next[record.partition()]++);
                topic.check(record);
                bytes += record.value().length;
            }
            count += polled.count();
            if (count >= records) {
                return bytes;
            }
        }
    }

    private static ConsumerRecords<byte[], byte[]> poll(Consumer<byte[], byte[]> consumer) {
        ConsumerRecords<byte[], byte[]> records = consumer.poll(PATIENCE);
        if (records.isEmpty()) {
            throw new IllegalStateException("A consumer got no record in " + PATIENCE.toSeconds() + " s");
        }
        return records;
    }

    private static Consumer<byte[], byte[]> open(String address, Map<String, String> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.put("bootstrap.servers", address);
        all.put("auto.offset.reset", "earliest");
        return new KafkaConsumer<>(all, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }
}
