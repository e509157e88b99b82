package io.backspool.bench;

import java.io.IOException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Random;
import java.util.stream.LongStream;
import org.rocksdb.RocksDBException;

/** Append, scan, seek and window, uncompressed, beside Kafka's log and RocksDB. */
final class PeerSuite implements Suite {
    private static final int WINDOW_MILLIS = 1000;
    private static final int WINDOWS = 100;
    private static final int FAST_REPEATS = 20;

    /** Kafka reads half the log for each window, so fewer give as steady a figure. */
    private static final int KAFKA_WINDOWS = 2;

    /** They make 256 KiB, which is also what the bare loop writes at once. */
    private static final int BULK_BATCHES = 16;

    private static final double NANOS_PER_MICRO = 1000;

    @Override
    public void run(Lab lab) throws IOException, RocksDBException {
        new Match(lab, "100 B", Workload.ofRandomValues(lab.scaled(8_000_000), 100)).play(2.0, 500);
        new Match(lab, "1 KiB", Workload.ofRandomValues(lab.scaled(1_000_000), 1024)).play(1.5, 150);
    }

    private static final class Match {
        private final Lab lab;
        private final String size;
        private final Workload workload;
        private final Costs ours;
        private final Costs kafka;
        private final Costs bare;
        private final long[] targets;
        private final long[] windows;
        private final long[] digests;
        private final long stoppingDigest;

        Match(Lab lab, String size, Workload workload) {
            this.lab = lab;
            this.size = size;
            this.workload = workload;
            ours = new Costs(workload);
            kafka = new Costs(workload);
            bare = new Costs(workload);
            targets = new Random(3)
                    .longs(lab.scaled(100_000), Workload.START, Workload.START + workload.records() * 99L / 100)
                    .toArray();
            // Windows lie side by side around the middle of the log, and Kafka's are the innermost.
            long step = Math.min(WINDOW_MILLIS, workload.records() / (2L * WINDOWS));
            windows = LongStream.range(0, WINDOWS)
                    .map(i -> Workload.START + workload.records() / 2 + (i % 2 == 0 ? i : -i) / 2 * step)
                    .toArray();
            digests = Arrays.stream(windows)
                    .map(from -> workload.digest(from, from + WINDOW_MILLIS))
                    .toArray();
            stoppingDigest = Arrays.stream(windows)
                    .map(from -> workload.digest(workload.windowUntilPast(from, from + WINDOW_MILLIS)))
                    .sum();
        }

        void play(double scanTarget, double windowTarget) throws IOException, RocksDBException {
            for (int round = 0; round <= lab.rounds(); round++) {
                try (KafkaLog log = new KafkaLog(lab.emptyDirectory(), "none")) {
                    measure(log, kafka, KAFKA_WINDOWS, 1);
                    measureStoppingReader(log);
                    if (round == 0) {
                        audit(log, KAFKA_WINDOWS);
                        auditStoppingReader(log);
                    }
                }
                try (Contestant log = new BackspoolLog(lab.emptyDirectory(), "none")) {
                    measure(log, ours, WINDOWS, FAST_REPEATS);
                    if (round == 0) {
                        audit(log, WINDOWS);
                    }
                }
                try (KafkaLog log = new KafkaLog(lab.emptyDirectory(), "none")) {
                    kafka.time(
                            "bulk", workload.records(), workload.records(), () -> log.append(workload, BULK_BATCHES));
                    if (round == 0) {
                        log.audit(workload, 0, Long.MAX_VALUE);
                    }
                }
                BareFile.measure(
                        lab.emptyDirectory(),
                        bare,
                        (long) (ours.of("bytes").median() * workload.records()),
                        workload.records());
                if (round == 0) {
                    bare.clear();
                    ours.clear();
                    kafka.clear();
                }
            }
            Samples rocks = new Samples();
            // RocksDB's work is native code, which needs no warming up, and it is slow enough for three rounds to do.
            for (int round = 0; round < Math.min(3, lab.rounds()); round++) {
                try (RocksLog log = new RocksLog(lab.emptyDirectory())) {
                    rocks.add(log.timeAppend(workload) / (double) workload.records());
                    if (round == 0) {
                        log.audit(workload);
                    }
                }
            }
            report(rocks, scanTarget, windowTarget);
        }

        private void measure(Contestant log, Costs costs, int count, int repeats) throws IOException {
            costs.appendAndScan(log);
            costs.time(
                    "seek",
                    targets.length * NANOS_PER_MICRO,
                    Arrays.stream(targets).map(workload::firstAt).sum(),
                    () -> {
                        long sum = 0;
                        for (long target : targets) {
                            sum += log.seek(target);
                        }
                        return sum;
                    });
            costs.time(
                    "window",
                    count * repeats * NANOS_PER_MICRO,
                    repeats * Arrays.stream(digests, 0, count).sum(),
                    () -> {
                        long sum = 0;
                        for (int i = 0; i < count * repeats; i++) {
                            sum += log.read(windows[i % count], windows[i % count] + WINDOW_MILLIS);
                        }
                        return sum;
                    });
        }

        /** Timed answers are checked by sums, which cost little. This checks each record and each seek by itself. */
        private void audit(Contestant log, int count) throws IOException {
            log.audit(workload, 0, Long.MAX_VALUE);
            for (long target : targets) {
                Lab.check("The first record at " + target, log.seek(target), workload.firstAt(target));
            }
            for (int i = 0; i < count; i++) {
                log.audit(workload, windows[i], windows[i] + WINDOW_MILLIS);
            }
        }

        private void auditStoppingReader(KafkaLog log) throws IOException {
            for (long from : windows) {
                Audit audit = new Audit(workload, workload.windowUntilPast(from, from + WINDOW_MILLIS));
                log.readUntilPast(from, from + WINDOW_MILLIS, audit);
                audit.end();
            }
        }

        private void measureStoppingReader(KafkaLog log) throws IOException {
            kafka.time("stopping", WINDOWS * FAST_REPEATS * NANOS_PER_MICRO, FAST_REPEATS * stoppingDigest, () -> {
                long sum = 0;
                for (int i = 0; i < WINDOWS * FAST_REPEATS; i++) {
                    sum += log.readUntilPast(windows[i % WINDOWS], windows[i % WINDOWS] + WINDOW_MILLIS, null);
                }
                return sum;
            });
        }

        private void report(Samples rocks, double scanTarget, double windowTarget) {
            compare("append, not waiting for the disk", "ns/record", "append", 2);
            compare(
                    "append, if Kafka takes " + BULK_BATCHES + " batches at once",
                    "ns/record",
                    "append",
                    "Kafka",
                    kafka.of("bulk"),
                    Double.NaN);
            compare("append, not waiting for the disk", "ns/record", "append", "RocksDB", rocks, 6);
            compare(
                    "append, beside only writing the bytes",
                    "ns/record",
                    "append",
                    "Bare",
                    bare.of("append"),
                    Double.NaN);
            compare("append with a final fsync", "ns/record", "synced", 1);
            compare("scan with checksums", "ns/record", "scan", scanTarget);
            compare(
                    "scan, beside only reading and checksumming",
                    "ns/record",
                    "scan",
                    "Bare",
                    bare.of("scan"),
                    Double.NaN);
            compare("first record at a time", "us", "seek", 2);
            compare("exact one-second window in mid-log", "us", "window", windowTarget);
            compare("the window, if Kafka stops at its end", "us", "window", "Kafka", kafka.of("stopping"), Double.NaN);
            long wanted = Arrays.stream(windows)
                    .map(from -> workload.window(from, from + WINDOW_MILLIS).count())
                    .sum();
            long found = Arrays.stream(windows)
                    .map(from ->
                            workload.windowUntilPast(from, from + WINDOW_MILLIS).count())
                    .sum();
            lab.fact(
                    size + ": records that this Kafka reader misses",
                    String.format(Locale.ROOT, "%,d of %,d", wanted - found, wanted));
        }

        private void compare(String measure, String unit, String key, double target) {
            compare(measure, unit, key, "Kafka", kafka.of(key), target);
        }

        private void compare(String measure, String unit, String key, String peer, Samples theirs, double target) {
            lab.compare(size + ": " + measure, unit, ours.of(key), peer, theirs, target);
        }
    }
}
