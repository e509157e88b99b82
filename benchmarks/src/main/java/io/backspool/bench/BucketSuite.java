package io.backspool.bench;

import io.backspool.Archive;
import io.backspool.ArchiveWriter;
import io.backspool.Bucket;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.cluster.S3Endpoint;
import io.backspool.cluster.S3Proxy;
import io.backspool.cluster.S3Server;
import io.backspool.internal.config.BucketAddress;
import io.backspool.internal.io.IoRunnable;
import io.backspool.internal.io.IoTask;
import io.backspool.internal.log.ParallelScan;
import io.backspool.internal.query.ArchiveInternals;
import io.backspool.model.Order;
import io.backspool.model.TimestampType;
import io.backspool.spi.RemoteStorage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** What reading a bucket costs in requests, time and memory, on a forked S3 server with 30 ms added to each request. */
final class BucketSuite implements Suite {
    static final Duration LATENCY = Duration.ofMillis(30);
    private static final int DOWNLOADS = 16;
    private static final int WINDOW_REQUESTS = 6;
    private static final int MANY = 1000;

    private record Contestant(Samples seconds, IoRunnable work) {}

    @Override
    @SuppressWarnings("try") // The credentials are only in force.
    public void run(Lab lab) throws Exception {
        Path dir = lab.emptyDirectory();
        System.setProperty("backspool.cluster.optimize", "true");
        try (S3Server server = S3Server.start(dir.resolve("s3"));
                S3Proxy proxy = S3Proxy.start(server);
                S3Endpoint.Scope credentials = proxy.useInThisJvm()) {
            String url = server.createBucket("bench").toString();
            proxy.delay(LATENCY);
            Orders orders = new Orders(lab.scaled(12_000_000), 4);
            orders.store(dir.resolve("orders"));
            Bucket small = upload(dir.resolve("orders"), url + "/orders");
            window(lab, proxy, small, orders);
            scan(lab, "100 B values, zstd", dir.resolve("orders"), small, orders.records());
            int records = lab.scaled(1_000_000);
            storeRandom(dir.resolve("random"), records);
            scan(
                    lab,
                    "1 KiB values that do not compress",
                    dir.resolve("random"),
                    upload(dir.resolve("random"), url + "/random"),
                    records);
            manyPartitions(lab, dir.resolve("many"), Bucket.at(url + "/many"));
        }
    }

    private static Bucket upload(Path store, String url) throws IOException {
        Bucket bucket = Bucket.at(url);
        Lab.check("The number of problems", bucket.sync(store).problems().size(), 0);
        return bucket;
    }

    private static void storeRandom(Path store, int records) throws IOException {
        SplittableRandom random = new SplittableRandom(4);
        byte[] value = new byte[1024];
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of())) {
            for (int i = 0; i < records; i++) {
                random.nextBytes(value);
                writer.partition(Orders.TOPIC, i % 4)
                        .append(i / 4, Workload.START + i, TimestampType.CREATE, null, value, List.of());
            }
        }
    }

    /** Each window is read by a new archive, so that nothing is cached and the listing counts too. */
    private static void window(Lab lab, S3Proxy proxy, Bucket bucket, Orders orders) throws IOException {
        Random random = new Random(4);
        int length = Math.min(1000, orders.records());
        Samples requests = new Samples();
        Samples millis = new Samples();
        double most = 0;
        for (int round = 0; round < 4 * lab.rounds(); round++) {
            Instant from = Instant.ofEpochMilli(orders.time(random.nextInt(orders.records() - length + 1)));
            proxy.clearRequests();
            long start = System.nanoTime();
            Lab.check(
                    "The records in a window",
                    count(bucket.path(), Query.allTopics().from(from).to(from.plusSeconds(1))),
                    length);
            millis.add((System.nanoTime() - start) / 1e6);
            double each = proxy.requests().size() / (double) orders.partitions();
            requests.add(each);
            most = Math.max(most, each);
        }
        lab.judge(
                "a one-second window: requests for each partition",
                "requests",
                requests.toString(),
                "",
                "at most " + WINDOW_REQUESTS,
                most <= WINDOW_REQUESTS);
        lab.fact("a one-second window of 4 partitions, from opening", millis + " ms");
    }

    private static long count(Path store, Query query) throws IOException {
        return count(store, query, ParallelScan.Settings.DEFAULT);
    }

    private static long count(Path store, Query query, ParallelScan.Settings threads) throws IOException {
        long[] records = {0};
        try (Archive archive = Archive.open(store)) {
            ArchiveInternals.planner(archive).useScanSettings(threads);
            try (Replay replay = archive.replay(query)) {
                replay.scan(record -> records[0]++);
            }
        }
        return records[0];
    }

    private static void scan(Lab lab, String name, Path store, Bucket bucket, long records) throws IOException {
        Samples ours = new Samples();
        Samples theirs = new Samples();
        Samples serial = new Samples();
        Samples local = new Samples();
        List<Contestant> turns = new ArrayList<>(List.of(
                new Contestant(theirs, () -> download(bucket)),
                new Contestant(ours, () -> scanAll(bucket.path(), ParallelScan.Settings.DEFAULT, records)),
                new Contestant(serial, () -> scanAll(bucket.path(), ParallelScan.Settings.SERIAL, records)),
                new Contestant(local, () -> scanAll(store, ParallelScan.Settings.DEFAULT, records))));
        long bytes = download(bucket);
        // The first round warms all up.
        for (int round = -1; round < lab.rounds(); round++) {
            for (Contestant contestant : turns) {
                long start = System.nanoTime();
                contestant.work.run();
                if (round >= 0) {
                    contestant.seconds.add((System.nanoTime() - start) / 1e9);
                }
            }
            Collections.rotate(turns, 1);
        }
        lab.compare(
                String.format(Locale.ROOT, "scan of %,d MB, %s", bytes / 1_000_000, name),
                "s",
                ours,
                "downloads",
                theirs,
                0.8);
        lab.compare("the same, beside decompressing on one thread", "s", ours, "one thread", serial, Double.NaN);
        lab.compare("the same, beside a scan of the local store", "s", ours, "page cache", local, Double.NaN);
        Lab.remove(store);
    }

    private static void scanAll(Path store, ParallelScan.Settings threads, long records) throws IOException {
        Lab.check("The records of a scan", count(store, Query.allTopics().order(Order.OFFSET), threads), records);
    }

    /** Lists the logs, and fetches them with the same client in ranges of 8 MiB, as AWS's own tools do. It reads no byte. */
    private static long download(Bucket bucket) throws IOException {
        int rangeBytes = 8 << 20;
        ThreadLocal<ByteBuffer> buffers = ThreadLocal.withInitial(() -> ByteBuffer.allocate(rangeBytes));
        ExecutorService threads = Executors.newFixedThreadPool(DOWNLOADS);
        try (RemoteStorage storage =
                BucketAddress.parse(bucket.toString(), Map.of()).open()) {
            List<Future<Integer>> ranges = new ArrayList<>();
            long expected = 0;
            for (RemoteStorage.Entry object : storage.list("segments/")) {
                for (long at = 0; object.key().endsWith(".log") && at < object.sizeBytes(); at += rangeBytes) {
                    long position = at;
                    expected += Math.min(rangeBytes, object.sizeBytes() - at);
                    ranges.add(threads.submit(() -> {
                        ByteBuffer buffer = buffers.get().clear();
                        storage.get(object.key(), position, buffer);
                        return buffer.position();
                    }));
                }
            }
            long bytes = 0;
            for (Future<Integer> range : ranges) {
                bytes += IoTask.await(range);
            }
            Lab.check("The bytes that were downloaded", bytes, expected);
            return bytes;
        } finally {
            threads.shutdownNow();
        }
    }

    static Orders inManyPartitions(Lab lab) {
        return new Orders(lab.scaled(12_000_000), Math.min(MANY, lab.scaled(100 * MANY)));
    }

    private static void manyPartitions(Lab lab, Path store, Bucket bucket) throws IOException, InterruptedException {
        Orders orders = inManyPartitions(lab);
        orders.store(store);
        String name = String.format(Locale.ROOT, "%,d partitions, ", orders.partitions());
        double uploading = LiveMemory.peakMebibytes(() ->
                Lab.check("The records that were uploaded", bucket.sync(store).records(), orders.records()));
        lab.fact(name + "upload: peak live heap", Samples.format(uploading) + " MiB");
        long start = System.nanoTime();
        Lab.check("The records of a scan", count(bucket.path(), Query.allTopics()), orders.records());
        long between = System.nanoTime();
        Lab.check("The records of a local scan", count(store, Query.allTopics()), orders.records());
        lab.fact(name + "merged scan, once", Samples.format((between - start) / 1e9) + " s");
        lab.fact("the same, of the local store", Samples.format((System.nanoTime() - between) / 1e9) + " s");
        double reading = LiveMemory.peakMebibytes(
                () -> Lab.check("The records of a scan", count(bucket.path(), Query.allTopics()), orders.records()));
        lab.fact(name + "merged scan: peak live heap", Samples.format(reading) + " MiB");
        Lab.remove(store);
    }
}
