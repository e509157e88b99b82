package io.backspool.internal.index;

import static io.backspool.internal.index.MemoryIndexFiles.BASE_OFFSET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.spi.BatchInfo;
import io.backspool.spi.IndexFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IndexFormatsTest {
    private record Batch(long position, long sizeBytes, long baseOffset, List<Long> timestamps) implements BatchInfo {
        @Override
        public long lastOffset() {
            return baseOffset + timestamps.size() - 1;
        }

        @Override
        public long recordCount() {
            return timestamps.size();
        }

        @Override
        public long minTimestamp() {
            return timestamps.stream().filter(t -> t >= 0).min(Long::compare).orElse(Long.MAX_VALUE);
        }

        @Override
        public long maxTimestamp() {
            return Collections.max(timestamps);
        }
    }

    private record Reported(long start, long end, long min, long max) {
        boolean holds(Batch batch) {
            return start <= batch.position() && batch.position() < end;
        }
    }

    @Property(seed = "1", tries = 300)
    void zonesMissNothingAndTheirBoundsAreTrue(
            @ForAll("formats") IndexFormat format, @ForAll("logs") List<Batch> log, @ForAll boolean sealed)
            throws IOException {
        IndexFormat.Reader reader = format.reader(index(format, log, sealed).snapshot(end(log), sealed));
        List<Batch> indexed =
                log.stream().filter(b -> b.position() < reader.indexedBytes()).toList();
        Set<Long> boundaries = new HashSet<>(List.of(end(log)));
        log.forEach(batch -> boundaries.add(batch.position()));

        for (long[] window : windows(log)) {
            List<Reported> zones = zones(reader, window[0], window[1]);
            long previousEnd = 0;
            for (Reported zone : zones) {
                assertThat(zone.start()).isBetween(previousEnd, zone.end() - 1);
                assertThat(boundaries.contains(zone.start()) && boundaries.contains(zone.end()))
                        .isTrue();
                previousEnd = zone.end();
            }
            assertThat(previousEnd).isLessThanOrEqualTo(reader.indexedBytes());
            assertThat(indexed).allMatch(batch -> isAccountedFor(batch, zones, window[0], window[1]));
        }
    }

    private static boolean isAccountedFor(Batch batch, List<Reported> zones, long min, long max) {
        Optional<Reported> zone = zones.stream().filter(z -> z.holds(batch)).findFirst();
        return zone.isPresent()
                ? batch.minTimestamp() >= zone.get().min()
                        && batch.maxTimestamp() <= zone.get().max()
                : batch.timestamps().stream().noneMatch(t -> min <= t && t <= max);
    }

    @Property(seed = "2")
    void floorPositionIsSafeAndNoFurtherBackThanAnIntervalAndABatch(
            @ForAll("formats") IndexFormat format, @ForAll("logs") List<Batch> log, @ForAll boolean sealed)
            throws IOException {
        IndexFormat.Reader reader = format.reader(index(format, log, sealed).snapshot(end(log), sealed));
        long largestBatch = log.stream().mapToLong(Batch::sizeBytes).max().orElse(0);

        assertThat(reader.floorPosition(Long.MIN_VALUE)).isZero();
        assertThat(reader.floorPosition(Long.MAX_VALUE)).isBetween(end(log) - 4096 - largestBatch, end(log));
        for (Batch batch : log) {
            assertThat(reader.floorPosition(batch.baseOffset()))
                    .isBetween(batch.position() - 4096 - largestBatch, batch.position());
            assertThat(reader.floorPosition(batch.lastOffset())).isLessThanOrEqualTo(batch.position());
        }
    }

    @Property(seed = "3")
    void resumingAtAnyBatchWritesWhatNoPauseWould(
            @ForAll("formats") IndexFormat format, @ForAll("logs") List<Batch> log) throws IOException {
        MemoryIndexFiles unpaused = index(format, log, true);
        for (int pause = 0; pause <= log.size(); pause++) {
            MemoryIndexFiles files = index(format, log.subList(0, pause), false);
            IndexFormat.Output snapshot = files.snapshot(end(log.subList(0, pause)), false);
            long resumeAt = format.reader(snapshot).indexedBytes();
            IndexFormat.Writer writer = format.writer(snapshot);
            for (Batch batch : log) {
                if (batch.position() >= resumeAt) {
                    writer.append(batch);
                }
            }
            writer.seal();

            for (String suffix : format.suffixes()) {
                assertThat(files.get(suffix))
                        .as("%s, paused at %d", suffix, pause)
                        .isEqualTo(unpaused.get(suffix));
            }
        }
    }

    @Test
    void zonedFormatSkipsToALateRecord() throws IOException {
        IndexFormat.Reader reader = sealedReader(new ZonedIndexFormat(), 100, 200, 300, 400, 210, 600);

        assertThat(zones(reader, 150, 250))
                .containsExactly(new Reported(5000, 10_000, 200, 200), new Reported(20_000, 25_000, 210, 210));
    }

    @Test
    void kafkaFormatFindsAWindowsStartButNotItsEnd() throws IOException {
        IndexFormat.Reader reader = sealedReader(new KafkaIndexFormat(), 100, 200, 300, 400, 500, 600);

        assertThat(zones(reader, 350, 450)).containsExactly(new Reported(10_000, 30_000, Long.MIN_VALUE, 600));
        assertThat(zones(reader, 601, 700)).isEmpty();
    }

    @Test
    void seekReadsFewEntriesAndStopsAtTheFirstZone() throws IOException {
        IndexFormat format = new ZonedIndexFormat();
        List<Batch> log = logOf(LongStream.range(0, 20_000).toArray());
        MemoryIndexFiles files = index(format, log, true);
        IndexFormat.Reader reader = format.reader(files.snapshot(end(log), true));
        files.reads().clear();
        List<Long> starts = new ArrayList<>();

        reader.zones(9000, Long.MAX_VALUE, (start, end, min, max) -> !starts.add(start));

        assertThat(starts).containsExactly(9000L * 5000);
        assertThat(files.reads()).hasSizeLessThan(50);
    }

    @ParameterizedTest
    @CsvSource({
        ".index, 00000001000013, do not make entries of 8",
        ".index, 00000002000027100000000100001388, do not ascend",
        ".index, 00000001000013880000000000000000, do not ascend",
        ".index, ffffffff00001388, do not ascend",
        ".index, 0000000100003a98, points to byte 15000",
        ".timeindex, 00, do not make entries of 12",
        ".timeindex, 000000000000000900000001000000000000000800000002, do not ascend",
        ".zoneindex, 00, do not make entries of 20",
        ".zoneindex, '', has 0 zones"
    })
    void senselessFileIsRefusedByName(String suffix, String hex, String reason) throws IOException {
        IndexFormat format = new ZonedIndexFormat();
        MemoryIndexFiles files = index(format, logOf(1, 2, 3), false);
        files.set(suffix, HexFormat.of().parseHex(hex));

        assertThatThrownBy(() -> format.reader(files.snapshot(15_000, false)))
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll(suffix, reason);
        assertThatThrownBy(() -> format.writer(files.snapshot(15_000, false))).hasMessageContaining(reason);
    }

    @Provide
    Arbitrary<IndexFormat> formats() {
        return Arbitraries.of(new KafkaIndexFormat(), new ZonedIndexFormat());
    }

    @Provide
    Arbitrary<List<Batch>> logs() {
        return Combinators.combine(Arbitraries.integers().between(0, 50), Arbitraries.longs())
                .as((batches, seed) -> randomLog(batches, new Random(seed)));
    }

    /** Time drifts forward, with ties, late and early records, and records that have no timestamp. */
    private static List<Batch> randomLog(int batches, Random random) {
        int percentWithoutTime = List.of(0, 0, 10, 80, 100).get(random.nextInt(5));
        List<Batch> log = new ArrayList<>();
        long offset = BASE_OFFSET;
        for (int i = 0; i < batches; i++) {
            List<Long> timestamps = new ArrayList<>();
            for (int records = 1 + random.nextInt(3); records > 0; records--) {
                long time = random.nextInt(15) == 0 ? random.nextInt(3 * batches) : 2L * i + random.nextInt(4);
                timestamps.add(random.nextInt(100) < percentWithoutTime ? -1 : time);
            }
            log.add(new Batch(end(log), 1024L * (1 + random.nextInt(5)), offset, timestamps));
            offset += timestamps.size() + random.nextInt(2);
        }
        return log;
    }

    private static List<long[]> windows(List<Batch> log) {
        List<long[]> windows = new ArrayList<>();
        windows.add(new long[] {Long.MIN_VALUE, Long.MAX_VALUE});
        for (long min = -1; min <= 3L * log.size(); min++) {
            windows.add(new long[] {min, min});
            windows.add(new long[] {min, min % 2 == 0 ? min + 7 : Long.MAX_VALUE});
        }
        return windows;
    }

    /** One record to a batch, and each batch larger than the index interval. */
    private static List<Batch> logOf(long... timestamps) {
        return IntStream.range(0, timestamps.length)
                .mapToObj(i -> new Batch(5000L * i, 5000, BASE_OFFSET + i, List.of(timestamps[i])))
                .toList();
    }

    private static IndexFormat.Reader sealedReader(IndexFormat format, long... timestamps) throws IOException {
        List<Batch> log = logOf(timestamps);
        return format.reader(index(format, log, true).snapshot(end(log), true));
    }

    private static MemoryIndexFiles index(IndexFormat format, List<Batch> log, boolean seal) throws IOException {
        MemoryIndexFiles files = new MemoryIndexFiles();
        IndexFormat.Writer writer = format.writer(files.snapshot(0, false));
        for (Batch batch : log) {
            writer.append(batch);
        }
        if (seal) {
            writer.seal();
        }
        return files;
    }

    private static List<Reported> zones(IndexFormat.Reader reader, long min, long max) {
        List<Reported> zones = new ArrayList<>();
        reader.zones(min, max, (start, end, lowest, highest) -> zones.add(new Reported(start, end, lowest, highest)));
        return zones;
    }

    private static long end(List<Batch> log) {
        if (log.isEmpty()) {
            return 0;
        }
        Batch last = log.get(log.size() - 1);
        return last.position() + last.sizeBytes();
    }
}
