package io.backspool;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.Order;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compares replays of seeded random stores with a plain filter over a list. */
class WindowPropertyTest {
    @TempDir
    Path store;

    @ParameterizedTest
    @CsvSource({"zoned,none,1", "zoned,zstd,2", "zoned,lz4,3", "kafka,none,4", "kafka,snappy,5", "kafka,gzip,6"})
    void everyWindowEqualsAFilter(String format, String codec, long seed) throws IOException {
        Random random = new Random(seed);
        List<ArchivedRecord> model = new ArrayList<>();
        Map<String, String> settings = Map.of(
                "index.format",
                format,
                "compression.type",
                codec,
                "segment.bytes",
                "30000",
                "index.interval.bytes",
                "500");
        List<String> warnings = new ArrayList<>();
        long[] next = {0, 7, 3_000_000_000L};
        for (int run = 0; run < 3; run++) {
            try (ArchiveWriter writer = ArchiveWriter.open(store, settings);
                    Archive archive = Archive.open(List.of(store), warnings::add)) {
                for (int round = 0; round < 4; round++) {
                    appendSome(writer, random, next, model);
                    for (int i = 0; i < 15; i++) {
                        check(archive, random, model);
                    }
                }
            }
        }
        assertThat(warnings).isEmpty();
    }

    private static void appendSome(ArchiveWriter writer, Random random, long[] next, List<ArchivedRecord> model)
            throws IOException {
        for (int i = 0; i < 500; i++) {
            int partition = random.nextInt(next.length);
            long late = random.nextInt(20) == 0 ? random.nextInt(40_000) - 10_000 : random.nextInt(30);
            long timestamp = random.nextInt(50) == 0 ? -1 : Math.max(0, 10L * model.size() - late);
            byte[] value = new byte[random.nextInt(200) == 0 ? 40_000 : random.nextInt(120)];
            random.nextBytes(value);
            ArchivedRecord record = ArchivedRecord.builder(SampleStores.TOPIC, partition)
                    .offset(next[partition])
                    .timestamp(timestamp)
                    .value(value)
                    .build();
            next[partition] +=
                    random.nextInt(10) > 0 ? 1 : random.nextInt(100) > 0 ? 5 : 1L << (29 + random.nextInt(4));
            writer.append(record);
            model.add(record);
            if (random.nextInt(15) == 0) {
                writer.flush();
            }
        }
        if (random.nextBoolean()) {
            writer.sync();
        }
        writer.flush();
    }

    private static void check(Archive archive, Random random, List<ArchivedRecord> model) throws IOException {
        boolean timed = random.nextInt(4) > 0;
        long from = random.nextInt(10 * model.size());
        long to = from + random.nextInt(1 << random.nextInt(17));
        long one = model.get(random.nextInt(model.size())).offset();
        long other = model.get(random.nextInt(model.size())).offset();
        boolean ranged = !timed || random.nextInt(3) == 0;
        long fromOffset = ranged ? Math.min(one, other) : 0;
        long toOffset = ranged ? Math.max(one, other) : Long.MAX_VALUE;
        Query query = Query.allTopics().fromOffset(fromOffset).toOffset(toOffset);
        if (timed) {
            query = query.from(Instant.ofEpochMilli(from)).to(Instant.ofEpochMilli(to));
        }
        List<ArchivedRecord> expected = model.stream()
                .filter(record -> record.offset() >= fromOffset && record.offset() < toOffset)
                .filter(record -> !timed || (record.timestamp() >= from && record.timestamp() < to))
                .sorted(Comparator.comparingInt(ArchivedRecord::partition))
                .toList();

        try (Replay byOffset = archive.replay(query.order(Order.OFFSET));
                Replay merged = archive.replay(query)) {
            assertThat(byOffset.stream().toList()).isEqualTo(expected);
            assertThat(merged.stream().toList()).isEqualTo(merge(expected));
        }
    }

    private static List<ArchivedRecord> merge(List<ArchivedRecord> records) {
        Map<Integer, Deque<ArchivedRecord>> queues = new TreeMap<>();
        records.forEach(record -> queues.computeIfAbsent(record.partition(), p -> new ArrayDeque<>())
                .add(record));
        List<ArchivedRecord> merged = new ArrayList<>();
        while (merged.size() < records.size()) {
            merged.add(queues.values().stream()
                    .filter(queue -> !queue.isEmpty())
                    .min(Comparator.comparingLong(queue -> queue.element().timestamp()))
                    .orElseThrow()
                    .remove());
        }
        return merged;
    }
}
