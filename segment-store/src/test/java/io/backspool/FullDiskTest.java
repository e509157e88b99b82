package io.backspool;

import static io.backspool.SampleStores.files;
import static io.backspool.SampleStores.records;
import static io.backspool.SampleStores.replay;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.log.PartitionWriter;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.StoreWriter;
import io.backspool.internal.log.TopicPartition;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.DamageException;
import io.backspool.model.Removal;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Cleaning on a disk with no byte free. On a shared one, something else takes at once whatever is freed. */
class FullDiskTest {
    private static final Map<String, String> SMALL = Map.of("compression.type", "none", "segment.bytes", "10000");
    private static final Map<String, String> KEEP_30K = Map.of("retention.bytes", "30000");

    @TempDir
    Path dir;

    private Path store;
    private final MeteredDisk space = new MeteredDisk();
    private final List<Removal> steps = new ArrayList<>();

    @BeforeEach
    void nameTheStore() {
        store = dir.resolve("store");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void lastOfManyPartitionsIsFreedWithItsUnsyncedTail(boolean shared) throws IOException {
        try (StoreWriter writer = open(dir.resolve("live"))) {
            for (int partition = 0; partition < 40; partition++) {
                append(writer.open(new TopicPartition("audit", partition)), records(0, 3));
            }
            PartitionWriter orders = writer.open(new TopicPartition("orders", 0));
            append(orders, records(0, 300));
            orders.sync();
            append(orders, records(300, 1000));
            SampleStores.copy(dir.resolve("live"), store);
        }
        List<ArchivedRecord> expected = cleanedWithRoom(KEEP_30K);
        assertThat(expected).hasSizeBetween(320, 420);

        space.fill(shared);
        clean(KEEP_30K);

        assertThat(replay(store)).isEqualTo(expected);
        assertThat(steps.stream().mapToLong(Removal::records).sum()).isEqualTo(1120 - expected.size());
        assertThat(bytes(store.resolve("orders-0"))).isLessThan(42_000);
        assertVerifies();
        if (!shared) {
            try (StoreWriter writer = open(store)) {
                append(writer.open(new TopicPartition("orders", 0)), records(1000, 1100));
            }
            assertThat(replay(store)).hasSize(expected.size() + 100);
        }
        assertNextWriterLeavesNoMarker();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void storeOfTheFirstReleaseIsFreed(boolean shared) throws IOException {
        SampleStores.copy(Path.of("src/test/resources/format-1/store"), store);
        Map<String, String> settings = Map.of("retention.bytes", "1");
        List<ArchivedRecord> expected = cleanedWithRoom(settings);

        space.fill(shared);
        clean(settings);

        assertThat(steps).isNotEmpty();
        assertThat(replay(store, Query.allTopics(), new ArrayList<>())).isEqualTo(expected);
        assertVerifies();
    }

    @Test
    void onlySegmentIsFreedAndItsOffsetsAreNotUsedAgain() throws IOException {
        writeUnsynced(records(0, 30), records(30, 60));

        space.fill(true);
        clean(Map.of("retention.ms", "1000"));

        assertThat(replay(store)).isEmpty();
        assertThat(bytes(store)).isLessThan(1000);
        assertVerifies();
        try (ArchiveWriter writer = ArchiveWriter.open(store, SMALL)) {
            assertThat(writer.partition("orders", 0).nextOffset()).isEqualTo(60);
        }
    }

    @Test
    void lastRecordIsRememberedWhereOlderSegmentsMakeRoom() throws IOException {
        writeUnsynced(records(0, 300), records(300, 500));

        space.fill(false);
        clean(Map.of("retention.ms", "1000"));

        assertThat(replay(store)).isEmpty();
        try (StoreWriter writer = open(store)) {
            assertThat(writer.open(new TopicPartition("orders", 0)).last())
                    .hasValueSatisfying(last -> assertThat(last.offset()).isEqualTo(499));
        }
    }

    @Test
    void freshRecordsPastTheManifestsEndAreNotTakenForOldOnes() throws IOException {
        List<ArchivedRecord> fresh = List.of(SampleStores.record(0, System.currentTimeMillis()));
        writeUnsynced(List.of(), fresh);
        Map<String, String> aDay = Map.of("retention.ms", "86400000");

        Cleanup.of(store, aDay, topic -> true).plan(steps::add);
        space.fill(true);
        clean(aDay);

        assertThat(steps).isEmpty();
        assertThat(replay(store)).isEqualTo(fresh);
    }

    @Test
    void lostLogIsStillDamageBesideExpiredOnes() throws IOException {
        SampleStores.write(store, SMALL, records(0, 1000));
        space.fill(true);
        clean(KEEP_30K);

        Files.delete(files(store, ".log").get(0));

        assertThatThrownBy(() -> replay(store)).isInstanceOf(DamageException.class);
    }

    @Test
    void markerMeansNothingToAnotherManifest() throws IOException {
        SampleStores.write(store, SMALL, records(0, 1000));
        Path other = SampleStores.copy(store, dir.resolve("other"));
        SampleStores.write(other, SMALL, records(1000, 1001));
        space.fill(true);
        clean(KEEP_30K);

        Path marker = markers().get(0);
        Files.copy(marker, other.resolve(store.relativize(marker)));
        Files.delete(files(other, ".log").get(0));

        assertThatThrownBy(() -> replay(other)).isInstanceOf(DamageException.class);
    }

    @Test
    void readerUnderWayIsToldOfEachExpiryAndAHardLinkKeepsItsBytes() throws IOException {
        SampleStores.write(store, SMALL, records(0, 1000));
        Path link = Files.createLink(dir.resolve("link"), files(store, ".log").get(0));
        byte[] linked = Files.readAllBytes(link);
        space.fill(true);
        List<String> warnings = new ArrayList<>();

        try (Archive archive = Archive.open(List.of(store), warnings::add);
                Replay replay = archive.replay(Query.allTopics())) {
            Iterator<ArchivedRecord> reader = replay.iterator();
            ArchivedRecord record = reader.next();
            for (String keep : List.of("90000", "30000")) {
                clean(Map.of("retention.bytes", keep));
                while (warnings.isEmpty()) {
                    record = reader.next();
                }

                assertThat(record).isEqualTo(replay(store).get(0));
                assertThat(warnings).singleElement().asString().contains("expired");
                warnings.clear();
            }
        }
        assertThat(link).hasBinaryContent(linked);
    }

    @Test
    void compactionThatHasNoRoomHoldsUpNoDeletionAndIsReported() throws IOException {
        SampleStores.write(store, SMALL, records(0, 1000));
        space.fill(true);

        assertThatThrownBy(() -> clean(Map.of("cleanup.policy", "compact,delete", "retention.bytes", "30000")))
                .hasMessageContainingAll("Cannot finish cleaning orders-0", "No space left");

        assertThat(bytes(store)).isLessThan(45_000);
        assertVerifies();
    }

    @Test
    void partitionThatCannotBeLockedUntilThereIsRoomHoldsUpNoOther() throws IOException {
        SampleStores.write(store, SMALL, records(0, 1000));
        Files.createDirectory(store.resolve("audit-0"));
        space.fill(false);
        space.hook((call, file) -> {
            if (call.equals("tryLock") && steps.isEmpty() && !Files.exists(file)) {
                throw new IOException("No space left on device");
            }
        });

        clean(KEEP_30K);

        assertThat(bytes(store)).isLessThan(45_000);
    }

    @Test
    void directoryThatHasNoRoomForANameIsFreed() throws IOException {
        SampleStores.write(store, SMALL, records(0, 1000));
        List<ArchivedRecord> expected = cleanedWithRoom(KEEP_30K);
        int names = files(store, "").size();
        space.fill(true);
        space.hook((call, file) -> {
            if (call.equals("rename") && files(store, "").size() >= names) {
                throw new IOException("No space left on device");
            }
        });

        clean(KEEP_30K);

        assertThat(replay(store)).isEqualTo(expected);
        assertThat(Files.size(markers().get(0))).isLessThan(100);
    }

    @Test
    void manifestThatDoesNotFitTakesNoneOfTheRoomThatIsLeft() throws IOException {
        SampleStores.write(store, SMALL, records(0, 100));
        space.leave(100);

        clean(Map.of());

        assertThat(store.resolve("orders-0/manifest.new")).doesNotExist();
    }

    @Test
    void stagedLogOfAnUnfinishedRewriteIsFreed() throws IOException {
        SampleStores.write(store, SMALL, records(0, 100));
        Path staged = Path.of(files(store, ".log").get(0) + ".0123456789abcdef");
        Files.write(staged, new byte[10_000]);
        space.fill(false);

        clean(Map.of());

        assertThat(staged).doesNotExist();
        assertThat(replay(store)).isEqualTo(records(0, 100));
    }

    private void clean(Map<String, String> settings) throws IOException {
        new Cleanup(
                        StoreDirectory.open(space.disk(), store),
                        StoreSettings.parse(settings),
                        topic -> true,
                        InstantSource.system())
                .execute(steps::add);
    }

    /** What is left of a copy of the store that is cleaned on a disk with room. */
    private List<ArchivedRecord> cleanedWithRoom(Map<String, String> settings) throws IOException {
        Path copy = SampleStores.copy(store, dir.resolve("roomy"));
        new Cleanup(
                        StoreDirectory.open(new MeteredDisk().disk(), copy),
                        StoreSettings.parse(settings),
                        topic -> true,
                        InstantSource.system())
                .execute(step -> {});
        return replay(copy, Query.allTopics(), new ArrayList<>());
    }

    private StoreWriter open(Path path) throws IOException {
        return StoreWriter.open(space.disk(), InstantSource.system(), path, StoreSettings.parse(SMALL));
    }

    /** Leaves the store as a killed writer does. */
    private void writeUnsynced(List<ArchivedRecord> synced, List<ArchivedRecord> tail) throws IOException {
        try (StoreWriter writer = open(dir.resolve("live"))) {
            PartitionWriter orders = writer.open(new TopicPartition("orders", 0));
            append(orders, synced);
            orders.sync();
            append(orders, tail);
            SampleStores.copy(dir.resolve("live"), store);
        }
    }

    private static void append(PartitionWriter writer, List<ArchivedRecord> records) throws IOException {
        for (ArchivedRecord record : records) {
            writer.append(
                    record.offset(), record.timestamp(), TimestampType.CREATE, record.key(), record.value(), List.of());
        }
        writer.flush();
    }

    private void assertVerifies() throws IOException {
        assertThat(Repair.plan(store, Map.of()).findings()).isEmpty();
    }

    private void assertNextWriterLeavesNoMarker() throws IOException {
        List<ArchivedRecord> before = replay(store);
        try (ArchiveWriter writer = ArchiveWriter.open(store, SMALL)) {
            writer.partition("orders", 0);
        }
        assertThat(markers()).isEmpty();
        assertThat(replay(store)).isEqualTo(before);
    }

    private List<Path> markers() throws IOException {
        return files(store, "").stream()
                .filter(file -> file.toString().contains(".expired."))
                .toList();
    }

    private static long bytes(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.filter(Files::isRegularFile)
                    .mapToLong(file -> file.toFile().length())
                    .sum();
        }
    }
}
