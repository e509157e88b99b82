package io.backspool;

import static io.backspool.SampleStores.records;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An interrupt ends the replay of the thread that gets it. The archive, whose open files are shared, goes on. */
class InterruptedReaderTest {
    private static final List<ArchivedRecord> RECORDS = records(0, 5_000);

    @TempDir
    Path store;

    private final List<String> warnings = new CopyOnWriteArrayList<>();

    @BeforeEach
    void write() throws IOException {
        SampleStores.write(store, Map.of("segment.bytes", "200000", "compression.type", "none"), RECORDS);
    }

    @Test
    void interruptedReplayFailsAndOneThatSharesItsLogGoesOn() throws IOException {
        try (Archive archive = Archive.open(List.of(store), warnings::add);
                Replay other = archive.replay(Query.allTopics());
                Replay interrupted = archive.replay(Query.allTopics().skipDamaged())) {
            Iterator<ArchivedRecord> rest = other.iterator();
            List<ArchivedRecord> read = new ArrayList<>(List.of(rest.next()));
            try {
                assertThatThrownBy(() -> interrupted.scan(
                                record -> Thread.currentThread().interrupt()))
                        .isInstanceOf(InterruptedIOException.class);
            } finally {
                assertThat(Thread.interrupted())
                        .as("the thread stays interrupted")
                        .isTrue();
            }
            rest.forEachRemaining(read::add);
            assertThat(read).isEqualTo(RECORDS);
        }
        assertThat(warnings).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void interruptsAtAnyMomentLeaveOtherReadersExact(boolean inBucket, @TempDir Path backup) throws Exception {
        Bucket bucket = Bucket.at(backup.toUri().toString());
        bucket.sync(store);
        for (int round = 0; round < 30; round++) {
            // A new archive has yet to open its logs and map its indexes, so interrupts meet those calls too.
            try (Archive archive = Archive.open(List.of(inBucket ? bucket.path() : store), warnings::add)) {
                int from = round * 150;
                FutureTask<Boolean> victim = new FutureTask<>(() -> readUntilInterrupted(archive, from));
                FutureTask<List<ArchivedRecord>> other = new FutureTask<>(() -> window(archive, from));
                Thread thread = new Thread(victim);
                thread.start();
                new Thread(other).start();
                while (!victim.isDone()) {
                    thread.interrupt();
                    Thread.yield();
                }
                victim.get();
                assertThat(other.get()).isEqualTo(RECORDS.subList(from, RECORDS.size()));
                assertThat(window(archive, from)).isEqualTo(other.get());
            }
        }
        assertThat(warnings).isEmpty();
    }

    private static boolean readUntilInterrupted(Archive archive, int from) throws IOException {
        int ended = 0;
        while (ended < 5) {
            try {
                assertThat(window(archive, from)).isEqualTo(RECORDS.subList(from, RECORDS.size()));
            } catch (UncheckedIOException e) {
                assertThat(e).hasCauseInstanceOf(InterruptedIOException.class);
                assertThat(Thread.interrupted()).isTrue();
                ended++;
            }
        }
        return true;
    }

    private static List<ArchivedRecord> window(Archive archive, int from) throws IOException {
        try (Replay replay = archive.replay(Query.allTopics().from(Instant.ofEpochSecond(from)))) {
            return replay.stream().toList();
        }
    }
}
