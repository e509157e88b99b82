package io.backspool;

import static io.backspool.SampleStores.files;
import static io.backspool.SampleStores.records;
import static io.backspool.SampleStores.replay;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.Damage;
import io.backspool.model.DamageException;
import io.backspool.model.Finding;
import io.backspool.model.LockedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Flips bits in, cuts and deletes each kind of file, and holds replay, verify and repair to their promises. */
class DamageTest {
    private static final int RECORDS = 300;
    private static final List<ArchivedRecord> ALL = records(0, RECORDS);
    private static final int TRIALS = Boolean.getBoolean("backspool.full") ? 600 : 24;

    @TempDir
    Path temp;

    private final List<String> warnings = new ArrayList<>();
    private int copies;

    private Path fill(String codec) throws IOException {
        Path store = temp.resolve("store");
        String size = codec.equals("none") ? "12000" : "2500";
        try (ArchiveWriter writer = ArchiveWriter.open(
                store, Map.of("compression.type", codec, "segment.bytes", size, "index.interval.bytes", "100"))) {
            for (int offset = 0; offset < RECORDS; offset += 10) {
                SampleStores.append(writer, records(offset, offset + 10));
                writer.flush();
            }
        }
        return store;
    }

    private Path copyOf(Path store) throws IOException {
        return SampleStores.copy(store, temp.resolve("copy-" + copies++));
    }

    private static List<Finding> verify(Path store) throws IOException {
        try (Archive archive = Archive.open(List.of(store), warning -> {})) {
            return archive.verify().findings();
        }
    }

    private static void repair(Path store) throws IOException {
        Repair.plan(store, Map.of()).execute(step -> {});
        assertThat(verify(store)).isEmpty();
    }

    /** Returns whether the harm is of a kind that always shows. */
    private static boolean harm(Path file, int trial, Random random) throws IOException {
        int size = (int) Files.size(file);
        if (trial % 8 == 0 || size == 0) {
            Files.delete(file);
        } else if (trial % 8 < 3) {
            SampleStores.cut(file, 1 + random.nextInt(size));
            return !file.endsWith("manifest");
        } else {
            byte[] bytes = Files.readAllBytes(file);
            // The first twelve bytes of a batch are the ones that its checksum leaves out.
            int position = trial % 8 == 3 ? random.nextInt(Math.min(12, size)) : random.nextInt(size);
            bytes[position] ^= (byte) (1 << random.nextInt(8));
            Files.write(file, bytes);
            // A batch's leader epoch has no checksum, and no bearing on its records.
            return position < 12 || !file.toString().endsWith(".log");
        }
        return true;
    }

    private static Query window(int from, int to, boolean byTime) {
        return byTime
                ? Query.allTopics().from(Instant.ofEpochSecond(from)).to(Instant.ofEpochSecond(to))
                : Query.allTopics().fromOffset(from).toOffset(to);
    }

    @ParameterizedTest
    @ValueSource(strings = {".index", ".timeindex", ".zoneindex", "manifest"})
    void damagedIndexOrManifestChangesNoAnswerAndIsRebuilt(String suffix) throws IOException {
        Path valid = fill("none");
        Random random = new Random(suffix.hashCode());
        for (int trial = 0; trial < TRIALS; trial++) {
            Path store = copyOf(valid);
            List<Path> files = files(store, suffix);
            boolean shows = harm(files.get(random.nextInt(files.size())), trial, random);

            for (int from = 0; from < RECORDS; from += 37) {
                assertThat(replay(store, window(from, from + 45, from % 2 == 0), warnings))
                        .isEqualTo(ALL.subList(from, Math.min(RECORDS, from + 45)));
            }
            assertThat(verify(store))
                    .noneMatch(finding -> finding.kind() == Finding.Kind.LOG)
                    .hasSizeGreaterThanOrEqualTo(shows ? 1 : 0);
            repair(store);
            assertThat(replay(store, window(5, RECORDS, true))).isEqualTo(ALL.subList(5, RECORDS));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "zstd"})
    void replayOfADamagedLogIsExactOrFailsAndRepairKeepsAllTheRest(String codec) throws IOException {
        Path valid = fill(codec);
        Random random = new Random(codec.hashCode());
        for (int trial = 0; trial < TRIALS; trial++) {
            Path store = copyOf(valid);
            List<Path> logs = files(store, ".log");
            Path log = logs.get(random.nextInt(logs.size()));
            boolean shows = harm(log, trial, random);
            byte[] original = Files.exists(log) ? Files.readAllBytes(log) : null;
            List<Damage> damage = verify(store).stream()
                    .flatMap(finding -> finding.damage().stream())
                    .toList();
            assertThat(damage)
                    .hasSizeBetween(shows ? 1 : 0, 1)
                    .allMatch(one -> one.file().equals(log));
            List<ArchivedRecord> rest = ALL.stream()
                    .filter(record -> damage.stream()
                            .noneMatch(lost ->
                                    record.offset() >= lost.firstOffset() && record.offset() <= lost.lastOffset()))
                    .toList();
            if (trial % 8 >= 3) {
                assertThat(rest).as("a flip costs one batch").hasSizeGreaterThanOrEqualTo(RECORDS - 10);
            }

            for (int from = 0; from < RECORDS; from += 7) {
                try {
                    assertThat(replay(store, window(from, from + 5, from % 2 == 0), warnings))
                            .isEqualTo(ALL.subList(from, from + 5));
                } catch (DamageException e) {
                    assertThat(damage).containsExactly(e.damage());
                }
            }
            assertThat(replay(store, Query.allTopics().skipDamaged(), warnings)).isEqualTo(rest);

            repair(store);
            warnings.clear();
            assertThat(replay(store, Query.allTopics(), warnings)).isEqualTo(rest);
            assertThat(warnings).hasSameSizeAs(damage).allMatch(warning -> warning.contains("has a gap"));
            assertThat(files(store, ""))
                    .filteredOn(file -> file.toString().contains(".damaged-"))
                    .hasSize(original == null ? 0 : damage.size())
                    .allSatisfy(aside -> assertThat(aside).hasBinaryContent(original));
            SampleStores.write(store, Map.of(), records(RECORDS, RECORDS + 1));
            assertThat(replay(store, Query.allTopics(), warnings)).hasSize(rest.size() + 1);
        }
    }

    @Test
    void logAndManifestThatAreBothDamagedAreRepairedTogether() throws IOException {
        Path store = fill("none");
        SampleStores.flip(files(store, ".log").get(1), 1500);
        Files.delete(store.resolve("orders-0/manifest"));

        assertThat(verify(store)).extracting(Finding::kind).containsExactly(Finding.Kind.MANIFEST, Finding.Kind.LOG);
        repair(store);
        assertThat(replay(store, Query.allTopics(), warnings)).hasSize(RECORDS - 10);
    }

    @Test
    void bytesPastTheEndOfASealedLogAreFoundAndSetAside() throws IOException {
        Path store = fill("none");
        Files.write(files(store, ".log").get(0), new byte[100], StandardOpenOption.APPEND);

        assertThat(verify(store))
                .singleElement()
                .extracting(Finding::message)
                .asString()
                .contains("100 bytes past");
        repair(store);
        assertThat(replay(store)).isEqualTo(ALL);
    }

    @Test
    void tornWriteIsNoDamage() throws IOException {
        Path store = fill("none");
        List<Path> logs = files(store, ".log");
        Files.write(logs.get(logs.size() - 1), new byte[100], StandardOpenOption.APPEND);

        assertThat(verify(store)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3})
    void damagedMarkerIsRefusedWithTheLineThatMendsIt(int trial) throws IOException {
        Path store = fill("none");
        Path marker = store.resolve("backspool.properties");
        if (trial == 1) {
            SampleStores.cut(marker, 4);
        } else {
            harm(marker, trial, new Random(1));
        }

        assertThatThrownBy(() -> replay(store))
                .hasMessageContaining("put the line format.version=1 into backspool.properties")
                .hasMessageContaining("Do not do so for a checkpoint that failed");
    }

    @Test
    void repairKeepsAPartitionsIndexFormatAndWaitsForItsWriter() throws IOException {
        Path store = temp.resolve("store");
        Map<String, String> settings =
                Map.of("index.format", "kafka", "compression.type", "none", "segment.bytes", "12000");
        try (ArchiveWriter writer = ArchiveWriter.open(store, settings)) {
            SampleStores.append(writer, ALL);
            writer.sync();
            Files.delete(files(store, ".timeindex").get(0));

            assertThatThrownBy(() -> repair(store)).isInstanceOf(LockedException.class);
        }
        repair(store);
        assertThat(files(store, ".zoneindex")).isEmpty();
    }
}
