package io.backspool.connect.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.same;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import io.backspool.Query;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

class RejectsTest extends TaskFixture {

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
    }

    private static SinkRecord record(long offset, Object value) {
        return new SinkRecord("orders", 0, null, null, null, value, offset);
    }
}
