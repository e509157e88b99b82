package io.backspool;

import static io.backspool.SampleStores.append;
import static io.backspool.SampleStores.files;
import static io.backspool.SampleStores.records;
import static io.backspool.SampleStores.replay;
import static io.backspool.SampleStores.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.DamageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecoveryTest {
    private static final Map<String, String> PLAIN = Map.of("compression.type", "none");
    private static final Map<String, String> SMALL = Map.of("compression.type", "none", "segment.bytes", "50000");
    private static final Query LATE =
            Query.allTopics().from(Instant.ofEpochSecond(700)).to(Instant.ofEpochSecond(1900));

    @TempDir
    Path temp;

    private Path store;
    private final List<String> warnings = new ArrayList<>();

    @BeforeEach
    void name() {
        store = temp.resolve("store");
    }

    /** A copy of a store that has synced 1,000 records, and has written 1,000 more in batches of 100. */
    private Path liveCopy(Map<String, String> settings) throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(store, settings)) {
            append(writer, records(0, 1000));
            writer.sync();
            for (int offset = 1000; offset < 2000; offset += 100) {
                append(writer, records(offset, offset + 100));
                writer.flush();
            }
            return SampleStores.copy(store, temp.resolve("copy"));
        }
    }

    private static Path lastLog(Path store) throws IOException {
        List<Path> logs = files(store, ".log");
        return logs.get(logs.size() - 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"50000", "10000000"})
    void copyThatEndsInHalfABatchHasEveryWholeOneAndCanBeContinued(String segmentBytes) throws IOException {
        Map<String, String> settings = Map.of("compression.type", "none", "segment.bytes", segmentBytes);
        Path copy = liveCopy(settings);
        SampleStores.cut(lastLog(copy), 5000);

        assertThat(replay(copy)).isEqualTo(records(0, 1900));

        write(copy, settings, records(1900, 2000));
        assertThat(replay(copy, LATE)).isEqualTo(records(700, 1900));
        for (Path file : files(store, "")) {
            if (file.getFileName().toString().startsWith("0")) {
                assertThat(copy.resolve(store.relativize(file))).hasSameBinaryContentAs(file);
            }
        }
        assertThat(files(copy, "")).hasSameSizeAs(files(store, ""));
    }

    @Test
    void copyThatLacksSyncedRecordsSaysWhich() throws IOException {
        write(store, PLAIN, records(0, 100));
        write(store, PLAIN, records(100, 150));
        SampleStores.cut(lastLog(store), 1000);
        List<ArchivedRecord> read = new ArrayList<>();

        try (Archive archive = Archive.open(store);
                Replay replay = archive.replay(Query.allTopics())) {
            assertThatThrownBy(() -> replay.forEach(read::add))
                    .isInstanceOf(DamageException.class)
                    .hasMessageContaining("00000000000000000000.log is damaged at byte")
                    .hasMessageContaining("offsets 100 to 149");
        }
        assertThat(read).isEqualTo(records(0, 100));
    }

    @Test
    void writerCutsNothingOfADamagedLogAndGoesOnInANewSegment() throws IOException {
        write(store, PLAIN, records(0, 100));
        write(store, PLAIN, records(100, 150));
        Path log = lastLog(store);
        SampleStores.flip(log, (int) Files.size(log) - 10);
        byte[] damaged = Files.readAllBytes(log);

        write(store, PLAIN, records(150, 160));

        assertThat(log).hasBinaryContent(damaged);
        assertThat(replay(store, Query.allTopics().skipDamaged(), warnings))
                .isEqualTo(Stream.concat(records(0, 100).stream(), records(150, 160).stream())
                        .toList());
        assertThat(warnings).singleElement().asString().contains("checksum mismatch, offsets 100 to 149");
    }

    @Test
    void missingSegmentIsDamage() throws IOException {
        write(store, SMALL, records(0, 2000));
        Files.delete(files(store, ".log").get(1));

        assertThatThrownBy(() -> replay(store))
                .isInstanceOf(DamageException.class)
                .hasMessageContaining("is missing");
    }

    @Test
    void segmentsBeyondATornOneAreSetAside() throws IOException {
        Path copy = liveCopy(SMALL);
        List<Path> logs = files(copy, ".log");
        SampleStores.cut(logs.get(logs.size() - 2), 10);
        int kept = replay(copy).size();

        write(copy, SMALL, records(kept, 3000));

        assertThat(kept).isBetween(1000, 1999);
        assertThat(replay(copy)).isEqualTo(records(0, 3000));
        assertThat(files(copy, ""))
                .filteredOn(file -> file.toString().contains(".stray-"))
                .hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {".index", ".timeindex", ".zoneindex"})
    void missingIndexCostsAWarningUntilAWriterRebuildsIt(String suffix) throws IOException {
        write(store, SMALL, records(0, 2000));
        Map<Path, byte[]> originals = new HashMap<>();
        for (Path index : files(store, suffix)) {
            originals.put(index, Files.readAllBytes(index));
            Files.delete(index);
        }

        assertThat(replay(store, LATE, warnings)).isEqualTo(records(700, 1900));
        assertThat(warnings).singleElement().asString().contains(suffix + " is missing");

        try (ArchiveWriter writer = ArchiveWriter.open(store, SMALL)) {
            writer.partition("orders", 0);
        }
        originals.forEach((index, bytes) -> assertThat(index).hasBinaryContent(bytes));
        assertThat(replay(store, LATE)).isEqualTo(records(700, 1900));
    }

    @Test
    void indexThatFailsItsChecksumIsNotUsed() throws IOException {
        write(store, PLAIN, records(0, 2000));
        SampleStores.flip(files(store, ".zoneindex").get(0), 130);

        assertThat(replay(store, LATE, warnings)).isEqualTo(records(700, 1900));
        assertThat(warnings).singleElement().asString().contains("fails its checksum");
    }

    @Test
    void withoutAManifestTheLogsAreListedUntilAWriterRebuildsIt() throws IOException {
        write(store, SMALL, records(5, 2000));
        Files.delete(store.resolve("orders-0/manifest"));

        assertThat(replay(store, Query.allTopics(), warnings)).isEqualTo(records(5, 2000));
        assertThat(warnings).singleElement().asString().contains("manifest is missing or damaged");

        write(store, SMALL, records(2000, 2010));
        assertThat(replay(store)).isEqualTo(records(5, 2010));
    }

    @Test
    void noFlipInTheManifestChangesAnAnswer() throws IOException {
        Path copy = liveCopy(SMALL);
        Path manifest = copy.resolve("orders-0/manifest");
        List<ArchivedRecord> expected = records(700, 1900);

        for (int position = 0; position < Files.size(manifest); position += 7) {
            SampleStores.flip(manifest, position);
            assertThat(replay(copy, LATE, warnings)).isEqualTo(expected);
            SampleStores.flip(manifest, position);
        }
    }

    @Test
    void partitionMayMixIndexFormats() throws IOException {
        write(store, SMALL, records(0, 1000));
        write(
                store,
                Map.of("index.format", "kafka", "compression.type", "none", "segment.bytes", "50000"),
                records(1000, 2000));

        assertThat(files(store, ".zoneindex"))
                .isNotEmpty()
                .hasSizeLessThan(files(store, ".log").size());
        assertThat(replay(store, LATE)).isEqualTo(records(700, 1900));
    }
}
