package io.backspool.internal.cleaner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.Archive;
import io.backspool.ArchiveWriter;
import io.backspool.Cleanup;
import io.backspool.Import;
import io.backspool.Query;
import io.backspool.Repair;
import io.backspool.Replay;
import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.log.LockedPartition;
import io.backspool.internal.log.PartitionWriter;
import io.backspool.internal.log.ReleasedManifests;
import io.backspool.internal.log.TopicPartition;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import io.backspool.model.LockedException;
import io.backspool.model.PartitionSummary;
import io.backspool.model.Removal;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BudgetTest {
    private static final long START = Instant.parse("2020-01-01T00:00:00Z").toEpochMilli();
    private static final TopicPartition OLD = new TopicPartition("old", 0);
    private static final TopicPartition NEW = new TopicPartition("new", 0);
    private static final String BUDGET = "store.max.bytes=20000";

    @TempDir
    Path store;

    private final AtomicLong now = new AtomicLong(START);

    private BudgetedWriter writer(String... lines) throws IOException {
        return new BudgetedWriter(store, () -> Instant.ofEpochMilli(now.get()), lines);
    }

    /** Appends records of a good 1,000 bytes, a second apart. */
    private void fill(BudgetedWriter writer, TopicPartition name, int records) throws IOException {
        for (int i = 0; i < records; i++) {
            writer.append(name, now.addAndGet(1000), 1000);
        }
    }

    private void archive(TopicPartition name, int records, String... lines) throws IOException {
        try (BudgetedWriter writer = writer(lines)) {
            fill(writer, name, records);
        }
    }

    private List<Long> offsets(String topic) throws IOException {
        try (Archive archive = Archive.open(store);
                Replay replay = archive.replay(Query.topics(topic))) {
            return replay.stream().map(ArchivedRecord::offset).toList();
        }
    }

    private long storedBytes() throws IOException {
        try (Archive archive = Archive.open(store)) {
            return archive.partitions().stream()
                    .mapToLong(PartitionSummary::bytes)
                    .sum();
        }
    }

    @Test
    void activeSegmentOfAnUnownedPartitionGoesAndItsNextOffsetStays() throws IOException {
        archive(OLD, 10);
        try (BudgetedWriter writer = writer(BUDGET)) {
            fill(writer, NEW, 15);
            writer.budget.check();

            assertThat(offsets("old")).isEmpty();
            assertThat(offsets("new")).hasSize(15);
            assertThat(writer.budget.reading())
                    .isEqualTo(new BackgroundBudget.Reading(now.get(), storedBytes(), START + 11_000, 0));
            assertThat(writer.append(OLD, now.get(), 1)).isEqualTo(10);
            assertThat(writer.partition(OLD).state().notes()).isEmpty();
        }
    }

    @Test
    void recordsThatTheManifestLacksCountAndMakeTheirSegmentYounger() throws IOException {
        archive(OLD, 1);
        archive(NEW, 18, "segment.bytes=1024");
        try (BudgetedWriter writer = writer(BUDGET)) {
            writer.append(OLD, now.addAndGet(1000), 800);
            writer.budget.check();

            assertThat(offsets("old")).containsExactly(0L, 1L);
            assertThat(offsets("new")).startsWith(2L).endsWith(17L);
        }
    }

    @Test
    void activeSegmentsAreSealedBeforeTheyHoldMuchOfTheBudget() throws IOException {
        try (BudgetedWriter writer = writer("store.max.bytes=100000")) {
            for (int round = 0; round < 12; round++) {
                for (int partition = 0; partition < 12; partition++) {
                    fill(writer, new TopicPartition("wide", partition), 1);
                }
                writer.budget.check();
            }
            // Had each partition kept one growing segment, some would have lost their newest records with it.
            assertThat(writer.open.values())
                    .allSatisfy(partition ->
                            assertThat(partition.state().segments()).hasSizeGreaterThan(5));
            assertThat(storedBytes()).isBetween(98_000L, 100_000L);
        }
    }

    @Test
    void quietPartitionRollsOnceItReachesBackToWhatIsDeleted() throws IOException {
        try (BudgetedWriter writer = writer("store.max.bytes=50000")) {
            for (int round = 0; round < 12; round++) {
                fill(writer, NEW, 12);
                writer.seal(NEW);
                writer.append(OLD, now.get(), 1);
                writer.partition(OLD).sync();
                writer.budget.check();
            }
            assertThat(offsets("old")).doesNotContain(0L).endsWith(9L, 10L, 11L);
        }
    }

    @Test
    void topicThatAnotherWriterHadUnderCompactIsSparedBeforeItsFirstCompaction() throws IOException {
        archive(OLD, 10, "retention.policy=compact");
        archive(new TopicPartition("old", 1), 1);
        try (BudgetedWriter writer = writer(BUDGET)) {
            fill(writer, NEW, 15);
            writer.budget.check();

            assertThat(offsets("old")).hasSize(11);
            assertThat(offsets("new")).hasSize(7).endsWith(14L);
        }
    }

    @Test
    void topicWithALostManifestCountsAndIsSpared() throws IOException {
        archive(OLD, 10);
        Files.delete(store.resolve("old-0/manifest"));
        try (BudgetedWriter writer = writer(BUDGET)) {
            fill(writer, NEW, 15);
            writer.budget.check();

            assertThat(offsets("old")).hasSize(10);
            assertThat(offsets("new")).hasSize(8);
        }
    }

    private List<String> cleanToBudget(Map<String, String> further) throws IOException {
        Map<String, String> settings = new HashMap<>(further);
        settings.put("store.max.bytes", "20000");
        List<String> reasons = new ArrayList<>();
        List<Removal> planned = new ArrayList<>();
        List<Removal> done = new ArrayList<>();
        Cleanup cleanup = Cleanup.of(store, settings, topic -> true).onOverBudget(reasons::add);
        cleanup.plan(planned::add);
        cleanup.execute(done::add);
        assertThat(done).isEqualTo(planned);
        return reasons;
    }

    @ParameterizedTest
    @CsvSource({"deleted, false", "deleted, true", "corrupt, false", "corrupt, true", "older, false", "older, true"})
    void topicWhoseMarkWentWithItsManifestLosesNothingUntilAnOverrideSaysSo(String fault, boolean repaired)
            throws IOException {
        Path manifest = store.resolve("old-0/manifest");
        archive(OLD, 1, "segment.bytes=1024");
        byte[] older = Files.readAllBytes(manifest);
        archive(OLD, 24, "segment.bytes=1024", "retention.policy=compact");
        archive(NEW, 5);
        switch (fault) {
            case "deleted" -> Files.delete(manifest);
            case "corrupt" -> Files.write(manifest, new byte[100]);
            default -> Files.write(manifest, older);
        }
        if (repaired) {
            Repair.plan(store, Map.of()).execute(step -> {});
        }

        assertThat(cleanToBudget(Map.of("cleanup.policy", "delete")))
                .hasSize(2)
                .allMatch(reason -> reason.contains("A lost manifest took the retention policy of old"));
        try (BudgetedWriter writer = writer(BUDGET)) {
            fill(writer, OLD, 1);
            writer.budget.check();
            assertThat(writer.budget.reading().excessBytes()).isGreaterThanOrEqualTo(storedBytes() - 20_000);
        }
        ArchiveWriter.open(store, Map.of("store.max.bytes", "20000")).close();
        assertThat(offsets("old")).hasSize(26);
        assertThat(offsets("new")).hasSize(5);

        assertThat(cleanToBudget(Map.of("override.a.topics.regex", "old", "override.a.cleanup.policy", "delete")))
                .isEmpty();
        assertThat(offsets("old")).doesNotContain(0L).endsWith(25L);
    }

    @Test
    void topicOfTheReleaseLosesNothingUntilAWriterArchivesItAgain() throws IOException {
        archive(OLD, 25, "segment.bytes=1024");
        ReleasedManifests.rewrite(store, OLD);

        assertThat(cleanToBudget(Map.of()))
                .hasSize(2)
                .allMatch(reason -> reason.contains("The first release did not record the retention policy of old"));
        try (Import load = Import.begin(store, Map.of())) {
            load.add(ArchivedRecord.builder("old", 0).build());
            load.commit();
        }
        try (BudgetedWriter writer = writer(BUDGET)) {
            writer.budget.check();
            assertThat(offsets("old")).hasSize(26);

            fill(writer, OLD, 1);
            writer.budget.check();
            assertThat(offsets("old")).doesNotContain(0L).endsWith(26L);
        }
    }

    @Test
    void manySparedTopicsAreCounted() throws IOException {
        for (int topic = 0; topic < 8; topic++) {
            archive(new TopicPartition("t" + topic, 0), 3, "retention.policy=compact");
        }
        assertThat(cleanToBudget(Map.of()).get(0)).contains("8 topics such as t0, t1, t2, t3, t4 (each: compacted)");
    }

    @Test
    void toolsThatDeleteNothingRefuseABudget() {
        Map<String, String> budget = Map.of("store.max.bytes", "20000");
        assertThatThrownBy(() -> Import.begin(store, budget))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("does not apply to an import");
        assertThatThrownBy(() -> {
                    archive(OLD, 1);
                    Repair.plan(store, budget);
                })
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("does not apply to a repair");
    }

    @Test
    void noYoungerRecordsGoInPlaceOfATopicThatAwaitsItsFirstSnapshot() throws IOException {
        archive(OLD, 25, "segment.bytes=1024");
        try (BudgetedWriter writer = writer(BUDGET)) {
            writer.undecided.add("old");
            fill(writer, NEW, 5);
            writer.budget.check();
            assertThat(offsets("old")).hasSize(25);
            assertThat(offsets("new")).hasSize(5);
            assertThat(writer.budget.reading().excessBytes()).isGreaterThanOrEqualTo(storedBytes() - 20_000);

            writer.undecided.clear();
            writer.budget.check();
            assertThat(offsets("old")).doesNotContain(0L).endsWith(24L);
            assertThat(offsets("new")).hasSize(5);
            assertThat(writer.budget.reading().excessBytes()).isZero();
        }
    }

    @Test
    void unsyncedRecordsThatCannotBeRecoveredGoByTheirOwnAge() throws IOException {
        archive(OLD, 18, "segment.bytes=1024");
        Path crashed = Files.createDirectory(store.resolve("crashed-0"));
        try (BudgetedWriter writer = writer()) {
            fill(writer, NEW, 3);
            try (Stream<Path> files = Files.list(store.resolve("new-0"))) {
                for (Path file : files.toList()) {
                    Files.copy(file, crashed.resolve(file.getFileName()));
                }
            }
        }
        // Recovery cannot write a manifest, as on a full disk.
        Files.createDirectories(crashed.resolve("manifest.new/in-the-way"));
        try (BudgetedWriter writer = writer(BUDGET)) {
            writer.budget.check();
            assertThatThrownBy(() -> writer.partition(new TopicPartition("crashed", 0)))
                    .isInstanceOf(IOException.class);
        }
        assertThat(offsets("crashed")).hasSize(3);
        assertThat(storedBytes()).isBetween(18_800L, 20_000L);
    }

    @Test
    void borrowedPartitionKeepsItsIndexFormat() throws IOException {
        archive(OLD, 25, "segment.bytes=5000", "index.format=zoned-keys");
        try (BudgetedWriter writer = writer(BUDGET, "index.format=kafka")) {
            writer.budget.check();
        }
        assertThat(offsets("old")).doesNotContain(0L).endsWith(24L);
        assertThat(store.resolve("old-0/00000000000000000024.keyindex")).exists();
    }

    @Test
    void sparedTopicsThatExceedTheBudgetShowAsExcess() throws IOException {
        archive(new TopicPartition("_schemas", 0), 25);
        try (BudgetedWriter writer = writer(BUDGET)) {
            fill(writer, NEW, 2);
            writer.budget.check();

            assertThat(offsets("_schemas")).hasSize(25);
            assertThat(offsets("new")).isEmpty();
            assertThat(writer.budget.reading().excessBytes()).isEqualTo(storedBytes() - 20_000);
        }
    }

    @Test
    void shareOfAWriterWithoutABudgetIsReportedAndNotTakenFromOthers() throws IOException {
        try (BudgetedWriter other = writer();
                BudgetedWriter writer = writer(BUDGET)) {
            fill(other, OLD, 10);
            other.partition(OLD).sync();
            fill(writer, NEW, 15);
            writer.budget.check();
            assertThat(writer.budget.reading().excessBytes()).isZero();

            now.addAndGet(60_000);
            writer.budget.check();
            assertThat(writer.budget.reading().excessBytes()).isGreaterThan(10_000);
            assertThat(offsets("new")).hasSize(15);
            assertThatThrownBy(() -> writer.partition(OLD)).isInstanceOf(LockedException.class);

            other.release(OLD);
            writer.budget.check();
            assertThat(offsets("old")).isEmpty();
            assertThat(writer.budget.reading().excessBytes()).isZero();
        }
    }

    @Test
    void writerWaitsForAPartitionThatIsBorrowed() throws Exception {
        archive(OLD, 1);
        try (BudgetedWriter borrower = writer(BUDGET);
                BudgetedWriter owner = writer()) {
            FutureTask<PartitionWriter> opening = new FutureTask<>(() -> owner.partition(OLD));
            Thread thread = new Thread(opening);
            try (LockedPartition borrowed = borrower.store.borrow(OLD).orElseThrow()) {
                thread.start();
                while (thread.isAlive() && thread.getState() != Thread.State.TIMED_WAITING) {
                    Thread.sleep(1);
                }
                assertThat(opening).isNotDone();
                assertThat(owner.store.borrow(borrowed.name())).isEmpty();
            }
            assertThat(opening.get().lastOffset()).isZero();
            assertThat(borrower.store.borrow(new TopicPartition("dropped", 0))).isEmpty();
        }
    }

    @Test
    void archiveWriterLeavesTheNewestRecordsWithinTheBudget() throws IOException {
        archive(OLD, 10);
        try (ArchiveWriter writer =
                ArchiveWriter.open(store, Map.of("store.max.bytes", "50000", "compression.type", "none"))) {
            for (int offset = 0; offset < 200; offset++) {
                writer.partition("new", 0)
                        .append(offset, now.addAndGet(1), TimestampType.CREATE, null, new byte[1000], List.of());
            }
        }
        assertThat(offsets("old")).isEmpty();
        assertThat(offsets("new")).endsWith(199L);
        assertThat(storedBytes()).isBetween(44_000L, 50_000L);
    }

    @Test
    void cleanupDoesWhatItsPlanSaysAfterThePoliciesHaveRun() throws IOException {
        archive(new TopicPartition("audit", 0), 3);
        archive(OLD, 20, "segment.bytes=1024");
        archive(NEW, 20, "segment.bytes=1024");
        Cleanup cleanup = Cleanup.of(
                store, Map.of("store.max.bytes", "20000", "retention.bytes", "12000"), topic -> !topic.equals("audit"));
        List<Removal> planned = new ArrayList<>();
        List<Removal> done = new ArrayList<>();

        cleanup.plan(planned::add);
        assertThat(offsets("old")).hasSize(20);
        cleanup.execute(done::add);

        assertThat(done).isEqualTo(planned);
        assertThat(done).extracting(Removal::policy).containsExactly("size", "size", "store.max.bytes");
        assertThat(offsets("audit")).hasSize(3);
        assertThat(offsets("new")).hasSize(12);
        assertThat(storedBytes()).isBetween(18_800L, 20_000L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "100", "-2", "1GB", ""})
    void wrongValueIsRefused(String value) {
        assertThatThrownBy(() -> StoreSettings.parse(Map.of("store.max.bytes", value)))
                .isInstanceOf(BadInputException.class)
                .hasMessage("store.max.bytes must be a whole number of bytes, at least 1024, or -1 for no limit, not '"
                        + value + "'.");
    }

    @Test
    void overrideIsRefused() {
        assertThatThrownBy(() -> StoreSettings.parse(
                        Map.of("override.a.topics.regex", "a", "override.a.store.max.bytes", "5000")))
                .hasMessage("override.a.store.max.bytes: store.max.bytes is for the whole store, and takes no"
                        + " override. To limit these topics, set override.a.retention.bytes.");
    }
}
