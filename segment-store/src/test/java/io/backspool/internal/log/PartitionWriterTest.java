package io.backspool.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.io.Disk;
import io.backspool.internal.io.DiskFile;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.model.BadInputException;
import io.backspool.model.Note;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionWriterTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);
    private static final Map<String, String> SMALL = Map.of("compression.type", "none", "segment.bytes", "20000");

    @TempDir
    Path store;

    private final List<String> calls = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();
    private Predicate<String> failing = call -> false;
    private Instant now = Instant.ofEpochSecond(1_000_000);

    /** Notes each call as its method's name and its file's, and fails the chosen ones. */
    private <T> T watched(Class<T> type, T target, String file) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, args) -> {
            String name = args != null && args[0] instanceof Path path
                    ? path.getFileName().toString()
                    : file;
            String call = method.getName() + " " + name;
            calls.add(call);
            if (failing.test(call)) {
                throw new IOException("No space left on device");
            }
            try {
                Object result = method.invoke(target, args);
                return result instanceof DiskFile opened ? watched(DiskFile.class, opened, name) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }));
    }

    private StoreWriter open(Map<String, String> settings) throws IOException {
        return new StoreWriter(
                watched(Disk.class, Disk.local(), ""), () -> now, store, StoreSettings.parse(settings), work -> {});
    }

    private static void append(PartitionWriter writer, long from, long to) throws IOException {
        for (long offset = from; offset < to; offset++) {
            writer.append(offset, offset, TimestampType.CREATE, null, value(offset), List.of());
        }
    }

    private static byte[] value(long offset) {
        return ("value " + offset).repeat(10).getBytes(UTF_8);
    }

    private static RecordFingerprint fingerprint(long offset) {
        return RecordFingerprint.of(offset, offset, null, value(offset), List.of());
    }

    private long count(Query query) throws IOException {
        try (Archive archive = Archive.open(List.of(store), warnings::add);
                Replay replay = archive.replay(query)) {
            return replay.scan(record -> {});
        }
    }

    private List<String> names() {
        return Arrays.stream(store.resolve("orders-0").toFile().list())
                .filter(name -> name.startsWith("0"))
                .toList();
    }

    @Test
    void syncThatFailedInTheBackgroundIsReportedAndNotTriedAgain() throws IOException {
        Disk disk = watched(Disk.class, Disk.local(), "");
        try (StoreWriter writers = new StoreWriter(disk, () -> now, store, StoreSettings.parse(SMALL), Runnable::run)) {
            PartitionWriter writer = writers.open(ORDERS);
            append(writer, 0, 3);
            failing = call -> call.startsWith("sync ") && call.endsWith(".log");
            writer.startSync();
            failing = call -> false;

            assertThatThrownBy(writer::sync).hasMessageContaining("No space left on device");
            assertThat(writer.partition().isClosed()).isTrue();
        }
    }

    @Test
    void writeBackThatFailedIsNotMadeUpForByALaterFsync() throws IOException {
        try (StoreWriter writers = open(Map.of("compression.type", "none"))) {
            PartitionWriter writer = writers.open(ORDERS);
            append(writer, 0, 20_000);
            writer.flushAndWriteBack();
            AtomicBoolean first = new AtomicBoolean(true);
            failing = call -> call.startsWith("sync ") && call.endsWith(".log") && first.getAndSet(false);
            calls.clear();

            assertThatThrownBy(writer::sync).hasMessageContaining("No space left on device");
            assertThat(calls)
                    .containsOnlyOnce("sync " + "0".repeat(20) + ".log")
                    .doesNotContain("sync manifest");
        }
    }

    @Test
    void startedOpenReportsItsFailureAndLetsGoOfTheLock() throws IOException {
        try (StoreWriter writers = openEagerly()) {
            failing = call -> call.equals("sync manifest.new");
            writers.startOpen(ORDERS);
            failing = call -> false;

            assertThatThrownBy(() -> writers.open(ORDERS)).hasMessageContaining("No space left on device");
            assertThat(writers.open(ORDERS).lastOffset()).isEqualTo(-1);
        }
    }

    @Test
    void closingLetsGoOfAPartitionWhoseOpenWasOnlyStarted() throws IOException {
        try (StoreWriter writers = open(SMALL)) {
            writers.startOpen(ORDERS);
        }
        try (StoreWriter writers = open(SMALL)) {
            assertThat(writers.open(ORDERS).lastOffset()).isEqualTo(-1);
        }
    }

    private StoreWriter openEagerly() throws IOException {
        return new StoreWriter(
                watched(Disk.class, Disk.local(), ""), () -> now, store, StoreSettings.parse(Map.of()), Runnable::run);
    }

    @Test
    void syncCoversRecordsThatFollowedAStartedOne() throws IOException {
        try (StoreWriter writers = open(SMALL)) {
            PartitionWriter writer = writers.open(ORDERS);
            append(writer, 0, 3);
            writer.startSync();
            append(writer, 3, 6);
            writer.sync();

            assertThat(writer.state().point().lastOffset()).isEqualTo(5);
        }
    }

    @Test
    void appendingAndRollingNeverFsyncAndSyncEndsWithTheManifest() throws IOException {
        try (StoreWriter writers = open(SMALL)) {
            PartitionWriter writer = writers.open(ORDERS);
            calls.clear();
            append(writer, 0, 1000);
            writer.flush();
            assertThat(calls).noneMatch(call -> call.startsWith("sync"));

            writer.sync();
            List<String> syncs =
                    calls.stream().filter(call -> call.startsWith("sync")).toList();
            assertThat(syncs)
                    .containsAll(names().stream().map(name -> "sync " + name).toList())
                    .endsWith("syncDirectory orders-0", "sync manifest");
        }
    }

    @Test
    void oneWriteHoldsManyBatches() throws IOException {
        try (StoreWriter writers = open(Map.of("compression.type", "none"))) {
            append(writers.open(ORDERS), 0, 20_000);
        }
        long bytes = Files.size(store.resolve("orders-0/00000000000000000000.log"));

        assertThat(calls)
                .filteredOn(call -> call.matches("write.*\\.log"))
                .hasSizeBetween(1, (int) (bytes / 200_000) + 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {".index", ".timeindex", ".zoneindex", ".log"})
    void segmentIsCreatedWholeOrNotAtAll(String suffix) throws IOException {
        try (StoreWriter writers = open(Map.of())) {
            PartitionWriter writer = writers.open(ORDERS);
            failing = call -> call.startsWith("create") && call.endsWith(suffix);
            append(writer, 0, 10);

            assertThatThrownBy(writer::flush).hasMessageContaining("No space left");
            assertThat(names()).isEmpty();

            failing = call -> false;
            append(writers.open(ORDERS), 0, 10);
        }
        assertThat(count(Query.allTopics())).isEqualTo(10);
    }

    @Test
    void ageCountsFromTheFirstAppendAcrossARestartAndRollsWhenIdle() throws IOException {
        Map<String, String> hourly = Map.of("segment.ms", "3600000");
        try (StoreWriter writers = open(hourly)) {
            append(writers.open(ORDERS), 0, 10);
        }
        now = now.plus(Duration.ofMinutes(59));
        try (StoreWriter writers = open(hourly)) {
            PartitionWriter writer = writers.open(ORDERS);
            append(writer, 10, 20);
            writer.tick();
            assertThat(store.resolve("orders-0/00000000000000000000.timeindex")).isEmptyFile();

            now = now.plus(Duration.ofMinutes(2));
            writer.tick();
            assertThat(store.resolve("orders-0/00000000000000000000.timeindex")).hasSize(12);
            append(writer, 20, 30);
        }
        assertThat(names())
                .filteredOn(name -> name.endsWith(".log"))
                .containsExactlyInAnyOrder("00000000000000000000.log", "00000000000000000020.log");
    }

    @Test
    void lastRecordMarkAndNotesSurviveARestart() throws IOException {
        Note gap = new ManifestNote(Note.Kind.GAP, 500, 599);
        try (StoreWriter writers = open(SMALL)) {
            PartitionWriter writer = writers.open(ORDERS);
            append(writer, 0, 500);
            writer.changeNotes(none -> List.of(gap));
            append(writer, 600, 1500);
            writer.updatePoint(point -> point.marked(fingerprint(600)));
        }
        try (StoreWriter writers = open(SMALL)) {
            PartitionWriter writer = writers.open(ORDERS);

            assertThat(writer.last()).contains(fingerprint(1499));
            assertThat(writer.point().mark()).isEqualTo(fingerprint(600));
            assertThat(writer.state().notes()).containsExactly(gap);
            for (long offset : new long[] {3, 3, 4, 499, 601, 1200, 7}) {
                assertThat(writer.stored(offset)).contains(fingerprint(offset));
            }
            assertThat(writer.stored(550)).isEmpty();
        }
        assertThat(count(Query.allTopics().from(Instant.ofEpochMilli(1400)))).isEqualTo(100);
        assertThat(warnings).isEmpty();
        assertThat(count(Query.allTopics())).isEqualTo(1400);
        assertThat(warnings).singleElement().asString().contains("a gap at offsets 500 to 599");
    }

    @Test
    void aReplayWarnsOnceOfEachKindOfNoteInItsWindow() throws IOException {
        List<Note> notes = new ArrayList<>();
        try (StoreWriter writers = open(SMALL)) {
            PartitionWriter writer = writers.open(ORDERS);
            for (int first = 0; first < 80; first += 10) {
                append(writer, first, first + 8);
                notes.add(new ManifestNote(Note.Kind.UNVERIFIED_JOIN, first + 1, first + 1));
                notes.add(new ManifestNote(Note.Kind.GAP, first + 8, first + 9));
            }
            append(writer, 80, 81);
            writer.changeNotes(old -> notes);
        }

        assertThat(count(Query.allTopics())).isEqualTo(65);
        assertThat(warnings)
                .satisfiesExactlyInAnyOrder(
                        gaps -> assertThat(gaps).contains("a gap at offsets 8 to 9, at offsets 18", "49 and at 3 more"),
                        joins -> assertThat(joins).contains("join at offset 1, at offset 11", "41 and at 3 more"));
        warnings.clear();
        assertThat(count(Query.allTopics().fromOffset(62))).isEqualTo(15);
        assertThat(warnings)
                .hasSize(2)
                .anyMatch(gaps -> gaps.contains("a gap at offsets 68 to 69, at offsets 78 to 79 ("));
    }

    @Test
    void anIndexThatFailsItsChecksumIsRebuilt() throws IOException {
        try (StoreWriter writers = open(SMALL)) {
            append(writers.open(ORDERS), 0, 1000);
        }
        Path index = store.resolve("orders-0/00000000000000000000.zoneindex");
        byte[] original = Files.readAllBytes(index);
        Files.write(index, new byte[original.length]);

        try (StoreWriter writers = open(SMALL)) {
            LockedPartition partition = writers.open(ORDERS).partition();
            new IndexRebuilder(partition, partition.writers().get(0), /* checksums= */ true).finish();
        }

        assertThat(index).hasBinaryContent(original);
    }

    @Test
    void topicsThatAFileSystemWouldMergeAreRefused() throws IOException {
        try (StoreWriter writers = open(Map.of())) {
            writers.open(ORDERS);
            // On a file system that ignores case, the marker answers to this name as well.
            Files.writeString(store.resolve("BACKSPOOL.PROPERTIES"), "format.version=1\n");

            assertThatThrownBy(() -> writers.open(new TopicPartition("Orders", 1)))
                    .isInstanceOf(BadInputException.class)
                    .hasMessageContaining("differ only in letter case");
        }
    }
}
