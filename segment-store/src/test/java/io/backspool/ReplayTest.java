package io.backspool;

import static io.backspool.SampleStores.record;
import static io.backspool.SampleStores.records;
import static io.backspool.SampleStores.replay;
import static io.backspool.SampleStores.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import io.backspool.model.PartitionSummary;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplayTest {
    private static final Map<String, String> PLAIN = Map.of("compression.type", "none");

    @TempDir
    Path store;

    private static Query window(long from, long to) {
        return Query.allTopics().from(Instant.ofEpochMilli(from)).to(Instant.ofEpochMilli(to));
    }

    @ParameterizedTest
    @ValueSource(strings = {"zoned", "kafka"})
    void windowIncludesARecordThatArrivedLate(String format) throws IOException {
        write(store, Map.of("index.format", format), List.of(record(0, 100), record(1, 300), record(2, 150)));

        assertThat(replay(store, window(0, 200)))
                .extracting(ArchivedRecord::offset)
                .containsExactly(0L, 2L);
    }

    @Test
    void timestampsDecadesApartShareABatch() throws IOException {
        long today = Instant.parse("2026-12-25T09:00:00Z").toEpochMilli();
        write(store, Map.of(), List.of(record(0, today), record(1, 0)));

        assertThat(replay(store, window(0, 1))).containsExactly(record(1, 0));
        assertThat(replay(store, window(today, today + 1))).containsExactly(record(0, today));
    }

    @Test
    void windowAfterTheNewestRecordIsEmpty() throws IOException {
        write(store, Map.of(), records(0, 10));

        assertThat(replay(store, window(9001, Long.MAX_VALUE))).isEmpty();
    }

    @Test
    void recordWithoutATimestampMatchesNoWindow() throws IOException {
        write(store, Map.of(), List.of(record(0, -1), record(1, 5)));

        assertThat(replay(store)).hasSize(2);
        assertThat(replay(store, Query.allTopics().from(Instant.MIN).to(Instant.MAX)))
                .containsExactly(record(1, 5));
    }

    @Test
    void boundsFinerThanAMillisecondAreExact() throws IOException {
        write(store, Map.of(), List.of(record(0, 5), record(1, 6), record(2, 7)));
        Query query = Query.allTopics()
                .from(Instant.ofEpochMilli(5).plusNanos(1))
                .to(Instant.ofEpochMilli(6).plusNanos(1));

        assertThat(replay(store, query)).containsExactly(record(1, 6));
    }

    @Test
    void zonedWindowReadsOnlyTheZonesThatOverlapIt() throws IOException {
        write(store, PLAIN, records(0, 50_000));

        try (Archive archive = Archive.open(store);
                Replay replay = archive.replay(window(25_000_000, 25_010_000))) {
            assertThat(replay.stream().toList()).isEqualTo(records(25_000, 25_010));
            assertThat(replay.bytesRead()).isBetween(1L, 50_000L);
        }
    }

    @Test
    void replayEndsWhereTheArchiveDidWhenItStarted() throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of());
                Archive archive = Archive.open(store)) {
            SampleStores.append(writer, records(0, 5));
            writer.flush();
            try (Replay replay = archive.replay(Query.allTopics())) {
                SampleStores.append(writer, records(5, 9));
                writer.sync();

                assertThat(replay.stream().toList()).isEqualTo(records(0, 5));
            }
        }
    }

    @Test
    void generationsComeOldestFirstAndCanBeChosen() throws IOException {
        ArchivedRecord reborn = ArchivedRecord.builder("orders", 0)
                .generation(1)
                .offset(0)
                .timestamp(1)
                .build();
        write(store, Map.of(), List.of(record(0, 50), record(1, 60), reborn));

        assertThat(replay(store)).containsExactly(record(0, 50), record(1, 60), reborn);
        assertThat(replay(store, Query.allTopics().generation(1))).containsExactly(reborn);
        assertThat(replay(store, Query.allTopics().limit(1))).containsExactly(record(0, 50));
    }

    @Test
    void severalStoresMergeByOffset(@TempDir Path other) throws IOException {
        write(store, Map.of(), records(0, 4));
        write(other, Map.of(), List.of(record(2, 2000), record(3, 77), record(4, 4000)));
        List<String> warnings = new ArrayList<>();

        try (Archive archive = Archive.open(List.of(store, other), warnings::add);
                Replay replay = archive.replay(Query.allTopics())) {
            assertThat(replay.stream().map(ArchivedRecord::timestamp))
                    .containsExactly(0L, 1000L, 2000L, 3000L, 77L, 4000L);
        }
        assertThat(warnings).singleElement().asString().contains("different records", "offset 3");
    }

    @Test
    void unknownTopicIsRefusedWithTheKnownOnes() throws IOException {
        write(store, Map.of(), records(0, 1));

        assertThatThrownBy(() -> replay(store, Query.topics("order")))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("'order'")
                .hasMessageContaining("Known topics: orders.");
    }

    @Test
    void summaryCountsWhatIsStored() throws IOException {
        write(store, Map.of("compression.type", "none", "segment.bytes", "4096"), records(10, 200));

        try (Archive archive = Archive.open(store)) {
            PartitionSummary summary = archive.partitions().get(0);
            assertThat(summary.firstOffset()).hasValue(10);
            assertThat(summary.lastOffset()).hasValue(199);
            assertThat(summary.records()).isEqualTo(190);
            assertThat(summary.latest()).contains(Instant.ofEpochSecond(199));
            assertThat(summary.segments())
                    .isEqualTo(SampleStores.files(store, ".log").size())
                    .isGreaterThan(3);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "zstd"})
    void appendAndScanAllocateNothingPerRecord(String codec) throws IOException {
        int count = 400_000;
        byte[] value = new byte[100];
        com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of("compression.type", codec))) {
            PartitionAppender appender = writer.partition("orders", 0);
            long before = 0;
            for (int i = 0; i < 2 * count; i++) {
                before = i == count ? threads.getCurrentThreadAllocatedBytes() : before;
                appender.append(i, i, TimestampType.CREATE, null, value, List.of());
            }
            assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(count);
        }
        try (Archive archive = Archive.open(store);
                Replay replay = archive.replay(Query.allTopics())) {
            long[] before = {0};
            replay.scan(record ->
                    before[0] = record.offset() == count ? threads.getCurrentThreadAllocatedBytes() : before[0]);
            assertThat(threads.getCurrentThreadAllocatedBytes() - before[0]).isLessThan(count);
        }
    }
}
