package io.backspool.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.ArchiveWriter;
import io.backspool.Cleanup;
import io.backspool.Drop;
import io.backspool.clusterstate.internal.Snapshot;
import io.backspool.clusterstate.internal.SnapshotHistory;
import io.backspool.clusterstate.internal.SnapshotWriter;
import io.backspool.model.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What each command does with the reserved topic of snapshots. */
class SnapshotTopicTest {
    private static final String TOPIC = SnapshotHistory.TOPIC;

    @TempDir
    Path dir;

    private Path store() {
        return dir.resolve("store");
    }

    /** One order, and four polls in two segments. */
    @BeforeEach
    void fill() throws IOException {
        Run.importing(store(), Run.json("{'topic':'orders','ts':1600000000000}"))
                .succeeded();
        try (SnapshotWriter writer = SnapshotWriter.open(store(), "writer")) {
            for (int hours : List.of(0, 1, 30, 31)) {
                Instant time = Instant.parse("2020-09-01T00:00:00Z").plus(Duration.ofHours(hours));
                writer.write(new Snapshot(time, "cluster", Map.of(), List.of()));
            }
        }
    }

    private static List<Long> polls(Path store) {
        return Run.replay(store, "-t", TOPIC).succeeded().offsets();
    }

    private Path firstLog() throws IOException {
        try (Stream<Path> files = Files.walk(store())) {
            return files.filter(file -> file.toString().matches(".*" + TOPIC + ".*0\\.log"))
                    .findFirst()
                    .orElseThrow();
        }
    }

    @Test
    void onlyItsNameSelectsIt() {
        for (Run run : List.of(
                Run.replay(store()),
                Run.replay(store(), "--include", ".*"),
                Run.of("ls", "--store", store(), "--json"),
                Run.of("drop", "--store", store(), "--all-topics"))) {
            assertThat(run.succeeded().out()).contains("orders").doesNotContain(TOPIC);
        }
        assertThat(Run.of("timeline", "--store", store()).succeeded().out())
                .isEqualTo(
                        Run.of("timeline", "--store", store(), "-t", "orders").out());
        Run.replay(store(), "--include", "__.*").refused("No topic matches", "Known topics: orders.");
        assertThat(polls(store())).containsExactly(0L, 1L, 2L, 3L);
    }

    @Test
    void onlyItsNameRemovesIt() throws IOException {
        Map<String, String> all =
                Map.of("retention.ms", "0", "override.x.topics.regex", ".*", "override.x.retention.bytes", "0");
        Cleanup.of(store(), all, topic -> true).execute(step -> {});
        assertThat(Run.replay(store()).offsets()).isEmpty();
        Drop.plan(store(), partition -> partition.generation() == 0).execute();
        clean("--config", "retention.policy=compact").succeeded();
        clean("--config", "override.x.topics.regex=" + TOPIC).refused("snapshot.retention.ms");
        assertThat(polls(store())).hasSize(4);

        clean("--config", "retention.bytes=1").succeeded();
        assertThat(polls(store())).containsExactly(2L, 3L);
        Run.of("drop", "--store", store(), "-t", TOPIC, "--execute").succeeded();
        Run.replay(store(), "-t", TOPIC).refused("no topic");
        Run.of("verify", "--store", store()).succeeded();
    }

    private Run clean(String option, String value) {
        return Run.of("clean", "--store", store(), "-t", TOPIC, option, value, "--execute");
    }

    @Test
    void itTakesNoOtherRecords() throws IOException {
        Run.importing(store(), Run.replay(store(), "-t", TOPIC).out()).refused("reserved");
        try (ArchiveWriter writer = ArchiveWriter.open(store(), Map.of())) {
            assertThatThrownBy(() -> writer.partition(TOPIC, 0)).isInstanceOf(BadInputException.class);
        }
    }

    @Test
    void maintenanceCoversIt() throws IOException {
        Run.of("checkpoint", "--store", store(), dir.resolve("copy")).succeeded();
        assertThat(polls(dir.resolve("copy"))).hasSize(4);
        Run.of("dump", firstLog()).succeeded();

        byte[] bytes = Files.readAllBytes(firstLog());
        bytes[bytes.length - 1] ^= 1;
        Files.write(firstLog(), bytes);
        Run verify = Run.of("verify", "--store", store());
        assertThat(verify.exitCode()).isEqualTo(1);
        assertThat(verify.out()).contains(TOPIC);
        Run.of("repair", "--store", store(), "--execute");
        Run.of("verify", "--store", store()).succeeded();
        assertThat(polls(store())).containsExactly(0L, 2L, 3L);
    }

    /** Those releases take a name for a partition's if it ends in a hyphen and a number. */
    @Test
    void releasesWithoutSnapshotsDoNotSeeIt() throws IOException {
        try (Stream<Path> files = Files.walk(store())) {
            assertThat(files.map(file -> file.getFileName().toString()).filter(name -> name.matches(".+-\\d+")))
                    .containsOnly("orders-0", "gen-0");
        }
        assertThat(store().resolve("backspool.properties")).hasContent("format.version=1");
    }
}
