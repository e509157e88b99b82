package io.backspool;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.io.Closeables;
import io.backspool.internal.io.IoCallable;
import io.backspool.internal.remote.BucketKeys;
import io.backspool.internal.remote.Catalog;
import io.backspool.internal.remote.CatalogFormat;
import io.backspool.internal.remote.CatalogGeneration;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.upload.UploadResult;
import io.backspool.internal.upload.Uploader.Purpose;
import io.backspool.model.ArchivedRecord;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two workers race to archive one partition into a bucket whose every call may fail, come late or come twice, before or
 * after it has taken effect, while a reader reads and old objects are deleted. A call is delayed by running the others'
 * steps in the middle of it, so one seed gives one order of writes.
 */
class BucketSimulationTest {
    private static final int SEEDS =
            Integer.getInteger("backspool.seeds", Boolean.getBoolean("backspool.full") ? 300 : 12);
    private static final int STEPS = 150;

    @TempDir
    Path dir;

    @Test
    void noListedObjectIsEverMissingAndNoRecordLeavesADiskBeforeItIsSafe() throws IOException {
        Map<String, Integer> faults = new TreeMap<>();
        for (int seed = 0; seed < SEEDS; seed++) {
            try (History history = new History(seed, dir.resolve("seed-" + seed), faults)) {
                history.run();
            } catch (AssertionError | RuntimeException | IOException e) {
                throw new AssertionError("Seed " + seed + ": " + e, e);
            }
        }
        for (String method : List.of("put", "putIf", "get", "list", "delete")) {
            Stream.of(Fault.values()).forEach(fault -> assertThat(faults).containsKey(method + " " + fault));
        }
    }

    private enum Fault {
        FAILS,
        FAILS_AFTER_EFFECT,
        DELAYED,
        ANSWER_DELAYED,
        REPEATED,
        TAKES_EFFECT_LATER
    }

    private static final class InjectedException extends IOException {
        private static final long serialVersionUID = 1;
    }

    private static final class History implements MemoryStorage.Network, Closeable {
        private final Random random;
        private final Path dir;
        private final Map<String, Integer> faults;
        private final Thread thread = Thread.currentThread();
        private final MemoryStorage.Server bucket = new MemoryStorage.Server();
        private final NavigableMap<Long, ArchivedRecord> source = new TreeMap<>();
        private final UploadingWorker[] workers = new UploadingWorker[2];
        /** The offsets that each worker's present disk has been given. */
        private final List<Set<Long>> archived = List.of(new HashSet<>(), new HashSet<>());

        private final Set<Object> busy = new HashSet<>();
        private final List<IoCallable<?>> late = new ArrayList<>();
        private final AtomicInteger failingDownloads = new AtomicInteger();
        private long now = 2_000_000_000_000L;
        private int disks;
        private boolean calm;
        private Archive reader;
        private Iterator<ArchivedRecord> reading;
        private Iterator<ArchivedRecord> expected;

        History(int seed, Path dir, Map<String, Integer> faults) throws IOException {
            random = new Random(seed);
            this.dir = dir;
            this.faults = faults;
            bucket.network = this;
            replaceDisk(0);
            replaceDisk(1);
        }

        private void replaceDisk(int index) throws IOException {
            if (workers[index] != null) {
                workers[index].close();
            }
            archived.get(index).clear();
            Map<String, String> settings = index == 0
                    ? Map.of("segment.bytes", "1024", "local.retention.bytes", "0")
                    : Map.of("store.max.bytes", "4096", "compression.type", "none");
            workers[index] = new UploadingWorker(
                    dir.resolve("disk-" + disks++), bucket.url, () -> Instant.ofEpochMilli(now), settings);
        }

        void run() throws IOException {
            for (int step = 0; step < STEPS; step++) {
                step();
            }
            calm = true;
            failingDownloads.set(0);
            while (!late.isEmpty()) {
                land();
            }
            archive(workers[0], archived.get(0), Integer.MAX_VALUE);
            for (int round = 0; round < 3; round++) {
                now += Duration.ofDays(2).toMillis();
                for (UploadingWorker worker : workers) {
                    UploadResult result = worker.upload(Purpose.SYNC);
                    assertThat(result.setAside()).isEmpty();
                    assertThat(result.warnings()).isEmpty();
                }
            }
            assertThat(records(bucket.path())).containsExactlyElementsOf(source.values());
            Catalog catalog = catalog().orElseThrow();
            assertThat(catalog.generations())
                    .singleElement()
                    .satisfies(only -> assertThat(only.state().notes()).isEmpty());
            assertThat(bucket.objects.keySet().stream().filter(key -> key.startsWith("segments/")))
                    .as("with no orphan")
                    .containsExactlyInAnyOrderElementsOf(catalog.keys(UploadingWorker.ORDERS));
        }

        /** Each actor does one thing at a time. */
        private void step() throws IOException {
            int roll = random.nextInt(100);
            int index = random.nextInt(2);
            Object actor = roll < 15 ? "reader" : index;
            if (!busy.add(actor)) {
                return;
            }
            try {
                if (roll < 15) {
                    read();
                } else if (roll < 20) {
                    land();
                } else if (roll < 28) {
                    now += Duration.ofMinutes(random.nextBoolean() ? 80 : 1_500).toMillis();
                } else if (roll < 30) {
                    failingDownloads.set(random.nextInt(3));
                } else {
                    work(index, roll);
                }
            } catch (IOException e) {
                assertThat(e instanceof InjectedException || e.getMessage().contains("keep changing"))
                        .as("%s", e)
                        .isTrue();
            } finally {
                busy.remove(actor);
            }
        }

        private void work(int index, int roll) throws IOException {
            UploadingWorker worker = workers[index];
            if (roll < 32) {
                replaceDisk(index);
                workers[index].join();
            } else if (roll < 38) {
                worker.join();
            } else if (roll < 48) {
                worker.clean();
                assertSafe(index);
            } else {
                produce();
                archive(worker, archived.get(index), 1 + random.nextInt(20));
                if (roll >= 55) {
                    worker.upload(random.nextBoolean() ? Purpose.RECORDS : Purpose.RETENTION);
                }
            }
        }

        private void produce() {
            for (int count = random.nextInt(6); count >= 0; count--) {
                long offset = source.isEmpty() ? 0 : source.lastKey() + (random.nextInt(5) == 0 ? 3 : 1);
                source.put(offset, UploadingWorker.record(0, offset, random.nextInt(300)));
            }
        }

        private void archive(UploadingWorker worker, Set<Long> offsets, int count) throws IOException {
            for (ArchivedRecord record : source.tailMap(worker.partition.lastOffset(), false).values().stream()
                    .limit(count)
                    .toList()) {
                worker.append(record);
                offsets.add(record.offset());
            }
            if (random.nextBoolean()) {
                worker.verify();
            }
            worker.partition.flush();
        }

        private void assertSafe(int index) throws IOException {
            Set<Long> gone = new HashSet<>(archived.get(index));
            records(workers[index].store).forEach(record -> gone.remove(record.offset()));
            if (!gone.isEmpty()) {
                boolean was = calm;
                calm = true;
                failingDownloads.set(0);
                assertThat(records(bucket.path())).map(ArchivedRecord::offset).containsAll(gone);
                calm = was;
            }
        }

        private static List<ArchivedRecord> records(Path store) throws IOException {
            try (Archive archive = Archive.open(List.of(store), warning -> {});
                    Replay replay = archive.replay(Query.allTopics())) {
                return replay.stream().toList();
            }
        }

        /** A slow reader gets the source's records in order, up to where the bucket ended when it began, or an error. */
        private void read() throws IOException {
            long least = catalog()
                    .flatMap(Catalog::newest)
                    .map(CatalogGeneration::endOffset)
                    .orElse(0L);
            if (reader == null && least > 0) {
                reader = Archive.open(bucket.path());
                expected = List.copyOf(source.headMap(least).values()).iterator();
            }
            int count = random.nextInt(30);
            try {
                reading = reader == null || reading != null
                        ? reading
                        : reader.replay(Query.allTopics()).iterator();
                for (; reading != null && count > 0 && expected.hasNext(); count--) {
                    assertThat(reading.next()).isEqualTo(expected.next());
                }
                if (reading != null && !expected.hasNext()) {
                    closeReader();
                }
            } catch (UncheckedIOException e) {
                closeReader();
                throw e.getCause();
            }
        }

        private void closeReader() throws IOException {
            if (reader != null) {
                reader.close();
            }
            reader = null;
            reading = null;
        }

        /** Lets a call arrive that its caller has long given up. */
        private void land() throws IOException {
            if (!late.isEmpty()) {
                checked(late.remove(random.nextInt(late.size())));
            }
        }

        /** Ranges, and a reader's catalogs, are fetched by other threads, which must not draw from the seed. */
        @Override
        public <T> T call(String method, String key, IoCallable<T> effect) throws IOException {
            if (method.equals("range") || Thread.currentThread() != thread || (method.equals("get") && isReading())) {
                if (failingDownloads.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
                    throw new InjectedException();
                }
                return effect.call();
            }
            if (calm || random.nextInt(4) > 0) {
                return checked(effect);
            }
            Fault fault = Fault.values()[random.nextInt(Fault.values().length)];
            faults.merge(method + " " + fault, 1, Integer::sum);
            switch (fault) {
                case FAILS_AFTER_EFFECT -> checked(effect);
                case TAKES_EFFECT_LATER -> late.add(effect);
                case DELAYED -> {
                    others();
                    return checked(effect);
                }
                case ANSWER_DELAYED -> {
                    T answer = checked(effect);
                    others();
                    return answer;
                }
                case REPEATED -> {
                    checked(effect);
                    if (random.nextBoolean()) {
                        others();
                    }
                    return checked(effect);
                }
                case FAILS -> {}
            }
            throw new InjectedException();
        }

        private boolean isReading() {
            return busy.contains("reader");
        }

        private void others() throws IOException {
            for (int steps = random.nextInt(12); steps > 0; steps--) {
                step();
            }
        }

        private <T> T checked(IoCallable<T> effect) throws IOException {
            T answer = effect.call();
            for (CatalogGeneration generation :
                    catalog().map(Catalog::generations).orElse(List.of())) {
                long id = catalog().orElseThrow().id();
                for (Segment segment : generation.segments()) {
                    assertThat(bucket.objects.keySet())
                            .containsAll(BucketKeys.objects(UploadingWorker.ORDERS, id, generation.number(), segment));
                }
            }
            return answer;
        }

        private Optional<Catalog> catalog() {
            return Optional.ofNullable(bucket.objects.get("catalogs/orders-0/catalog"))
                    .map(bytes -> CatalogFormat.decode(bytes, "catalog").orElseThrow());
        }

        @Override
        public void close() throws IOException {
            closeReader();
            Closeables.closeAll(List.of(workers));
            bucket.close();
        }
    }
}
