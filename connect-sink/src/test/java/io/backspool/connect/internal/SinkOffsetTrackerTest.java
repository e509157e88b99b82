package io.backspool.connect.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.internal.ingest.IncomingRecord;
import io.backspool.internal.ingest.SourcePosition;
import io.backspool.internal.log.ManifestNote;
import io.backspool.model.Note;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SinkOffsetTrackerTest {
    private static final int WINDOW = 10;
    private static final TrackerRules PLAIN = new TrackerRules(false, false, false, WINDOW);

    private final InMemoryPartition archive = new InMemoryPartition();
    private final List<Long> seeks = new ArrayList<>();
    private SinkOffsetTracker tracker;

    @Test
    void emptyPartitionStartsAtZeroAndMarksItsFirstRecord() throws IOException {
        restart(PLAIN);
        deliver("a", 7, 8);
        assertThat(seeks).containsExactly(0L);
        assertThat(offsets(0)).containsExactly(7L, 8L);
        assertThat(archive.mark()).contains(record("a", 7).fingerprint());
    }

    @Test
    void resumingChecksTheMarkAndThenTheLastRecord() throws IOException {
        archived(0, 1, 2);
        deliver("a", 0, 2, 3);
        assertThat(seeks).containsExactly(0L, 2L);
        assertThat(offsets(0)).containsExactly(0L, 1L, 2L, 3L);
        assertThat(archive.current().notes).isEmpty();
    }

    @Test
    void offsetThatIsNotAboveTheLastSendsItBackToTheMark() throws IOException {
        restart(PLAIN);
        deliver("a", 4, 5, 5);
        assertThat(seeks).containsExactly(0L, 4L);
        assertThat(tracker.state()).isEqualTo(TrackerState.ANCHOR);
    }

    @Test
    void quietPartitionIsCheckedWhenARecordArrivesButOnlyOnceForIt() throws IOException {
        archived(3);
        deliver("a", 3);
        tracker.checkSource();
        assertThat(seeks).containsExactly(3L);

        deliver("a", 4, 3);
        tracker.checkSource();
        deliver("a", 4);
        assertThat(seeks).containsExactly(3L, 3L);
        assertThat(offsets(0)).containsExactly(3L, 4L);
    }

    @Test
    void uncheckedRecordsAreCheckedWithoutWaitingForMore() throws IOException {
        restart(PLAIN);
        deliver("a", 2, 3);
        tracker.checkSource();
        assertThat(seeks).containsExactly(0L, 2L);
    }

    @Test
    void recreatedTopicStartsAGenerationAndCastsDoubtOnWhatWasNotChecked() throws IOException {
        archived(1, 2, 3);
        deliver("b", 1, 0, 1);
        assertThat(seeks).containsExactly(1L, 0L);
        assertThat(offsets(0)).containsExactly(1L, 2L, 3L);
        assertThat(offsets(1)).containsExactly(0L, 1L);
        assertThat(archive.generations.get(0).notes).containsExactly(new ManifestNote(Note.Kind.DOUBTFUL, 2, 3));
    }

    @Test
    void truncatedTopicStartsAGenerationWhereItParts() throws IOException {
        archivedAndTruncatedAtTwo();
        assertThat(offsets(1)).containsExactly(2L, 3L);
    }

    @Test
    void recordOutOfTurnFromAnUnchangedSourceCostsNothing() throws IOException {
        archived(0, 1, 2);
        deliver("a", 0, 1, 0, 1, 2, 3);
        assertThat(archive.generations).hasSize(1);
        assertThat(offsets(0)).containsExactly(0L, 1L, 2L, 3L);
        assertThat(archive.current().notes).isEmpty();
    }

    @Test
    void recordOutOfTurnIsNoChangeThoughTheStoreHasCleanedOlderOnesAway() throws IOException {
        archived(0, 1, 2, 3);
        deliver("a", 0, 3);
        archive.current().records.remove(1L);

        restart(PLAIN);
        deliver("a", 2, 0, 1, 3);
        assertThat(archive.generations).hasSize(1);
        assertThat(seeks).containsExactly(3L, 0L, 3L);

        deliver("a", 3, 2, 0, 1, 3, 4);
        assertThat(offsets(0)).containsExactly(0L, 2L, 3L, 4L);
        assertThat(archive.current().notes).isEmpty();
    }

    @Test
    void shorterTopicStartsAGenerationThoughTheStoreHasNothingLeftToCompare() throws IOException {
        archived(0, 1, 2, 3);
        deliver("a", 0, 3);
        archive.current().records.headMap(3L).clear();

        restart(PLAIN);
        deliver("b", 0, 0, 0, 0, 1);
        assertThat(seeks).containsExactly(3L, 0L, 3L, 0L);
        assertThat(offsets(1)).containsExactly(0L, 1L);
    }

    @Test
    void secondTruncationMayRepeatTheFirstGenerationIfTheSecondCannotShowItsStart() throws IOException {
        archivedAndTruncatedAtTwo();
        restart(PLAIN);
        deliver("b", 2, 3);
        archive.current().damaged.add(2L);

        restart(PLAIN);
        deliver("c", 3);
        deliver("a", 0);

        assertThat(offsets(2)).containsExactly(0L);
        assertThat(archive.current().notes).containsExactly(join(0));
    }

    @Test
    void changeWhoseEvidenceWasTrimmedAwayIsStillReported() throws IOException {
        archived(0, 5);
        deliver("b", 0);
        deliver("a", 5);
        assertThat(archive.current().notes).containsExactly(new ManifestNote(Note.Kind.GAP, 1, 4), join(5));
    }

    @Test
    void changeCanBeMadeAnErrorThatWritesNothing() throws IOException {
        archived(0, 1);
        restart(new TrackerRules(false, true, false, WINDOW));
        assertThatThrownBy(() -> deliver("b", 0, 0)).hasMessageContaining("recreated or truncated");
        assertThat(archive.generations).hasSize(1);
        assertThat(archive.current().notes).isEmpty();
    }

    @Test
    void sourceThatStartsPastTheArchiveLeavesAGap() throws IOException {
        archived(0, 1);
        deliver("a", 9, 9, 10);
        assertThat(offsets(0)).containsExactly(0L, 1L, 9L, 10L);
        assertThat(archive.current().notes).containsExactly(join(9), new ManifestNote(Note.Kind.GAP, 2, 8));
    }

    @Test
    void sourceThatOvertookARunningTaskLeavesAGapAtTheNextCheck() throws IOException {
        restart(PLAIN);
        deliver("a", 0, 1, 9, 10);
        tracker.checkSource();
        deliver("a", 9, 9, 10);
        assertThat(archive.current().notes).containsExactly(new ManifestNote(Note.Kind.GAP, 2, 8));
    }

    @Test
    void compactedMarkNeedsNoNoteIfAnotherRecordAgrees() throws IOException {
        archived(0, 1, 2);
        deliver("a", 0, 5, 0, 5);
        assertThat(offsets(0)).containsExactly(0L, 1L, 2L, 5L);
        assertThat(archive.current().notes).isEmpty();
    }

    @Test
    void compactedMarkIsAnUnverifiedJoinIfTheStoreHasNoneOfTheSourcesRecordsLeft() throws IOException {
        archived(0, 1, 2);
        deliver("a", 0, 2);
        archive.current().records.headMap(2L).clear();
        restart(PLAIN);
        deliver("a", 5, 0, 5);
        assertThat(archive.current().notes).containsExactly(new ManifestNote(Note.Kind.UNVERIFIED_JOIN, 0, 2));
    }

    @Test
    void truncationIsFoundNearAMarkThatIsGoneThoughTheFirstRecordAgrees() throws IOException {
        archived(LongStream.range(0, 100).toArray());
        deliver("a", 0, 99);
        restart(PLAIN);
        deliver("b", 100);
        deliver("a", 0, 89, 90);
        deliver("b", 91);
        assertThat(seeks).containsExactly(99L, 0L, 89L, 0L);
        assertThat(tracker.state()).isEqualTo(TrackerState.COMPARE);
    }

    @Test
    void holeWithinOnePollNeedsNoNoteThoughItExpires() throws IOException {
        restart(PLAIN);
        tracker.accept(record("a", 0));
        deliver("a", 9);
        tracker.synced();
        restart(PLAIN);
        deliver("a", 10, 10);
        assertThat(offsets(0)).containsExactly(0L, 9L, 10L);
        assertThat(archive.current().notes).isEmpty();
    }

    @Test
    void jumpBeforeTheFirstCommitSurvivesAKill() throws IOException {
        restart(PLAIN);
        deliver("a", 0, 9);
        archive.current().mark = archive.current().syncedMark;
        restart(PLAIN);
        deliver("a", 9, 9);
        assertThat(archive.current().notes).containsExactly(new ManifestNote(Note.Kind.GAP, 1, 8));
    }

    @Test
    void secondTruncationDoesNotRepeatWhatTheFirstGenerationHas() throws IOException {
        archive.startGeneration();
        LongStream.of(5, 6, 7).forEach(offset -> archive.append(record("a", offset)));
        restart(PLAIN);
        deliver("a", 5);
        deliver("b", 7);
        deliver("a", 0, 5, 6);
        deliver("b", 7);
        assertThat(seeks).containsExactly(5L, 7L, 0L, 5L);
        assertThat(offsets(2)).containsExactly(7L);
        assertThat(archive.current().notes).isEmpty();
    }

    @Test
    void generationThatPartsWithinAnUnverifiedJoinStartsWithOne() throws IOException {
        archived(0, 1, 2);
        archive.note(List.of(join(1)));
        deliver("a", 0);
        deliver("b", 2);
        deliver("a", 0);
        deliver("b", 1);
        assertThat(offsets(1)).containsExactly(1L);
        assertThat(archive.current().notes).containsExactly(join(1));
    }

    @Test
    void generationThatACrashLeftEmptyStartsWithAnUnverifiedJoin() throws IOException {
        archive.startGeneration();
        restart(PLAIN);
        deliver("a", 0, 1);
        assertThat(offsets(1)).containsExactly(0L, 1L);
        assertThat(archive.current().notes).containsExactly(join(0));
    }

    @Test
    void everyJumpIsNotedHoweverManyThereAre() throws IOException {
        long[] offsets = LongStream.range(0, 3L * SourcePosition.MAX_JUMPS)
                .map(i -> 3 * i)
                .toArray();
        restart(PLAIN);
        deliver("a", offsets);
        archive.sync();
        tracker.synced();
        restart(PLAIN);
        long last = offsets[offsets.length - 1];
        deliver("a", last, last);
        assertThat(archive.current().notes)
                .containsExactlyElementsOf(LongStream.of(offsets)
                        .skip(1)
                        .mapToObj(offset -> new ManifestNote(Note.Kind.GAP, offset - 2, offset - 1))
                        .toList());
    }

    @Test
    void checkThatGetsNoAnswerIsPutOffAndWaitsLongerTheNextTime() throws IOException {
        restart(PLAIN);
        deliver("a", 0, 1, 2);
        tracker.synced();
        restart(PLAIN);
        IntStream.rangeClosed(0, CheckTimeout.TICKS).forEach(tick -> tracker.tick());
        assertThat(tracker.synced()).hasValue(3);
        deliver("a", 3);
        IntStream.rangeClosed(0, CheckTimeout.TICKS).forEach(tick -> tracker.tick());
        assertThat(seeks).containsExactly(0L, 3L, 0L);
        assertThat(offsets(0)).containsExactly(0L, 1L, 2L);
    }

    @Test
    void missingMarkAndADifferentRecordMeanANewGeneration() throws IOException {
        archived(0, 1, 2);
        deliver("b", 1, 1, 1);
        assertThat(offsets(1)).containsExactly(1L);
    }

    @Test
    void importedRecordsAreCheckedFromTheirFirst() throws IOException {
        LongStream.of(2, 3, 4).forEach(offset -> archive.append(record("a", offset)));
        restart(PLAIN);
        deliver("a", 2, 4, 5);
        assertThat(seeks).containsExactly(2L, 4L);
        assertThat(offsets(0)).containsExactly(2L, 3L, 4L, 5L);
        assertThat(archive.current().notes).isEmpty();
    }

    @Test
    void archivingGoesOnWhenDamageTookTheLastRecord() throws IOException {
        archived(0, 1, 2);
        archive.current().damaged.add(2L);
        deliver("a", 0, 0, 1, 2, 3);
        assertThat(offsets(0)).containsExactly(0L, 1L, 2L, 3L);
        assertThat(archive.current().notes).containsExactly(join(2));
    }

    @Test
    void importedRecordsWhoseFirstIsDamagedAreStillCompared() throws IOException {
        LongStream.of(0, 1).forEach(offset -> archive.append(record("a", offset)));
        archive.current().damaged.add(0L);
        restart(PLAIN);
        deliver("b", 0, 1, 0, 1);
        assertThat(offsets(1)).containsExactly(0L, 1L);
    }

    @ParameterizedTest
    @CsvSource({"true,false", "false,true"})
    void transformsOnEitherSideLeaveOnlyTimestampsToCompare(boolean before, boolean after) throws IOException {
        restart(new TrackerRules(before, false, false, WINDOW));
        deliver("a", 0);
        restart(new TrackerRules(after, false, false, WINDOW));
        deliver("b", 0);
        assertThat(tracker.state()).isEqualTo(TrackerState.APPEND);

        restart(new TrackerRules(after, false, false, WINDOW));
        tracker.accept(new IncomingRecord(0, 999, TimestampType.CREATE, null, null, List.of()));
        assertThat(tracker.state()).isEqualTo(TrackerState.COMPARE);
    }

    /** Archives these offsets, so that the first is the mark, and restarts. */
    private void archived(long... offsets) throws IOException {
        restart(PLAIN);
        deliver("a", offsets);
        restart(PLAIN);
    }

    private void archivedAndTruncatedAtTwo() throws IOException {
        archived(0, 1, 2, 3);
        deliver("a", 0);
        deliver("b", 3);
        deliver("a", 0, 1);
        deliver("b", 2, 3);
    }

    private void restart(TrackerRules rules) throws IOException {
        seeks.clear();
        tracker = new SinkOffsetTracker(archive, seeks::add, rules, SourceIdentity.UNKNOWN);
        tracker.resume();
    }

    private void deliver(String value, long... offsets) throws IOException {
        for (long offset : offsets) {
            tracker.accept(record(value, offset));
            tracker.endPoll();
        }
    }

    private Set<Long> offsets(int generation) {
        return archive.generations.get(generation).records.keySet();
    }

    private static Note join(long offset) {
        return new ManifestNote(Note.Kind.UNVERIFIED_JOIN, offset, offset);
    }

    private static IncomingRecord record(String value, long offset) {
        return new IncomingRecord(offset, 100 + offset, TimestampType.CREATE, null, value.getBytes(UTF_8), List.of());
    }
}
