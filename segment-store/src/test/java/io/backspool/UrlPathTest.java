package io.backspool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.internal.io.LocalPathCheck;
import io.backspool.model.BadInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UrlPathTest {
    @TestFactory
    Stream<DynamicTest> noMethodTakesAUrlForAPath(@TempDir Path store) throws IOException {
        ArchiveWriter.open(store, Map.of()).close();
        Path url = Path.of("s3://bucket/x.log");
        Map<String, Executable> calls = Map.of(
                "Archive", () -> Archive.open(url).close(),
                "ArchiveWriter", () -> ArchiveWriter.open(url, Map.of()).close(),
                "Import", () -> Import.begin(url, Map.of()).close(),
                "Cleanup", () -> Cleanup.of(url, Map.of("retention.ms", "1"), topic -> true),
                "Repair", () -> Repair.plan(url, Map.of()),
                "Checkpoint from", () -> Checkpoint.create(url, store),
                "Checkpoint to", () -> Checkpoint.create(store, url),
                "Dump", () -> Dump.read(url, entry -> {}),
                "cursor", () -> Query.topics("t").cursor(url));
        return calls.entrySet().stream()
                .map(call -> DynamicTest.dynamicTest(call.getKey(), () -> {
                    assertThatThrownBy(call.getValue()::execute)
                            .isInstanceOf(BadInputException.class)
                            .hasMessageContaining("is a URL");
                    assertThat(Path.of("s3:")).doesNotExist();
                }));
    }

    @ParameterizedTest
    @ValueSource(strings = {"s3://", "S3A://b/x", "gs://b", "https://h/x", "file:///x", "file:/x", "me@host:/x"})
    void everySchemeIsRefused(String url) {
        assertThatThrownBy(() -> LocalPathCheck.parse(url)).hasMessageContaining(url);
        assertThatThrownBy(() -> LocalPathCheck.check(Path.of(url))).isInstanceOf(BadInputException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"./s3:/bucket", "/data/s3:/bucket", "backup-09:30/x", "C:/data", "-", "s3"})
    void aPathMayHoldAColon(String path) {
        assertThat(LocalPathCheck.check(LocalPathCheck.parse(path))).hasToString(path);
    }
}
