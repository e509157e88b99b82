package io.backspool.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.backspool.cluster.LocalCluster;
import io.backspool.cluster.Worker;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A broker and a worker, in which one connector at a time drains a topic that was filled beforehand. */
final class SinkRig implements Closeable {
    private static final String DISCARDING = "io.backspool.bench.DiscardingSink";
    private static final String BYTES = "org.apache.kafka.connect.converters.ByteArrayConverter";
    private static final long POLL_MILLIS = 20;
    private static final long PATIENCE_NANOS = TimeUnit.MINUTES.toNanos(2);

    private final Path store;
    private final LocalCluster cluster;
    private final Worker worker;
    private int connectors;

    /** A commit of this many records in all, seen this long after the connector was asked for. */
    private record Commit(long nanos, long records) {}

    /**
     * How one connector drained a topic.
     *
     * @param nanosPerRecord the cost in full flow, unless there were too few commits to tell it from starting up
     * @param firstSeconds the time from the request to the first commit, which includes opening the partitions
     * @param lastSeconds the time from the request to the last commit
     * @param bytesPerRecord the size of all the store's files, or 0 for the sink that discards
     */
    record Drain(OptionalDouble nanosPerRecord, double firstSeconds, double lastSeconds, double bytesPerRecord) {}

    SinkRig(Path checkout, Path directory, Map<String, String> environment) throws IOException {
        store = directory.resolve("store");
        Path ours = checkout.resolve("connect-sink/target/plugin").toAbsolutePath();
        Path theirs = packDiscardingSink(directory.resolve("plugins"));
        System.setProperty("backspool.cluster.optimize", "true");
        cluster = LocalCluster.start(directory.resolve("cluster"));
        try {
            worker = cluster.startWorker(
                    ours, Map.of("plugin.path", ours + "," + theirs, "offset.flush.interval.ms", "250"), environment);
        } catch (IOException | RuntimeException e) {
            cluster.close();
            throw e;
        }
    }

    private static Path packDiscardingSink(Path plugins) throws IOException {
        Path file = Files.createDirectory(plugins).resolve("discarding.jar");
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(file))) {
            for (String type : List.of(DISCARDING, DISCARDING + "$Discard")) {
                String name = type.replace('.', '/') + ".class";
                jar.putNextEntry(new JarEntry(name));
                try (InputStream bytes = requireNonNull(SinkRig.class.getResourceAsStream("/" + name))) {
                    bytes.transferTo(jar);
                }
            }
            jar.putNextEntry(new JarEntry("META-INF/services/org.apache.kafka.connect.sink.SinkConnector"));
            jar.write(DISCARDING.getBytes(UTF_8));
        }
        return plugins;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A lost record fails the check of every drain.
    void fill(Orders orders) throws IOException {
        cluster.broker().createTopic(topic(orders), orders.partitions());
        try (Producer<byte[], byte[]> producer = cluster.broker().producer(Map.of("linger.ms", "1000"))) {
            for (int i = 0; i < orders.records(); i++) {
                producer.send(new ProducerRecord<>(
                        topic(orders), orders.partition(i), orders.time(i), orders.key(i), orders.value(i)));
            }
        }
        // The broker's own writeback would otherwise fall into some round.
        for (int partition = 0; partition < orders.partitions(); partition++) {
            Path log = cluster.broker()
                    .logDir()
                    .resolve(topic(orders) + "-" + partition)
                    .resolve("0".repeat(20) + ".log");
            try (FileChannel file = FileChannel.open(log)) {
                file.force(false);
            }
        }
    }

    long workerPid() {
        return worker.pid();
    }

    Drain discard(Orders orders) throws IOException, InterruptedException {
        return drain(orders, Map.of("connector.class", DISCARDING), () -> {});
    }

    /** Archives the topic with these settings, and then checks the store and removes it. */
    Drain archive(Orders orders, Map<String, String> settings) throws IOException, InterruptedException {
        return archive(orders, settings, () -> {});
    }

    /** What is done while a connector that has drained its topic runs on. */
    interface Idle {
        void run() throws IOException, InterruptedException;
    }

    Drain archive(Orders orders, Map<String, String> settings, Idle idle) throws IOException, InterruptedException {
        Map<String, String> all = new HashMap<>(settings);
        all.put("connector.class", "io.backspool.connect.BackspoolSinkConnector");
        all.put("store.dir", store.toString());
        Drain drain = drain(orders, all, idle);
        orders.checkStored(store);
        double bytesPerRecord = storedBytes() / (double) orders.records();
        Lab.remove(store);
        return new Drain(drain.nanosPerRecord(), drain.firstSeconds(), drain.lastSeconds(), bytesPerRecord);
    }

    private long storedBytes() throws IOException {
        try (Stream<Path> files = Files.walk(store)) {
            return files.filter(Files::isRegularFile)
                    .mapToLong(file -> file.toFile().length())
                    .sum();
        }
    }

    private Drain drain(Orders orders, Map<String, String> settings, Idle idle)
            throws IOException, InterruptedException {
        String name = "sink-" + ++connectors;
        Map<String, String> all = new HashMap<>(settings);
        List.of("key", "value", "header").forEach(part -> all.put(part + ".converter", BYTES));
        all.put("consumer.override.isolation.level", "read_committed");
        all.put("consumer.override.auto.offset.reset", "earliest");
        all.put("topics", topic(orders));
        long start = System.nanoTime();
        worker.putConnector(name, all);
        List<Commit> commits = watch(name, start, orders);
        idle.run();
        worker.deleteConnector(name);
        // The consumer is the last thing that a task closes.
        worker.await(name, "stop " + name, () -> hasLeftItsGroup(name));
        Commit last = commits.get(commits.size() - 1);
        Lab.check("The number of committed records", last.records(), orders.records());
        return new Drain(pace(commits), commits.get(0).nanos() / 1e9, last.nanos() / 1e9, 0);
    }

    /** The time to the first commit includes starting up, and the time to the last includes waiting idle for it. */
    private static OptionalDouble pace(List<Commit> commits) {
        if (commits.size() < 3) {
            return OptionalDouble.empty();
        }
        Commit from = commits.get(0);
        Commit to = commits.get(commits.size() - 2);
        return OptionalDouble.of((to.nanos() - from.nanos()) / (double) (to.records() - from.records()));
    }

    private List<Commit> watch(String name, long start, Orders orders) throws InterruptedException {
        List<Commit> commits = new ArrayList<>();
        for (long seen = 0; seen < orders.records(); ) {
            // An answer about many partitions is costly, and takes its time from the contestant.
            Thread.sleep(POLL_MILLIS + orders.partitions() / 20);
            long records = cluster.broker().committedOffsets("connect-" + name).values().stream()
                    .mapToLong(Long::longValue)
                    .sum();
            long nanos = System.nanoTime() - start;
            if (records > seen) {
                commits.add(new Commit(nanos, records));
                seen = records;
            } else if (nanos > PATIENCE_NANOS) {
                throw new IllegalStateException(name + " is stuck after " + seen + " records: " + worker.status(name));
            }
        }
        return commits;
    }

    private boolean hasLeftItsGroup(String name) {
        return cluster
                .broker()
                .admin()
                .describeConsumerGroups(List.of("connect-" + name))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join()
                .values()
                .stream()
                .allMatch(group -> group.members().isEmpty());
    }

    private static String topic(Orders orders) {
        return Orders.TOPIC + "-in-" + orders.partitions();
    }

    @Override
    public void close() {
        cluster.close();
    }
}
