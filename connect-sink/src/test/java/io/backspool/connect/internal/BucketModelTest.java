package io.backspool.connect.internal;

import static io.backspool.connect.internal.SinkHistory.Hazard.CHANGES;
import static io.backspool.connect.internal.SinkHistory.Hazard.COMPACTION;
import static io.backspool.connect.internal.SinkHistory.Hazard.FILTER;
import static io.backspool.connect.internal.SinkHistory.Hazard.REJECTS;
import static io.backspool.connect.internal.SinkHistory.Hazard.TRANSACTIONS;
import static io.backspool.connect.internal.SinkHistory.Hazard.TRIMMING;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.connect.internal.SimulatedPartition.Kind;
import io.backspool.connect.internal.SinkHistory.Hazard;
import io.backspool.connect.internal.SinkModelTest.Generation;
import io.backspool.model.Note;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The histories of {@link SinkModelTest} on three hosts that lose their disks, with one bucket that is sometimes away.
 * The bucket alone is held to what the source had.
 */
class BucketModelTest {
    private static final int SEEDS =
            Integer.getInteger("backspool.seeds", Boolean.getBoolean("backspool.full") ? 200 : 2);
    private static final int STEPS = 200;

    @TempDir
    Path dir;

    @Test
    void healthyTopicIsWholeWithNoNote() throws IOException {
        histories(false, Set.of(TRANSACTIONS), Set.of(FILTER), (source, archive) -> {
            assertThat(archive)
                    .singleElement()
                    .satisfies(only -> assertThat(only.notes()).isEmpty());
            assertHasTheSource(source, archive);
        });
    }

    @Test
    void lostAndRejectedRecordsAreNotedAndNoOthers() throws IOException {
        histories(false, Set.of(TRIMMING), Set.of(TRANSACTIONS, FILTER, REJECTS, COMPACTION), (source, archive) -> {
            assertThat(archive)
                    .singleElement()
                    .satisfies(only ->
                            assertThat(only.ids().keySet()).noneMatch(offset -> only.notes(offset, Note.Kind.GAP)));
            assertHasTheSource(source, archive);
        });
    }

    @Test
    void truncatedAndRecreatedTopicsAreArchivedWhole() throws IOException {
        histories(
                false,
                Set.of(CHANGES),
                Set.of(TRANSACTIONS, FILTER, REJECTS, COMPACTION, TRIMMING),
                SinkModelTest::assertHasTheSource);
    }

    @Test
    void eachLifeOfATopicIsArchivedUnderItsOwnId() throws IOException {
        histories(
                true,
                Set.of(CHANGES),
                Set.of(TRANSACTIONS, FILTER, REJECTS, COMPACTION, TRIMMING),
                (source, archive) -> {
                    assertHasTheSource(source, archive.subList(archive.size() - 1, archive.size()));
                    assertThat(archive.get(archive.size() - 1).topicId()).isEqualTo(SimulatedTopicIds.of(source.life));
                    archive.forEach(generation -> TopicIdModelTest.assertTrueToItsId(source, generation));
                });
    }

    private static void assertHasTheSource(SimulatedPartition source, List<Generation> archive) {
        assertThat(source.log.values())
                .as("the records that the source still has, in %s", archive)
                .filteredOn(entry -> entry.kind() == Kind.PLAIN)
                .allMatch(entry -> archive.stream().anyMatch(generation -> generation.has(entry)));
    }

    private void histories(
            boolean hasIds,
            Set<Hazard> always,
            Set<Hazard> optional,
            BiConsumer<SimulatedPartition, List<Generation>> expectation)
            throws IOException {
        List<String> failures = new ArrayList<>();
        for (int seed = 0; seed < SEEDS; seed++) {
            Set<Hazard> hazards = SinkModelTest.choose(seed, always, optional);
            List<Path> stores = SinkModelTest.stores(dir, 3);
            SimulatedBucket bucket = new SimulatedBucket(stores.get(0).getParent(), seed, seed % 2 == 1);
            try (SinkHistory history = new SinkHistory(seed, hazards, "store", stores)) {
                history.bucket = bucket;
                if (hasIds) {
                    history.runWithTopicIds(STEPS, /* stepsBefore= */ 0, false);
                } else {
                    history.run(STEPS);
                }
                check(history, bucket, hasIds, expectation);
                for (Path store : stores.stream().filter(Files::exists).toList()) {
                    bucket.bucket().sync(store);
                }
                check(history, bucket, hasIds, expectation);
            } catch (AssertionError | RuntimeException e) {
                failures.add("Seed " + seed + " with " + hazards + ": " + e);
            }
        }
        assertThat(String.join("\n", failures)).isEmpty();
    }

    private static void check(
            SinkHistory history,
            SimulatedBucket bucket,
            boolean hasIds,
            BiConsumer<SimulatedPartition, List<Generation>> expectation)
            throws IOException {
        for (SimulatedPartition source : history.partitions) {
            List<Generation> archive = SinkModelTest.readOne(bucket.bucket().path(), source.id.partition());
            // A recreated topic may have the very same records, which are then no repeats.
            if (!hasIds) {
                SinkModelTest.assertAccountedFor(history, source, archive);
            }
            expectation.accept(source, archive);
        }
    }
}
