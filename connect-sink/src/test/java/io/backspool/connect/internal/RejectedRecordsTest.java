package io.backspool.connect.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.same;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import io.backspool.Query;
import io.backspool.internal.ingest.IngestStore;
import io.backspool.internal.log.NoteMerger;
import io.backspool.model.Note;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RejectedRecordsTest extends TaskFixture {

    @TempDir
    Path elsewhere;

    private final ErrantRecordReporter reporter = mock(ErrantRecordReporter.class);

    @Test
    void recordIsReportedOnceAndTheRestAreArchived() throws IOException {
        when(context.errantRecordReporter()).thenReturn(reporter);
        SinkRecord text = record(1, "text");
        start(Map.of(), P0);
        consume(P0, "a", 1);
        task.put(List.of(text));
        assertThat(commit(P0, 2)).containsValue(new OffsetAndMetadata(2));

        now.addAndGet(60_000);
        task.put(records(P0, "a", 2, 3));
        assertThat(seeks).containsEntry(P0, 0L);
        task.put(List.of(
                records(P0, "a", 0, 1).get(0), text, records(P0, "a", 2, 3).get(0)));
        verify(reporter).report(same(text), any(DataException.class));
        assertThat(offsets(Query.allTopics())).containsExactly(0L, 2L);
    }

    @Test
    void recordThatIsTooLargeIsReportedOrElseFailsTheTask() throws IOException {
        SinkRecord huge = record(0, new byte[(128 << 20) + 1]);
        start(Map.of(), P0);
        assertThatThrownBy(() -> task.put(List.of(huge))).hasMessageContainingAll("offset 0 of orders-0", "128 MiB");

        when(context.errantRecordReporter()).thenReturn(reporter);
        task.put(List.of(huge, record(1, new byte[1])));
        verify(reporter).report(same(huge), any(DataException.class));
        assertThat(offsets(Query.allTopics())).containsExactly(1L);
        assertThat(notes()).containsExactly(gap(0, 0));
    }

    @Test
    void manyRejectsAreAllNotedInABoundedNumberOfNotes() throws IOException {
        when(context.errantRecordReporter()).thenReturn((record, error) -> null);
        start(Map.of(), P0);
        long end = 6L * NoteMerger.MAX_NOTES;
        for (long from = 0; from < end; from += 500) {
            task.put(LongStream.range(from, from + 500)
                    .mapToObj(offset -> record(offset, isRejected(offset) ? "text" : new byte[1]))
                    .toList());
        }
        List<Note> notes = notes();
        assertThat(notes).hasSizeBetween(2, NoteMerger.MAX_NOTES);
        assertThat(LongStream.range(0, end).filter(RejectedRecordsTest::isRejected))
                .allMatch(offset ->
                        notes.stream().anyMatch(note -> note.firstOffset() <= offset && offset <= note.lastOffset()));
        assertThat(offsets(Query.allTopics()))
                .isEqualTo(range(end).stream()
                        .filter(offset -> !isRejected(offset))
                        .toList());
    }

    private static boolean isRejected(long offset) {
        return offset % 2 == 1 && offset % 100 < 80;
    }

    @Test
    void rejectsOfOnePutCostNoMoreWritesThanOne() {
        when(context.errantRecordReporter()).thenReturn((record, error) -> null);
        FailingDisk disk = new FailingDisk();
        BackspoolSinkTask counted = new BackspoolSinkTask(
                IngestStore.on(disk.disk()), InstantSource.fixed(Instant.EPOCH), BackspoolSinkTask.CHECK_WINDOW);
        counted.initialize(context);
        counted.start(Map.of("store.dir", store.toString()));
        counted.open(List.of(P0));
        disk.failAfter(60);
        counted.put(LongStream.range(0, 500)
                .mapToObj(offset -> record(offset, isRejected(offset) ? "text" : new byte[1]))
                .toList());
        assertThat(disk.hasFailed()).isFalse();
        counted.stop();
    }

    @Test
    void rejectIsNotedInAPartitionWhoseDirectoryWasDeleted() throws IOException {
        when(context.errantRecordReporter()).thenReturn(reporter);
        start(Map.of(), P0);
        consume(P0, "a", 3);
        task.close(List.of(P0));
        Files.move(
                store.resolve("orders-0"),
                Files.createDirectory(elsewhere.resolve("trash")).resolve("orders-0"));
        task.open(List.of(P0));
        task.put(List.of(record(5, "text"), record(6, new byte[1]), record(7, "text"), record(8, new byte[1])));
        assertThat(notes()).contains(gap(7, 7)).noneMatch(note -> note.lastOffset() > 7);
    }

    private static SinkRecord record(long offset, Object value) {
        return new SinkRecord("orders", 0, null, null, null, value, offset);
    }
}
