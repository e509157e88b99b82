package io.backspool;

import static io.backspool.SampleStores.records;
import static io.backspool.SampleStores.replay;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.DamageException;
import io.backspool.model.Finding;
import io.backspool.model.LockedException;
import io.backspool.model.Order;
import io.backspool.model.RecordVisitor;
import io.backspool.model.ReplayedRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A partition's or a generation's files are deleted behind the store's back, or dropped on purpose. */
class DeletedPartitionTest {
    private static final List<ArchivedRecord> OTHER = List.of(record(1, 0), record(1, 1), record(1, 2));

    @TempDir
    Path temp;

    private Path store;
    private final List<String> warnings = new ArrayList<>();

    private static ArchivedRecord record(int partition, int generation) {
        return ArchivedRecord.builder("orders", partition)
                .generation(generation)
                .offset(0)
                .timestamp(generation)
                .build();
    }

    @BeforeEach
    void fill() throws IOException {
        store = temp.resolve("store");
        SampleStores.write(store, Map.of(), records(0, 100));
        SampleStores.write(store, Map.of(), OTHER);
    }

    private static void delete(Path tree) throws IOException {
        try (Stream<Path> files = Files.walk(tree)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    private static List<String> findings(Path store) throws IOException {
        try (Archive archive = Archive.open(List.of(store), warning -> {})) {
            return archive.verify().findings().stream()
                    .map(one -> one.kind() + " " + one.topic() + "-" + one.partition() + "/" + one.generation())
                    .toList();
        }
    }

    private void assertMissing(Query query) {
        assertThatThrownBy(() -> replay(store, query, warnings))
                .isInstanceOf(DamageException.class)
                .hasMessageContainingAll("orders-0 is missing", "backspool drop");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyReadOfADeletedPartitionNamesIt(boolean keepsTheDirectory) throws IOException {
        try (Archive before = Archive.open(List.of(store), warnings::add)) {
            before.partitions();
            delete(store.resolve("orders-0"));
            if (keepsTheDirectory) {
                Files.createDirectory(store.resolve("orders-0"));
            }

            assertThat(before.partitions().get(0).damage()).hasSize(1);
            assertThatThrownBy(() -> before.timeline(Query.allTopics(), ZoneOffset.UTC))
                    .isInstanceOf(DamageException.class);
            assertThatThrownBy(() -> before.recordAt("orders", 0, 5)).isInstanceOf(DamageException.class);
        }
        assertThat(findings(store)).containsExactly("DIRECTORY orders-0/0");
        for (Order order : Order.values()) {
            assertMissing(Query.allTopics().order(order));
        }
        assertMissing(Query.allTopics().from(Instant.ofEpochSecond(5)).fromOffset(7));
        assertMissing(Query.allTopics().lastPerKey());
        assertThat(replay(store, Query.allTopics().skipDamaged(), warnings)).isEqualTo(OTHER);
        assertThat(replay(store, Query.allTopics().partitions(1))).isEqualTo(OTHER);
    }

    @Test
    void partitionThatIsPutBackIsWholeAgain() throws IOException {
        try (Archive archive = Archive.open(List.of(store), warnings::add)) {
            Files.move(store.resolve("orders-0"), temp.resolve("away"));
            assertThat(archive.partitions().get(0).records()).isZero();
            Files.move(temp.resolve("away"), store.resolve("orders-0"));

            assertThat(archive.partitions().get(0).records()).isEqualTo(100);
            assertThat(archive.verify().findings()).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void deletedGenerationIsNamedUntilItAloneIsDropped(int generation) throws IOException {
        delete(store.resolve("orders-1/gen-" + generation));
        assertThat(findings(store)).containsExactly("DIRECTORY orders-1/" + generation);

        Drop.plan(store, one -> !one.damage().isEmpty()).execute();

        assertThat(findings(store)).isEmpty();
        assertThat(replay(store, Query.allTopics().partitions(1)))
                .containsExactly(record(1, 0), record(1, 3 - generation));
    }

    @Test
    void lossOutlastsWritersCleaningRepairAndCheckpoints() throws IOException {
        delete(store.resolve("orders-0"));
        delete(store.resolve("orders-1"));
        List<String> lost = findings(store);
        Checkpoint.create(store, temp.resolve("early"));

        Cleanup.of(store, Map.of("retention.bytes", "1"), topic -> true).execute(step -> {});
        Repair repair = Repair.plan(store, Map.of());
        repair.execute(warnings::add);
        Checkpoint.create(store, temp.resolve("late"));

        assertThat(repair.findings()).extracting(Finding::kind).containsOnly(Finding.Kind.DIRECTORY);
        assertThat(warnings).isEmpty();
        assertThat(lost).hasSize(4).isEqualTo(findings(store));
        assertThat(findings(temp.resolve("early"))).isEqualTo(lost);
        assertThat(findings(temp.resolve("late"))).isEqualTo(lost);
    }

    @Test
    void writerGoesOnAndNotesWhatLiesBelowItsFirstRecord() throws IOException {
        delete(store.resolve("orders-0"));

        SampleStores.write(store, Map.of(), records(80, 120));

        assertThat(replay(store, Query.allTopics().partitions(0), warnings)).isEqualTo(records(80, 120));
        assertThat(warnings).singleElement().asString().contains("a gap at offsets 0 to 79");
        assertThat(findings(store)).isEmpty();
    }

    @Test
    void partitionThatIsFilledAgainFromItsStartHasNoGap() throws IOException {
        delete(store.resolve("orders-0"));

        SampleStores.write(store, Map.of(), records(0, 120));

        assertThat(replay(store, Query.allTopics().partitions(0))).isEqualTo(records(0, 120));
    }

    @Test
    void checkpointNoticesADeletionOfItsOwn() throws IOException {
        Checkpoint.create(store, temp.resolve("copy"));

        delete(temp.resolve("copy/orders-0"));

        assertThat(findings(temp.resolve("copy"))).containsExactly("DIRECTORY orders-0/0");
    }

    @Test
    void writingOnePartitionOfAReleasedStoreProtectsAllOfThem() throws IOException {
        Path released = SampleStores.copy(Path.of("src/test/resources/format-1/store"), temp.resolve("released"));
        SampleStores.write(released, Map.of(), records(0, 1));

        delete(released.resolve("gzip-0"));
        delete(released.resolve("recreated-0/gen-1"));

        assertThat(findings(released)).containsExactly("DIRECTORY gzip-0/0", "DIRECTORY recreated-0/1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void droppedPartitionLeavesNoTraceAndMayStartAgain(boolean deletedFirst) throws IOException {
        if (deletedFirst) {
            delete(store.resolve("orders-1"));
        }

        Drop.plan(store, one -> one.partition() == 1).execute();

        assertThat(store.resolve("orders-1")).doesNotExist();
        assertThat(findings(store)).isEmpty();
        assertThat(replay(store)).isEqualTo(records(0, 100));
        SampleStores.write(store, Map.of(), List.of(record(1, 0)));
        assertThat(replay(store, Query.allTopics().partitions(1))).containsExactly(record(1, 0));
    }

    @Test
    void openArchiveThatLookedDuringTheDeletionNoticesItsEnd() throws IOException {
        try (Archive archive = Archive.open(List.of(store), warnings::add)) {
            Files.delete(store.resolve("orders-0/manifest"));
            assertThat(archive.partitions().get(0).records()).isEqualTo(100);

            delete(store.resolve("orders-0"));

            assertThat(archive.partitions().get(0).records()).isZero();
            assertThat(archive.partitions().get(0).damage()).hasSize(1);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {50, 100, 150})
    void followerReadsAPartitionThatWasDroppedAndFilledAgainFromItsStart(int firstFill) throws IOException {
        List<ArchivedRecord> newLife = LongStream.range(0, 200)
                .mapToObj(offset -> SampleStores.record(offset, offset + 7))
                .toList();
        List<ArchivedRecord> seen = new ArrayList<>();
        try (Archive archive = Archive.open(List.of(store), warnings::add);
                Replay replay = archive.replay(Query.allTopics().partitions(0).follow())) {
            replay.scan(new RecordVisitor() {
                private int waits;

                @Override
                public void visit(ReplayedRecord record) {
                    seen.add(ArchivedRecord.copyOf(record));
                }

                @Override
                public void idle() throws IOException {
                    if (++waits == 1) {
                        Drop.plan(store, one -> one.partition() == 0).execute();
                        SampleStores.write(store, Map.of(), newLife.subList(0, firstFill));
                    } else if (waits == 2) {
                        SampleStores.write(store, Map.of(), newLife.subList(firstFill, 200));
                    } else {
                        replay.stop();
                    }
                }
            });

            assertThat(seen.subList(100, seen.size())).isEqualTo(newLife);
            assertThat(replay.isExact()).isFalse();
        }
    }

    @Test
    void droppingTheFirstGenerationKeepsTheLaterOnes() throws IOException {
        Drop.plan(store, one -> one.partition() == 1 && one.generation() == 0).execute();

        assertThat(findings(store)).isEmpty();
        assertThat(replay(store, Query.allTopics().partitions(1))).isEqualTo(OTHER.subList(1, 3));

        Drop.plan(store, one -> one.partition() == 1).execute();
        assertThat(store.resolve("orders-1")).doesNotExist();
    }

    @Test
    void cursorGoesOnQuietlyOnceTheFirstGenerationIsDropped() throws IOException {
        Query query = Query.allTopics().partitions(1).cursor(temp.resolve("cursor"));
        try (Archive archive = Archive.open(List.of(store), warnings::add)) {
            try (Replay replay = archive.replay(query.limit(2))) {
                assertThat(replay.stream().toList()).isEqualTo(OTHER.subList(0, 2));
                replay.commit();
            }

            Drop.plan(store, one -> one.partition() == 1 && one.generation() == 0)
                    .execute();

            try (Replay replay = archive.replay(query)) {
                assertThat(replay.stream().toList()).isEqualTo(OTHER.subList(2, 3));
                assertThat(replay.isExact()).isTrue();
            }
        }
        assertThat(warnings).isEmpty();
    }

    @Test
    void dropRemovesNothingWhileAWriterHasOneOfThePartitions() throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of())) {
            writer.partition("orders", 1);

            assertThatThrownBy(() -> Drop.plan(store, one -> true).execute()).isInstanceOf(LockedException.class);
        }
        assertThat(replay(store)).hasSize(103);
    }
}
