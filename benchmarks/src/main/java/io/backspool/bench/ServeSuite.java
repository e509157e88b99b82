package io.backspool.bench;

import io.backspool.bench.SharedTopic.Shape;
import io.backspool.cluster.Broker;
import io.backspool.cluster.LocalCluster;
import io.backspool.cluster.ToolResult;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ExecutionException;

/** {@code backspool serve} beside a broker that holds the same log files. */
final class ServeSuite implements Suite {
    private static final double START_TARGET = 4;
    private static final int CROWD_RECORDS = 25_000;

    // The columns that ConsumerPerformance prints.
    private static final int MEBIBYTES = 2;
    private static final int RECORDS = 4;
    private static final int FETCH_MILLIS = 7;

    private final List<Shape> shapes;
    private final int consumers;
    private final boolean isWhole;

    ServeSuite() {
        this(
                List.of(
                        new Shape(8_000_000, 100, "none"),
                        new Shape(6_000_000, 100, "zstd"),
                        new Shape(1_000_000, 1024, "zstd"),
                        new Shape(5_000_000, 1024, "none")),
                200,
                true);
    }

    /**
     * A suite of another size.
     *
     * @param shapes the last is also the one that the starts and the many consumers read
     * @param isWhole whether it has the untimed rounds and the restarts, which are slow at any size
     */
    ServeSuite(List<Shape> shapes, int consumers, boolean isWhole) {
        this.shapes = shapes;
        this.consumers = consumers;
        this.isWhole = isWhole;
    }

    @Override
    public void run(Lab lab) throws IOException, InterruptedException, ExecutionException {
        Path directory = lab.emptyDirectory();
        Path store = directory.resolve("store");
        List<SharedTopic> topics =
                shapes.stream().map(shape -> new SharedTopic(lab, shape)).toList();
        SharedTopic last = topics.get(topics.size() - 1);
        System.setProperty("backspool.cluster.optimize", Boolean.toString(isWhole));
        try (LocalCluster cluster = LocalCluster.start(directory.resolve("cluster"));
                PackagedServer server = new PackagedServer(lab.checkout(), directory.resolve("release"), store)) {
            for (SharedTopic topic : topics) {
                topic.store(store);
                topic.share(store, cluster.broker());
            }
            server.start("");
            Consumers.awaitPort(server.address());
            for (SharedTopic topic : topics) {
                compareReads(lab, cluster, server, topic);
                topic.checkShared(store, cluster.broker());
            }
            server.stop();
            if (isWhole) {
                compareStarts(lab, cluster.broker(), server, last);
            }

            server.start("-Xmx256m");
            Consumers.awaitPort(server.address());
            double pace = Consumers.crowd(server.address(), last, consumers, lab.scaled(CROWD_RECORDS));
            lab.fact(consumers + " consumers in a 256 MB heap, " + last, Samples.format(pace / 1e6) + " MB/s");
            lab.fact("the server's peak resident memory", server.peakMemory());
            server.stop();
        }
    }

    private void compareReads(Lab lab, LocalCluster cluster, PackagedServer server, SharedTopic topic)
            throws IOException {
        List<String> addresses = List.of(server.address(), cluster.broker().bootstrapServers());
        List<Samples> costs = List.of(new Samples(), new Samples());
        for (int round = isWhole ? 0 : 1; round <= lab.rounds(); round++) {
            for (int turn = 0; turn < 2; turn++) {
                // They take turns to go first.
                int side = (round + turn) % 2;
                double cost = read(cluster, addresses.get(side), topic);
                if (round > 0) {
                    costs.get(side).add(cost);
                }
            }
        }
        lab.compare("ConsumerPerformance, " + topic, "ns/record", costs.get(0), "broker", costs.get(1), 1);
    }

    /** The nanoseconds for each record by the tool's fetch time, which leaves out its start and joining the group. */
    private static double read(LocalCluster cluster, String address, SharedTopic topic) throws IOException {
        ToolResult result = cluster.runTool(
                "org.apache.kafka.tools.ConsumerPerformance",
                "--bootstrap-server=" + address,
                "--topic=" + topic.name(),
                "--group=" + UUID.randomUUID(),
                "--num-records=" + topic.records(),
                "--hide-header");
        String[] columns = result.stdout().strip().split(", ", -1);
        if (result.exitCode() != 0 || columns.length <= FETCH_MILLIS) {
            throw new IllegalStateException("ConsumerPerformance failed: " + result.stdout() + result.stderr());
        }
        Lab.check("The number of records read from " + address, Long.parseLong(columns[RECORDS]), topic.records());
        // The tool prints four decimals, with the locale's separator.
        Lab.check(
                "The ten-thousandths of a MiB read from " + address,
                Long.parseLong(columns[MEBIBYTES].replaceAll("\\D", "")),
                Math.round((double) topic.bytes() * 10_000 / (1 << 20)));
        return Long.parseLong(columns[FETCH_MILLIS]) * 1e6 / topic.records();
    }

    /** Leaves the broker stopped. */
    private void compareStarts(Lab lab, Broker broker, PackagedServer server, SharedTopic topic)
            throws IOException, InterruptedException, ExecutionException {
        Samples theirs = new Samples();
        Samples plain = new Samples();
        broker.stop();
        for (int round = 0; round < lab.rounds(); round++) {
            // The broker has shut down in good order, so it has no log to recover.
            theirs.add(
                    Consumers.secondsToFirstRecord(broker.bootstrapServers(), topic.name(), broker::crashAndRestart));
            broker.stop();
            plain.add(start(server, topic));
        }
        lab.compare("from the start to the first record", "s", plain, "broker", theirs, START_TARGET);
        server.warmUp();
        Samples archived = new Samples();
        for (int round = 0; round < lab.rounds(); round++) {
            archived.add(start(server, topic));
        }
        lab.compare("the same, after backspool-warm-up", "s", archived, "broker", theirs, START_TARGET);
    }

    private static double start(PackagedServer server, SharedTopic topic)
            throws IOException, InterruptedException, ExecutionException {
        double seconds = Consumers.secondsToFirstRecord(server.address(), topic.name(), () -> server.start(""));
        server.stop();
        return seconds;
    }
}
