package io.backspool;

import static io.backspool.internal.fetch.FetchResult.Status.DAMAGED;
import static io.backspool.internal.fetch.FetchResult.Status.OK;
import static io.backspool.internal.fetch.FetchResult.Status.OUT_OF_RANGE;
import static io.backspool.model.Isolation.READ_COMMITTED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.fetch.PartitionOffsets;
import io.backspool.internal.fetch.ServedArchive;
import io.backspool.internal.fetch.ServedPartition;
import io.backspool.internal.fetch.TimedOffset;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Damage;
import io.backspool.model.Order;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds what consumers fetch against lists of records and against replays, over seeded stores and selections. */
class FetchModelTest {
    private static final List<String> CODECS = List.of("none", "gzip", "snappy", "lz4", "zstd");

    @TempDir
    private Path directory;

    private record Selection(Query query, Predicate<ArchivedRecord> model, boolean filters) {
        List<ArchivedRecord> of(Collection<ArchivedRecord> records) {
            return records.stream()
                    .filter(model)
                    .sorted(Comparator.comparingLong(ArchivedRecord::offset))
                    .toList();
        }
    }

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("backspool.seeds", Boolean.getBoolean("backspool.full") ? 200 : 10));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void consumersGetExactlyTheSelection(long seed) throws IOException {
        Random random = new Random(seed);
        List<ArchivedRecord> all = produce(random, seed % 2 == 0);
        List<Path> stores = spread(all, 1 + (int) (seed % 3), seed, random);
        List<String> warnings = new ArrayList<>();
        try (Archive archive = Archive.open(stores, warnings::add)) {
            for (int i = 0; i < 12; i++) {
                Selection selection = select(random, all.size(), i);
                List<ArchivedRecord> expected = selection.of(all);
                try (Replay replay = archive.replay(selection.query().order(Order.OFFSET));
                        ServedArchive served = ServedArchive.open(archive, selection.query(), false)) {
                    assertThat(replay.stream().toList()).isEqualTo(expected);
                    checkOffsets(served.partition("orders", 0).orElseThrow(), selection, expected, random);
                    checkFetches(served, expected, random);
                }
            }
        }
        assertThat(warnings).isEmpty();
    }

    private static void checkFetches(ServedArchive served, List<ArchivedRecord> expected, Random random)
            throws IOException {
        PartitionOffsets offsets = served.partition("orders", 0).orElseThrow().offsets();
        for (int i = 0; i < 3; i++) {
            FetchConsumer consumer = FetchConsumer.of(served);
            long from = offsets.start()
                    + (i == 0 ? 0 : random.nextLong(Math.min(2000, offsets.end() - offsets.start()) + 1));
            consumer.position = from;
            while (consumer.position < offsets.end()) {
                long before = consumer.position;
                assertThat(consumer.poll(limit(random))).isEqualTo(OK);
                assertThat(consumer.position).isGreaterThan(before);
            }
            assertThat(consumer.records)
                    .isEqualTo(expected.stream()
                            .filter(record -> record.offset() >= from)
                            .toList());
            consumer.position = random.nextBoolean() ? offsets.end() + 1 : offsets.start() - 1;
            assertThat(consumer.poll(100)).isEqualTo(OUT_OF_RANGE);
        }
    }

    private static void checkOffsets(
            ServedPartition partition, Selection selection, List<ArchivedRecord> expected, Random random)
            throws IOException {
        PartitionOffsets offsets = partition.offsets();
        if (!expected.isEmpty() && !selection.filters()) {
            assertThat(offsets.start()).isEqualTo(expected.get(0).offset());
            assertThat(offsets.end())
                    .isEqualTo(expected.get(expected.size() - 1).offset() + 1);
        }
        for (int i = 0; i < 4; i++) {
            long time = random.nextInt(1700);
            assertThat(partition.firstAtOrAfter(time, READ_COMMITTED)).isEqualTo(firstAtOrAfter(expected, time));
        }
        long highest =
                expected.stream().mapToLong(ArchivedRecord::timestamp).max().orElse(0);
        assertThat(partition.highestTimestamp(READ_COMMITTED))
                .isEqualTo(firstAtOrAfter(expected, Math.max(0, highest)));
    }

    private static Optional<TimedOffset> firstAtOrAfter(List<ArchivedRecord> records, long time) {
        return records.stream()
                .filter(record -> record.timestamp() >= time)
                .map(record -> new TimedOffset(record.offset(), record.timestamp()))
                .findFirst();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void damageIsAnErrorAfterTheGoodRecordsAndCanBeSoughtPast(long seed) throws IOException {
        Random random = new Random(seed);
        List<ArchivedRecord> all = produce(random, false);
        Path store = spread(all, 1, seed, random).get(0);
        List<Path> logs = SampleStores.files(store, ".log");
        Path log = logs.get(random.nextInt(logs.size()));
        // The leader epoch has no checksum, so a few bytes are changed.
        int at = random.nextInt((int) Files.size(log) - 8);
        for (int i = 0; i < 8; i++) {
            SampleStores.flip(log, at + i);
        }
        List<String> warnings = new ArrayList<>();
        try (Archive archive = Archive.open(List.of(store), warnings::add);
                Replay replay = archive.replay(Query.allTopics().skipDamaged());
                ServedArchive served = ServedArchive.open(archive, Query.allTopics(), false);
                ServedArchive skipping =
                        ServedArchive.open(archive, Query.allTopics().skipDamaged(), false)) {
            List<ArchivedRecord> intact = replay.stream().toList();
            Damage damage = replay.damage().get(0);
            warnings.clear();
            FetchConsumer consumer = FetchConsumer.of(served);
            assertThat(consumer.drain(limit(random))).isEqualTo(DAMAGED);
            assertThat(consumer.poll(limit(random))).isEqualTo(DAMAGED);
            assertThat(consumer.position).isEqualTo(damage.firstOffset());
            assertThat(warnings).singleElement().asString().contains(damage.toString());
            consumer.position = damage.lastOffset() + 1;
            assertThat(consumer.drain(limit(random))).isEqualTo(OK);
            assertThat(consumer.records).isEqualTo(intact);

            FetchConsumer lenient = FetchConsumer.of(skipping);
            assertThat(lenient.drain(limit(random))).isEqualTo(OK);
            assertThat(lenient.records).isEqualTo(intact);
        }
    }

    /** The clock stands still, so fetches use views that cleaning has overtaken, until they reach their end. */
    @ParameterizedTest
    @MethodSource("seeds")
    void noRecordIsSkippedUnawaresWhileStoresGrowAndAreCleaned(long seed) throws IOException {
        Random random = new Random(seed);
        var traits = new ModelStores.Traits(seed % 3 == 0, seed % 4 != 1, seed % 4 != 0);
        ModelStores stores = new ModelStores(directory, seed % 5 < 3 ? 1 : 2, traits, random);
        long from = random.nextBoolean() ? 0 : random.nextInt(60);
        Query query = from == 0 ? Query.allTopics() : Query.allTopics().from(Instant.ofEpochMilli(from));
        List<String> warnings = new ArrayList<>();
        try (Archive archive = Archive.open(stores.paths(), warnings::add);
                ServedArchive served = ServedArchive.open(archive, query, false, () -> 0, 2000)) {
            served.declare("orders", 1);
            ServedPartition partition = served.partition("orders", 0).orElseThrow();
            FetchConsumer consumer = FetchConsumer.of(served);
            Predicate<ArchivedRecord> selected = record -> record.partition() == 0 && record.timestamp() >= from;
            PartitionOffsets told = partition.offsets();
            Set<ArchivedRecord> due = new HashSet<>();
            for (int round = 0; round < 24; round++) {
                // Changes come in bursts, so that cleaning overtakes the consumer.
                for (int i = round % 8 == 0 ? 6 : 0; i > 0; i--) {
                    stores.change();
                }

                long position = consumer.position;
                if (consumer.poll(random.nextInt(1500)) == OUT_OF_RANGE) {
                    assertThat(warnings).anyMatch(warning -> warning.contains("expired before a consumer"));
                    consumer.position = partition.offsets().start();
                    assertThat(consumer.position).isGreaterThan(position);
                } else {
                    // Even what has expired is due, if the consumer has passed it without an error.
                    stores.appended().values().stream()
                            .flatMap(List::stream)
                            .filter(record -> record.offset() >= position && record.offset() < consumer.position)
                            .filter(selected)
                            .forEach(due::add);
                }
                if (round % 8 == 3) {
                    PartitionOffsets now = partition.offsets();
                    assertThat(now.start()).isBetween(told.start(), now.end());
                    assertThat(now.end()).isGreaterThanOrEqualTo(told.end());
                    told = now;
                }
            }
            due.removeAll(stores.compacted());
            if (warnings.stream()
                    .noneMatch(warning -> warning.contains("below the end") || warning.contains("turned up"))) {
                assertThat(consumer.records).containsAll(due);
            }
            assertThat(consumer.records).allMatch(selected);
            long start = partition.offsets().start();
            FetchConsumer fresh = FetchConsumer.of(served);
            assertThat(fresh.drain(1000)).isEqualTo(OK);
            assertThat(fresh.records)
                    .isEqualTo(new Selection(query, selected.and(record -> record.offset() >= start), false)
                            .of(stores.held()));
        }
    }

    @Test
    void consumersOnManyThreadsFollowAWriterThatRollsAndCompacts() throws Exception {
        Map<String, String> settings =
                Map.of("segment.bytes", "4000", "retention.policy", "compact", "min.cleanable.dirty.ratio", "0");
        // Each record with an odd offset gives way to the next such one, and the others stay.
        List<ArchivedRecord> all = LongStream.range(0, 1500)
                .mapToObj(offset -> ArchivedRecord.builder("orders", 0)
                        .offset(offset)
                        .timestamp(offset)
                        .key(bytes("key-" + (offset % 2 == 0 ? offset : 1)))
                        .value(bytes(
                                Long.toHexString(offset * 0x9E3779B97F4A7C15L).repeat(3)))
                        .build())
                .toList();
        SampleStores.write(directory, settings, all.subList(0, 100));
        ExecutorService threads = Executors.newFixedThreadPool(4);
        try (Archive archive = Archive.open(List.of(directory), warning -> {});
                ServedArchive served = ServedArchive.open(archive, Query.allTopics(), false)) {
            List<Future<List<ArchivedRecord>>> consumers = new ArrayList<>();
            for (int i = 0; i < 4; i++) {
                FetchConsumer consumer = FetchConsumer.of(served);
                consumers.add(threads.submit(() -> {
                    while (consumer.position < all.size()) {
                        assertThat(consumer.poll(600)).isEqualTo(OK);
                        Thread.sleep(2);
                    }
                    return consumer.records;
                }));
            }
            for (int from = 100; from < all.size(); from += 200) {
                SampleStores.write(directory, settings, all.subList(from, from + 200));
                Cleanup.of(directory, settings, topic -> true).execute(step -> {});
            }
            List<ArchivedRecord> left = SampleStores.replay(directory);
            assertThat(left).hasSizeLessThan(1200);
            for (Future<List<ArchivedRecord>> consumer : consumers) {
                Set<ArchivedRecord> got = new HashSet<>(consumer.get());
                assertThat(got.containsAll(left) && new HashSet<>(all).containsAll(got))
                        .isTrue();
            }
        } finally {
            threads.shutdownNow();
        }
    }

    private static int limit(Random random) {
        return random.nextInt(1 << (5 + random.nextInt(13)));
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    /** Records about a millisecond apart, with late ones, holes, nulls, and both kinds of timestamp. */
    private static List<ArchivedRecord> produce(Random random, boolean someUntimed) {
        List<ArchivedRecord> records = new ArrayList<>();
        long offset = random.nextInt(3) * 50L;
        for (int i = 0; i < 1500; i++) {
            byte[] value = new byte[random.nextInt(200) == 0 ? 20_000 : random.nextInt(200)];
            random.nextBytes(value);
            var record = ArchivedRecord.builder("orders", 0)
                    .offset(offset)
                    .key(random.nextInt(20) == 0 ? null : bytes("key-" + random.nextInt(4)))
                    .value(random.nextInt(20) == 0 ? null : value)
                    .header("run", i / 300 % 2 == 0 ? bytes("é") : null);
            if (i / 100 == 7) {
                record.timestamp(i / 10 * 10, TimestampType.LOG_APPEND);
            } else if (!someUntimed || random.nextInt(300) > 0) {
                record.timestamp(Math.max(0, i - random.nextInt(random.nextInt(150) == 0 ? 1000 : 4)));
            }
            records.add(record.build());
            offset += i == 1400 && someUntimed ? 5L << 30 : random.nextInt(30) == 0 ? 2 + random.nextInt(5) : 1;
        }
        return records;
    }

    /** Gives each run of records to one of the stores or to all, in batches that are or are not the same. */
    private List<Path> spread(List<ArchivedRecord> all, int count, long seed, Random random) throws IOException {
        List<Path> paths = new ArrayList<>();
        long runs = random.nextLong();
        for (int store = 0; store < count; store++) {
            paths.add(directory.resolve("store-" + store));
            Map<String, String> settings = Map.of(
                    "compression.type",
                    CODECS.get((int) ((seed + store / 2) % CODECS.size())),
                    "index.format",
                    seed % 4 == 3 ? "kafka" : "zoned",
                    "index.interval.bytes",
                    "1024",
                    "segment.bytes",
                    "90000");
            Random owners = new Random(runs);
            try (ArchiveWriter writer = ArchiveWriter.open(paths.get(store), settings)) {
                for (int from = 0; from < all.size(); from += 50) {
                    int owner = owners.nextInt(count + 1);
                    if (owner == store || owner == count) {
                        int cut = from + (random.nextBoolean() ? 0 : random.nextInt(50));
                        SampleStores.append(writer, all.subList(from, cut));
                        writer.flush();
                        SampleStores.append(writer, all.subList(cut, from + 50));
                        writer.flush();
                    }
                }
            }
        }
        return paths;
    }

    private static Selection select(Random random, int size, int number) {
        Query query = Query.topics("orders");
        Predicate<ArchivedRecord> model = record -> true;
        if (number % 3 > 0) {
            long from = random.nextInt(size);
            long to = random.nextInt(4) == 0 ? Long.MAX_VALUE : from + random.nextInt(size);
            query = query.from(Instant.ofEpochMilli(from)).to(Instant.ofEpochMilli(to));
            model = model.and(record -> record.timestamp() >= from && record.timestamp() < to);
        }
        if (number % 4 == 3) {
            long from = random.nextInt(size);
            long to = from + random.nextInt(size);
            query = query.fromOffset(from).toOffset(to);
            model = model.and(record -> record.offset() >= from && record.offset() < to);
        }
        if (number == 8 || number == 9) {
            query = query.key(bytes("key-1"));
            model = model.and(record -> Arrays.equals(record.key(), bytes("key-1")));
        }
        if (number == 6 || number == 9 || number == 10) {
            query = query.header("run", null);
            model = model.and(record -> record.headers().get(0).value() == null);
        }
        return new Selection(query, model, number == 6 || (number >= 8 && number < 11));
    }
}
