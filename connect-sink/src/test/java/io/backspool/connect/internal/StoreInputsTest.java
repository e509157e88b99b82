package io.backspool.connect.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.connect.BackspoolSinkConnector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.connect.errors.ConnectException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The directories that a worker gives the sink. */
class StoreInputsTest extends TaskFixture {
    @Test
    void aUrlIsNoStoreDir() {
        Map<String, String> settings = Map.of("topics", "orders", "store.dir", "s3://bucket/x");

        assertThat(new BackspoolSinkConnector().validate(settings).configValues())
                .filteredOn(value -> value.name().equals("store.dir"))
                .singleElement()
                .satisfies(value -> assertThat(value.errorMessages()).anyMatch(error -> error.contains("is a URL")));
        assertThatThrownBy(() -> task.start(settings)).hasMessageContaining("is a URL");
        assertThat(Path.of("s3:")).doesNotExist();
    }

    /** Only root can mount a directory {@code noexec}. A file in its place stops the same libraries from loading. */
    @Test
    void aNativeLibraryThatCannotLoadFailsTheTaskWithTheCause(@TempDir Path scratch)
            throws IOException, InterruptedException {
        Path file = Files.createFile(scratch.resolve("file"));
        // Mockito needs java.io.tmpdir, so the libraries' own properties are set.
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-DZstdTempFolder=" + file,
                        "-Dorg.xerial.snappy.tempdir=" + file,
                        "-cp",
                        System.getProperty("java.class.path"),
                        StoreInputsTest.class.getName(),
                        store.toString())
                .redirectErrorStream(true)
                .start();
        String printed = new String(process.getInputStream().readAllBytes(), UTF_8);

        assertThat(process.waitFor()).as(printed).isZero();
        assertThat(printed)
                .containsPattern("zstd failed: .*noexec.*-DZstdTempFolder=.*KAFKA_OPTS")
                .containsPattern("snappy failed: .*noexec.*-Dorg.xerial.snappy.tempdir=")
                .containsPattern("(?s)zstd failed: .*zstd failed: [^\n]*noexec");
    }

    /** The second try with zstd is a restart of the task in the same worker. */
    public static void main(String[] args) {
        for (String codec : new String[] {"zstd", "snappy", "zstd"}) {
            StoreInputsTest fixture = new StoreInputsTest();
            fixture.store = Path.of(args[0], codec);
            fixture.recordSeeks();
            try {
                fixture.start(Map.of("compression.type", codec), P0);
                fixture.task.put(records(P0, "value", 0, 1));
            } catch (ConnectException e) {
                System.out.println(codec + " failed: " + e.getMessage());
            }
            fixture.stop();
        }
    }
}
