package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Only root can mount a directory {@code noexec}. A file in its place stops the same libraries from loading. */
class NativeCodecTest {
    @TempDir
    Path dir;

    private Path input() {
        return dir.resolve("in.jsonl");
    }

    @BeforeEach
    void writeARecord() throws IOException {
        Files.writeString(input(), Run.json("{'topic':'t','payload':'hello'}"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"zstd", "snappy"})
    void aLibraryThatCannotLoadIsExplainedAndIsNotDamage(String codec) throws IOException, InterruptedException {
        Run.of(importInto("store", codec)).succeeded();

        for (Run run : new Run[] {fork("verify", "--store", dir.resolve("store")), fork(importInto("new", codec))}) {
            assertThat(run.exitCode()).as(run.err()).isEqualTo(1);
            assertThat(run.err())
                    .contains("Error: Cannot load the native library of " + codec, input() + ",", "noexec")
                    .contains("-Djava.io.tmpdir=")
                    .doesNotContain("Unsupported OS", "damaged");
        }
    }

    @Test
    void lz4NeedsNoNativeLibrary() throws IOException, InterruptedException {
        fork(importInto("store", "lz4")).succeeded();

        assertThat(fork("replay", "--store", dir.resolve("store")).succeeded().err())
                .contains("hello");
    }

    private Object[] importInto(String store, String codec) {
        return new Object[] {"import", "--store", dir.resolve(store), "--config", "compression.type=" + codec, input()};
    }

    private Run fork(Object... args) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(Run.forked(
                        "-Djava.io.tmpdir=" + input(),
                        Stream.of(args).map(Object::toString).toList()))
                .redirectErrorStream(true)
                .start();
        String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Run(process.waitFor(), "", printed);
    }
}
