package io.backspool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.DamageException;
import io.backspool.model.Timeline;
import io.backspool.model.Timeline.Interval;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimelineTest {
    private static final Map<String, String> SMALL =
            Map.of("compression.type", "none", "segment.bytes", "500000", "index.interval.bytes", "500");

    @TempDir
    Path store;

    @ParameterizedTest
    @CsvSource({
        "zoned,none,1,false,false",
        "zoned,zstd,2,true,false",
        "zoned,lz4,3,false,true",
        "zoned,none,4,true,true",
        "kafka,none,5,true,true"
    })
    void everyTimelineEqualsCountingAList(String format, String codec, long seed, boolean holes, boolean strays)
            throws IOException {
        Random random = new Random(seed);
        Map<String, String> settings = Map.of(
                "index.format",
                format,
                "compression.type",
                codec,
                "segment.bytes",
                "60000",
                "index.interval.bytes",
                "100");
        try (ArchiveWriter writer = ArchiveWriter.open(store, settings);
                Archive archive = Archive.open(store)) {
            List<ArchivedRecord> model = fill(writer, random, holes, strays);
            for (int i = 0; i < 100; i++) {
                check(archive, random, model);
            }
        }
    }

    private static List<ArchivedRecord> fill(ArchiveWriter writer, Random random, boolean holes, boolean strays)
            throws IOException {
        List<ArchivedRecord> model = new ArrayList<>();
        long[] next = {0, 7};
        for (int i = 0; i < 8000; i++) {
            int partition = random.nextInt(next.length);
            long timestamp = 10L * i + random.nextInt(30);
            if (strays && random.nextInt(1000) == 0) {
                timestamp = new long[] {-1, 0, random.nextInt(80_000), 1L << 42, Long.MAX_VALUE}[random.nextInt(5)];
            }
            byte[] value = new byte[random.nextInt(100)];
            random.nextBytes(value);
            model.add(ArchivedRecord.builder(SampleStores.TOPIC, partition)
                    .offset(next[partition])
                    .timestamp(timestamp)
                    .value(value)
                    .build());
            writer.append(model.get(i));
            next[partition] += holes && random.nextInt(10) == 0 ? 3 : 1;
            if (random.nextInt(8) == 0) {
                writer.flush();
            }
        }
        writer.flush();
        return model;
    }

    private static void check(Archive archive, Random random, List<ArchivedRecord> model) throws IOException {
        Query query = Query.allTopics();
        Stream<ArchivedRecord> selected = model.stream();
        if (random.nextBoolean()) {
            long from = random.nextInt(60_000);
            long to = from + random.nextInt(60_000);
            query = query.from(Instant.ofEpochMilli(from)).to(Instant.ofEpochMilli(to));
            selected = selected.filter(record -> record.timestamp() >= from && record.timestamp() < to);
        }
        if (random.nextInt(3) == 0) {
            long from = random.nextInt(2000);
            long to = from + random.nextInt(3000);
            query = query.fromOffset(from).toOffset(to);
            selected = selected.filter(record -> record.offset() >= from && record.offset() < to);
        }
        List<Long> times = selected.map(ArchivedRecord::timestamp).toList();
        List<Instant> timed = times.stream()
                .filter(time -> time >= 0)
                .map(Instant::ofEpochMilli)
                .toList();
        ZoneOffset offset = ZoneOffset.ofTotalSeconds(random.nextInt(100) - 50);
        boolean fitting = random.nextBoolean();
        Timeline timeline = fitting
                ? archive.timeline(query, offset)
                : archive.timeline(
                        query, offset, Duration.ofMillis(500 + random.nextInt(1 << (10 + random.nextInt(8)))));

        List<Interval> intervals = timeline.intervals();
        assertThat(timeline.untimed()).isEqualTo(times.size() - timed.size());
        assertThat(intervals.stream().mapToLong(Interval::records).sum()).isEqualTo(timed.size());
        assertThat(intervals).hasSizeLessThanOrEqualTo(fitting ? 48 : 10_000);
        for (int i = 0; i < intervals.size(); i++) {
            Interval each = intervals.get(i);
            assertThat(each.records())
                    .isEqualTo(timed.stream()
                            .filter(time -> !time.isBefore(each.start()) && time.isBefore(each.end()))
                            .count());
            assertThat(each.start())
                    .isEqualTo(
                            i == 0
                                    ? query.from().orElse(each.start())
                                    : intervals.get(i - 1).end());
        }
    }

    @Test
    void aStrayRecordDecadesAwayLeavesTheBucketsShort() throws IOException {
        List<ArchivedRecord> records = new ArrayList<>(SampleStores.records(0, 1200));
        records.add(
                SampleStores.record(1200, Instant.parse("2099-01-01T00:00:00Z").toEpochMilli()));
        SampleStores.write(store, SMALL, records);

        try (Archive archive = Archive.open(store)) {
            Timeline timeline = archive.timeline(Query.allTopics(), ZoneOffset.UTC);

            assertThat(timeline.bucket()).isEqualTo(Duration.ofSeconds(30));
            assertThat(timeline.intervals())
                    .extracting(Interval::records)
                    .hasSize(42)
                    .endsWith(30L, 0L, 1L);
        }
    }

    @Test
    void batchesInsideABucketAreNotReadAndDamageAtItsEdgeIsReported() throws IOException {
        SampleStores.write(store, SMALL, SampleStores.records(0, 3000));
        SampleStores.flip(SampleStores.files(store, ".log").get(0), 100_000);

        try (Archive archive = Archive.open(store)) {
            assertThat(archive.timeline(Query.allTopics(), ZoneOffset.UTC, Duration.ofMinutes(30))
                            .intervals())
                    .extracting(Interval::records)
                    .containsExactly(1800L, 1200L);
            assertThatThrownBy(() -> archive.timeline(Query.allTopics(), ZoneOffset.UTC, Duration.ofSeconds(10)))
                    .isInstanceOf(DamageException.class);
        }
    }

    @Test
    void aMissingLogIsNotCountedFromTheManifest() throws IOException {
        SampleStores.write(store, SMALL, SampleStores.records(0, 9000));
        Files.delete(SampleStores.files(store, ".log").get(0));

        try (Archive archive = Archive.open(store)) {
            assertThatThrownBy(() -> archive.timeline(Query.allTopics(), ZoneOffset.UTC, Duration.ofDays(1)))
                    .isInstanceOf(DamageException.class);
        }
    }

    @Test
    void copiesInSeveralStoresCountOnce(@TempDir Path other) throws IOException {
        SampleStores.write(store, SMALL, SampleStores.records(0, 100));
        SampleStores.write(other, SMALL, SampleStores.records(50, 120));

        try (Archive archive = Archive.open(List.of(store, other), warning -> {})) {
            assertThat(archive.timeline(Query.allTopics(), ZoneOffset.UTC, Duration.ofMinutes(1))
                            .intervals())
                    .extracting(Interval::records)
                    .containsExactly(60L, 60L);
        }
    }
}
