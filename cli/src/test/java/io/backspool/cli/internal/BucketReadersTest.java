package io.backspool.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.backspool.clusterstate.internal.Commit;
import io.backspool.clusterstate.internal.Snapshot;
import io.backspool.clusterstate.internal.SnapshotWriter;
import io.backspool.clusterstate.internal.TopicState;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each reader gives the same answer on a bucket as on the store that was uploaded to it. */
@Timeout(120)
class BucketReadersTest {
    @TempDir
    static Path shared;

    private static Path store;
    private static String url;

    @TempDir
    Path dir;

    @BeforeAll
    static void upload() throws IOException {
        store = ShopStore.write(shared.resolve("store"));
        TopicState topic = new TopicState("", 1, Map.of(), List.of(new TopicState.Offsets(0, 1, 1)));
        try (SnapshotWriter writer = SnapshotWriter.open(store, "test")) {
            writer.write(new Snapshot(
                    Run.NOW,
                    "cluster",
                    Map.of("orders", topic, "payments", topic, "logins", topic, "_schemas", topic),
                    List.of(new Commit("billing", "payments", 0, 1, "", ""))));
        }
        url = urlIn(shared);
        assertThat(Run.of("sync", "--store", store, url).succeeded().err())
                .startsWith("Uploaded ")
                .contains(url);
    }

    private static String urlIn(Path directory) {
        return WorkerStore.in(directory, "store").url();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "replay",
                "replay --order time -c 4",
                "replay -t orders --last-per-key",
                "replay -t payments,logins --decode",
                "replay -t orders --from-offset 1 --to-offset 2",
                "timeline",
                "groups",
                "groups --json"
            })
    void aBucketAnswersAsItsStoreDoesAloneAndBesideIt(String command) {
        Run local = Run.onStores(command, store).succeeded();

        assertThat(local.out()).isNotEmpty();
        assertThat(Run.onStores(command, url)).isEqualTo(local);
        assertThat(Run.onStores(command, store, url)).isEqualTo(local);
        assertThat(Run.onStores(command, url, store)).isEqualTo(local);
    }

    @ParameterizedTest
    @ValueSource(strings = {"timeline", "timeline --bucket 1h", "timeline --zone +05:30 --to 1970-01-03"})
    void partitionsOfDifferentSpansAddUpToTheSameTimeline(String command) {
        Path uneven = dir.resolve("store");
        Run.importing(
                        uneven,
                        Run.json(IntStream.range(0, 4000)
                                .mapToObj(i -> "{'topic':'t','partition':" + i % 20
                                        + (i % 97 == 0 ? "" : ",'ts':" + ((long) i << i % 20)) + "}")
                                .toArray(String[]::new)))
                .succeeded();
        Run.of("sync", "--store", uneven, urlIn(dir)).succeeded();

        assertThat(Run.onStores(command, urlIn(dir)))
                .isEqualTo(Run.onStores(command, uneven).succeeded());
    }

    @Test
    void lsAndVerifyCountTheSameRecords() throws IOException {
        JsonNode local = json(Run.onStores("ls --json", store).succeeded().out());
        JsonNode remote = json(Run.onStores("ls --json", url).succeeded().out());

        for (String field : List.of("topic", "partition", "first_offset", "last_offset", "latest_ts", "records")) {
            assertThat(remote.findValues(field)).isNotEmpty().isEqualTo(local.findValues(field));
        }
        assertThat(remote.findValuesAsText("store")).containsOnly(url);
        assertThat(Run.onStores("ls", store, url).succeeded().out()).contains("STORE", url, store.toString());
        assertThat(json(Run.onStores("verify --json", url).succeeded().out()).required("records"))
                .isEqualTo(json(Run.onStores("verify --json", store).succeeded().out())
                        .required("records"));
    }

    private static JsonNode json(String text) throws IOException {
        return new ObjectMapper().readTree(text);
    }

    @Test
    void aCheckpointBringsABucketHome() {
        Path copy = dir.resolve("copy");

        Run.of("checkpoint", "--store", url, copy).succeeded();

        assertThat(Run.onStores("replay", copy)).isEqualTo(Run.onStores("replay", store));
        assertThat(Run.onStores("groups", copy)).isEqualTo(Run.onStores("groups", store));
    }

    @Test
    void aCursorGoesOnWhereItStopped() {
        Path cursor = dir.resolve("cursor");

        String first = Run.of("replay", "--store", url, "--cursor", cursor, "-c", 2)
                .succeeded()
                .out();
        String rest =
                Run.of("replay", "--store", url, "--cursor", cursor).succeeded().out();

        assertThat(first + rest).isEqualTo(Run.onStores("replay", store).out());
    }

    @Test
    void consumersGetTheSameRecords() {
        List<String> all;
        List<String> some;
        try (Serving local = new Serving(store);
                Serving cut = new Serving(store, "--from-offset", 1, "--to-offset", 2)) {
            all = local.read("orders");
            some = cut.read("orders");
        }

        try (Serving remote = new Serving(url);
                Serving both = new Serving(url, "--store", store, "--from-offset", 1, "--to-offset", 2)) {
            assertThat(remote.read("orders")).isNotEmpty().containsExactlyInAnyOrderElementsOf(all);
            assertThat(both.read("orders")).isNotEmpty().containsExactlyInAnyOrderElementsOf(some);
            assertThat(remote.err() + both.err()).doesNotContain("Warning");
        }
    }

    @Test
    void theConsoleShowsTheSameAndCopiesTheUrlIntoCommands() throws Exception {
        try (RunningConsole local = new RunningConsole(store);
                RunningConsole remote = new RunningConsole(url)) {
            assertThat(remote.get("records", "topic=payments", "decode=true"))
                    .isNotEmpty()
                    .isEqualTo(local.get("records", "topic=payments", "decode=true"));
            assertThat(json(remote.get("timeline")).required("intervals"))
                    .isEqualTo(json(local.get("timeline")).required("intervals"));
            assertThat(json(remote.get("topics")).required("store_options"))
                    .extracting(JsonNode::asText)
                    .containsExactly("--store", url);
        }
    }

    @Test
    void damageInABucketIsReportedWithAdviceThatFitsIt() throws Exception {
        Path small = dir.resolve("store");
        Run.importing(small, Run.json("{'topic':'t','payload':'x','ts':5}")).succeeded();
        Run.of("sync", "--store", small, urlIn(dir)).succeeded();
        try (Stream<Path> files = Files.walk(dir.resolve("bucket"))) {
            Path log = files.filter(file -> file.toString().endsWith(".log"))
                    .findAny()
                    .orElseThrow();
            byte[] bytes = Files.readAllBytes(log);
            bytes[bytes.length - 1] ^= 1;
            Files.write(log, bytes);
        }

        for (Run run : List.of(
                Run.onStores("verify", urlIn(dir)),
                Run.onStores("verify", small, urlIn(dir)),
                Run.onStores("replay", urlIn(dir)),
                Run.onStores("timeline", small, urlIn(dir)),
                Run.of("checkpoint", "--store", urlIn(dir), dir.resolve("copy")))) {
            assertThat(run.exitCode()).as(run.err()).isOne();
            assertThat(run.out() + run.err())
                    .contains(urlIn(dir) + "/segments/t-0")
                    .doesNotContain("backspool repair", "broker", "Unexpected");
        }
        try (RunningConsole console = new RunningConsole(urlIn(dir))) {
            console.send("records");
            assertThat(json(console.get("topics")).findValuesAsText("damaged_ranges"))
                    .containsExactly("1");
        }
    }

    @Test
    void aFollowingConsumerGetsWhatIsUploadedLater() throws IOException {
        Path growing = dir.resolve("store");
        Run.importing(growing, Run.json("{'topic':'t','payload':'a'}")).succeeded();
        Run.of("sync", "--store", growing, urlIn(dir)).succeeded();

        try (Serving serving = new Serving(urlIn(dir))) {
            assertThat(serving.read("t")).containsExactly("0@0=a");
            Run.importing(growing, Run.json("{'topic':'t','payload':'b'}")).succeeded();
            Run.of("sync", "--store", growing, urlIn(dir)).succeeded();

            await().until(() -> serving.read("t").equals(List.of("0@0=a", "0@1=b")));
        }
    }

    @Test
    void lsSaysThatTheSnapshotsCatalogIsLost() throws IOException {
        Run.of("sync", "--store", store, urlIn(dir)).succeeded();
        try (Stream<Path> folders = Files.list(Path.of(URI.create(urlIn(dir))).resolve("catalogs"))) {
            Files.delete(folders.filter(folder -> folder.toString().contains("snapshots"))
                    .findAny()
                    .orElseThrow()
                    .resolve("catalog"));
        }

        assertThat(Run.onStores("ls", urlIn(dir)).err()).contains("snapshots cannot be read");
    }

    @Test
    void aUrlWithNoArchiveIsRefused() {
        Run.onStores("ls", url + "/catalogs").refused("holds no Backspool archive");
    }
}
