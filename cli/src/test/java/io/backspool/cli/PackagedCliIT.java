package io.backspool.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.backspool.ArchiveWriter;
import io.backspool.model.ArchivedRecord;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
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
    static void install() throws IOException {
        launcher = unpack(installed);
    }

    /** Unpacks the zip, and returns its launcher. */
    static Path unpack(Path installed) throws IOException {
        List<Path> launchers = new ArrayList<>();
        try (FileSystem zip = FileSystems.newFileSystem(Path.of(System.getProperty("cli.zip")));
                Stream<Path> entries = Files.walk(zip.getPath(""))) {
            for (Path entry : entries.toList()) {
                Path copy = Files.copy(entry, installed.resolve("my tools").resolve(entry.toString()));
                if (entry.endsWith("bin/backspool")) {
                    launchers.add(copy);
                }
            }
        }
        return launchers.get(0);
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
                        "-Xmx1g -XX:TieredStopAtLevel=1 -Dfile.encoding=US-ASCII"));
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

        version.environment().put("JAVA_OPTS", "-XX:+PrintSharedArchiveAndExit");
        assertThat(version.start().waitFor()).isZero();
        assertThat(err().contains("gateway.internal.fetch.PendingFetch"))
                .as("the archive has what a fetch loads")
                .isTrue();

        version.environment().put("JAVA_OPTS", "-XX:ObjectAlignmentInBytes=16");
        assertThat(version.start().waitFor()).isZero();
        assertThat(dir.resolve("out")).content().matches("backspool \\d\\S+\n");
        assertThat(err()).isEmpty();
    }

    @Test
    void onlyServingWithoutTlsLeavesOutTheOptimizingCompiler() throws Exception {
        assertThat(jvmFlags("serve")).contains("-XX:TieredStopAtLevel=1");
        assertThat(jvmFlags("serve", "--tls-cert=cert.pem")).doesNotContain("TieredStopAtLevel");
        assertThat(jvmFlags("replay", "-t", "serve")).doesNotContain("TieredStopAtLevel");
    }

    private String jvmFlags(String... args) throws Exception {
        ProcessBuilder command = command(args);
        command.environment().put("JAVA_OPTS", "-XX:+PrintCommandLineFlags --dry-run");
        assertThat(command.start().waitFor()).isZero();
        assertThat(err()).contains("-XX:+PrintCommandLineFlags");
        return err();
    }

    @Test
    @Tag("alone")
    void servesTwoHundredConsumersInAQuarterGigabyteOfHeap() throws Exception {
        int records = Boolean.getBoolean("backspool.full") ? 20_000 : 2_500;
        Random random = new Random(1);
        try (ArchiveWriter writer = ArchiveWriter.open(dir.resolve("store"), Map.of())) {
            for (int i = 0; i < 2 * records; i++) {
                byte[] value = new byte[1000];
                random.nextBytes(value);
                ByteBuffer.wrap(value).putInt(i);
                writer.append(
                        ArchivedRecord.builder("orders", i % 2).value(value).build());
            }
        }
        Process serve = serve("-Xmx256m");
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            String server = awaitAddress(serve);
            CyclicBarrier together = new CyclicBarrier(200);
            Callable<Integer> consumer = () -> readInOrder(server, together, 2 * records);
            for (Future<Integer> read : threads.invokeAll(Collections.nCopies(200, consumer))) {
                assertThat(read.get()).isEqualTo(2 * records);
            }
            assertThat(err()).doesNotContain("Warning", "Error");
        } finally {
            threads.shutdownNow();
            serve.destroyForcibly();
        }
    }

    /** Returns how many records had the value of their offset. All consumers are connected before any fetches. */
    private static int readInOrder(String server, CyclicBarrier together, int records) throws Exception {
        Map<String, Object> settings =
                Map.of("bootstrap.servers", server, "auto.offset.reset", "earliest", "fetch.max.wait.ms", 100);
        try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(consumer.partitionsFor("orders").stream()
                    .map(partition -> new TopicPartition("orders", partition.partition()))
                    .toList());
            together.await();
            int right = 0;
            int[] next = new int[2];
            while (next[0] + next[1] < records) {
                for (var record : consumer.poll(Duration.ofSeconds(1))) {
                    int expected = 2 * next[record.partition()]++ + record.partition();
                    right += ByteBuffer.wrap(record.value()).getInt() == expected ? 1 : 0;
                }
            }
            together.await();
            return right;
        }
    }

    @Test
    void filteringConsumersShareTheHeapAndGetAnErrorOnlyAtABatchThatCannotFit() throws Exception {
        try (ArchiveWriter writer = ArchiveWriter.open(dir.resolve("store"), Map.of())) {
            for (int mebibytes : List.of(0, 12, 0, 40)) {
                writer.append(ArchivedRecord.builder("orders", 0)
                        .timestamp(mebibytes)
                        .key(new byte[] {(byte) (mebibytes == 0 ? 'a' : 'b')})
                        .value(new byte[mebibytes << 20])
                        .build());
            }
        }
        Process serve = serve("-Xmx64m -XX:ActiveProcessorCount=8", "--key", "a", "--from", "1970-01-01T00:00Z");
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            String server = awaitAddress(serve);
            Callable<List<Long>> consumer = () -> offsetsBeforeAnError(server);
            for (Future<List<Long>> read : threads.invokeAll(Collections.nCopies(8, consumer))) {
                assertThat(read.get()).containsExactly(0L, 2L);
            }
            assertThat(err()).contains("Memory ran out for the batch at offset 3 of orders-0");
        } finally {
            threads.shutdownNow();
            serve.destroyForcibly();
        }
    }

    private static List<Long> offsetsBeforeAnError(String server) {
        Map<String, Object> settings = Map.of("bootstrap.servers", server, "auto.offset.reset", "earliest");
        List<Long> offsets = new ArrayList<>();
        try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(List.of(new TopicPartition("orders", 0)));
            assertThatThrownBy(() -> {
                        for (int poll = 0; poll < 60; poll++) {
                            consumer.poll(Duration.ofSeconds(1)).forEach(record -> offsets.add(record.offset()));
                        }
                    })
                    .hasMessageContaining("error code " + Errors.MESSAGE_TOO_LARGE.code());
        }
        return offsets;
    }

    @Test
    void aSignalStopsServingAndRemovesTheTemporaryStore() throws Exception {
        try (ArchiveWriter writer = ArchiveWriter.open(dir.resolve("store"), Map.of())) {
            writer.append(order(0));
        }
        Path temporary = Files.createDirectory(dir.resolve("tmp"));
        Process serve = serve("-Djava.io.tmpdir=tmp", "--max-messages", "1");
        try {
            awaitAddress(serve);
            assertThat(temporary).isDirectoryContaining("glob:**/backspool-serve-*");

            serve.destroy();

            assertThat(serve.waitFor()).isEqualTo(143);
            assertThat(err()).endsWith("Stopped.\n").doesNotContainIgnoringCase("warning");
            assertThat(temporary).isDirectoryNotContaining("glob:**/backspool-serve-*");
        } finally {
            serve.destroyForcibly();
        }
    }

    private Process serve(String jvmOption, String... options) throws IOException {
        ProcessBuilder serve = command("serve", "--store", "store", "--listen", "127.0.0.1:0");
        serve.command().addAll(List.of(options));
        serve.environment().put("JAVA_OPTS", jvmOption);
        return serve.start();
    }

    private String awaitAddress(Process serve) throws IOException {
        await().atMost(Duration.ofMinutes(1)).until(() -> err().contains("read-only") || !serve.isAlive());
        assertThat(serve.isAlive()).as(err()).isTrue();
        return err().replaceFirst("(?s).* at (\\S+), read-only.*", "$1");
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
