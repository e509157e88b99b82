package io.backspool.connect.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.when;

import io.backspool.Archive;
import io.backspool.Checkpoint;
import io.backspool.Drop;
import io.backspool.Query;
import io.backspool.Repair;
import io.backspool.internal.log.ManifestNote;
import io.backspool.model.Finding;
import io.backspool.model.Note;
import io.backspool.model.PartitionSummary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One case at a time of what {@link TopicIdModelTest} mixes, and the file that holds the ID. */
class TopicIdsTest extends TaskFixture {
    @BeforeEach
    void hasTopicIds() {
        when(context.assignment()).thenReturn(Set.of(P0));
        topicIs("old");
    }

    private void topicIs(String id) {
        topicIds = topics -> CompletableFuture.completedFuture(Map.of("orders", id));
    }

    private void archive(Map<String, String> settings, String value, long end) {
        start(settings, P0);
        settle(value, end);
    }

    /** Lets a few lookups pass, with their checks, and commits. */
    private void settle(String value, long end) {
        for (int round = 0; round < 3; round++) {
            consume(P0, value, end);
            now.addAndGet(TopicIdLookups.INTERVAL_MILLIS);
            task.put(List.of());
        }
        commit(P0, end);
    }

    /** Each generation as its ID, its number of records and its notes. */
    private static List<String> generations(Path store) throws IOException {
        try (Archive archive = Archive.open(store)) {
            return archive.partitions().stream()
                    .map(it -> it.topicId().orElse("none") + " " + it.records() + " " + it.notes())
                    .toList();
        }
    }

    @Test
    void sameRecordsUnderAnotherIdAreAnotherGeneration() throws IOException {
        archive(Map.of(), "a", 10);
        task.stop();
        topicIs("new");
        archive(Map.of(), "a", 15);

        assertThat(generations(store)).containsExactly("old 10 []", "new 15 []");
    }

    @Test
    void partitionThatAnEarlierLifeLackedJoinsTheGenerationOfTheOthers() throws IOException {
        archive(Map.of(), "a", 10);
        task.stop();
        topicIs("new");
        start(Map.of(), P1, P0);
        consume(P1, "b", 3);
        task.stop();

        assertThat(generations(store)).containsExactly("old 10 []", "new 0 []", "new 3 []");
        assertThat(offsets(Query.allTopics().generation(0))).isEqualTo(range(10));
        assertThat(offsets(Query.allTopics().generation(1))).isEqualTo(range(3));
    }

    @Test
    void skippedOffsetsThatCanNoLongerBeCheckedAreOneNote() throws IOException {
        archive(Map.of(), "a", 10);
        for (long offset : List.of(11L, 13L, 17L)) {
            task.put(records(P0, "a", offset, offset + 1));
        }
        now.addAndGet(TopicIdLookups.INTERVAL_MILLIS);
        task.put(List.of());
        topicIs("new");
        settle("b", 0);

        assertThat(notes()).containsExactly(new ManifestNote(Note.Kind.UNVERIFIED_JOIN, 10, 16));
    }

    @Test
    void recordsThatCameAfterTheLastLookupAreDoubtful() throws IOException {
        archive(Map.of(), "a", 10);
        topicIs("new");
        task.put(records(P0, "a", 10, 12));
        settle("a", 12);

        Note doubt = new ManifestNote(Note.Kind.DOUBTFUL, 10, 11);
        assertThat(generations(store)).containsExactly("old 12 [" + doubt + "]", "new 12 []");
    }

    @Test
    void recordsThatTheConsumerKeptFromTheOldTopicStayOutOfTheNewGeneration() throws IOException {
        archive(Map.of(), "a", 0);
        topicIs("new");
        settle("a", 0);
        task.put(records(P0, "stale", 0, 5));
        settle("b", 3);

        assertThat(generations(store)).containsExactly("old 0 []", "new 3 []");
    }

    @Test
    void emptyRecreatedTopicGathersNoNoteAtARestart() throws IOException {
        archive(Map.of(), "a", 10);
        topicIs("new");
        settle("a", 0);
        task.stop();
        archive(Map.of(), "b", 4);

        assertThat(generations(store)).containsExactly("old 10 []", "new 4 []");
    }

    @Test
    void groupsOldOffsetIsNotFollowedInAPartitionThatComesAfterTheRecreation() throws IOException {
        start(Map.of("resume.from", "group"), P0);
        takeUpAt(P0, 0);
        settle("a", 10);
        topicIs("new");
        settle("b", 15);

        task.open(List.of(P1));
        takeUpAt(P1, 10);
        consume(P1, "b", 15);
        task.stop();

        assertThat(generations(store)).containsExactly("old 10 []", "new 15 []", "new 15 []");
    }

    private void takeUpAt(TopicPartition partition, long groupOffset) {
        commit(partition, groupOffset);
        task.put(List.of());
    }

    @Test
    void recreationThatIsTakenForATruncationAtARejectedRecordLosesNoFirstRecords() throws IOException {
        when(context.errantRecordReporter()).thenReturn((record, error) -> null);
        archive(Map.of(), "a", 10);
        task.stop();
        List<SinkRecord> source = new ArrayList<>(records(P0, "a", 0, 6));
        source.add(new SinkRecord(P0.topic(), P0.partition(), null, null, null, "text", 6));
        source.addAll(records(P0, "b", 7, 12));
        start(Map.of(), P0);

        for (String id : List.of("old", "new", "new")) {
            topicIs(id);
            now.addAndGet(TopicIdLookups.INTERVAL_MILLIS);
            task.put(List.of());
            while (seeks.containsKey(P0)) {
                task.put(source.subList(seeks.remove(P0).intValue(), source.size()));
            }
        }

        assertThat(generations(store)).last().isEqualTo("new 11 " + List.of(gap(6, 6)));
    }

    @Test
    void earlierIdStartsAGenerationOnlyIfItStays() throws IOException {
        archive(Map.of(), "a", 10);
        topicIs("new");
        settle("a", 10);
        topicIs("old");
        settle("a", 10);
        assertThat(generations(store)).hasSize(2);

        for (int lookups = 0; lookups < TopicIdTracker.MAX_STALE_ANSWERS; lookups += 3) {
            settle("a", 10);
        }
        assertThat(generations(store)).containsExactly("old 10 []", "new 10 []", "old 10 []");
    }

    @Test
    void storeWithoutIdsGetsOneOnlyOnceItsMarkHasBeenChecked() throws IOException {
        topicIds = null;
        archive(Map.of(), "a", 10);
        task.stop();
        assertThat(store.resolve("orders-0")).isDirectoryNotContaining("glob:**/topic-id*");

        topicIs("old");
        start(Map.of(), P0);
        now.addAndGet(TopicIdLookups.INTERVAL_MILLIS);
        task.put(List.of());
        assertThat(generations(store)).containsExactly("none 10 []");
        settle("a", 10);
        assertThat(generations(store)).containsExactly("old 10 []");
    }

    @Test
    void storeWithoutIdsIsNotGivenThatOfItsTopicsSuccessor() throws IOException {
        topicIds = null;
        archive(Map.of(), "a", 1);
        task.stop();
        topicIs("new");
        archive(Map.of(), "b", 4);

        assertThat(generations(store)).containsExactly("none 1 []", "new 4 []");
    }

    @Test
    void truncatedTopicKeepsItsId() throws IOException {
        archive(Map.of(), "a", 10);
        task.stop();
        start(Map.of(), P0);
        while (seeks.containsKey(P0)) {
            long from = seeks.remove(P0);
            List<SinkRecord> records = new ArrayList<>(records(P0, "a", from, 6));
            records.addAll(records(P0, "b", Math.max(from, 6), 12));
            task.put(records);
        }
        settle("b", 12);

        assertThat(generations(store)).containsExactly("old 10 []", "old 6 []");
    }

    @Test
    void anotherIdFailsATaskThatIsToldToFail() throws IOException {
        archive(Map.of(), "a", 10);
        task.stop();
        topicIs("new");

        assertThatThrownBy(() -> start(Map.of("on.source.change", "fail"), P0))
                .hasMessageContainingAll("orders-0", "its ID is now new", "on.source.change=new-generation");
        assertThat(generations(store)).containsExactly("old 10 []");
    }

    @Test
    void lookupThatNeverEndsLetsArchivingGoOn() throws IOException {
        topicIds = topics -> new CompletableFuture<>();
        archive(Map.of(), "a", 10);

        assertThat(offsets(Query.allTopics())).isEqualTo(range(10));
        assertThat(generations(store)).containsExactly("none 10 []");
    }

    @Test
    void checkpointKeepsTheIdAndHowFarTheSourceWasRead(@TempDir Path copy) throws IOException {
        archive(Map.of("transforms", "filter"), "a", 10);
        task.put(List.of());
        commit(P0, 25);
        Checkpoint.create(store, copy);

        assertThat(generations(copy)).containsExactly("old 10 []");
        try (Archive archive = Archive.open(List.of(store, copy), warning -> {})) {
            assertThat(archive.partitions()).map(PartitionSummary::nextOffset).containsExactly(25L, 25L);
        }
    }

    @Test
    void droppedGenerationTakesItsIdAlong() throws IOException {
        archive(Map.of(), "a", 10);
        topicIs("new");
        settle("a", 10);
        task.stop();
        Drop.plan(store, generation -> generation.generation() == 0).execute();

        assertThat(generations(store)).containsExactly("new 10 []");
        assertThat(store.resolve("orders-0")).isDirectoryNotContaining("glob:**/topic-id*");
    }

    @Test
    void corruptIdIsFoundAndRebuiltFromItsCopy() throws IOException {
        archive(Map.of(), "a", 10);
        task.stop();
        Files.writeString(store.resolve("orders-0/topic-id"), "scrambled bytes");
        assertThat(generations(store)).containsExactly("none 10 []");

        Repair repair = Repair.plan(store, Map.of());
        assertThat(repair.findings()).map(Finding::kind).containsExactly(Finding.Kind.TOPIC_ID);
        repair.execute(step -> {});
        assertThat(generations(store)).containsExactly("old 10 []");
    }

    @Test
    void corruptIdWithoutACopyIsDeletedAndLearntAgain() throws IOException {
        archive(Map.of(), "a", 10);
        task.stop();
        Files.writeString(store.resolve("orders-0/topic-id"), "");
        Files.delete(store.resolve("orders-0/topic-id-confirmed"));
        Repair.plan(store, Map.of()).execute(step -> {});
        assertThat(Repair.plan(store, Map.of()).findings()).isEmpty();

        archive(Map.of(), "a", 10);
        assertThat(generations(store)).containsExactly("old 10 []");
    }
}
