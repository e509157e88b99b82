package io.backspool.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckpointCommandTest {
    @TempDir
    Path store;

    @TempDir
    Path copy;

    @BeforeEach
    void fill() {
        Run.importing(store, Run.json("{'topic':'orders','payload':'a'}", "{'topic':'users','payload':'b'}"))
                .succeeded();
    }

    @Test
    void makesAStoreThatReplaysAlikeAndNeverOverwritesIt() {
        Run run = Run.of("checkpoint", "--store", store, copy).succeeded();

        assertThat(run.err()).contains("2 records of 2 partitions");
        assertThat(Run.replay(copy).succeeded().out())
                .isEqualTo(Run.replay(store).out());
        Run.of("checkpoint", "--store", store, copy).refused("is not empty");
    }

    @Test
    void exitsWithOneIfTheStoreHasLostAFile() throws IOException {
        Files.delete(store.resolve("orders-0/00000000000000000000.log"));

        Run run = Run.of("checkpoint", "--store", store, copy);

        assertThat(run.exitCode()).isOne();
        assertThat(run.err()).contains("00000000000000000000.log is missing");
        assertThat(Run.replay(copy, "-t", "users").succeeded().offsets()).containsExactly(0L);
    }
}
