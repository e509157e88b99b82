package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.ArchiveWriter;
import io.backspool.model.ArchivedRecord;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads the gateway with kcat, and so with librdkafka, which most clients outside the JVM are built on. */
@EnabledIf("isInstalled")
class KcatIT {
    private static final int RECORDS = 3000;
    private static final long START = Run.NOW.toEpochMilli();

    @TempDir
    Path dir;

    static boolean isInstalled() {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .anyMatch(directory -> Files.isExecutable(Path.of(directory, "kcat")));
    }

    private Path store(String codec) throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(dir.resolve("store"), Map.of("compression.type", codec))) {
            for (int i = 0; i < RECORDS; i++) {
                writer.append(ArchivedRecord.builder("orders", 0)
                        .timestamp(START + i)
                        .value(value(i).getBytes(UTF_8))
                        .build());
            }
        }
        return dir.resolve("store");
    }

    private static String value(int offset) {
        return "the order at offset " + offset;
    }

    private static List<String> values(int from, int to) {
        return IntStream.range(from, to).mapToObj(KcatIT::value).toList();
    }

    /** Runs the command that {@code serve} has printed, with more options. */
    private Run pasted(Serving serving, String options, String password) throws Exception {
        String printed = serving.err()
                .lines()
                .filter(line -> line.startsWith("  kcat"))
                .findFirst()
                .orElseThrow();
        return shell("PASSWORD=" + password + "; exec" + printed + " -X fetch.wait.max.ms=10 " + options);
    }

    private Run shell(String line) throws Exception {
        Process process = new ProcessBuilder("sh", "-c", line)
                .directory(dir.toFile())
                .redirectOutput(dir.resolve("out").toFile())
                .redirectError(dir.resolve("err").toFile())
                .start();
        try {
            assertThat(process.waitFor(1, TimeUnit.MINUTES)).as(line).isTrue();
            return new Run(
                    process.exitValue(), Files.readString(dir.resolve("out")), Files.readString(dir.resolve("err")));
        } finally {
            process.destroyForcibly();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "gzip", "snappy", "lz4", "zstd"})
    void readsAWindowToItsEndInEveryCodec(String codec) throws Exception {
        Instant from = Instant.ofEpochMilli(START + 100);
        try (Serving serving = new Serving(store(codec), "--from", from, "--to", from.plusSeconds(2))) {
            Run run = pasted(serving, "-e -X check.crcs=true", "").succeeded();

            assertThat(run.out().lines().toList()).isEqualTo(values(100, 2100));
            assertThat(run.err()).isEqualTo("% Reached end of topic orders [0] at offset 2100: exiting\n");
        }
    }

    @Test
    void readsQuietlyFromLocalhost() throws Exception {
        try (Serving serving = new Serving(store("zstd"))) {
            String server = serving.server().replace("127.0.0.1", "localhost");
            Run run = shell("exec kcat -C -b " + server + " -t orders -c " + RECORDS)
                    .succeeded();

            assertThat(run.out().lines().toList()).isEqualTo(values(0, RECORDS));
            assertThat(run.err() + serving.err())
                    .doesNotContainIgnoringCase("error")
                    .doesNotContain("Warning", "FAIL");
        }
    }

    @Test
    void aGroupStartsAtTheStartAndGoesOnFromItsCommit() throws Exception {
        try (Serving serving = new Serving(store("zstd"))) {
            String member = "exec kcat -b " + serving.server() + " -X fetch.wait.max.ms=10 -e -G billing orders";

            assertThat(shell(member).succeeded().out().lines().toList()).isEqualTo(values(0, RECORDS));
            assertThat(shell(member).succeeded().out()).isEmpty();
        }
    }

    @Test
    void damageEndsItWithAnErrorAfterTheValidRecords() throws Exception {
        Path log = store("none").resolve("orders-0/00000000000000000000.log");
        byte[] bytes = Files.readAllBytes(log);
        bytes[bytes.length / 2] ^= 1;
        Files.write(log, bytes);
        try (Serving serving = new Serving(dir.resolve("store"))) {
            Run run = pasted(serving, "-e", "");

            List<String> lines = run.out().lines().toList();
            assertThat(run.exitCode()).as(run.err()).isOne();
            assertThat(run.err()).contains("Invalid message");
            assertThat(lines).hasSizeBetween(1, RECORDS / 2).isEqualTo(values(0, lines.size()));
            assertThat(serving.err()).containsOnlyOnce("Warning:").contains(log.toString());
        }
    }

    @Test
    void aProducerIsRefused() throws Exception {
        try (Serving serving = new Serving(store("zstd"))) {
            for (boolean idempotent : List.of(false, true)) {
                Run run = shell(
                        "echo x | kcat -P -b " + serving.server() + " -t orders -X enable.idempotence=" + idempotent);

                assertThat(run.exitCode()).isOne();
                assertThat(run.err()).contains("Policy violation");
            }
        }
    }

    @Test
    void logsInOverTls() throws Exception {
        Path password = Files.writeString(dir.resolve("password"), "\uFEFFcorrect-horse\r\n");
        try (Serving serving = new Serving(
                store("zstd"),
                "--tls-cert",
                SelfSigned.create(dir).writeTo(dir.resolve("server.pem")),
                "--sasl-user",
                "reader",
                "--sasl-password-file",
                password)) {
            assertThat(pasted(serving, "-e", "correct-horse")
                            .succeeded()
                            .out()
                            .lines()
                            .toList())
                    .isEqualTo(values(0, RECORDS));

            Run wrong = pasted(serving, "-e -m 2", "wrong-horse");
            assertThat(wrong.exitCode()).isOne();
            assertThat(wrong.out()).isEmpty();
            assertThat(wrong.err()).containsIgnoringCase("authentication");
            assertThat(serving.err()).doesNotContain("horse");
        }
    }
}
