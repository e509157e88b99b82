package io.backspool.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DumpCommandTest {
    @TempDir
    Path store;

    private Path log;

    @BeforeEach
    void fill() {
        Run.importing(store, Run.json("{'topic':'orders','ts':5,'payload':'a'}"), "--config", "compression.type=none")
                .succeeded();
        log = store.resolve("orders-0/00000000000000000000.log");
    }

    @Test
    void printsALineForEachBatch() {
        assertThat(Run.of("dump", log).succeeded().out())
                .isEqualTo("batch position=0 bytes=69 base_offset=0 last_offset=0 records=1 min_ts=5 max_ts=5"
                        + " tstype=create codec=none\n");
    }

    @Test
    void exitsWithOneOnAProblem() throws IOException {
        Files.write(log, Arrays.copyOf(Files.readAllBytes(log), 65));

        Run run = Run.of("dump", log);

        assertThat(run.exitCode()).isOne();
        assertThat(run.out()).startsWith("unreadable position=0 bytes=65 PROBLEM: ");
        assertThat(run.err()).contains("1 problem.");
    }

    @Test
    void refusesWhatItCannotRead() throws IOException {
        Run.of("dump").refused("FILE");
        Run.of("dump", store).refused("is a directory");
        Run.of("dump", store.resolve("1.log")).refused("no such file");
        Run.of("dump", store.resolve("backspool.properties")).refused(".timeindex");
        Run.of("dump", Files.createFile(store.resolve("a.index"))).refused("twenty digits");
    }
}
