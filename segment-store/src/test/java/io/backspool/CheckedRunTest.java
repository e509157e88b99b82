package io.backspool;

import static io.backspool.SampleStores.records;
import static io.backspool.model.Isolation.READ_COMMITTED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.fetch.CheckedRun;
import io.backspool.internal.fetch.FetchResult;
import io.backspool.internal.fetch.ServedArchive;
import io.backspool.internal.fetch.ServedPartition;
import io.backspool.internal.io.Closeables;
import io.backspool.model.ArchivedRecord;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which batches may be sent from their file. {@link FetchConsumer} holds their bytes against a fetch's. */
class CheckedRunTest {
    private static final Map<String, String> PLAIN = Map.of("compression.type", "none");

    private final List<Closeable> opened = new ArrayList<>();

    @TempDir
    private Path store;

    @TempDir
    private Path other;

    @AfterEach
    void close() throws IOException {
        Closeables.closeAll(opened);
    }

    private ServedArchive serve(Query query, Path... stores) throws IOException {
        Archive archive = Archive.open(List.of(stores), warning -> {});
        opened.add(archive);
        return ServedArchive.open(archive, query, false);
    }

    private static ServedPartition orders(ServedArchive served) throws IOException {
        return served.partition("orders", 0).orElseThrow();
    }

    private Optional<CheckedRun> check(ServedArchive served, long offset) throws IOException {
        Optional<CheckedRun> run = orders(served).check(offset, READ_COMMITTED, Integer.MAX_VALUE);
        run.ifPresent(opened::add);
        return run;
    }

    @Test
    void aRunIsCutOnlyBetweenItsBatches() throws IOException {
        SampleStores.write(store, PLAIN, records(0, 3000));
        ServedArchive served = serve(Query.allTopics(), store);
        CheckedRun run = check(served, 0).orElseThrow();
        assertThat(run.nextOffset()).isEqualTo(3000);
        assertThat(run.bytesFrom(0))
                .isEqualTo(Files.size(SampleStores.files(store, ".log").get(0)));

        CheckedRun.Slice first = run.slice(0, 50_000).orElseThrow();
        assertThat(first.bytes()).isBetween(30_000, 50_000);
        assertThat(run.slice(0, first.bytes())).contains(first);
        assertThat(run.bytesFrom(first.nextOffset())).isEqualTo(run.bytesFrom(0) - first.bytes());
        assertThat(List.of(run.slice(0, 100), run.slice(1, 50_000), run.slice(3000, 50_000), check(served, 1)))
                .allMatch(Optional::isEmpty);
    }

    @Test
    void nothingThatAFetchHasToJudgeOrPaceIsChecked() throws IOException {
        SampleStores.write(store, PLAIN, records(0, 3000));
        assertThat(check(serve(Query.allTopics().key("key-0".getBytes(UTF_8)), store), 0))
                .isEmpty();
        assertThat(check(serve(Query.allTopics().speed(1), store), 0)).isEmpty();
        assertThat(check(serve(Query.allTopics(), store, SampleStores.copy(store, other.resolve("copy"))), 0))
                .isEmpty();
    }

    @Test
    void ofAWindowOnlyTheBatchesThatLieWhollyWithinItAre() throws IOException {
        SampleStores.write(store, PLAIN, records(0, 8000));
        FetchConsumer consumer = FetchConsumer.of(
                serve(Query.allTopics().from(Instant.ofEpochSecond(200)).to(Instant.ofEpochSecond(7800)), store));
        consumer.drain(40_000);
        assertThat(consumer.records).isEqualTo(records(200, 7800));
        assertThat(consumer.bytesInFiles)
                .isGreaterThan(Files.size(SampleStores.files(store, ".log").get(0)) / 2);
    }

    @Test
    void aRunEndsBeforeAHugeBatchAndBeforeWhatIsNotSynced() throws IOException {
        SampleStores.write(store, PLAIN, records(0, 10));
        ArchivedRecord huge = ArchivedRecord.builder("orders", 0)
                .offset(10)
                .value(new byte[2 << 20])
                .build();
        SampleStores.write(store, PLAIN, List.of(huge));
        SampleStores.write(store, PLAIN, records(11, 20));
        try (ArchiveWriter writer = ArchiveWriter.open(store, PLAIN)) {
            writer.append(SampleStores.record(20, 1));
            writer.flush();
            ServedArchive served = serve(Query.allTopics(), store);
            FetchConsumer consumer = FetchConsumer.of(served);
            consumer.drain(100);
            assertThat(consumer.position).isEqualTo(21);
            assertThat(check(served, 0).orElseThrow().nextOffset()).isEqualTo(10);
            assertThat(check(served, 11).orElseThrow().nextOffset()).isEqualTo(20);
        }
    }

    @Test
    void theFileThatIsCheckedIsTheOneThatIsSent() throws IOException {
        SampleStores.write(store, PLAIN, records(0, 3000));
        ServedArchive served = serve(Query.allTopics(), store);
        assertThat(FetchConsumer.of(served).drain(1 << 20)).isEqualTo(FetchResult.Status.OK);

        // The archive still has the intact file open.
        Path log = SampleStores.files(store, ".log").get(0);
        byte[] bytes = Files.readAllBytes(log);
        bytes[bytes.length / 2] ^= 1;
        Files.move(Files.write(other.resolve("damaged"), bytes), log, REPLACE_EXISTING);
        assertThat(check(served, 0).orElseThrow().bytesFrom(0)).isBetween(1L, bytes.length / 2L);
    }

    @Test
    void aRunIsVoidOnceItExpiresOrAnotherStoreHasItsPartition() throws IOException {
        SampleStores.write(store, Map.of("compression.type", "none", "segment.bytes", "20000"), records(0, 1000));
        SampleStores.write(
                other,
                PLAIN,
                List.of(ArchivedRecord.builder("else", 0).offset(0).build()));
        ServedArchive served = serve(Query.allTopics(), store, other);
        CheckedRun oldest = check(served, 0).orElseThrow();
        assertThat(orders(served).stillServes(oldest, READ_COMMITTED)).isTrue();

        Cleanup.of(store, Map.of("retention.bytes", "40000"), topic -> true).execute(step -> {});
        CheckedRun kept = check(served, orders(served).offsets().start()).orElseThrow();
        assertThat(orders(served).stillServes(oldest, READ_COMMITTED)).isFalse();
        assertThat(orders(served).stillServes(kept, READ_COMMITTED)).isTrue();

        SampleStores.write(other, PLAIN, records(1000, 1001));
        assertThat(orders(served).offsets().end()).isEqualTo(1001);
        assertThat(orders(served).stillServes(kept, READ_COMMITTED)).isFalse();
    }
}
