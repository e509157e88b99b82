package io.backspool.internal.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A full buffer is written by the executor, or by the encoder's user if the executor never gets to it. */
class BackgroundWriteTest {
    private static final int RECORDS = 3000;

    private final List<Long> lastOffsets = new ArrayList<>();

    private static Executor executor(boolean runs) {
        return runs ? work -> new Thread(work).start() : work -> {};
    }

    private static void appendAndFlush(BatchEncoder encoder, BatchEncoder.Sink sink) throws IOException {
        encoder.start(sink, Compression.ZSTD, BatchEncoder.BATCH_BYTES, BatchEncoder.NO_CHAIN);
        for (int i = 0; i < RECORDS; i++) {
            encoder.append(i, i, TimestampType.CREATE, null, new byte[1000], List.of());
        }
        encoder.flush();
    }

    private void note(ByteBuffer bytes, List<BatchStats> batches) {
        batches.forEach(batch -> lastOffsets.add(batch.lastOffset()));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFlushReturnsOnceEveryBatchIsWrittenInOrder(boolean executorRuns) throws IOException {
        try (BatchEncoder encoder = new BatchEncoder(executor(executorRuns))) {
            appendAndFlush(encoder, this::note);

            assertThat(lastOffsets).isSorted().doesNotHaveDuplicates().endsWith(RECORDS - 1L);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFailedWriteIsThrownAndNothingIsWrittenAfterIt(boolean executorRuns) {
        IOException full = new IOException("No space left on device");
        int[] writes = {0};
        try (BatchEncoder encoder = new BatchEncoder(executor(executorRuns))) {
            assertThatThrownBy(() -> appendAndFlush(encoder, (bytes, batches) -> {
                        if (++writes[0] == 2) {
                            throw full;
                        }
                    }))
                    .isSameAs(full);
        }
        assertThat(writes[0]).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void nothingIsWrittenPastTheHoleThatAnErrorLeft(boolean executorRuns) throws IOException {
        OutOfMemoryError error = new OutOfMemoryError();
        int[] writes = {0};
        try (BatchEncoder encoder = new BatchEncoder(executor(executorRuns))) {
            assertThatThrownBy(() -> appendAndFlush(encoder, (bytes, batches) -> {
                        if (++writes[0] == 2) {
                            throw error;
                        }
                    }))
                    .isSameAs(error);

            // Closing a writer flushes it.
            assertThatThrownBy(encoder::flush).isInstanceOf(IOException.class).hasCause(error);
            assertThatThrownBy(() -> encoder.append(RECORDS, 0, TimestampType.CREATE, null, null, List.of()))
                    .hasCause(error);
            assertThat(writes[0]).isEqualTo(2);

            appendAndFlush(encoder, this::note);
            assertThat(lastOffsets).isSorted().doesNotHaveDuplicates().endsWith(RECORDS - 1L);
        }
    }
}
