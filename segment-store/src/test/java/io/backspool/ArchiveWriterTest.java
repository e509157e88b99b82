package io.backspool;

import static io.backspool.SampleStores.record;
import static io.backspool.SampleStores.records;
import static io.backspool.SampleStores.replay;
import static io.backspool.SampleStores.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import io.backspool.model.LockedException;
import io.backspool.model.NewerFormatException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArchiveWriterTest {
    @TempDir
    Path store;

    @Test
    void offsetThatDoesNotAscendIsRefusedAndWritingGoesOn() throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of())) {
            SampleStores.append(writer, records(0, 3));

            assertThatThrownBy(() -> writer.append(record(2, 0)))
                    .isInstanceOf(BadInputException.class)
                    .hasMessageContaining("Offsets must ascend");
            SampleStores.append(writer, records(3, 5));
        }
        assertThat(replay(store)).isEqualTo(records(0, 5));
    }

    @ParameterizedTest
    @CsvSource({"1, -5, 0", "1, 9223372036854775807, 0", "1, 0, 134217729", "-1, 0, 0", "1000000000, 0, 0"})
    void refusedRecordEndsNoGenerationAndCreatesNoPartition(int generation, long offset, int valueBytes)
            throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of())) {
            SampleStores.append(writer, records(0, 3));

            for (int partition : List.of(0, 1)) {
                ArchivedRecord bad = ArchivedRecord.builder("orders", partition)
                        .generation(generation)
                        .offset(offset)
                        .value(new byte[valueBytes])
                        .build();
                assertThatThrownBy(() -> writer.append(bad)).isInstanceOf(BadInputException.class);
            }
            SampleStores.append(writer, records(3, 5));
        }
        assertThat(replay(store)).isEqualTo(records(0, 5));
        assertThat(store.resolve("orders-1")).doesNotExist();
    }

    @Test
    void secondWriterIsRefusedUntilTheFirstCloses() throws IOException {
        try (ArchiveWriter second = ArchiveWriter.open(store, Map.of())) {
            try (ArchiveWriter first = ArchiveWriter.open(store, Map.of())) {
                first.append(record(0, 0));

                assertThatThrownBy(() -> second.partition("orders", 0)).isInstanceOf(LockedException.class);
            }
            assertThat(second.partition("orders", 0).nextOffset()).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ".", "..", "../escape", "a/b", "a\\b", "a b", "naïve", "nul\0", "line\n"})
    void illegalTopicNameIsRefusedAndCreatesNothing(String topic) throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of())) {
            assertThatThrownBy(() -> writer.partition(topic, 0))
                    .isInstanceOf(BadInputException.class)
                    .hasMessageContaining("not a legal topic name");
        }
        assertThat(store.toFile().list()).containsExactly("backspool.properties");
    }

    @Test
    void wrongSettingIsRefusedBeforeTheStoreIsCreated() {
        assertThatThrownBy(() -> ArchiveWriter.open(store.resolve("new"), Map.of("segment.bytes", "12")))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("segment.bytes");
        assertThat(store).isEmptyDirectory();
    }

    @Test
    void directoryWithOtherFilesIsLeftAlone() throws IOException {
        Files.writeString(store.resolve("notes.txt"), "mine");

        assertThatThrownBy(() -> ArchiveWriter.open(store, Map.of()))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("is not a Backspool store");
        assertThatThrownBy(() -> Archive.open(store)).hasMessageContaining("notes.txt");
        assertThat(store.toFile().list()).containsExactly("notes.txt");
    }

    @Test
    void newerFormatIsRefusedByNumber() throws IOException {
        write(store, Map.of(), records(0, 1));
        Files.writeString(store.resolve("backspool.properties"), "format.version=3\n");

        assertThatThrownBy(() -> ArchiveWriter.open(store, Map.of())).isInstanceOf(NewerFormatException.class);
        assertThatThrownBy(() -> Archive.open(store))
                .isInstanceOf(NewerFormatException.class)
                .hasMessageContaining("format version 3");
    }

    @Test
    void segmentsStayWithinTheirSizeAndEachHasItsIndexes() throws IOException {
        write(store, Map.of("compression.type", "none", "segment.bytes", "2048"), records(0, 300));

        List<Path> logs = SampleStores.files(store, ".log");
        assertThat(logs)
                .hasSizeGreaterThan(10)
                .allSatisfy(log -> assertThat(Files.size(log)).isLessThanOrEqualTo(2048));
        assertThat(SampleStores.files(store, "index")).hasSize(3 * logs.size());
    }

    @Test
    void morePartitionsThanBuffersTakeTurns() throws IOException {
        List<ArchivedRecord> records = IntStream.range(0, 200)
                .mapToObj(i -> ArchivedRecord.builder("orders", i % 40)
                        .offset(i / 40)
                        .timestamp(i)
                        .build())
                .toList();
        write(store, Map.of(), records);

        assertThat(replay(store)).isEqualTo(records);
    }
}
