package io.backspool;

import static io.backspool.SampleStores.files;
import static io.backspool.SampleStores.records;
import static io.backspool.SampleStores.replay;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.Finding;
import io.backspool.model.Note;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An older manifest is put back beside logs that have been appended to and cleaned since. */
class OutdatedManifestTest {
    private static final Map<String, String> SMALL = Map.of("compression.type", "none", "segment.bytes", "8000");

    @TempDir
    Path temp;

    private Path store;
    private final List<String> warnings = new ArrayList<>();

    @BeforeEach
    void name() {
        store = temp.resolve("store");
    }

    static IntStream seeds() {
        return IntStream.range(0, Boolean.getBoolean("backspool.full") ? 400 : 20);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void anyEarlierManifestHidesNoRecordAndCostsNone(int seed) throws IOException {
        Random random = new Random(seed);
        Path manifest = store.resolve("orders-0/manifest");
        List<byte[]> earlier = new ArrayList<>();
        try (ArchiveWriter writer = ArchiveWriter.open(store, SMALL)) {
            writer.partition("orders", 0);
        }
        long next = random.nextInt(2) * 500;
        for (int step = 0; step < 5; step++) {
            earlier.add(Files.readAllBytes(manifest));
            if (step == 0 || random.nextBoolean()) {
                next = append(next, 50 + random.nextInt(200), random);
            } else if (random.nextBoolean()) {
                clean(Map.of("retention.bytes", "15000"));
            } else {
                clean(Map.of("retention.policy", "compact", "segment.bytes", "20000", "compression.type", "none"));
            }
        }
        List<ArchivedRecord> stored = replay(store);

        Files.write(manifest, earlier.get(random.nextInt(earlier.size())));

        assertThat(replay(store, Query.allTopics(), warnings)).isEqualTo(stored);
        long late = next - 20;
        assertThat(replay(store, Query.allTopics().from(Instant.ofEpochSecond(late)), warnings))
                .isEqualTo(stored.stream().filter(one -> one.offset() >= late).toList());
        assertThat(warnings).hasSize(2).allMatch(warning -> warning.contains("is older than the logs"));
        assertThat(verify()).extracting(Finding::kind).containsExactly(Finding.Kind.MANIFEST);

        if (random.nextBoolean()) {
            Repair.plan(store, Map.of()).execute(step -> {});
        }
        List<ArchivedRecord> more = records(next, next + 10);
        SampleStores.write(store, SMALL, more);

        assertThat(replay(store))
                .isEqualTo(Stream.concat(stored.stream(), more.stream()).toList());
        assertThat(verify()).isEmpty();
        assertThat(files(store, "")).noneMatch(file -> file.toString().matches(".*\\.(stray|damaged)-.*"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"retention.bytes", "retention.policy"})
    void manifestOfAReleaseThatDidNotCountThemIsRecognisedByItsLogs(String setting) throws IOException {
        Path sample = Path.of("src/test/resources/format-1/store");
        SampleStores.copy(sample, store);
        List<ArchivedRecord> more = IntStream.range(114, 1000)
                .mapToObj(offset -> ArchivedRecord.builder("none", 0)
                        .offset(offset)
                        .timestamp(offset)
                        .key(new byte[] {(byte) offset})
                        .value(new byte[100])
                        .build())
                .toList();
        SampleStores.write(store, SMALL, more);
        Cleanup.of(store, Map.of(setting, setting.endsWith("bytes") ? "20000" : "compact"), "none"::equals)
                .execute(step -> {});
        List<ArchivedRecord> stored = replay(store, Query.topics("none"));
        try (Stream<Path> files = Files.list(store.resolve("none-0"))) {
            for (Path file :
                    files.filter(one -> one.toString().contains("revision.")).toList()) {
                Files.delete(file);
            }
        }

        Files.copy(sample.resolve("none-0/manifest"), store.resolve("none-0/manifest"), REPLACE_EXISTING);

        assertThat(replay(store, Query.topics("none"), warnings)).isEqualTo(stored);
        Repair.plan(store, Map.of()).execute(step -> {});
        assertThat(replay(store, Query.topics("none"), warnings)).isEqualTo(stored);
        assertThat(verify()).isEmpty();
        assertThat(warnings.stream().anyMatch(warning -> warning.contains("a gap at offsets 0 to 113")))
                .as("nothing proves that the listed records expired")
                .isEqualTo(setting.endsWith("bytes"));
    }

    @Test
    void wholeOlderCopyOverTheDirectoryHidesNoLaterLog() throws IOException {
        SampleStores.write(store, SMALL, records(0, 100));
        Path backup = SampleStores.copy(store, temp.resolve("backup"));
        SampleStores.write(store, SMALL, records(100, 400));
        for (Path file : files(backup, "")) {
            Files.copy(file, store.resolve(backup.relativize(file)), REPLACE_EXISTING);
        }

        assertThat(replay(store, Query.allTopics(), warnings))
                .startsWith(records(0, 100).toArray(ArchivedRecord[]::new))
                .endsWith(records(200, 400).toArray(ArchivedRecord[]::new));
        assertThat(warnings).anyMatch(warning -> warning.contains("is older than the logs"));
    }

    @Test
    void recordsThatAnOlderCopyOfTheNewestLogHasOverwrittenAreAGap() throws IOException {
        SampleStores.write(store, SMALL, records(0, 10));
        Path backup = SampleStores.copy(store, temp.resolve("backup"));
        SampleStores.write(store, SMALL, records(10, 15));
        SampleStores.write(store, SMALL, records(15, 400));
        for (Path file : files(backup, "")) {
            Files.copy(file, store.resolve(backup.relativize(file)), REPLACE_EXISTING);
        }
        long resumed = replay(store, Query.allTopics(), warnings).get(10).offset();
        assertThat(resumed).isGreaterThan(10);

        Repair.plan(store, Map.of()).execute(step -> {});

        assertThat(warnings).anyMatch(warning -> warning.contains("a gap at offsets 10 to " + (resumed - 1)));
        assertThat(notes())
                .extracting(Note::kind, Note::firstOffset, Note::lastOffset)
                .containsExactly(tuple(Note.Kind.GAP, 10L, resumed - 1));
    }

    @Test
    void notesOfTheOlderManifestAreKept() throws IOException {
        SampleStores.write(store, SMALL, records(0, 300));
        Files.delete(files(store, ".log").get(1));
        Repair.plan(store, Map.of()).execute(step -> {});
        List<Note> notes = notes();
        byte[] older = Files.readAllBytes(store.resolve("orders-0/manifest"));
        SampleStores.write(store, SMALL, records(300, 400));

        Files.write(store.resolve("orders-0/manifest"), older);
        SampleStores.write(store, SMALL, records(400, 410));

        assertThat(notes()).hasSize(1).isEqualTo(notes);
    }

    private long append(long from, int count, Random random) throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(store, SMALL)) {
            for (long offset = from; offset < from + count; offset++) {
                writer.append(ArchivedRecord.builder("orders", 0)
                        .offset(offset)
                        .timestamp(1000 * offset)
                        .key(("key-" + random.nextInt(150)).getBytes(UTF_8))
                        .value(new byte[100])
                        .build());
            }
        }
        return from + count;
    }

    private void clean(Map<String, String> settings) throws IOException {
        Cleanup.of(store, settings, topic -> true).execute(step -> {});
    }

    private List<Note> notes() throws IOException {
        try (Archive archive = Archive.open(List.of(store), warning -> {})) {
            return archive.partitions().get(0).notes();
        }
    }

    private List<Finding> verify() throws IOException {
        try (Archive archive = Archive.open(List.of(store), warning -> {})) {
            return archive.verify().findings();
        }
    }
}
