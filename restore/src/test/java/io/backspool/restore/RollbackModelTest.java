package io.backspool.restore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.log.ArchivingHistory;
import io.backspool.restore.RollbackPlan.Kind;
import io.backspool.restore.RollbackRefusal.Reason;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Holds a rollback's changes and doubts against plain maps, for a simulated partition with Kafka's cleaner. */
class RollbackModelTest {
    private static final int SEEDS = Boolean.getBoolean("backspool.full") ? 10_000 : 500;
    private static final long TIME = 1000;
    private static final long[] MEMORY_BYTES = {700, 3000, 1 << 20};

    /** The last two agree in both halves of the hash by which keys are sorted. */
    private static final List<String> KEYS = List.of(
            "",
            "a",
            "b",
            "c",
            "d",
            "a\0",
            "aA".repeat(33),
            "BBaAaAaABBBBBBBBaABBBBaABBBBBBaAaAaABBBBaABBBBBBBBaABBaAaAaAaAaABB");

    private static final List<List<Optional<String>>> HEADERS = List.of(
            List.of(),
            List.of(Optional.empty()),
            List.of(Optional.of("")),
            List.of(Optional.of("x")),
            List.of(Optional.of("x"), Optional.of("x")),
            List.of(Optional.of("x"), Optional.of("y")),
            List.of(Optional.of("y"), Optional.of("x")));

    private record Value(String text, List<Optional<String>> headers) {}

    private record Entry(
            long offset,
            long timestamp,
            String key,
            @Nullable Value value) {
        RollbackRecord toRecord(boolean inTopic) {
            RecordHeaders headers = new RecordHeaders();
            (value == null ? HEADERS.get((int) (offset % 2)) : value.headers())
                    .forEach(header -> headers.add("h", bytes(header.orElse(null))));
            RollbackRecord record = RollbackRecord.of(new ConsumerRecord<>(
                    "prices",
                    0,
                    offset,
                    timestamp,
                    TimestampType.CREATE_TIME,
                    0,
                    0,
                    bytes(key),
                    bytes(value == null ? null : value.text()),
                    headers,
                    Optional.empty()));
            return new RollbackRecord(offset, timestamp, inTopic, record.content());
        }
    }

    private record Result(
            List<ProducerRecord<byte[], byte[]>> sent, Map<Kind, Long> counts, List<Reason> doubts, boolean warned) {}

    private static final class Partition implements RollbackScan.Source {
        final List<Entry> written = new ArrayList<>();
        final List<Entry> live = new ArrayList<>();
        final List<Entry> archived = new ArrayList<>();
        final Set<Long> markers = new HashSet<>();
        long end;
        long fetched;
        long cleaned;
        long began = Long.MAX_VALUE;
        long fetchedInTime;

        void write(long timestamp, String key, @Nullable Value value) {
            Entry entry = new Entry(end++, timestamp, key, value);
            written.add(entry);
            live.add(entry);
        }

        void writeAny(Random random, long timestamp) {
            write(
                    timestamp,
                    KEYS.get(random.nextInt(KEYS.size())),
                    random.nextInt(4) == 0
                            ? null
                            : new Value(
                                    List.of("", "1", "2").get(random.nextInt(3)),
                                    HEADERS.get(random.nextBoolean() ? 0 : random.nextInt(HEADERS.size()))));
        }

        void archive(long now) {
            live.stream().filter(entry -> entry.offset() >= fetched).forEach(archived::add);
            fetched = end;
            began = archived.isEmpty() ? began : Math.min(began, now);
            fetchedInTime = now < TIME ? fetched : fetchedInTime;
        }

        /** The last record is in the active segment. A tombstone stays until a running sink has had it. */
        void clean(Random random) {
            long before = cleaned;
            cleaned += random.nextLong(live.get(live.size() - 1).offset() - cleaned + 1);
            Map<String, Long> last = new HashMap<>();
            live.stream().filter(entry -> entry.offset() < cleaned).forEach(e -> last.put(e.key(), e.offset()));
            live.removeIf(entry -> entry.offset() < last.getOrDefault(entry.key(), 0L)
                    || (entry.value() == null
                            && entry.offset() < before
                            && (archived.isEmpty() || entry.offset() < fetched)));
        }

        Result rollBack(boolean undoLate, long memoryBytes) throws IOException {
            ArchivingHistory history = new ArchivingHistory(began, fetchedInTime, true, 0, false);
            try (RollbackChanges changes = new RollbackChanges(undoLate, memoryBytes);
                    RollbackScan scan = new RollbackScan(
                            new TopicPartition("prices", 0), this, TIME, Long.MAX_VALUE, history, memoryBytes)) {
                for (Entry entry : archived) {
                    scan.add(entry.toRecord(false));
                }
                scan.finish(changes);
                List<String> warnings = new ArrayList<>();
                List<Reason> doubts = scan.doubts(history, undoLate, warnings).stream()
                        .map(RollbackRefusal::reason)
                        .toList();
                List<ProducerRecord<byte[], byte[]>> sent = new ArrayList<>();
                changes.drain("prices", () -> 2 * TIME, (record, bytes) -> sent.add(record));
                Map<Kind, Long> counts = new HashMap<>();
                Stream.of(Kind.values()).forEach(kind -> counts.put(kind, changes.count(kind)));
                return new Result(sent, counts, doubts, !warnings.isEmpty());
            }
        }

        void apply(Result result) {
            for (ProducerRecord<byte[], byte[]> record : result.sent()) {
                List<Optional<String>> headers = Stream.of(record.headers().toArray())
                        .map(header -> Optional.ofNullable(header.value()).map(value -> new String(value, UTF_8)))
                        .toList();
                write(
                        record.timestamp(),
                        new String(record.key(), UTF_8),
                        record.value() == null ? null : new Value(new String(record.value(), UTF_8), headers));
            }
        }

        Map<String, Value> state(Predicate<Entry> counts) {
            Map<String, Value> state = new HashMap<>();
            written.stream().filter(counts).forEach(entry -> state.compute(entry.key(), (key, old) -> entry.value()));
            return state;
        }

        @Override
        public long startOffset() {
            return 0;
        }

        @Override
        public Iterator<RollbackRecord> records() {
            return live.stream().map(entry -> entry.toRecord(true)).iterator();
        }

        @Override
        public boolean isTransactional() {
            return !markers.isEmpty();
        }

        @Override
        public boolean fills(RollbackScan.Hole hole) {
            return LongStream.range(hole.from(), hole.to()).allMatch(markers::contains);
        }
    }

    private static byte @Nullable [] bytes(@Nullable String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }

    private static long differing(Map<String, Value> one, Map<String, Value> other) {
        return KEYS.stream()
                .filter(key -> !Objects.equals(one.get(key), other.get(key)))
                .count();
    }

    @Test
    void sendsExactlyWhatDiffersHoweverDisorderedTheTimestampsAre() throws IOException {
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            Partition log = new Partition();
            int records = 1 + random.nextInt(60);
            int disorder = 1 + random.nextInt(2) * 600;
            for (int i = 0; i < records; i++) {
                log.writeAny(random, i * 1600L / records + random.nextInt(disorder));
                if (random.nextInt(4) == 0) {
                    log.markers.add(log.end++);
                }
            }
            log.archive(2 * TIME);
            long cut = log.written.stream()
                    .filter(entry -> entry.timestamp() >= TIME)
                    .mapToLong(Entry::offset)
                    .min()
                    .orElse(Long.MAX_VALUE);
            Map<String, Value> byTimestamp = log.state(entry -> entry.timestamp() < TIME);
            Map<String, Value> byOffset = log.state(entry -> entry.offset() < cut);
            boolean undoLate = random.nextBoolean();
            Map<String, Value> then = undoLate ? byOffset : byTimestamp;
            Map<String, Value> now = log.state(entry -> true);
            long memoryBytes = MEMORY_BYTES[seed % MEMORY_BYTES.length];

            Result result = log.rollBack(undoLate, memoryBytes);

            long returned =
                    then.keySet().stream().filter(key -> !now.containsKey(key)).count();
            long removed =
                    now.keySet().stream().filter(key -> !then.containsKey(key)).count();
            assertThat(result.doubts()).as("seed %d", seed).isEmpty();
            assertThat(result.sent()).as("seed %d", seed).hasSize((int) differing(then, now));
            assertThat(result.counts())
                    .as("seed %d", seed)
                    .isEqualTo(Map.of(
                            Kind.CHANGED,
                            differing(then, now) - returned - removed,
                            Kind.RETURNED,
                            returned,
                            Kind.REMOVED,
                            removed,
                            Kind.LATE,
                            differing(byTimestamp, byOffset),
                            Kind.EXPIRED,
                            0L));
            log.apply(result);
            assertThat(log.state(entry -> true)).as("seed %d", seed).isEqualTo(then);
            log.archive(3 * TIME);
            assertThat(log.rollBack(undoLate, memoryBytes).sent())
                    .as("seed %d", seed)
                    .isEmpty();
        }
    }

    @Test
    void isNeverWrongInSilenceWhereKafkasCleanerHasOvertakenTheArchive() throws IOException {
        int wrong = 0;
        int provenDespiteLosses = 0;
        for (int seed = 0; seed < 4 * SEEDS; seed++) {
            Random random = new Random(seed);
            Partition log = new Partition();
            boolean transactional = random.nextBoolean();
            int records = 2 + random.nextInt(40);
            int archivesEvery = 1 + random.nextInt(30);
            for (int i = 0; i < records; i++) {
                long now = i * 1600L / records;
                log.writeAny(random, now);
                if (transactional && random.nextInt(3) == 0) {
                    log.markers.add(log.end++);
                }
                if (random.nextInt(5) == 0) {
                    log.clean(random);
                }
                if (random.nextInt(archivesEvery) == 0) {
                    log.archive(now);
                }
            }
            log.archive(2 * TIME);
            // Segments show only roughly what was archived in time.
            log.fetchedInTime = random.nextLong(log.fetchedInTime + 1);
            Map<String, Value> then = log.state(entry -> entry.timestamp() < TIME);
            boolean lost = log.archived.size() < log.written.size();

            Result result = log.rollBack(false, MEMORY_BYTES[seed % MEMORY_BYTES.length]);

            log.apply(result);
            boolean silent = result.doubts().isEmpty() && !result.warned();
            boolean right = log.state(entry -> true).equals(then);
            assertThat(right || !silent)
                    .as("seed %d is right, or says so", seed)
                    .isTrue();
            assertThat(lost || silent)
                    .as("seed %d lost nothing, and is trusted", seed)
                    .isTrue();
            wrong += right ? 0 : 1;
            provenDespiteLosses += lost && silent ? 1 : 0;
        }
        assertThat(wrong).isGreaterThan(SEEDS / 10);
        assertThat(provenDespiteLosses).isGreaterThan(SEEDS / 10);
    }

    @Test
    void doubtsAKeyWhoseTombstoneExpiredBeforeItWasArchived() throws IOException {
        Partition log = new Partition();
        log.write(1, "a", new Value("1", List.of()));
        log.archive(2);
        log.write(3, "a", null);
        log.write(4, "b", new Value("1", List.of()));
        log.live.removeIf(entry -> entry.key().equals("a"));
        log.archive(5);

        assertThat(log.rollBack(false, 1 << 20).doubts()).containsExactly(Reason.MISSING_OFFSETS);
    }

    @Test
    void doubtsARecordWithNoTimestampUnlessItsPlaceCounts() throws IOException {
        Partition log = new Partition();
        log.write(-1, "a", new Value("1", List.of()));
        log.write(4, "b", new Value("1", List.of()));
        log.write(TIME, "c", new Value("1", List.of()));
        log.write(-1, "d", new Value("1", List.of()));
        log.archive(2 * TIME);

        assertThat(log.rollBack(false, 1 << 20).doubts()).containsExactly(Reason.NO_TIMESTAMP);
        Result byPlace = log.rollBack(true, 1 << 20);
        assertThat(byPlace.doubts()).isEmpty();
        assertThat(byPlace.sent())
                .extracting(record -> new String(requireNonNull(record.key()), UTF_8))
                .containsExactly("c", "d");
    }
}
