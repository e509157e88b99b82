package io.backspool.bench;

import static java.util.Objects.requireNonNull;

import io.backspool.Archive;
import io.backspool.Bucket;
import io.backspool.cluster.S3Endpoint;
import io.backspool.cluster.S3Proxy;
import io.backspool.cluster.S3Server;
import io.backspool.internal.config.BucketAddress;
import io.backspool.model.PartitionSummary;
import io.backspool.spi.RemoteStorage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;

/** What uploading costs a real worker, with the server and latency of the {@link BucketSuite}. */
final class UploadSuite implements Suite {
    /** One partition at the sink's full pace then makes objects too large to be merged, as a busy one does in a minute. */
    private static final int UPLOAD_INTERVAL_MILLIS = 2000;

    /** Until then, the worker's JIT compiler takes a second or more of each turn that uploads. */
    private static final int WARM_UP_ROUNDS = 2;

    private static final int PATIENCE_SECONDS = 300;

    /** Where the sink's uploads go while it is timed. */
    private enum Uploads {
        NONE,
        /** To the proxy, which passes them on afterwards: a real bucket takes none of the worker's CPU either. */
        DEFERRED,
        TO_SERVER
    }

    @Override
    @SuppressWarnings("try") // The credentials are only in force.
    public void run(Lab lab) throws Exception {
        Path dir = lab.emptyDirectory();
        System.setProperty("backspool.cluster.optimize", "true");
        try (S3Server server = S3Server.start(dir.resolve("s3"));
                S3Proxy proxy = S3Proxy.start(server);
                S3Endpoint.Scope credentials = proxy.useInThisJvm();
                SinkRig rig = new SinkRig(lab.checkout(), dir, proxy.environment())) {
            String url = server.createBucket("bench").toString();
            proxy.delay(BucketSuite.LATENCY);
            Orders orders = new Orders(lab.scaled(10_000_000), 1);
            rig.fill(orders);
            pace(lab, rig, proxy, orders, url);
            proxy.deferUploads(false);
            idle(lab, rig, proxy, orders, Bucket.at(url + "/idle"));
            manyPartitions(lab, rig, Bucket.at(url + "/many"));
        }
    }

    private static void pace(Lab lab, SinkRig rig, S3Proxy proxy, Orders orders, String url)
            throws IOException, InterruptedException {
        Map<Uploads, Samples> costs = new EnumMap<>(Uploads.class);
        List<Uploads> turns = new ArrayList<>(List.of(Uploads.values()));
        for (int round = -WARM_UP_ROUNDS; round < lab.rounds(); round++) {
            for (Uploads uploads : turns) {
                proxy.deferUploads(uploads == Uploads.DEFERRED);
                OptionalDouble cost = uploads == Uploads.NONE
                        ? rig.archive(orders, Map.of()).nanosPerRecord()
                        : archiveAndUpload(rig, orders, Bucket.at(url + "/" + uploads + round));
                if (cost.isEmpty()) {
                    lab.fact(
                            "the sink's pace while it uploads",
                            "NOT MEASURED: a round had under three commits. Raise --scale.");
                    return;
                }
                if (round >= 0) {
                    costs.computeIfAbsent(uploads, none -> new Samples()).add(cost.getAsDouble());
                }
            }
            Collections.rotate(turns, 1);
        }
        Samples theirs = requireNonNull(costs.get(Uploads.NONE));
        Samples deferred = requireNonNull(costs.get(Uploads.DEFERRED));
        Samples sharing = requireNonNull(costs.get(Uploads.TO_SERVER));
        lab.compare("the sink's pace while it uploads every 2 s", "ns/record", deferred, "no bucket", theirs, 0.85);
        lab.compare(
                "the same, with the server's work on its cores", "ns/record", sharing, "no bucket", theirs, Double.NaN);
    }

    private static void idle(Lab lab, SinkRig rig, S3Proxy proxy, Orders orders, Bucket bucket)
            throws IOException, InterruptedException {
        Map<String, String> idle = new HashMap<>(uploadingTo(bucket));
        idle.putAll(Map.of("retention.check.interval.ms", "1000", "source.check.interval.ms", "1000"));
        rig.archive(orders, idle, () -> {
            // The last checks of the source are still to be uploaded.
            Thread.sleep(3L * UPLOAD_INTERVAL_MILLIS);
            proxy.clearRequests();
            Thread.sleep(5L * UPLOAD_INTERVAL_MILLIS);
            int requests = proxy.requests().size();
            lab.judge(
                    "an idle partition, in 5 intervals",
                    "requests",
                    Integer.toString(requests),
                    "",
                    "none",
                    requests == 0);
        });
    }

    private static void manyPartitions(Lab lab, SinkRig rig, Bucket bucket) throws IOException, InterruptedException {
        Orders orders = BucketSuite.inManyPartitions(lab);
        rig.fill(orders);
        double local = LiveMemory.peakMebibytesOf(rig.workerPid(), () -> rig.archive(orders, Map.of()));
        double uploading = LiveMemory.peakMebibytesOf(rig.workerPid(), () -> archiveAndUpload(rig, orders, bucket));
        lab.fact(
                String.format(Locale.ROOT, "%,d partitions: the worker's peak live heap", orders.partitions()),
                Samples.format(uploading) + " MiB, or " + Samples.format(local) + " with no bucket");
    }

    /** The nanoseconds for each record. The bucket is then read back, from the server. */
    private static OptionalDouble archiveAndUpload(SinkRig rig, Orders orders, Bucket bucket)
            throws IOException, InterruptedException {
        SinkRig.Drain drain = rig.archive(orders, uploadingTo(bucket), () -> awaitUpload(bucket, orders));
        orders.checkStored(bucket.path());
        // The server's writeback would otherwise fall into the next turn.
        try (RemoteStorage storage =
                BucketAddress.parse(bucket.toString(), Map.of()).open()) {
            storage.delete(
                    storage.list("").stream().map(RemoteStorage.Entry::key).toList());
        }
        return drain.nanosPerRecord();
    }

    private static void awaitUpload(Bucket bucket, Orders orders) throws IOException, InterruptedException {
        try (Archive archive = Archive.open(bucket.path())) {
            for (int seconds = 0;
                    archive.partitions().stream()
                                    .mapToLong(PartitionSummary::records)
                                    .sum()
                            < orders.records();
                    seconds++) {
                if (seconds > PATIENCE_SECONDS) {
                    throw new IllegalStateException(bucket + " still lacks records after " + seconds + " seconds.");
                }
                Thread.sleep(1000);
            }
        }
    }

    private static Map<String, String> uploadingTo(Bucket bucket) {
        return Map.of(
                "remote.url", bucket.toString(), "remote.upload.interval.ms", Integer.toString(UPLOAD_INTERVAL_MILLIS));
    }
}
