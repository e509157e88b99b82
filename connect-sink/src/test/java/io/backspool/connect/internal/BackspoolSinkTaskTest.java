package io.backspool.connect.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import io.backspool.ArchiveWriter;
import io.backspool.Query;
import io.backspool.internal.log.ManifestNote;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Note;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

class BackspoolSinkTaskTest extends TaskFixture {
    @Test
    void redeliveredOffsetsAreStoredOnce() throws IOException {
        start(Map.of(), P0);
        consume(P0, "a", 100);
        task.put(records(P0, "a", 50, 150));
        consume(P0, "a", 150);
        assertThat(offsets(Query.allTopics())).isEqualTo(range(150));
    }

    @Test
    void aLargePutIsVisibleWhenItReturnsAndTheNextCommitCoversThemAll() throws IOException {
        start(Map.of("compression.type", "none"), P0);
        String value = "v".repeat(1000);
        consume(P0, value, 500);
        assertThat(offsets(Query.allTopics())).isEqualTo(range(500));

        for (long from = 500; from < 5000; from += 500) {
            task.put(records(P0, value, from, from + 500));
        }

        assertThat(commit(P0, 5000)).containsEntry(P0, new OffsetAndMetadata(5000));
        assertThat(offsets(Query.allTopics())).isEqualTo(range(5000));
    }

    @Test
    void emptyStoreStartsFromTheEarliestRecordWhateverTheGroupCommitted() {
        start(Map.of(), P0);
        assertThat(seeks).containsEntry(P0, 0L);
        assertThat(commit(P0, 500)).isEmpty();
    }

    @Test
    void offsetIsCommittedOnlyOnceTheSourceHasBeenChecked() {
        start(Map.of(), P0);
        consume(P0, "a", 10);
        assertThat(commit(P0, 10)).containsExactly(Map.entry(P0, new OffsetAndMetadata(10)));

        task.close(List.of(P0));
        task.open(List.of(P0));
        assertThat(commit(P0, 10)).isEmpty();
        consume(P0, "a", 12);
        assertThat(commit(P0, 12)).containsExactly(Map.entry(P0, new OffsetAndMetadata(12)));
    }

    @Test
    void topicRecreatedUnderARunningTaskIsFoundByTheNextCheck() throws IOException {
        start(Map.of(), P0);
        consume(P0, "a", 10);
        now.addAndGet(60_000);
        task.put(records(P0, "b", 10, 15));
        consume(P0, "b", 15);
        assertThat(offsets(Query.allTopics().generation(0))).isEqualTo(range(10));
        assertThat(offsets(Query.allTopics().generation(1))).isEqualTo(range(15));
    }

    @Test
    void recordsFromAnotherWriterAreCheckedFromTheOldest() throws IOException {
        try (ArchiveWriter other = ArchiveWriter.open(store, Map.of())) {
            for (long offset = 3; offset < 6; offset++) {
                other.append(ArchivedRecord.builder("orders", 0)
                        .offset(offset)
                        .timestamp(100 + offset, io.backspool.model.TimestampType.CREATE)
                        .value("a".getBytes(UTF_8))
                        .build());
            }
        }
        start(Map.of(), P0);
        assertThat(seeks).containsEntry(P0, 3L);
        consume(P0, "a", 8);
        assertThat(offsets(Query.allTopics())).containsExactly(3L, 4L, 5L, 6L, 7L);
    }

    @Test
    void checkAtEveryPutStillMakesProgress() throws IOException {
        start(Map.of("source.check.interval.ms", "0"), P0);
        consume(P0, "a", 5);
        task.put(records(P0, "a", 5, 9));
        consume(P0, "a", 9);
        assertThat(offsets(Query.allTopics())).isEqualTo(range(9));
    }

    @Test
    void changedSourceFailsTheTaskIfAskedTo() {
        start(Map.of("on.source.change", "fail"), P0);
        consume(P0, "a", 10);
        task.put(records(P0, "b", 0, 3));
        assertThatThrownBy(() -> consume(P0, "b", 3))
                .isExactlyInstanceOf(ConnectException.class)
                .hasMessageContainingAll("orders-0", "recreated", "on.source.change");
    }

    @Test
    void lockedPartitionWaitsWhileOthersGoOnAndResumesEvenAfterARebalance() throws IOException {
        try (ArchiveWriter other = ArchiveWriter.open(store, Map.of())) {
            other.partition("orders", 0);
            start(Map.of(), P0, P1);
            verify(context).pause(P0);
            task.put(records(P0, "a", 5, 8));
            consume(P1, "a", 3);
            assertThat(commit(P0, 8)).isEmpty();
            assertThat(commit(P1, 3)).hasSize(1);
            task.close(List.of(P0));
            verify(context, never()).resume(P0);
        }
        task.open(List.of(P0));
        verify(context).resume(P0);
        consume(P0, "a", 8);
        assertThat(offsets(Query.allTopics().partitions(0))).isEqualTo(range(8));
    }

    @Test
    void failedWritePausesThePartitionAndTheRetryFillsInTheRest() throws IOException {
        start(Map.of("segment.ms", "10"), P0);
        consume(P0, "a", 5);
        commit(P0, 5);
        // A directory with something in it stands where the next segment's log belongs.
        Path obstacle = Files.createDirectories(store.resolve("orders-0/00000000000000000005.log/x"));
        now.addAndGet(20);
        task.put(records(P0, "a", 5, 9));
        verify(context).pause(P0);
        assertThat(commit(P0, 9)).isEmpty();

        Files.delete(obstacle);
        Files.delete(obstacle.getParent());
        now.addAndGet(1_000);
        task.put(records(P0, "a", 9, 12));
        verify(context).resume(P0);
        consume(P0, "a", 12);
        assertThat(offsets(Query.allTopics())).isEqualTo(range(12));
    }

    @Test
    void revokingOnePartitionTwiceLeavesTheOtherRunning() throws IOException {
        start(Map.of(), P0, P1);
        consume(P0, "a", 3);
        task.close(List.of(P0));
        task.close(List.of(P0));
        consume(P1, "a", 4);
        assertThat(commit(P0, 3)).isEmpty();
        assertThat(offsets(Query.allTopics())).hasSize(7);
    }

    @Test
    void renamedRecordIsStoredAndCommittedUnderItsOriginalTopic() throws IOException {
        start(Map.of("transforms", "route"), P0);
        SinkRecord record = records(P0, "a", 0, 1).get(0);
        task.put(List.of(record.newRecord("renamed", 9, null, null, null, ByteBuffer.allocate(2), 5L)));
        assertThat(commit(P0, 1)).containsOnlyKeys(P0);
        assertThat(offsets(Query.topics("orders").partitions(0))).containsExactly(0L);
    }

    @Test
    void valueThatIsNotBytesFailsWithTheLineToSet() {
        start(Map.of(), P0);
        assertThatThrownBy(() -> task.put(List.of(new SinkRecord("orders", 0, null, null, null, "text", 4))))
                .hasMessageContainingAll("offset 4 of orders-0", "java.lang.String", "value.converter=");
    }

    @Test
    void idleTaskAsksToBeWokenAndRollsByAge() throws IOException {
        start(Map.of("segment.ms", "5000"), P0);
        consume(P0, "a", 3);
        Path timeIndex = store.resolve("orders-0/00000000000000000000.timeindex");
        assertThat(timeIndex).isEmptyFile();
        now.addAndGet(5_001);
        task.put(List.of());
        assertThat(timeIndex).as("the final entry of a sealed segment").hasSize(12);
        verify(context, times(3)).timeout(AssignedPartitions.TICK_MILLIS);
    }

    @Test
    void quietPartitionIsStillSyncedAndExpires() throws IOException {
        // The records must be young when they arrive, or the cleaner may take them before the first look.
        now.set(records(P0, "a", 0, 1).get(0).timestamp());
        start(Map.of("retention.ms", "5000", "retention.check.interval.ms", "10"), P0);
        consume(P0, "a", 3);
        assertThat(offsets(Query.allTopics())).isEqualTo(range(3));
        assertThat(task.preCommit(Map.of(P0, new OffsetAndMetadata(3)))).containsEntry(P0, new OffsetAndMetadata(3));
        now.set(records(P0, "a", 2, 3).get(0).timestamp() + 5_000);
        await().until(() -> offsets(Query.allTopics()).isEmpty());
    }

    @Test
    void partitionsThatTheRuntimeDidNotOpenAreTakenFromItsAssignment() throws IOException {
        start(Map.of());
        when(context.assignment()).thenReturn(Set.of(P0, P1));
        task.put(records(P0, "a", 5, 8));
        consume(P0, "a", 8);
        assertThat(offsets(Query.allTopics())).isEqualTo(range(8));

        now.addAndGet(AssignedPartitions.TICK_MILLIS);
        task.put(List.of());
        assertThat(seeks).as("the partition that has had no records").containsEntry(P1, 0L);

        when(context.assignment()).thenReturn(Set.of(P0));
        task.put(List.of());
        try (ArchiveWriter next = ArchiveWriter.open(store, Map.of())) {
            assertThatCode(() -> next.partition("orders", 1)).doesNotThrowAnyException();
        }
        assertThatThrownBy(() -> task.put(records(P1, "a", 0, 1))).hasMessageContaining("not assigned to this task");
    }

    @Test
    void jumpInAStoreWithNoSavedPositionIsFoundFromItsRecords() throws IOException {
        start(Map.of(), P0);
        consume(P0, "a", 100);
        task.put(records(P0, "a", 1_100, 1_200));
        assertThat(commit(P0, 1_200)).containsValue(new OffsetAndMetadata(100));
        task.close(List.of(P0));
        Files.delete(store.resolve("orders-0").resolve("source-position"));

        task.open(List.of(P0));
        while (seeks.containsKey(P0)) {
            task.put(records(P0, "a", Math.max(1_100, seeks.remove(P0)), 1_200));
        }
        assertThat(notes()).containsExactly(gap(100, 1_099));
        assertThat(commit(P0, 1_200)).containsValue(new OffsetAndMetadata(1_200));
    }

    @Test
    void recordWhereTheSourceHadNoneIsAnUnverifiedJoinThoughAnEarlierOneAgrees() throws IOException {
        start(Map.of(), P0);
        task.put(recordsAt(0, 2));
        task.close(List.of(P0));
        task.open(List.of(P0));
        task.put(recordsAt(0));
        // The topic is truncated to offset 1, and a marker takes the place of the last archived record.
        task.put(recordsAt(3));
        task.put(recordsAt(0, 1, 3));
        assertThat(notes()).containsExactly(new ManifestNote(Note.Kind.UNVERIFIED_JOIN, 1, 2));
    }

    private static List<SinkRecord> recordsAt(long... offsets) {
        return LongStream.of(offsets)
                .mapToObj(offset -> records(P0, "a", offset, offset + 1).get(0))
                .toList();
    }

    @Test
    void checkDoesNotFetchALongRunOfFilteredRecordsAgain() {
        start(Map.of("transforms", "filter"), P0);
        consume(P0, "a", 1);
        assertThat(commit(P0, 50_000)).containsValue(new OffsetAndMetadata(50_000));
        task.close(List.of(P0));
        task.open(List.of(P0));
        task.put(records(P0, "a", 0, 1));
        assertThat(seeks).as("one window before the run ends").containsEntry(P0, 49_000L);
    }

    @Test
    void directoryThatIsNotAStoreIsLeftAlone() throws IOException {
        Path stranger = Files.writeString(store.resolve("notes.txt"), "mine");
        assertThatThrownBy(() -> start(Map.of()))
                .isInstanceOf(ConnectException.class)
                .hasMessageContaining(store.toString());
        assertThat(store.toFile().listFiles()).containsExactly(stranger.toFile());
    }
}
