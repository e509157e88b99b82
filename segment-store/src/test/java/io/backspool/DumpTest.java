package io.backspool;

import static io.backspool.SampleStores.files;
import static io.backspool.SampleStores.flip;
import static io.backspool.SampleStores.records;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.providers.BrokerSegment;
import io.backspool.model.DumpEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.ControlRecordType;
import org.apache.kafka.common.record.internal.EndTransactionMarker;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DumpTest {
    @TempDir
    Path store;

    private void fill() throws IOException {
        try (ArchiveWriter writer =
                ArchiveWriter.open(store, Map.of("compression.type", "none", "index.interval.bytes", "1"))) {
            for (int offset = 100; offset < 108; offset += 2) {
                SampleStores.append(writer, records(offset, offset + 2));
                writer.flush();
            }
        }
    }

    private static List<DumpEntry> dump(Path file) throws IOException {
        List<DumpEntry> entries = new ArrayList<>();
        Dump.read(file, entries::add);
        return entries;
    }

    private static List<DumpEntry> problems(Path file) throws IOException {
        return dump(file).stream().filter(entry -> entry.problem().isPresent()).toList();
    }

    private static List<String> column(Path file, String field) throws IOException {
        return dump(file).stream()
                .map(entry -> entry.fields().getOrDefault(field, entry.kind()))
                .toList();
    }

    private Path file(String suffix) throws IOException {
        return files(store, suffix).get(0);
    }

    @Test
    void showsWhatEachKindOfFileHolds() throws IOException {
        fill();

        assertThat(column(file(".log"), "last_offset")).containsExactly("101", "103", "105", "107");
        assertThat(column(file(".index"), "offset")).containsExactly("103", "105", "107");
        assertThat(column(file(".timeindex"), "ts")).containsExactly("103000", "105000", "107000");
        assertThat(column(file(".zoneindex"), "min_ts")).containsExactly("100000", "102000", "104000");
        assertThat(column(file("manifest"), "records")).containsExactly("8", "recovery_point", "memo", "memo");
        for (String suffix : List.of(".log", ".index", ".timeindex", ".zoneindex", "manifest")) {
            assertThat(problems(file(suffix))).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {".log", ".index", ".timeindex", ".zoneindex"})
    void aFlipInAnyByteIsOneProblemAndHidesNoOtherEntry(String suffix) throws IOException {
        fill();
        Path file = file(suffix);
        int entries = dump(file).size();
        long entryBytes = Files.size(file) / entries;

        for (int position = 0; position < Files.size(file); position++) {
            // Nothing reads or checks a batch's leader epoch.
            boolean epoch = suffix.equals(".log") && position % entryBytes / Integer.BYTES == 3;
            flip(file, position);
            assertThat(problems(file)).as("byte %d", position).hasSize(epoch ? 0 : 1);
            assertThat(dump(file)).hasSize(entries);
            flip(file, position);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {".log", ".index", ".timeindex", ".zoneindex", "manifest"})
    void aStoreFileThatIsCutOrPaddedHasAProblem(String suffix) throws IOException {
        fill();
        byte[] valid = Files.readAllBytes(file(suffix));

        for (int change : new int[] {-1, 120}) {
            Files.write(file(suffix), Arrays.copyOf(valid, valid.length + change));
            assertThat(problems(file(suffix))).isNotEmpty();
        }
    }

    @Test
    void anIndexSaysThatItsLogIsDamagedOrMissing() throws IOException {
        fill();

        flip(file(".log"), 100);
        assertThat(problems(file(".index"))).extracting(DumpEntry::kind).containsExactly("log");
        Files.delete(file(".log"));
        assertThat(column(file(".index"), "offset")).containsExactly("log", "103", "105", "107");
        assertThat(problems(file(".index"))).hasSize(1);
    }

    @Test
    void aBrokersHolesControlBatchesAndPaddingAreNoProblem() throws IOException {
        Path log = store.resolve("00000000000000000010.log");
        Path index = store.resolve("00000000000000000010.index");
        try (BrokerSegment segment = new BrokerSegment(store, 10, 1)) {
            for (long offset : new long[] {12, 20}) {
                segment.append(MemoryRecords.withRecords(
                                offset, Compression.gzip().build(), new SimpleRecord(offset, new byte[10]))
                        .buffer());
            }
            segment.append(MemoryRecords.withEndTransactionMarker(
                            30, 30, 0, 7, (short) 0, new EndTransactionMarker(ControlRecordType.COMMIT, 0))
                    .buffer());

            assertThat(column(index, "offset")).containsExactly("20", "30", "padding");
            assertThat(problems(index)).isEmpty();
            assertThat(problems(store.resolve("00000000000000000010.timeindex")))
                    .isEmpty();
        }
        Files.write(log, new byte[100_000], StandardOpenOption.APPEND);

        assertThat(dump(log)).extracting(DumpEntry::kind).containsExactly("batch", "batch", "control", "padding");
        assertThat(column(log, "producer")).contains("7");
        assertThat(problems(log)).isEmpty();
    }
}
