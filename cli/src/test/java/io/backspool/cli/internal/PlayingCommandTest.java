package io.backspool.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlayingCommandTest {
    @TempDir
    Path temp;

    private Path store;

    @BeforeEach
    void fill() {
        store = temp.resolve("store");
        Run.importing(
                        store,
                        Run.json(
                                "{'topic':'users','ts':30,'key':'a','payload':'1','headers':{'by':'x=y'}}",
                                "{'topic':'users','ts':10,'key':'b','payload':'2'}",
                                "{'topic':'users','ts':20,'key':'a','payload':'3'}",
                                "{'topic':'users','ts':40,'key':'b','payload':null}"))
                .succeeded();
    }

    private List<Long> offsets(Object... options) {
        return Run.replay(store, options).succeeded().offsets();
    }

    @Test
    void optionsReachTheQuery() {
        assertThat(offsets("--order", "time")).containsExactly(1L, 2L, 0L, 3L);
        assertThat(offsets("--key", "a", "--include", "us.*")).containsExactly(0L, 2L);
        assertThat(offsets("--header", "by=x=y")).containsExactly(0L);
        assertThat(offsets("--exclude", "users")).isEmpty();
        assertThat(offsets("--last-per-key")).containsExactly(2L);
        assertThat(offsets("--last-per-key", "--to", "40")).containsExactly(1L, 2L);
        assertThat(offsets("--follow", "--speed", "10x", "-c", "4")).hasSize(4);
    }

    @Test
    void partitionThatIsNotSelectedIsNotRead() throws IOException {
        Run.importing(store, Run.json("{'topic':'other'}")).succeeded();
        Files.delete(store.resolve("other-0/manifest"));

        assertThat(Run.replay(store, "-t", "users", "--from", "50").succeeded().err())
                .contains("The store covers")
                .doesNotContain("manifest");
    }

    @Test
    void cursorGoesOnWhereTheLastRunStopped() {
        Path cursor = temp.resolve("cursor");

        assertThat(offsets("--cursor", cursor, "-c", "3")).containsExactly(0L, 1L, 2L);
        assertThat(offsets("--cursor", cursor)).containsExactly(3L);
        assertThat(Run.replay(store, "--cursor", cursor).succeeded().err()).contains("No new records");
    }

    @Test
    void cursorThatRetentionOvertookExitsWithOneOnce() {
        Path cursor = temp.resolve("cursor");
        offsets("--cursor", cursor, "-c", "1");
        Run.of("clean", "--store", store, "-t", "users", "--config", "retention.ms=1", "--execute")
                .succeeded();
        Run.importing(store, Run.json("{'topic':'users','ts':50}")).succeeded();

        Run run = Run.replay(store, "--cursor", cursor);

        assertThat(run.exitCode()).isEqualTo(1);
        assertThat(run.offsets()).containsExactly(4L);
        assertThat(run.err()).contains("offsets 1 to 3 expired", "Error: Replayed 1 record, but some may be missing");
        assertThat(offsets("--cursor", cursor)).isEmpty();
    }

    @Test
    void storesThatNumberOneLifeDifferentlyFailAReplayAndATimeline() {
        Path other = temp.resolve("other");
        Run.importing(other, Run.json("{'topic':'users','generation':1,'offset':1,'ts':10,'key':'b','payload':'2'}"))
                .succeeded();

        for (String command : List.of("replay", "timeline")) {
            Run run = Run.of(command, "--store", store, "--store", other);
            assertThat(run.exitCode()).isEqualTo(1);
            assertThat(run.err()).contains("come twice", "The warnings above say why");
        }
    }

    @Test
    void windowThatReachesBefore1970SaysWhatItLeavesOut() {
        assertThat(Run.replay(store, "--from", "1969-12-31").succeeded().err()).contains("before 1970");
        assertThat(Run.replay(store, "--from", "1970-01-01").succeeded().err()).doesNotContain("before 1970");
    }

    @Test
    void optionsThatMakeNoSenseAreRefused() {
        Run.replay(store, "--speed", "0").refused("above 0");
        Run.replay(store, "--speed", "fast").refused("--speed");
        Run.replay(store, "--header", "by").refused("NAME=VALUE");
        Run.replay(store, "--include", "orders.*").refused("users");
        Run.replay(store, "--follow", "--order", "time").refused("cannot follow");
    }
}
