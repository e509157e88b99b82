package io.backspool;

import static io.backspool.SampleStores.append;
import static io.backspool.SampleStores.records;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Replays from one long-lived archive while writers roll, sync, close and reopen the partition. */
class LiveReplayTest {
    private static final int WRITERS = 12;
    private static final int FLUSHES = 20;
    private static final int RECORDS = 50;
    private static final Executor NEW_THREAD = task -> new Thread(task).start();

    @TempDir
    Path store;

    private final AtomicLong flushed = new AtomicLong(RECORDS);

    @Test
    void everyReplayIsAPrefixWithAllThatWasFlushed() throws IOException {
        SampleStores.write(store, Map.of(), records(0, RECORDS));
        List<String> warnings = new CopyOnWriteArrayList<>();

        try (Archive archive = Archive.open(List.of(store), warnings::add)) {
            CompletableFuture<Void> writing = CompletableFuture.runAsync(this::write, NEW_THREAD);
            CompletableFuture<Void> window =
                    CompletableFuture.runAsync(() -> readDuring(writing, archive, 300), NEW_THREAD);
            CompletableFuture<Void> whole =
                    CompletableFuture.runAsync(() -> readDuring(writing, archive, 100_000), NEW_THREAD);
            CompletableFuture.allOf(writing, window, whole).join();
        }

        assertThat(warnings).isEmpty();
    }

    private void write() {
        for (int run = 0; run < WRITERS; run++) {
            // Each change of format makes recovery replace the active segment's indexes under the readers.
            Map<String, String> settings =
                    Map.of("segment.bytes", "8000", "index.format", run % 2 == 0 ? "kafka" : "zoned");
            try (ArchiveWriter writer = ArchiveWriter.open(store, settings)) {
                for (int flush = 0; flush < FLUSHES; flush++) {
                    append(writer, records(flushed.get(), flushed.get() + RECORDS));
                    writer.flush();
                    flushed.addAndGet(RECORDS);
                    if (flush % 7 == 0) {
                        writer.sync();
                    }
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private void readDuring(CompletableFuture<Void> writing, Archive archive, int newest) {
        do {
            long atLeast = flushed.get();
            long first = Math.max(0, atLeast - newest);
            try (Replay replay = archive.replay(Query.allTopics().from(Instant.ofEpochSecond(first)))) {
                List<ArchivedRecord> read = replay.stream().toList();
                assertThat(first + read.size()).isGreaterThanOrEqualTo(atLeast);
                assertThat(read).isEqualTo(records(first, first + read.size()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        } while (!writing.isDone());
    }
}
