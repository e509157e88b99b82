package io.backspool.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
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
                "checkpoint --store URL STORE",
                "import --store URL -",
                "import --store STORE URL",
                "replay --store STORE --store URL",
                "replay --store STORE --cursor URL",
                "ls --store URL",
                "timeline --store URL",
                "verify --store URL",
                "repair --store URL",
                "clean --store URL --all-topics --config retention.ms=1",
                "drop --store URL --all-topics",
                "dump URL",
                "restore --store URL",
                "restore --from-file URL",
                "restore --store STORE --command-config URL"
            })
    void noCommandTakesAUrlForAPath(String command, @TempDir Path store) {
        Run.importing(store, Run.json("{'topic':'t'}")).succeeded();

        Run.of(Stream.of(command.split(" "))
                        .map(word -> word.equals("STORE") ? store.toString() : word.replace("URL", URL))
                        .toArray())
                .refused("'" + URL + "' is a URL");

        assertThat(Path.of("s3:")).doesNotExist();
    }
}
