package io.backspool.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UrlArgumentTest {
    private static final String URL = "s3://bucket/x";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "checkpoint --store STORE URL",
                "sync --store URL file:///nowhere",
                "snapshot --store URL -b 127.0.0.1:1",
                "import --store URL -",
                "import --store STORE URL",
                "replay --store STORE --output URL",
                "replay --store STORE --cursor URL",
                "repair --store URL",
                "clean --store URL --all-topics --config retention.ms=1",
                "drop --store URL --all-topics",
                "dump URL",
                "restore --from-file URL",
                "restore --store STORE --command-config URL"
            })
    void onlyAStoreThatIsReadMayBeAUrl(String command, @TempDir Path store) {
        Run.importing(store, Run.json("{'topic':'t'}")).succeeded();

        Run.of(Stream.of(command.split(" "))
                        .map(word -> word.equals("STORE") ? store.toString() : word.replace("URL", URL))
                        .toArray())
                .refused("'" + URL + "' is a URL");

        assertThat(Path.of("s3:")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ls --store URL",
                "ls --store=URL",
                "ls --store STORE URL",
                "URL",
                "repair --store URL",
                "sync --store STORE URL",
                "sync --store URL STORE",
                "sync --store STORE file:///nowhere --config URL",
                "replay --store STORE --cursor URL",
                "replay --store STORE -c URL",
                "replay --store STORE --from URL --debug",
                "checkpoint --store STORE URL"
            })
    void noErrorRepeatsASecretInAUrl(String command, @TempDir Path store) {
        Run.importing(store, Run.json("{'topic':'t'}")).succeeded();

        for (String url :
                List.of("s3://me:hunter2@bucket/x", "s3://me:a/b hunter2@bucket", "s3://bucket/x?Signature=hunter2")) {
            Run run = Run.of(Stream.of(command.split(" "))
                    .map(word -> word.equals("STORE") ? store.toString() : word.replace("URL", url))
                    .toArray());

            assertThat(run.exitCode()).as(run.err()).isEqualTo(2);
            assertThat(run.out() + run.err()).doesNotContain("hunter2");
        }
    }
}
