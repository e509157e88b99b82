package io.backspool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.io.Disk;
import io.backspool.internal.log.PartitionWriter;
import io.backspool.internal.log.StoreWriter;
import io.backspool.internal.log.TopicPartition;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Order;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every release must read and extend the committed store of format version 1, and go on from its cursors. Never write
 * them again: they stand for the files that users have. docs/compatibility.md says what they hold.
 */
class FormatOneTest {
    private static final Path SAMPLE = Path.of("src/test/resources/format-1");
    private static final long START = 1_766_653_200_000L;

    private Path store;
    private List<String> expected;

    @BeforeEach
    void copyTheSample(@TempDir Path directory) throws IOException {
        store = SampleStores.copy(SAMPLE.resolve("store"), directory.resolve("store"));
        expected = Files.readAllLines(SAMPLE.resolve("records.txt"));
    }

    @Test
    void replaysWholeAndWarnsOnlyOfItsGap() throws IOException {
        List<String> warnings = new ArrayList<>();
        assertThat(lines(SampleStores.replay(store, Query.allTopics(), warnings)))
                .isEqualTo(expected);
        assertThat(warnings).singleElement().asString().contains("zstd-0", "a gap at offsets 10 to 99");
    }

    @Test
    void itsIndexesStillAnswer() throws IOException {
        for (long time = START; time < START + 30_000; time += 2000) {
            long from = time;
            Query window = Query.allTopics().from(Instant.ofEpochMilli(from)).to(Instant.ofEpochMilli(from + 3000));
            assertThat(replay(window)).isEqualTo(expectedWhere(3, at -> at >= from && at < from + 3000));
        }
        for (long first : new long[] {3, 8, 25, 104, 112}) {
            assertThat(replay(Query.allTopics().fromOffset(first)))
                    .isEqualTo(expectedWhere(2, offset -> offset >= first));
        }
    }

    @Test
    void theSinkStillRecognisesItsMark() throws IOException {
        try (StoreWriter writer =
                StoreWriter.open(Disk.local(), InstantSource.system(), store, StoreSettings.parse(Map.of()))) {
            PartitionWriter partition = writer.open(new TopicPartition("zstd", 0));
            assertThat(Optional.ofNullable(partition.point().mark()))
                    .isPresent()
                    .isEqualTo(partition.stored(105));
            assertThat(partition.last()).isPresent().isEqualTo(partition.stored(113));
        }
    }

    @Test
    void everyPartitionTakesAppends() throws IOException {
        List<ArchivedRecord> added = new ArrayList<>();
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of())) {
            for (String topic : List.of("compacted", "gzip", "lz4", "none", "recreated", "snappy", "zstd")) {
                PartitionAppender partition = writer.partition(topic, 0);
                ArchivedRecord record = ArchivedRecord.builder(topic, 0)
                        .generation(partition.generation())
                        .offset(partition.nextOffset())
                        .timestamp(START - 1)
                        .value(new byte[] {1})
                        .build();
                writer.append(record);
                added.add(record);
            }
        }
        assertThat(added).extracting(ArchivedRecord::offset).containsExactly(30L, 114L, 114L, 114L, 5L, 114L, 114L);
        assertThat(replay(Query.allTopics().to(Instant.ofEpochMilli(START)))).isEqualTo(lines(added));
        assertThat(replay(Query.allTopics()))
                .containsSubsequence(expected)
                .containsAll(lines(added))
                .hasSize(expected.size() + added.size());
    }

    @Test
    void aCursorStillKnowsItsSelection() throws IOException {
        Query query = Query.topics("none")
                .key("k0".getBytes(UTF_8))
                .key("k4".getBytes(UTF_8))
                .key("k20".getBytes(UTF_8))
                .header("n", new byte[0])
                .to(Instant.parse("2025-12-26T00:00:00Z"));

        assertThat(goOn(query, "filtered.cursor")).containsExactly("0/4", "0/110");
    }

    @Test
    void aCursorStillFinishesItsSorting() throws IOException {
        assertThat(goOn(Query.topics("recreated").order(Order.TIME), "sorting.cursor"))
                .containsExactly("0/2", "0/3", "0/4", "1/0", "1/2", "1/4");
    }

    /** The generation and offset of each record that follows a committed cursor. */
    private List<String> goOn(Query query, String cursor) throws IOException {
        Path copy = Files.copy(SAMPLE.resolve(cursor), store.resolveSibling(cursor));
        return SampleStores.replay(store, query.cursor(copy)).stream()
                .map(record -> record.generation() + "/" + record.offset())
                .toList();
    }

    private List<String> expectedWhere(int column, LongPredicate wanted) {
        return expected.stream()
                .filter(line -> wanted.test(Long.parseLong(line.split(" ")[column])))
                .toList();
    }

    /** An index that could not be used would give the same records, but also a warning. */
    private List<String> replay(Query query) throws IOException {
        List<String> warnings = new ArrayList<>();
        List<ArchivedRecord> records = SampleStores.replay(store, query, warnings);
        assertThat(warnings).allMatch(warning -> warning.contains("a gap at"));
        return lines(records);
    }

    /** One partition after another, each in the order in which it was replayed. */
    private static List<String> lines(List<ArchivedRecord> records) {
        return records.stream()
                .sorted(Comparator.comparing(ArchivedRecord::topic))
                .map(FormatOneTest::line)
                .toList();
    }

    private static String line(ArchivedRecord record) {
        StringBuilder line = new StringBuilder(record.topic() + "-" + record.partition() + " " + record.generation()
                + " " + record.offset() + " " + record.timestamp() + " " + record.timestampType() + " "
                + hex(record.key()) + " " + hex(record.value()));
        record.headers().forEach(header -> line.append(" " + header.name() + "=" + hex(header.value())));
        return line.toString();
    }

    private static String hex(byte @Nullable [] bytes) {
        return bytes == null ? "null" : "0x" + HexFormat.of().formatHex(bytes);
    }
}
