package io.backspool;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.Order;
import io.backspool.model.Timeline;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A broker accepts a timestamp below -1. It is kept and sorted by, and otherwise counts as none, as it does there. */
class NegativeTimestampTest {
    private static final Query ALL = Query.topics("t");

    @TempDir
    Path dir;

    private final List<String> warnings = new ArrayList<>();

    @ParameterizedTest
    @ValueSource(strings = {"zoned", "kafka"})
    void everyWayOfReadingAgreesWithAModel(String indexFormat) throws IOException {
        Random random = new Random(1);
        List<ArchivedRecord> all = new ArrayList<>();
        for (int partition = 0; partition < 2; partition++) {
            for (int offset = 0; offset < 1500; offset++) {
                // Whole segments have only negative timestamps, others have some, and the rest have none.
                boolean negative = offset / 300 == 3 || (offset / 300 == 1 && random.nextInt(20) == 0);
                long[] odd = {-1, -2, Long.MIN_VALUE, -1 - random.nextInt(86_400_000)};
                long timestamp = negative ? odd[random.nextInt(odd.length)] : offset * 10L + random.nextInt(100);
                TimestampType type = random.nextInt(50) == 0 ? TimestampType.LOG_APPEND : TimestampType.CREATE;
                all.add(record(partition, offset, timestamp, type));
            }
        }
        commit(all, Map.of("index.format", indexFormat, "segment.bytes", "32768"));

        assertThat(read(ALL.order(Order.OFFSET))).isEqualTo(all);
        List<ArchivedRecord> sorted = all.stream()
                .sorted(Comparator.comparingLong(ArchivedRecord::timestamp))
                .toList();
        assertThat(read(ALL.order(Order.TIME))).isEqualTo(sorted);
        assertThat(readInSteps(ALL.order(Order.TIME))).isEqualTo(sorted);
        assertThat(read(ALL.order(Order.OFFSET).to(Instant.ofEpochMilli(13_000))))
                .isEqualTo(all.stream()
                        .filter(record -> record.timestamp() >= 0 && record.timestamp() < 13_000)
                        .toList());
        try (Archive archive = Archive.open(List.of(store()), warnings::add)) {
            assertThat(archive.verify().findings()).isEmpty();
            Timeline timeline = archive.timeline(ALL, ZoneOffset.UTC);
            long negatives =
                    all.stream().filter(record -> record.timestamp() < 0).count();
            assertThat(timeline.untimed()).isEqualTo(negatives);
            assertThat(timeline.intervals().stream()
                            .mapToLong(Timeline.Interval::records)
                            .sum())
                    .isEqualTo(all.size() - negatives);
        }
        assertThat(warnings).isEmpty();
        assertThat(commit(all, Map.of())).as("records added again").isZero();
    }

    @Test
    void aSegmentOfThemExpiresByItsLastAppend() throws IOException, InterruptedException {
        commit(List.of(record(0, 0, -86_400_000, TimestampType.CREATE)), Map.of());

        Cleanup.of(store(), Map.of("retention.ms", "3600000"), topic -> true).execute(step -> {});
        assertThat(read(ALL)).hasSize(1);

        Thread.sleep(5);
        Cleanup.of(store(), Map.of("retention.ms", "1"), topic -> true).execute(step -> {});
        assertThat(read(ALL)).isEmpty();
    }

    private static ArchivedRecord record(int partition, long offset, long timestamp, TimestampType type) {
        byte[] value = new byte[300];
        new Random(offset).nextBytes(value);
        return ArchivedRecord.builder("t", partition)
                .offset(offset)
                .timestamp(timestamp, type)
                .value(value)
                .build();
    }

    private Path store() {
        return dir.resolve("store");
    }

    private long commit(List<ArchivedRecord> records, Map<String, String> settings) throws IOException {
        try (Import batch = Import.begin(store(), settings)) {
            for (ArchivedRecord record : records) {
                batch.add(record);
            }
            batch.commit();
            return batch.added();
        }
    }

    private List<ArchivedRecord> readInSteps(Query query) throws IOException {
        List<ArchivedRecord> records = new ArrayList<>();
        Query step = query.cursor(dir.resolve("cursor")).limit(170);
        for (int steps = 0; steps < 20; steps++) {
            records.addAll(read(step));
        }
        return records;
    }

    private List<ArchivedRecord> read(Query query) throws IOException {
        try (Archive archive = Archive.open(List.of(store()), warnings::add);
                Replay replay = archive.replay(query)) {
            List<ArchivedRecord> records = replay.stream().toList();
            if (query.cursor().isPresent()) {
                replay.commit();
            }
            return records;
        }
    }
}
