package io.backspool.connect.internal;

import static io.backspool.connect.internal.SinkHistory.Hazard.CHANGES;
import static io.backspool.connect.internal.SinkHistory.Hazard.COMPACTION;
import static io.backspool.connect.internal.SinkHistory.Hazard.EXPIRY;
import static io.backspool.connect.internal.SinkHistory.Hazard.FILTER;
import static io.backspool.connect.internal.SinkHistory.Hazard.REJECTS;
import static io.backspool.connect.internal.SinkHistory.Hazard.TRANSACTIONS;
import static io.backspool.connect.internal.SinkHistory.Hazard.TRIMMING;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.connect.internal.SimulatedPartition.Entry;
import io.backspool.connect.internal.SimulatedPartition.Kind;
import io.backspool.connect.internal.SinkHistory.Hazard;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Note;
import io.backspool.model.Order;
import io.backspool.model.PartitionSummary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Drives real tasks on real stores through seeded histories, and holds the stores to what the source had. */
class SinkModelTest {
    private static final int SEEDS =
            Integer.getInteger("backspool.seeds", Boolean.getBoolean("backspool.full") ? 400 : 8);
    private static final int STEPS = 200;
    private static final Set<Hazard> BESIDE_CHANGES = Set.of(TRANSACTIONS, FILTER, REJECTS, COMPACTION, TRIMMING);

    @TempDir
    Path dir;

    private Predicate<Set<Hazard>> losesPosition = hazards -> true;

    /** One generation of a partition in one store, with the ID of the record at each offset. */
    record Generation(Path store, int number, String topicId, Map<Long, Long> ids, List<Note> notes) {
        boolean has(Entry entry) {
            return ids.getOrDefault(entry.offset(), -1L) == entry.id();
        }

        boolean startsUnverified() {
            long first = Collections.min(ids.keySet());
            return notes.stream()
                    .anyMatch(note -> note.kind() == Note.Kind.UNVERIFIED_JOIN && note.firstOffset() <= first);
        }

        boolean notes(long offset, Note.Kind... kinds) {
            return notes.stream()
                    .filter(note -> List.of(kinds).contains(note.kind()))
                    .anyMatch(note -> note.firstOffset() <= offset && offset <= note.lastOffset());
        }
    }

    @ParameterizedTest
    @CsvSource({"store, 1", "group, 1", "group, 2"})
    void healthyTopicGathersNoNotes(String resumeFrom, int hosts) throws IOException {
        histories(resumeFrom, hosts, Set.of(COMPACTION), Set.of(TRANSACTIONS, FILTER), (source, archive) -> {
            boolean filtered = source.produced.stream().anyMatch(entry -> entry.kind() == Kind.FILTERED);
            // Behind a filter, a store that lacks the topic's first record may be left with none to compare.
            Predicate<Generation> mayDoubt =
                    generation -> filtered && !generation.ids().containsKey(0L);
            assertNoNotes(source, archive.stream().filter(mayDoubt.negate()).toList());
            assertThat(notes(archive)).allMatch(note -> note.kind() == Note.Kind.UNVERIFIED_JOIN);
            assertThat(archive).allMatch(generation -> generation.number() == 0);
        });
    }

    @ParameterizedTest
    @CsvSource({"store", "group"})
    void expiryOfCommittedRecordsLeavesNoGap(String resumeFrom) throws IOException {
        histories(resumeFrom, 1, Set.of(EXPIRY, FILTER), Set.of(), SinkModelTest::assertNoNotes);
        histories(
                resumeFrom,
                1,
                Set.of(EXPIRY, TRANSACTIONS),
                Set.of(),
                (source, archive) -> assertThat(notes(archive)).noneMatch(note -> note.kind() == Note.Kind.GAP));
    }

    @ParameterizedTest
    @CsvSource({"store, 1", "group, 1", "group, 2"})
    void lostAndRejectedRecordsAreNoted(String resumeFrom, int hosts) throws IOException {
        Set<Hazard> optional = Set.of(TRANSACTIONS, FILTER, REJECTS, COMPACTION);
        histories(resumeFrom, hosts, Set.of(TRIMMING), optional, (source, archive) -> {
            for (Generation generation : archive) {
                assertThat(generation.number()).isZero();
                assertThat(generation.ids().keySet()).noneMatch(offset -> generation.notes(offset, Note.Kind.GAP));
                assertThat(source.log.values())
                        .noneMatch(
                                entry -> entry.kind() == Kind.PLAIN && generation.notes(entry.offset(), Note.Kind.GAP));
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"store", "group"})
    void truncatedAndRecreatedTopicsAreArchivedWhole(String resumeFrom) throws IOException {
        // A limit in the manual: such a task takes itself for another store's successor, and can miss a change.
        losesPosition = hazards -> !(resumeFrom.equals("group") && hazards.contains(FILTER));
        histories(resumeFrom, 1, Set.of(CHANGES), BESIDE_CHANGES, SinkModelTest::assertHasTheSource);
    }

    @ParameterizedTest
    @CsvSource({"store", "group"})
    void checkReadsABoundedNumberOfRecords(String resumeFrom) throws IOException {
        for (int seed = 0; seed < Math.max(4, SEEDS / 4); seed++) {
            Set<Hazard> hazards = choose(seed, Set.of(COMPACTION), Set.of(TRANSACTIONS, FILTER));
            try (SinkHistory history = new SinkHistory(seed, hazards, resumeFrom, stores(dir, 1))) {
                history.run(STEPS / 4);
                assertThat(history.recordsReadByACheck(1_000))
                        .as("seed %d", seed)
                        .isBetween(2L, 3L * SinkHistory.WINDOW + 8 * SimulatedWorker.MAX_POLL);
            }
        }
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "the recreated topic ends where the generation starts, store, 70028",
        "a truncation cuts a long run of filtered records, store, 70006",
        "new records stand where a truncation has cut filtered ones, store, 170",
        "the only evidence of a change is a record within an old gap, group, 70025",
        "the only evidence of a change is the record that locates the source's start, group, 70078"
    })
    void rareChangeIsArchivedWhole(String history, String resumeFrom, int seed) throws IOException {
        history(seed, choose(seed, Set.of(CHANGES), BESIDE_CHANGES), resumeFrom, 1, SinkModelTest::assertHasTheSource);
    }

    /** The runtime skips {@code open} on a host whose store is empty, just after a trim. In one history its disk fails too. */
    @Test
    void lossIsNotedThoughTheGroupsOffsetIsNeverShown() throws IOException {
        history(56, Set.of(COMPACTION, TRIMMING), "group", 2, (source, archive) -> {});
        history(235, Set.of(TRANSACTIONS, REJECTS, COMPACTION, TRIMMING), "group", 2, (source, archive) -> {});
    }

    static void assertHasTheSource(SimulatedPartition source, List<Generation> archive) {
        assertThat(source.log.values())
                .as("the records that the source still has")
                .filteredOn(entry -> entry.kind() == Kind.PLAIN)
                .allMatch(entry -> archive.stream()
                        .anyMatch(it -> it.has(entry) || it.notes(entry.offset(), Note.Kind.UNVERIFIED_JOIN)));
    }

    private void histories(
            String resumeFrom,
            int hosts,
            Set<Hazard> always,
            Set<Hazard> optional,
            BiConsumer<SimulatedPartition, List<Generation>> expectation)
            throws IOException {
        for (int seed = 0; seed < SEEDS; seed++) {
            history(seed, choose(seed, always, optional), resumeFrom, hosts, expectation);
        }
    }

    private void history(
            int seed,
            Set<Hazard> hazards,
            String resumeFrom,
            int hosts,
            BiConsumer<SimulatedPartition, List<Generation>> expectation)
            throws IOException {
        try (SinkHistory history = new SinkHistory(seed, hazards, resumeFrom, stores(dir, hosts))) {
            history.losesPosition = losesPosition.test(hazards);
            history.run(STEPS);
            for (SimulatedPartition source : history.partitions) {
                List<Generation> archive = read(history.stores, source.id.partition());
                assertAccountedFor(history, source, archive);
                expectation.accept(source, archive);
            }
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("Seed " + seed + " with " + hazards + ": " + e.getMessage(), e);
        }
    }

    /** The seed's bits choose among the optional hazards. */
    static Set<Hazard> choose(int seed, Set<Hazard> always, Set<Hazard> optional) {
        Set<Hazard> hazards = EnumSet.copyOf(always);
        List<Hazard> choices = optional.stream().sorted().toList();
        IntStream.range(0, choices.size())
                .filter(bit -> (7 * seed >> bit & 1) == 1)
                .forEach(bit -> hazards.add(choices.get(bit)));
        return hazards;
    }

    static void assertAccountedFor(SinkHistory history, SimulatedPartition source, List<Generation> archive) {
        for (Entry entry : source.produced) {
            List<Generation> holders =
                    archive.stream().filter(generation -> generation.has(entry)).toList();
            if (holders.isEmpty()
                    && entry.kind() != Kind.FILTERED
                    && !history.unseen.contains(new SinkHistory.Unseen(source.id, entry.id()))) {
                assertThat(archive)
                        .as("a note on %s of %s", entry, source.id)
                        .anyMatch(it -> it.notes(entry.offset(), Note.Kind.GAP, Note.Kind.UNVERIFIED_JOIN));
            }
            for (int i = 1; i < holders.size(); i++) {
                Generation earlier = holders.get(i - 1);
                Generation later = holders.get(i);
                // Stores may overlap, since a replay of several gives each record once.
                assertThat(!earlier.store().equals(later.store())
                                || earlier.notes(entry.offset(), Note.Kind.DOUBTFUL)
                                || later.startsUnverified())
                        .as("a note on the two copies of %s in %s", entry, holders)
                        .isTrue();
            }
        }
    }

    private static void assertNoNotes(SimulatedPartition source, List<Generation> archive) {
        assertThat(notes(archive)).as("the notes on %s", source.id).isEmpty();
        assertThat(archive).allMatch(generation -> generation.number() == 0);
    }

    private static Stream<Note> notes(List<Generation> archive) {
        return archive.stream().flatMap(generation -> generation.notes().stream());
    }

    static List<Path> stores(Path dir, int hosts) throws IOException {
        Path parent = Files.createTempDirectory(dir, "history");
        return IntStream.range(0, hosts)
                .mapToObj(host -> parent.resolve("host-" + host))
                .toList();
    }

    static List<Generation> read(List<Path> stores, int partition) throws IOException {
        List<Generation> generations = new ArrayList<>();
        for (Path store : stores.stream().filter(Files::exists).toList()) {
            generations.addAll(readOne(store, partition));
        }
        return generations;
    }

    static List<Generation> readOne(Path store, int partition) throws IOException {
        List<Generation> generations = new ArrayList<>();
        try (Archive archive = Archive.open(List.of(store), warning -> {})) {
            for (PartitionSummary summary : archive.partitions()) {
                if (summary.partition() == partition) {
                    generations.add(new Generation(
                            store,
                            summary.generation(),
                            summary.topicId().orElse(""),
                            ids(archive, summary),
                            summary.notes()));
                }
            }
        }
        return generations;
    }

    private static Map<Long, Long> ids(Archive archive, PartitionSummary summary) throws IOException {
        Map<Long, Long> ids = new TreeMap<>();
        Query query = Query.allTopics().partitions(summary.partition()).generation(summary.generation());
        try (Replay replay = archive.replay(query.order(Order.OFFSET))) {
            for (ArchivedRecord record : replay) {
                assertThat(ids.put(record.offset(), record.timestamp())).isNull();
            }
        }
        return ids;
    }
}
