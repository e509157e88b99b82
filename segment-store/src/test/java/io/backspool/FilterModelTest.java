package io.backspool;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.log.ParallelScan;
import io.backspool.internal.query.ArchiveInternals;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.DamageException;
import io.backspool.model.Order;
import io.backspool.model.UnjudgedRecordException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds replays on several threads against the same on one, and both against lists of records. */
class FilterModelTest {
    private static final AtomicInteger JUDGED_BY_WORKERS = new AtomicInteger();
    private static final Comparator<ArchivedRecord> BY_OFFSET =
            Comparator.comparingInt(ArchivedRecord::partition).thenComparingLong(ArchivedRecord::offset);

    @TempDir
    Path directory;

    private final List<ArchivedRecord> all = new ArrayList<>();
    private final List<Path> stores = new ArrayList<>();

    private record Outcome(List<ArchivedRecord> records, long unjudged, String end) {}

    private record Run(Outcome outcome, List<String> warnings, boolean exact, long bytesRead, String token) {}

    /** A query without its limit, and the records that it reaches: those that match, or that its filter throws at. */
    private record Case(Query query, List<ArchivedRecord> reached, Predicate<ArchivedRecord> filter, boolean pages) {
        Outcome expected(long limit) {
            List<ArchivedRecord> records = new ArrayList<>();
            long unjudged = 0;
            for (int i = 0; i < reached.size() && records.size() < limit; i++) {
                try {
                    filter.test(reached.get(i));
                    records.add(reached.get(i));
                } catch (UnjudgedRecordException e) {
                    unjudged++;
                } catch (ArithmeticException e) {
                    return new Outcome(records, unjudged, e.toString());
                }
            }
            return new Outcome(records, unjudged, "");
        }
    }

    static IntStream seeds() {
        return IntStream.range(
                0, Integer.getInteger("backspool.seeds", Boolean.getBoolean("backspool.full") ? 200 : 6));
    }

    @AfterAll
    static void workersHaveTakenPart() {
        assertThat(JUDGED_BY_WORKERS).hasPositiveValue();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void threadsChangeNothing(int seed) throws IOException {
        Random random = new Random(new Random(seed).nextLong());
        write(random, 1 + seed % 2);
        check(random, this::filteredCase, 8, SampleStores.files(stores.get(0), ".log"));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void threadsThatOnlyDecompressABucketChangeNothing(int seed) throws IOException {
        Random random = new Random(new Random(seed).nextLong());
        write(random, 1 + seed % 2);
        Path objects = directory.resolve("bucket");
        Bucket bucket = Bucket.at(Files.createDirectory(objects).toUri().toString());
        assertThat(bucket.sync(stores.get(0)).problems()).isEmpty();
        stores.set(0, bucket.path());
        check(random, this::plainCase, 4, logsIn(objects));
    }

    private static List<Path> logsIn(Path bucket) throws IOException {
        try (Stream<Path> files = Files.walk(bucket)) {
            return files.filter(file -> file.toString().endsWith(".log"))
                    .sorted()
                    .toList();
        }
    }

    /** Tries so many cases, and half as many once two of these logs are damaged. */
    private void check(Random random, Function<Random, Case> cases, int count, List<Path> logs) throws IOException {
        for (int i = 0; i < count; i++) {
            Case asked = cases.apply(random);
            long limit = random.nextBoolean() ? Long.MAX_VALUE : 1 + random.nextInt(1 + asked.reached.size());
            Run run = bothWays(asked.query.limit(limit), random);
            assertThat(run.outcome).isEqualTo(asked.expected(limit));
            assertThat(run.exact).isEqualTo(run.outcome.unjudged == 0);
            assertThat(run.warnings).hasSize(run.exact ? 0 : 1);
            if (asked.pages && asked.expected(Long.MAX_VALUE).end.isEmpty()) {
                checkPages(asked, random);
            }
        }
        Path log = logs.get(random.nextInt(logs.size()));
        SampleStores.flip(log, random.nextInt((int) Files.size(log)));
        SampleStores.cut(logs.get(random.nextInt(logs.size())), 1 + random.nextInt(60));
        for (int i = 0; i < count / 2; i++) {
            Case asked = cases.apply(random);
            Run run = bothWays(i % 2 == 0 ? asked.query : asked.query.skipDamaged(), random);
            assertThat(all.containsAll(run.outcome.records.stream().limit(50).toList()))
                    .isTrue();
            if (run.exact && run.outcome.end.isEmpty()) {
                assertThat(run.outcome).isEqualTo(asked.expected(Long.MAX_VALUE));
            }
        }
    }

    private void checkPages(Case asked, Random random) throws IOException {
        List<ArchivedRecord> records = new ArrayList<>();
        long unjudged = 0;
        int size = 1 + asked.reached.size() / 3;
        String token = "";
        for (int got = size; got == size; ) {
            Run page = bothWays(asked.query.resume(token).limit(size), random);
            records.addAll(page.outcome.records);
            unjudged += page.outcome.unjudged;
            token = page.token;
            got = page.outcome.records.size();
        }
        assertThat(new Outcome(records, unjudged, "")).isEqualTo(asked.expected(Long.MAX_VALUE));
    }

    /** Writes three partitions. Two stores each have most of the records, and together all. */
    private void write(Random random, int count) throws IOException {
        for (int partition = 0; partition < 3; partition++) {
            for (int i = 0, offset = 0; i < 2500; i++, offset += 1 + random.nextInt(8) / 7) {
                String value = Integer.toString(random.nextInt(), 36).repeat(random.nextInt(12));
                all.add(ArchivedRecord.builder(SampleStores.TOPIC, partition)
                        .offset(offset)
                        .timestamp(Math.max(0, i - random.nextInt(random.nextInt(50) == 0 ? 900 : 3)))
                        .key(bytes("k" + random.nextInt(150)))
                        .value(random.nextInt(30) == 0 ? null : bytes(value))
                        .header("h" + random.nextInt(2), bytes("v" + random.nextInt(3)))
                        .build());
            }
        }
        for (int store = 0; store < count; store++) {
            int lacking = count == 1 ? -1 : store;
            String codec = List.of("zstd", "zstd", "lz4", "none").get(random.nextInt(4));
            String segmentBytes = random.nextBoolean() ? "40000" : "900000";
            String index = random.nextBoolean() ? "zoned" : "zoned-keys";
            stores.add(directory.resolve("store-" + store));
            SampleStores.write(
                    stores.get(store),
                    Map.of("compression.type", codec, "segment.bytes", segmentBytes, "index.format", index),
                    all.stream()
                            .filter(each -> each.offset() / 400 % 4 != lacking)
                            .toList());
        }
    }

    private Case plainCase(Random random) {
        Order order = Order.values()[random.nextInt(3)];
        Query query = Query.allTopics().order(order);
        Stream<ArchivedRecord> records = all.stream();
        if (random.nextInt(3) == 0) {
            int from = random.nextInt(500);
            int to = 1500 + random.nextInt(1000);
            query = query.from(Instant.ofEpochMilli(from)).to(Instant.ofEpochMilli(to));
            records = records.filter(each -> each.timestamp() >= from && each.timestamp() < to);
        }
        boolean lastPerKey = random.nextInt(5) == 0;
        if (lastPerKey) {
            Map<String, ArchivedRecord> last = new HashMap<>();
            records.forEach(each -> last.put(each.partition() + text(each.key()), each));
            query = query.lastPerKey();
            records = last.values().stream().filter(each -> each.value() != null);
        }
        return new Case(query, inOrder(records.sorted(BY_OFFSET).toList(), order), record -> true, !lastPerKey);
    }

    private Case filteredCase(Random random) {
        Case plain = plainCase(random);
        Query query = plain.query;
        Stream<ArchivedRecord> records = plain.reached.stream();
        if (random.nextInt(5) == 0) {
            query = query.key(bytes("k7")).key(bytes("k70"));
            records = records.filter(each -> List.of("k7", "k70").contains(text(each.key())));
        }
        if (random.nextInt(4) == 0) {
            query = query.header("h1", bytes("v2"));
            records = records.filter(each -> fields(each).subList(2, 4).equals(List.of("h1", "v2")));
        }
        while (random.nextInt(3) == 0) {
            // A backslash is in no field, but in many a length and offset.
            String some = fields(all.get(random.nextInt(all.size()))).get(random.nextInt(4));
            String part = some.isEmpty() ? "zz" : some.substring(random.nextInt(some.length()));
            query = query.containingAny(bytes("\\"), bytes(part));
            records = records.filter(each -> fields(each).stream().anyMatch(field -> field.contains(part)));
        }
        Predicate<ArchivedRecord> filter = randomFilter(random);
        query = query.filter("random", () -> record -> {
            if (Thread.currentThread().getName().equals("backspool-scan")) {
                JUDGED_BY_WORKERS.incrementAndGet();
            }
            return filter.test(ArchivedRecord.copyOf(record));
        });
        List<ArchivedRecord> reached = records.filter(each -> isReached(filter, each))
                .sorted(BY_OFFSET)
                .toList();
        return new Case(query, inOrder(reached, query.spec().order), filter, plain.pages);
    }

    private static Predicate<ArchivedRecord> randomFilter(Random random) {
        int share = List.of(1, 3, 200).get(random.nextInt(3));
        int unjudged = random.nextBoolean() ? 97 : Integer.MAX_VALUE;
        int failing = random.nextInt(3) == 0 ? 2003 : Integer.MAX_VALUE;
        int salt = random.nextInt();
        return record -> {
            int hash = Objects.hash(record.offset(), Arrays.hashCode(record.value()), salt);
            if (hash % failing == 0) {
                throw new ArithmeticException(record.partition() + " " + record.offset());
            }
            if (hash % unjudged == 0) {
                throw new UnjudgedRecordException("odd " + record.offset());
            }
            return hash % share == 0;
        };
    }

    private static boolean isReached(Predicate<ArchivedRecord> filter, ArchivedRecord record) {
        try {
            return filter.test(record);
        } catch (UnjudgedRecordException | ArithmeticException e) {
            return true;
        }
    }

    private static List<ArchivedRecord> inOrder(List<ArchivedRecord> records, Order order) {
        Comparator<ArchivedRecord> byTime =
                Comparator.comparingLong(ArchivedRecord::timestamp).thenComparing(BY_OFFSET);
        if (order != Order.MERGED) {
            return records.stream()
                    .sorted(order == Order.TIME ? byTime : BY_OFFSET)
                    .toList();
        }
        Map<Integer, Queue<ArchivedRecord>> partitions = new TreeMap<>();
        records.forEach(each -> partitions
                .computeIfAbsent(each.partition(), number -> new ArrayDeque<>())
                .add(each));
        List<ArchivedRecord> merged = new ArrayList<>();
        while (merged.size() < records.size()) {
            merged.add(partitions.values().stream()
                    .filter(queue -> !queue.isEmpty())
                    .min(Comparator.comparing(Queue::element, byTime))
                    .orElseThrow()
                    .remove());
        }
        return merged;
    }

    private Run bothWays(Query query, Random random) throws IOException {
        Run parallel = run(query, new ParallelScan.Settings(1 + random.nextInt(3), 0, 4096 << random.nextInt(4)));
        assertThat(parallel).isEqualTo(run(query, ParallelScan.Settings.SERIAL));
        return parallel;
    }

    private Run run(Query query, ParallelScan.Settings settings) throws IOException {
        try (Archive archive = Archive.open(stores, warning -> {})) {
            ArchiveInternals.planner(archive).useScanSettings(settings);
            try (Replay replay = archive.replay(query)) {
                List<ArchivedRecord> records = new ArrayList<>();
                String end = "";
                try {
                    replay.forEach(records::add);
                } catch (ArithmeticException | DamageException e) {
                    end = e.toString();
                }
                return new Run(
                        new Outcome(records, replay.unjudged(), end),
                        replay.warnings(),
                        replay.isExact(),
                        replay.bytesRead(),
                        query.spec().isResumable() ? replay.resumeToken() : "");
            }
        }
    }

    private static List<String> fields(ArchivedRecord record) {
        var header = record.headers().get(0);
        return List.of(text(record.key()), text(record.value()), header.name(), text(header.value()));
    }

    private static String text(byte @Nullable [] bytes) {
        return bytes == null ? "" : new String(bytes, ISO_8859_1);
    }

    private static byte[] bytes(String text) {
        return text.getBytes(ISO_8859_1);
    }
}
