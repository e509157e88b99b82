package io.backspool.connect.internal;

import static io.backspool.connect.internal.SinkHistory.Hazard.CHANGES;
import static io.backspool.connect.internal.SinkHistory.Hazard.COMPACTION;
import static io.backspool.connect.internal.SinkHistory.Hazard.FILTER;
import static io.backspool.connect.internal.SinkHistory.Hazard.REJECTS;
import static io.backspool.connect.internal.SinkHistory.Hazard.TRANSACTIONS;
import static io.backspool.connect.internal.SinkHistory.Hazard.TRIMMING;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.connect.internal.SimulatedPartition.Entry;
import io.backspool.connect.internal.SimulatedPartition.Kind;
import io.backspool.connect.internal.SinkHistory.Hazard;
import io.backspool.connect.internal.SinkModelTest.Generation;
import io.backspool.model.Note;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The histories of {@link SinkModelTest} with topic IDs, where a recreated topic may look just like the old one. */
class TopicIdModelTest {
    private static final int SEEDS =
            Integer.getInteger("backspool.seeds", Boolean.getBoolean("backspool.full") ? 400 : 4);
    private static final int STEPS = 200;

    @TempDir
    Path dir;

    @ParameterizedTest
    @CsvSource({"store, false", "store, true", "group, false", "group, true"})
    void eachLifeOfATopicIsArchivedUnderItsOwnId(String resumeFrom, boolean unreliable) throws IOException {
        Set<Hazard> optional = Set.of(TRANSACTIONS, FILTER, REJECTS, COMPACTION, TRIMMING);
        histories(resumeFrom, 1, unreliable, Set.of(CHANGES), optional, (source, archive) -> {
            String current = SimulatedTopicIds.of(source.life);
            assertThat(archive.get(archive.size() - 1).topicId()).isEqualTo(current);
            assertThat(source.log.values())
                    .as("the records that the source still has, in %s", archive)
                    .filteredOn(entry -> entry.kind() == Kind.PLAIN)
                    .allMatch(entry -> archive.stream()
                            .filter(it -> it.topicId().equals(current))
                            .anyMatch(it -> it.has(entry)));
            archive.forEach(generation -> assertTrueToItsId(source, generation));
            // Without an answer in time, a recreated topic that starts like the old one is first taken for truncated.
            assertThat(archive).hasSizeLessThanOrEqualTo(1 + source.life * (unreliable ? 2 : 1));
        });
    }

    @ParameterizedTest
    @CsvSource({"store, 1", "group, 2"})
    void topicThatStaysGetsItsIdAndNoOtherGeneration(String resumeFrom, int hosts) throws IOException {
        Set<Hazard> optional = Set.of(TRANSACTIONS, FILTER, REJECTS, TRIMMING);
        histories(resumeFrom, hosts, true, Set.of(COMPACTION), optional, (source, archive) -> {
            assertThat(archive).allMatch(generation -> generation.number() == 0);
            assertThat(archive).extracting(Generation::topicId).contains(SimulatedTopicIds.of(0));
            assertThat(archive).flatMap(Generation::notes).noneMatch(note -> note.kind() == Note.Kind.DOUBTFUL);
        });
    }

    static void assertTrueToItsId(SimulatedPartition source, Generation generation) {
        List<Entry> own = source.produced.stream()
                .filter(entry -> SimulatedTopicIds.of(entry.life()).equals(generation.topicId()))
                .toList();
        if (!generation.topicId().isEmpty()) {
            assertThat(generation.ids().keySet())
                    .as("the records of %s", generation)
                    .allMatch(offset -> generation.notes(offset, Note.Kind.DOUBTFUL, Note.Kind.UNVERIFIED_JOIN)
                            || own.stream().anyMatch(entry -> entry.offset() == offset && generation.has(entry)));
        }
    }

    private void histories(
            String resumeFrom,
            int hosts,
            boolean unreliable,
            Set<Hazard> always,
            Set<Hazard> optional,
            BiConsumer<SimulatedPartition, List<Generation>> expectation)
            throws IOException {
        for (int seed = 0; seed < SEEDS; seed++) {
            Set<Hazard> hazards = SinkModelTest.choose(seed, always, optional);
            try (SinkHistory history = new SinkHistory(seed, hazards, resumeFrom, SinkModelTest.stores(dir, hosts))) {
                history.runWithTopicIds(STEPS, /* stepsBefore= */ seed % 3 == 0 ? 30 : 0, unreliable);
                for (SimulatedPartition source : history.partitions) {
                    expectation.accept(source, SinkModelTest.read(history.stores, source.id.partition()));
                }
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("Seed " + seed + " with " + hazards + ": " + e.getMessage(), e);
            }
        }
    }
}
