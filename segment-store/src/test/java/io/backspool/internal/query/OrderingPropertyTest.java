package io.backspool.internal.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.ArchiveWriter;
import io.backspool.Queries;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.internal.io.Disk;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Header;
import io.backspool.model.Order;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Compares time order, filters, last values and cursors with plain lists, with room to spare and with next to none. */
class OrderingPropertyTest {
    private static final Comparator<ArchivedRecord> BY_OFFSET = Comparator.comparing(ArchivedRecord::topic)
            .thenComparingInt(ArchivedRecord::partition)
            .thenComparingInt(ArchivedRecord::generation)
            .thenComparingLong(ArchivedRecord::offset);
    private static final Comparator<ArchivedRecord> BY_TIME =
            Comparator.comparingLong(ArchivedRecord::timestamp).thenComparing(BY_OFFSET);

    @TempDir
    Path temp;

    private final List<ArchivedRecord> model = new ArrayList<>();
    private final Map<String, Long> next = new HashMap<>();

    private void append(Random random, String format, int count, int generation, boolean untimed) throws IOException {
        Map<String, String> settings =
                Map.of("index.format", format, "compression.type", "none", "segment.bytes", "60000");
        try (ArchiveWriter writer = ArchiveWriter.open(temp.resolve("store"), settings)) {
            for (int i = 0; i < count; i++) {
                String topic = random.nextBoolean() ? "orders" : "users";
                int partition = random.nextInt(2);
                int life = topic.equals("users") ? generation : 0;
                long late = random.nextInt(100) == 0 ? random.nextInt(2000) : random.nextInt(5);
                ArchivedRecord record = ArchivedRecord.builder(topic, partition)
                        .generation(life)
                        .offset(next.merge(topic + partition + life, 1L + random.nextInt(2), Long::sum))
                        .timestamp(untimed && random.nextInt(300) == 0 ? -1 : Math.max(0, model.size() / 2 - late))
                        .key(random.nextInt(20) == 0 ? null : bytes("k" + random.nextInt(200)))
                        .value(random.nextInt(10) == 0 ? null : new byte[random.nextInt(500) == 0 ? 40_000 : 100])
                        .header("kind", bytes("" + random.nextInt(3)))
                        .build();
                writer.append(record);
                model.add(record);
            }
        }
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    private List<ArchivedRecord> replay(Query query, long sortBytes) throws IOException {
        List<ArchivedRecord> records = new ArrayList<>();
        List<String> warnings = new ArrayList<>();
        try (ReplayPlanner stores =
                        new ReplayPlanner(Disk.local(), List.of(temp.resolve("store")), warnings::add, sortBytes);
                Replay replay = Queries.replay(stores, query)) {
            replay.forEach(records::add);
            if (query.cursor().isPresent()) {
                replay.commit();
            }
        }
        assertThat(warnings).isEmpty();
        return records;
    }

    @ParameterizedTest
    @CsvSource({"zoned,100000000,false,1", "zoned,3000,true,2", "kafka,30000,false,3", "zoned,100000000,true,4"})
    void sortsAndFiltersEqualAList(String format, long sortBytes, boolean untimed, long seed) throws IOException {
        Random random = new Random(seed);
        append(random, format, 5000, 0, untimed);
        append(random, format, 2000, 1, untimed);
        assertThat(replay(Query.allTopics().order(Order.TIME), sortBytes))
                .isEqualTo(model.stream().sorted(BY_TIME).toList());

        for (int trial = 0; trial < 6; trial++) {
            long from = trial % 2 * random.nextInt(3000);
            long to = from + random.nextInt(3000);
            Query window = Query.allTopics().from(Instant.ofEpochMilli(from)).to(Instant.ofEpochMilli(to));
            List<ArchivedRecord> within = model.stream()
                    .filter(r -> r.timestamp() >= from && r.timestamp() < to)
                    .sorted(BY_OFFSET)
                    .toList();
            Predicate<ArchivedRecord> kind = r -> r.headers().contains(Header.of("kind", bytes("1")));
            List<ArchivedRecord> last = lastValues(within);

            assertThat(replay(window.order(Order.TIME), sortBytes))
                    .isEqualTo(within.stream().sorted(BY_TIME).toList());
            assertThat(replay(
                            window.order(Order.OFFSET)
                                    .include(Pattern.compile("u.*"))
                                    .key(bytes("k1"))
                                    .key(bytes("k12")),
                            sortBytes))
                    .isEqualTo(within.stream()
                            .filter(r -> r.topic().equals("users")
                                    && (Arrays.equals(r.key(), bytes("k1")) || Arrays.equals(r.key(), bytes("k12"))))
                            .toList());
            assertThat(replay(
                            window.order(Order.OFFSET)
                                    .exclude(Pattern.compile("users"))
                                    .header("kind", bytes("1")),
                            sortBytes))
                    .isEqualTo(within.stream()
                            .filter(r -> r.topic().equals("orders"))
                            .filter(kind)
                            .toList());
            assertThat(replay(window.lastPerKey().order(Order.OFFSET), sortBytes))
                    .isEqualTo(last);
            assertThat(replay(window.lastPerKey(), sortBytes)).isEqualTo(merged(last));
            assertThat(replay(window.lastPerKey().header("kind", bytes("1")).order(Order.TIME), sortBytes))
                    .isEqualTo(last.stream().filter(kind).sorted(BY_TIME).toList());
        }
    }

    private static List<ArchivedRecord> lastValues(List<ArchivedRecord> byOffset) {
        Map<String, ArchivedRecord> last = new HashMap<>();
        byOffset.stream()
                .filter(r -> r.key() != null)
                .forEach(r -> last.put(r.topic() + r.partition() + Arrays.toString(r.key()), r));
        return last.values().stream()
                .filter(r -> r.value() != null)
                .sorted(BY_OFFSET)
                .toList();
    }

    private static List<ArchivedRecord> merged(List<ArchivedRecord> byOffset) {
        Map<String, Deque<ArchivedRecord>> queues = new TreeMap<>();
        byOffset.forEach(r -> queues.computeIfAbsent(r.topic() + r.partition(), name -> new ArrayDeque<>())
                .add(r));
        return Stream.generate(() -> queues.values().stream()
                        .filter(queue -> !queue.isEmpty())
                        .min(Comparator.comparingLong(queue -> queue.element().timestamp()))
                        .orElseThrow()
                        .remove())
                .limit(byOffset.size())
                .toList();
    }

    @ParameterizedTest
    @EnumSource(Order.class)
    void runsWithOneCursorGiveEveryRecordOnceWhileTheStoreGrows(Order order) throws IOException {
        Random random = new Random(order.name().hashCode());
        Query query = Query.allTopics().order(order).cursor(temp.resolve("cursor"));
        List<ArchivedRecord> seen = new ArrayList<>();
        for (int round = 0; round < 6; round++) {
            append(random, "zoned", 400, round / 3, true);
            for (int run = 0; run < 3; run++) {
                seen.addAll(replay(query.limit(random.nextInt(250)), 20_000));
            }
        }
        seen.addAll(replay(query, 20_000));

        assertThat(seen.stream().sorted(BY_OFFSET).toList())
                .isEqualTo(model.stream().sorted(BY_OFFSET).toList());
        assertThat(replay(query, 20_000)).isEmpty();
    }
}
