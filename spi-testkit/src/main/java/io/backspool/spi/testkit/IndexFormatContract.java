package io.backspool.spi.testkit;

import static io.backspool.spi.testkit.SampleBatch.end;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.backspool.spi.IndexFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * What an index format must do. Above all it must miss nothing: the store cannot notice a zone that is left out.
 * Readers are made by a provider that has not been configured, as they are in a replay.
 */
public abstract class IndexFormatContract extends ProviderContract<IndexFormat> {
    private static final int LOGS = 120;

    private record Zone(long start, long end, long min, long max) {
        boolean holds(SampleBatch batch) {
            return start <= batch.position() && batch.position() < end;
        }
    }

    private record Window(long min, long max) {}

    private record Indexed(List<SampleBatch> log, IndexFormat.Reader reader, String name) {
        boolean isBoundary(long position) {
            return position == end(log) || log.stream().anyMatch(batch -> batch.position() == position);
        }

        List<Zone> zones(Window window) {
            List<Zone> zones = new ArrayList<>();
            reader.zones(
                    window.min(), window.max(), (start, end, min, max) -> zones.add(new Zone(start, end, min, max)));
            return zones;
        }

        List<Window> windows() {
            List<Window> windows = new ArrayList<>(List.of(new Window(Long.MIN_VALUE, Long.MAX_VALUE)));
            log.stream()
                    .flatMap(batch -> batch.timestamps().stream())
                    .distinct()
                    .forEach(time -> {
                        windows.add(new Window(time, time));
                        windows.add(new Window(time + 1, time % 2 == 0 ? time + 7 : Long.MAX_VALUE));
                    });
            return windows;
        }
    }

    /** For subclasses. */
    protected IndexFormatContract() {
        super(IndexFormat.class);
    }

    /** The same logs every time. Time drifts forward, with ties, late and early records, and records that have none. */
    protected final List<List<SampleBatch>> logs() {
        Random random = new Random(1);
        return IntStream.range(0, LOGS).mapToObj(i -> randomLog(i % 41, random)).toList();
    }

    private static List<SampleBatch> randomLog(int batches, Random random) {
        int percentWithoutTime = List.of(0, 0, 10, 80, 100).get(random.nextInt(5));
        long epoch = random.nextBoolean() ? 0 : 1_700_000_000_000L;
        List<SampleBatch> log = new ArrayList<>();
        long offset = MemoryIndexFiles.BASE_OFFSET;
        for (int i = 0; i < batches; i++) {
            List<Long> timestamps = new ArrayList<>();
            for (int records = 1 + random.nextInt(3); records > 0; records--) {
                long time = random.nextInt(15) == 0 ? random.nextInt(3 * batches) : 2L * i + random.nextInt(4);
                timestamps.add(random.nextInt(100) < percentWithoutTime ? -1 : epoch + time);
            }
            log.add(new SampleBatch(end(log), 1024L * (1 + random.nextInt(5)), offset, timestamps));
            offset += timestamps.size() + random.nextInt(2);
        }
        return log;
    }

    private List<Indexed> indexedLogs() throws IOException {
        List<Indexed> all = new ArrayList<>();
        List<List<SampleBatch>> logs = logs();
        for (int i = 0; i < logs.size(); i++) {
            List<SampleBatch> log = logs.get(i);
            for (boolean sealed : List.of(false, true)) {
                IndexFormat.Input files =
                        MemoryIndexFiles.of(configured(), log, sealed).snapshot(end(log), sealed);
                all.add(new Indexed(
                        log, create().reader(files), "logs().get(" + i + "), " + (sealed ? "sealed" : "active")));
            }
        }
        return all;
    }

    @Test
    void writesOnlyFilesThatItDeclares() throws IOException {
        Set<String> suffixes = create().suffixes();
        for (String suffix : suffixes) {
            assertTrue(
                    suffix.matches("\\.[a-z0-9]+") && !suffix.equals(".log"),
                    "'" + suffix + "' cannot end an index's name");
        }
        assertEquals(
                suffixes, configured().suffixes(), "Readers have no settings, so suffixes() cannot depend on them");
        Set<String> written = MemoryIndexFiles.of(configured(), randomLog(40, new Random(1)), true)
                .suffixes();
        assertTrue(suffixes.containsAll(written), "It writes " + written + " but declares " + suffixes);
    }

    @Test
    void indexedBytesIsABatchBoundary() throws IOException {
        for (Indexed indexed : indexedLogs()) {
            long bytes = indexed.reader().indexedBytes();
            assertTrue(indexed.isBoundary(bytes), indexed.name() + ": no batch starts or ends at " + bytes);
        }
    }

    @Test
    void floorPositionSkipsNoWantedOffset() throws IOException {
        for (Indexed indexed : indexedLogs()) {
            List<Long> offsets = new ArrayList<>(List.of(Long.MIN_VALUE, 0L, Long.MAX_VALUE));
            indexed.log().forEach(b -> offsets.addAll(List.of(b.baseOffset(), b.lastOffset(), b.lastOffset() + 1)));
            for (long offset : offsets) {
                long floor = indexed.reader().floorPosition(offset);
                String call = indexed.name() + ": floorPosition(" + offset + ") is " + floor;
                assertTrue(indexed.isBoundary(floor), call + ", which is no batch boundary");
                for (SampleBatch batch : indexed.log()) {
                    assertFalse(
                            batch.position() < floor && batch.lastOffset() >= offset,
                            () -> call + ", which skips " + batch);
                }
            }
        }
    }

    @Test
    void zonesAscendAndLieOnBatchBoundaries() throws IOException {
        for (Indexed indexed : indexedLogs()) {
            for (Window window : indexed.windows()) {
                long previousEnd = 0;
                for (Zone zone : indexed.zones(window)) {
                    assertTrue(
                            previousEnd <= zone.start() && zone.start() < zone.end(),
                            () -> indexed.name() + ": " + zone + " is empty or out of order");
                    assertTrue(
                            indexed.isBoundary(zone.start()) && indexed.isBoundary(zone.end()),
                            () -> indexed.name() + ": " + zone + " cuts a batch");
                    previousEnd = zone.end();
                }
                assertTrue(
                        previousEnd <= indexed.reader().indexedBytes(),
                        indexed.name() + ": a zone ends past indexedBytes()");
            }
        }
    }

    @Test
    void zonesMissNothingAndTheirBoundsAreTrue() throws IOException {
        for (Indexed indexed : indexedLogs()) {
            long covered = indexed.reader().indexedBytes();
            for (Window window : indexed.windows()) {
                List<Zone> zones = indexed.zones(window);
                for (SampleBatch batch : indexed.log()) {
                    assertTrue(
                            batch.position() >= covered || isAccountedFor(batch, zones, window),
                            () -> indexed.name() + ": for " + window + ", " + batch
                                    + " is missing from, or outside the bounds of, " + zones);
                }
            }
        }
    }

    private static boolean isAccountedFor(SampleBatch batch, List<Zone> zones, Window window) {
        return zones.stream()
                .filter(zone -> zone.holds(batch))
                .findFirst()
                .map(zone -> batch.minTimestamp() >= zone.min() && batch.maxTimestamp() <= zone.max())
                .orElseGet(() ->
                        batch.timestamps().stream().noneMatch(t -> t >= 0 && window.min() <= t && t <= window.max()));
    }

    @Test
    void zonesStopWhenTheStoreHasEnough() throws IOException {
        for (Indexed indexed : indexedLogs()) {
            List<Long> starts = new ArrayList<>();
            indexed.reader().zones(0, Long.MAX_VALUE, (start, end, min, max) -> !starts.add(start));
            assertTrue(starts.size() <= 1, indexed.name() + ": zones went on after add() returned false");
        }
    }

    @Test
    void resumingAtAnyBatchWritesWhatNoPauseWould() throws IOException {
        for (List<SampleBatch> log : logs()) {
            MemoryIndexFiles unpaused = MemoryIndexFiles.of(configured(), log, true);
            for (int pause = 0; pause <= log.size(); pause++) {
                MemoryIndexFiles files = MemoryIndexFiles.of(configured(), log.subList(0, pause), false);
                IndexFormat.Output snapshot = files.snapshot(end(log.subList(0, pause)), false);
                IndexFormat format = configured();
                long resumeAt = format.reader(snapshot).indexedBytes();
                IndexFormat.Writer writer = format.writer(snapshot);
                for (SampleBatch batch : log) {
                    if (batch.position() >= resumeAt) {
                        writer.append(batch);
                    }
                }
                writer.seal();
                for (String suffix : format.suffixes()) {
                    assertArrayEquals(
                            unpaused.get(suffix),
                            files.get(suffix),
                            suffix + " after a pause at batch " + pause + " of " + log.size());
                }
            }
        }
    }
}
