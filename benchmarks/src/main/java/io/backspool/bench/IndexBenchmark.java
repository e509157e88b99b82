package io.backspool.bench;

import io.backspool.internal.record.BufferBytes;
import io.backspool.spi.Bytes;
import io.backspool.spi.IndexFormat;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.apache.kafka.storage.internals.log.OffsetIndex;
import org.apache.kafka.storage.internals.log.TimeIndex;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Random lookups in the index of a 1 GiB segment. Kafka writes the two files, and both sides map them. */
@State(Scope.Thread)
@OperationsPerInvocation(IndexBenchmark.LOOKUPS)
@SuppressWarnings("NullAway.Init") // JMH calls open() first.
public class IndexBenchmark {
    static final int LOOKUPS = 1 << 14;

    private static final int ENTRIES = 1 << 16;
    private static final int RECORDS_PER_ENTRY = 128;
    private static final int INDEX_BYTES = 10 << 20;

    /** Where the files go. */
    @Param(".")
    public String directory;

    /** Each lies between two entries, where the two sides' lookups by time have the same answer. */
    private final long[] targets = new Random(6)
            .longs(LOOKUPS, 0, ENTRIES - 1)
            .map(entry -> entry * RECORDS_PER_ENTRY + 1)
            .toArray();

    private final long rightSum = Arrays.stream(targets)
            .map(offset -> offset / RECORDS_PER_ENTRY * Workload.BATCH_BYTES)
            .sum();

    private OffsetIndex offsets;
    private TimeIndex times;
    private IndexFormat.Reader reader;
    private long zoneStarts;

    /** Writes and maps the files. */
    @Setup
    public void open() throws IOException {
        Path offsetFile = Path.of(directory, "0.index");
        Path timeFile = Path.of(directory, "0.timeindex");
        offsets = new OffsetIndex(offsetFile.toFile(), 0, INDEX_BYTES);
        times = new TimeIndex(timeFile.toFile(), 0, INDEX_BYTES);
        for (int entry = 0; entry < ENTRIES; entry++) {
            long offset = (long) entry * RECORDS_PER_ENTRY;
            offsets.append(offset, entry * Workload.BATCH_BYTES);
            times.maybeAppend(Workload.START + offset, offset);
        }
        offsets.trimToValidSize();
        times.trimToValidSize();
        reader = new IndexFiles(map(offsetFile), map(timeFile)).open();
    }

    @TearDown
    public void close() throws IOException {
        offsets.close();
        times.close();
    }

    @Benchmark
    public void byOffset() {
        long sum = 0;
        for (long target : targets) {
            sum += reader.floorPosition(target);
        }
        check(sum);
    }

    @Benchmark
    public void byOffsetInKafka() {
        long sum = 0;
        for (long target : targets) {
            sum += offsets.lookup(target).position();
        }
        check(sum);
    }

    @Benchmark
    public void byTime() {
        zoneStarts = 0;
        IndexFormat.Zones first = (start, end, min, max) -> {
            zoneStarts += start;
            return false;
        };
        for (long target : targets) {
            reader.zones(Workload.START + target, Long.MAX_VALUE, first);
        }
        check(zoneStarts);
    }

    @Benchmark
    public void byTimeInKafka() {
        long sum = 0;
        for (long target : targets) {
            sum += offsets.lookup(times.lookup(Workload.START + target).offset())
                    .position();
        }
        check(sum);
    }

    private void check(long sum) {
        Lab.check("The sum of the positions", sum, rightSum);
    }

    private static Bytes map(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            return new BufferBytes()
                    .show(channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size()), 0, (int) channel.size());
        }
    }
}
