package io.backspool.cli.internal;

import static io.backspool.cli.internal.Run.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.ArchiveWriter;
import io.backspool.model.ArchivedRecord;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayCommandTest {
    @TempDir
    Path dir;

    private Path store;

    @BeforeEach
    void fillStore() {
        store = dir.resolve("store");
        Run.importing(
                        store,
                        json(
                                "{'topic':'orders','ts':100}",
                                "{'topic':'orders','ts':300}",
                                "{'topic':'orders','ts':150}",
                                "{'topic':'orders','partition':1,'offset':10,'ts':200}",
                                "{'topic':'users','offset':20,'ts':'2026-12-25T09:50:00Z'}",
                                "{'topic':'users','offset':21}"))
                .succeeded();
    }

    private List<Long> offsets(Object... options) {
        return Run.replay(store, options).succeeded().offsets();
    }

    @Test
    void windowIncludesARecordThatArrivedLate() {
        assertThat(offsets("--from", "0", "--to", "200")).containsExactly(0L, 2L);
    }

    @Test
    void aWarningIsGivenOnce() throws IOException {
        Files.delete(store.resolve("orders-0/manifest"));

        assertThat(Run.replay(store).succeeded().err()).containsOnlyOnce("manifest is missing");
    }

    @Test
    void anEmptyWindowSucceedsAndSaysWhatTheStoreCovers() {
        Run run = Run.replay(store, "--from", "2027-01-01").succeeded();
        assertThat(run.out()).isEmpty();
        assertThat(run.err())
                .contains("from 2027-01-01T00:00:00Z", "covers 1970-01-01T00:00:00.100Z to 2026-12-25T09:50:00Z");
    }

    @Test
    void optionsSelectRecords() {
        assertThat(offsets("-t", "users")).containsExactly(20L, 21L);
        assertThat(offsets("-t", "orders", "-p", "1")).containsExactly(10L);
        assertThat(offsets("--from-offset", "2", "--to-offset", "20")).containsExactly(2L, 10L);
        assertThat(offsets("-t", "orders", "-c", "2", "--format", "json")).containsExactly(0L, 10L);
        assertThat(offsets("--last", "15m")).containsExactly(20L);
        assertThat(offsets("--last", "5m")).isEmpty();
        assertThat(offsets("--last", "100ms", "--to", "301")).containsExactly(1L);
        assertThat(offsets("--from", "2026-12-25 10:45", "--zone", "Europe/Berlin"))
                .containsExactly(20L);
    }

    @Test
    void partitionsAreMergedByTimeUnlessAskedOtherwise() {
        assertThat(offsets("-t", "orders")).containsExactly(0L, 10L, 1L, 2L);
        assertThat(offsets("-t", "orders", "--order", "offset")).containsExactly(0L, 1L, 2L, 10L);
    }

    @Test
    void oneGenerationCanBeChosen() {
        Run.importing(store, json("{'topic':'users','generation':1,'offset':5}"))
                .succeeded();
        assertThat(offsets("-t", "users")).containsExactly(20L, 21L, 5L);
        assertThat(offsets("-t", "users", "--generation", "1")).containsExactly(5L);
    }

    @Test
    void severalStoresAreReadAsOne() {
        Run.importing(dir.resolve("other"), json("{'topic':'users','offset':21}", "{'topic':'users','offset':22}"))
                .succeeded();
        assertThat(offsets("--store", dir.resolve("other"), "-t", "users")).containsExactly(20L, 21L, 22L);
    }

    @Test
    void anUnknownTopicIsRefusedWithTheKnownOnes() {
        Run.replay(store, "-t", "ordres").refused("ordres", "orders", "users");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --from=03/04/2026              | ambiguous
            --from=1766653200              | 1766653200s
            --last=15                      | not a duration
            --last=15m --from=now          | only one
            --from=200 --to=100            | before it starts
            --zone=Mars                    | not a time zone
            --order=random                 | merged, offset
            --encoding=hex                 | auto, base64
            --partition=x                  | not a whole number
            --partition=-1                 | negative
            --partition=4294967296         | out of range
            --max-messages=-1              | negative
            --topik=orders                 | --topic
            --store=                       | empty
            """)
    void aBadOptionIsRefusedWithItsCause(String options, String cause) {
        Run.replay(store, (Object[]) options.split(" ")).refused(cause);
    }

    @Test
    void aStackTraceIsPrintedOnlyOnRequest() {
        assertThat(Run.replay(store, "-t", "nope", "--debug").err()).contains("\tat ");
        assertThat(Run.of("--debug", "ls", "--store", dir).err()).contains("\tat ");
    }

    @Test
    void aFailedWriteToStandardOutputIsAnError() {
        OutputStream full = new OutputStream() {
            @Override
            public void write(int b) throws IOException {
                throw new IOException("No space left on device");
            }
        };
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Terminal terminal = new Terminal(InputStream.nullInputStream(), full, err);
        assertThat(Backspool.run(terminal, InstantSource.system(), "replay", "--store", store.toString()))
                .isEqualTo(1);
        assertThat(err.toString(UTF_8))
                .contains("standard output: No space left")
                .doesNotContain("Replayed");
    }

    @Test
    void aCopyThatEndsInHalfAnUnsyncedBatchReplaysEveryWholeBatch() throws IOException {
        assertThat(Run.replay(copyCutInTheLastBatch(false)).succeeded().offsets())
                .containsExactly(0L, 1L);
    }

    @Test
    void aCopyThatLacksSyncedRecordsSaysWhich() throws IOException {
        Path copy = copyCutInTheLastBatch(true);
        for (Run run : List.of(Run.replay(copy), Run.replay(copy, "--skip-damaged"))) {
            assertThat(run.exitCode()).isEqualTo(1);
            assertThat(run.offsets()).containsExactly(0L, 1L);
            assertThat(run.err()).contains("00000000000000000000.log", "offsets 2 to 2");
        }
    }

    @Test
    void skippingDamageGoesOnToOtherPartitions() throws IOException {
        Files.delete(store.resolve("orders-0/00000000000000000000.log"));
        Run run = Run.replay(store, "--order", "offset", "--skip-damaged");
        assertThat(run.exitCode()).isEqualTo(1);
        assertThat(run.offsets()).containsExactly(10L, 20L, 21L);
        assertThat(run.err()).contains("offsets 0 to 2");
    }

    /** Copies a live store of three batches file by file, all but the log's last bytes. */
    private Path copyCutInTheLastBatch(boolean synced) throws IOException {
        Path live = dir.resolve("live");
        Path copy = dir.resolve("copy");
        try (ArchiveWriter writer = ArchiveWriter.open(live, Map.of())) {
            for (int i = 0; i < 3; i++) {
                writer.append(ArchivedRecord.builder("orders", 0)
                        .timestamp(i)
                        .value(new byte[100])
                        .build());
                writer.flush();
            }
            if (synced) {
                writer.sync();
            }
            try (Stream<Path> files = Files.walk(live)) {
                for (Path file : files.toList()) {
                    Files.copy(file, copy.resolve(live.relativize(file)));
                }
            }
        }
        try (FileChannel log =
                FileChannel.open(copy.resolve("orders-0/00000000000000000000.log"), StandardOpenOption.WRITE)) {
            log.truncate(log.size() - 30);
        }
        return copy;
    }
}
