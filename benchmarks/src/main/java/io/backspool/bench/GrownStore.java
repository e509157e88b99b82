package io.backspool.bench;

import static java.util.Objects.requireNonNull;

import io.backspool.Archive;
import io.backspool.ArchiveWriter;
import io.backspool.Checkpoint;
import io.backspool.Cleanup;
import io.backspool.PartitionAppender;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.model.Order;
import io.backspool.model.TimestampType;
import io.backspool.model.Verification;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;

/** A closed store of one partition, and timed work on it. Each piece of work checks its answer. */
final class GrownStore {
    private static final String TOPIC = "t";
    private static final int VALUE_BYTES = 100;
    private static final int WINDOW_MILLIS = 1000;
    private static final double NANOS_PER_MICRO = 1000;

    private final Path path;
    private final Workload workload;
    private final int records;
    private final int keys;
    private final Map<String, String> settings;
    private final long wholeDigest;
    /** The digest of all records before each millisecond, so that a window's right answer is a subtraction. */
    private final long[] digestBefore;

    private int copies;

    GrownStore(Path path, int records, int keys, int segmentBytes) throws IOException {
        this.path = path;
        this.records = records;
        this.keys = keys;
        workload = Workload.ofRandomValues(records, VALUE_BYTES);
        settings = Map.of("compression.type", "none", "segment.bytes", Integer.toString(segmentBytes));
        wholeDigest = workload.digest(0, Long.MAX_VALUE);
        digestBefore = new long[records + 1];
        ByteBuffer key = ByteBuffer.allocate(workload.key().length);
        try (ArchiveWriter writer = ArchiveWriter.open(path, settings)) {
            PartitionAppender appender = writer.partition(TOPIC, 0);
            for (int i = 0; i < records; i++) {
                appender.append(
                        i,
                        workload.time(i),
                        TimestampType.CREATE,
                        key.putInt(0, i % keys).array(),
                        workload.value(i),
                        List.of());
                digestBefore[(int) Math.max(0, workload.time(i) - Workload.START + 1)] +=
                        Workload.digestOf(i, VALUE_BYTES);
            }
            writer.sync();
        }
        Arrays.parallelPrefix(digestBefore, Long::sum);
    }

    String describe() throws IOException {
        try (Archive archive = Archive.open(path)) {
            return String.format(
                    Locale.ROOT,
                    "%,d records, %d segments",
                    records,
                    archive.partitions().get(0).segments());
        }
    }

    /** Microseconds for one seek to a random time. */
    double seek(int count) throws IOException {
        return seek(count, 3);
    }

    /** Microseconds for an archive's first seek, which reads the manifest and opens a segment. */
    double firstSeek(int count) throws IOException {
        double sum = 0;
        for (int i = 0; i < count; i++) {
            sum += seek(1, i);
        }
        return sum / count;
    }

    private double seek(int count, long seed) throws IOException {
        long[] times = new Random(seed)
                .longs(count, Workload.START, Workload.START + records * 99L / 100)
                .toArray();
        long rightAnswer = Arrays.stream(times).map(workload::firstAt).sum();
        try (Archive archive = Archive.open(path)) {
            return nanos("seeks", rightAnswer, () -> {
                        long sum = 0;
                        for (long time : times) {
                            sum += archive.offsetAt(TOPIC, 0, Instant.ofEpochMilli(time))
                                    .orElseThrow();
                        }
                        return sum;
                    })
                    / NANOS_PER_MICRO
                    / count;
        }
    }

    /** Microseconds for one window at a random time. */
    double window(int count) throws IOException {
        int millis = Math.min(WINDOW_MILLIS, records / 2);
        int[] starts = new Random(4).ints(count, 0, records - millis).toArray();
        long rightAnswer = Arrays.stream(starts)
                .mapToLong(start -> digestBefore[start + millis] - digestBefore[start])
                .sum();
        try (Archive archive = Archive.open(path)) {
            return nanos("windows", rightAnswer, () -> {
                        long sum = 0;
                        for (int start : starts) {
                            Instant from = Instant.ofEpochMilli(Workload.START + start);
                            sum += digest(
                                    archive, Query.topics(TOPIC).from(from).to(from.plusMillis(millis)), Order.MERGED);
                        }
                        return sum;
                    })
                    / NANOS_PER_MICRO
                    / count;
        }
    }

    /** Microseconds to open a writer, learn where the partition ends, and close it. */
    double reopen(int count) throws IOException {
        return nanos("reopening", (long) count * records, () -> {
                    long sum = 0;
                    for (int i = 0; i < count; i++) {
                        try (ArchiveWriter writer = ArchiveWriter.open(path, settings)) {
                            sum += writer.partition(TOPIC, 0).nextOffset();
                        }
                    }
                    return sum;
                })
                / NANOS_PER_MICRO
                / count;
    }

    /** Nanoseconds for each record. */
    double scan(Order order) throws IOException {
        try (Archive archive = Archive.open(path)) {
            return nanos("the scan", wholeDigest, () -> digest(archive, Query.topics(TOPIC), order)) / records;
        }
    }

    /** Nanoseconds for each record. */
    double verify() throws IOException {
        try (Archive archive = Archive.open(path)) {
            return nanos("verify", records, () -> {
                        Verification verification = archive.verify();
                        Lab.check(
                                "The number of findings",
                                verification.findings().size(),
                                0);
                        return verification.records();
                    })
                    / records;
        }
    }

    /** Nanoseconds for each record of the input. It compacts a checkpoint, so the store stays as it is. */
    double compact() throws IOException {
        Path copy = path.resolveSibling(path.getFileName() + "-" + copies++);
        Checkpoint.create(path, copy);
        Map<String, String> compacting = new HashMap<>(settings);
        compacting.put("cleanup.policy", "compact");
        double nanos = nanos("compaction", records - keys, () -> {
            long[] removed = {0};
            Cleanup.of(copy, compacting, TOPIC::equals).execute(step -> removed[0] += step.records());
            return removed[0];
        });
        long survivors = LongStream.range(records - keys, records)
                .map(offset -> Workload.digestOf(offset, VALUE_BYTES))
                .sum();
        try (Archive archive = Archive.open(copy)) {
            Lab.check("The digest after compaction", digest(archive, Query.topics(TOPIC), Order.MERGED), survivors);
        }
        return nanos / records;
    }

    private static long digest(Archive archive, Query query, Order order) throws IOException {
        boolean byTime = order == Order.TIME;
        long[] digest = {0};
        long[] last = {Long.MIN_VALUE};
        try (Replay replay = archive.replay(query.order(order))) {
            replay.scan(record -> {
                long place = byTime ? record.timestamp() : record.offset();
                if (place < last[0]) {
                    throw new IllegalStateException("Offset " + record.offset() + " comes out of order");
                }
                last[0] = place;
                digest[0] += Workload.digestOf(
                        record.offset(), requireNonNull(record.value()).length());
            });
        }
        return digest[0];
    }

    private static double nanos(String what, long rightAnswer, Costs.Work work) throws IOException {
        long start = System.nanoTime();
        long answer = work.run();
        long nanos = System.nanoTime() - start;
        Lab.check("The answer of " + what, answer, rightAnswer);
        return (double) nanos;
    }
}
