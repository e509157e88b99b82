package io.backspool.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.ArchiveWriter;
import io.backspool.model.ArchivedRecord;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the zip's launcher in a process of its own, from a path with a space, in the C locale. */
@Timeout(300)
@DisabledOnOs(OS.WINDOWS)
class PackagedCliIT {
    private static final int MIB = 1 << 20;

    @TempDir
    static Path installed;

    private static Path launcher;

    @TempDir
    Path dir;

    @BeforeAll
    static void unpack() throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(Path.of(System.getProperty("cli.zip")));
                Stream<Path> entries = Files.walk(zip.getPath(""))) {
            for (Path entry : entries.toList()) {
                Path copy = Files.copy(entry, installed.resolve("my tools").resolve(entry.toString()));
                if (entry.endsWith("bin/backspool")) {
                    launcher = copy;
                }
            }
        }
    }

    private ProcessBuilder command(String... args) {
        ProcessBuilder command = new ProcessBuilder("bash", launcher.toString())
                .directory(dir.toFile())
                .redirectError(dir.resolve("err").toFile());
        command.command().addAll(List.of(args));
        command.environment()
                .putAll(Map.of(
                        "LC_ALL",
                        "C",
                        "JAVA_HOME",
                        System.getProperty("java.home"),
                        "JAVA_OPTS",
                        "-Xmx1g -Dfile.encoding=US-ASCII"));
        return command;
    }

    private int run(String... args) throws Exception {
        return command(args).redirectOutput(dir.resolve("out").toFile()).start().waitFor();
    }

    private String err() throws IOException {
        return Files.readString(dir.resolve("err"));
    }

    private static ArchivedRecord order(long offset) {
        return ArchivedRecord.builder("orders", 0)
                .offset(offset)
                .timestamp(offset)
                .value(("é" + offset).getBytes(UTF_8))
                .build();
    }

    @Test
    void replayBesideAWriterPrintsAPrefixWithAllThatWasFlushed() throws Exception {
        try (ArchiveWriter writer = ArchiveWriter.open(dir.resolve("store"), Map.of("segment.bytes", "32768"))) {
            long next = 0;
            for (int round = 0; round < 3; round++) {
                writer.append(order(next++));
                writer.flush();
                long flushed = next;
                Process replay = command("replay", "--store", "store")
                        .redirectOutput(dir.resolve("out").toFile())
                        .start();
                while (!replay.waitFor(1, TimeUnit.MILLISECONDS)) {
                    for (int i = 0; i < 10; i++) {
                        writer.append(order(next++));
                    }
                    writer.flush();
                }
                assertThat(replay.exitValue()).as(err()).isZero();
                assertThat(err()).startsWith("Replayed").hasLineCount(1);
                List<String> lines = Files.readAllLines(dir.resolve("out"));
                assertThat((long) lines.size()).isBetween(flushed, next);
                for (int i = 0; i < lines.size(); i++) {
                    assertThat(lines.get(i)).contains("\"offset\":" + i + ",").endsWith("\"é" + i + "\"}");
                }
            }
        }
    }

    @Test
    void argumentsAndOutputAreUtf8InTheCLocale() throws Exception {
        // The shell makes the argument's bytes, since this JVM's own locale may not be able to.
        String script = """
                e=$(printf '\\303\\251')
                echo '{"topic":"t","payload":"x"}' | bash "$0" import --store "$e" - &&
                  bash "$0" replay --store "$e" -f "$e%s" && rm -r "$e"
                """;
        Process shell =
                command().command("bash", "-c", script, launcher.toString()).start();
        assertThat(shell.getInputStream().readAllBytes()).asString(UTF_8).isEqualTo("éx");
        assertThat(shell.waitFor()).as(err()).isZero();
    }

    @Test
    void startsFromTheClassArchiveAndSilentlyWithoutIt() throws Exception {
        // Java 17 takes no class from the archive if its jar's path has a space.
        String script = "cp -r \"${0%/bin/*}\" plain && bash plain/bin/backspool-warm-up";
        Process warmUp =
                command().command("bash", "-c", script, launcher.toString()).start();
        assertThat(warmUp.waitFor()).as(err()).isZero();

        ProcessBuilder version = command()
                .command("bash", "plain/bin/backspool", "--version")
                .redirectOutput(dir.resolve("out").toFile());
        version.environment().put("JAVA_OPTS", "-Xlog:class+load:file=loaded");
        assertThat(version.start().waitFor()).isZero();
        assertThat(dir.resolve("loaded")).content().contains("io.backspool.cli.Main source: shared objects file");

        version.environment().put("JAVA_OPTS", "-XX:ObjectAlignmentInBytes=16");
        assertThat(version.start().waitFor()).isZero();
        assertThat(dir.resolve("out")).content().matches("backspool \\d\\S+\n");
        assertThat(err()).isEmpty();
    }

    @Test
    void aRepairThatSucceedsReportsNoError() throws Exception {
        try (ArchiveWriter writer = ArchiveWriter.open(dir.resolve("store"), Map.of())) {
            writer.append(order(0));
        }
        Files.delete(dir.resolve("store/orders-0/00000000000000000000.log"));

        assertThat(run("repair", "--store", "store", "--execute")).as(err()).isZero();
        assertThat(err()).contains("Repaired").doesNotContainIgnoringCase("error");
    }

    @Test
    void aClosedPipeEndsAReplayQuietly() throws Exception {
        try (ArchiveWriter writer = ArchiveWriter.open(dir.resolve("store"), Map.of())) {
            for (int offset = 0; offset < 50_000; offset++) {
                writer.append(order(offset));
            }
        }
        Process replay = command("replay", "--store", "store").start();
        try (BufferedReader lines = replay.inputReader(UTF_8)) {
            assertThat(lines.readLine()).contains("\"offset\":0,");
        }
        assertThat(replay.waitFor()).isZero();
        assertThat(err()).isEmpty();
    }

    @Test
    void aRecordNearTheLimitImportsAndReplaysInAGigabyteOfHeap() throws Exception {
        Path input = lineWithPayloadOf(170, ",\"payload_encoding\":\"base64\"");
        assertThat(run("import", "--store", "store", input.toString()))
                .as(err())
                .isZero();
        assertThat(run("replay", "--store", "store")).as(err()).isZero();
        assertThat(Files.mismatch(input, dir.resolve("out"))).isEqualTo(-1);
    }

    @ParameterizedTest
    @ValueSource(ints = {129, 200})
    void aLargerRecordIsRefused(int mebibytes) throws Exception {
        assertThat(run(
                        "import",
                        "--store",
                        "store",
                        lineWithPayloadOf(mebibytes, "").toString()))
                .as(err())
                .isEqualTo(2);
        assertThat(err()).contains("line 1:", "128 MiB").hasLineCount(1);
        assertThat(dir.resolve("store")).doesNotExist();
    }

    private Path lineWithPayloadOf(int mebibytes, String lastFields) throws IOException {
        Path file = dir.resolve("large.jsonl");
        byte[] block = "A".repeat(MIB).getBytes(UTF_8);
        try (OutputStream out = Files.newOutputStream(file)) {
            out.write(
                    "{\"topic\":\"t\",\"partition\":0,\"offset\":0,\"tstype\":\"create\",\"ts\":1,\"key\":null,\"payload\":\""
                            .getBytes(UTF_8));
            for (int i = 0; i < mebibytes; i++) {
                out.write(block);
            }
            out.write(("\"" + lastFields + "}\n").getBytes(UTF_8));
        }
        return file;
    }
}
