package io.backspool.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.ArchiveWriter;
import io.backspool.cluster.S3Fault;
import io.backspool.cluster.S3Identity;
import io.backspool.cluster.S3Proxy;
import io.backspool.cluster.S3Server;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the zip's launcher against an S3 server, behind a proxy that refuses every write once the store is uploaded. */
@Timeout(300)
@DisabledOnOs(OS.WINDOWS)
class PackagedS3IT {
    private static final int PARTITIONS = 3;

    @TempDir
    static Path dir;

    private static Path launcher;
    private static S3Server server;
    private static S3Proxy proxy;
    private static String url;
    private static String expected;

    private record Result(int exitCode, String out, String err) {}

    @BeforeAll
    static void upload() throws Exception {
        launcher = PackagedCliIT.unpack(dir);
        server = S3Server.start(dir.resolve("server"));
        proxy = S3Proxy.start(server);
        url = server.createBucket("backups") + "/kafka";
        StringBuilder lines = new StringBuilder();
        try (ArchiveWriter writer = ArchiveWriter.open(dir.resolve("store"), Map.of())) {
            for (int i = 0; i < 3000; i++) {
                writer.append(ArchivedRecord.builder("orders", i % PARTITIONS)
                        .timestamp(i)
                        .value(("order " + i).getBytes(UTF_8))
                        .build());
                lines.append("order ").append(i).append('\n');
            }
        }
        expected = lines.toString();
        Result sync = run(S3Identity.WRITER, "sync", "--store", "store", url);
        assertThat(sync.exitCode).as(sync.err).isZero();
        assertThat(sync.err).startsWith("Uploaded 3,000 records").hasLineCount(1);
        proxy.readOnly(true);
        proxy.clearRequests();
    }

    @AfterEach
    void heal() {
        proxy.heal();
        proxy.clearRequests();
    }

    @AfterAll
    static void stop() throws IOException {
        try {
            proxy.close();
        } finally {
            server.close();
        }
    }

    /** Every run has {@code --debug}, and none may print a secret. */
    private static Result run(S3Identity identity, String... args) throws Exception {
        ProcessBuilder command = new ProcessBuilder("bash", launcher.toString())
                .directory(dir.toFile())
                .redirectOutput(dir.resolve("out").toFile())
                .redirectError(dir.resolve("err").toFile());
        command.command().addAll(List.of(args));
        command.command().add("--debug");
        command.environment().putAll(proxy.environment(identity));
        command.environment()
                .putAll(Map.of(
                        "JAVA_HOME",
                        System.getProperty("java.home"),
                        "JAVA_OPTS",
                        "-XX:TieredStopAtLevel=1",
                        "AWS_SESSION_TOKEN",
                        server.checksCredentials() ? "" : "made-up-token"));
        Result result = new Result(
                command.start().waitFor(), Files.readString(dir.resolve("out")), Files.readString(dir.resolve("err")));
        assertThat(result.out + result.err).doesNotContain(identity.secretKey(), "made-up-token", "Signature=");
        return result;
    }

    private static Result read(String... args) throws Exception {
        Result result = run(S3Identity.READER, args);
        assertThat(proxy.requests()).isNotEmpty().noneMatch(S3Proxy.Request::writes);
        return result;
    }

    private static Result replay() throws Exception {
        return read("replay", "--store", url, "-f", "%s\\n");
    }

    private static boolean isOfLog(S3Proxy.Request request, int partition) {
        return request.key().endsWith(".log") && request.key().contains("orders-" + partition);
    }

    @Test
    void aReplayTakesAFewRequestsForEachPartition() throws Exception {
        assertThat(replay()).isEqualTo(new Result(0, expected, "Replayed 3,000 records.\n"));
        assertThat(proxy.count("GET")).isLessThanOrEqualTo(3 * PARTITIONS);
    }

    @Test
    void verifyAndCheckpointNeedNoWrite() throws Exception {
        assertThat(read("verify", "--store", url).err).contains("3,000 records", "all is sound");
        assertThat(read("checkpoint", "--store", url, "copy").err).contains("copy holds 3,000 records");
    }

    @Test
    void throttlingACutDownloadAndAFlippedBitAreRetried() throws Exception {
        proxy.inject(S3Fault.SLOW_DOWN, 2, request -> request.method().equals("LIST"));
        proxy.inject(S3Fault.FLIP_DOWNLOAD, 1, request -> request.key().endsWith("/catalog"));
        proxy.inject(S3Fault.CUT_BODY, 1, request -> isOfLog(request, 0));
        proxy.inject(S3Fault.FLIP_DOWNLOAD, 1, request -> isOfLog(request, 1));

        assertThat(replay()).isEqualTo(new Result(0, expected, "Replayed 3,000 records.\n"));

        assertThat(proxy.count("LIST")).isGreaterThan(2);
        assertThat(proxy.requests()).filteredOn(request -> isOfLog(request, 0)).hasSizeGreaterThan(1);
        assertThat(proxy.requests()).filteredOn(request -> isOfLog(request, 1)).hasSizeGreaterThan(1);
    }

    @Test
    void aBitThatIsAlwaysFlippedIsDamage() throws Exception {
        proxy.inject(S3Fault.FLIP_DOWNLOAD, S3Proxy.ALWAYS, request -> isOfLog(request, 1));

        Result result = replay();

        assertThat(result.exitCode).isOne();
        assertThat(result.err).contains("Error: " + url + "/segments/orders-1", "is damaged");
        assertThat(expected).startsWith(result.out);
    }

    @ParameterizedTest
    @CsvSource({"WRONG_SECRET_KEY, AWS_SECRET_ACCESS_KEY", "EXPIRED_TOKEN, expired"})
    void refusedCredentialsAreAClearError(S3Fault fault, String cause) throws Exception {
        proxy.inject(fault, S3Proxy.ALWAYS);

        Result result = read("ls", "--store", url);

        assertThat(result.exitCode).isOne();
        assertThat(result.err.lines().findFirst().orElseThrow())
                .startsWith("Error: ")
                .contains(url, cause);
    }

    @Test
    void aWrongBucketIsAClearError() throws Exception {
        Result bucket = read("ls", "--store", "s3://no-such-bucket/kafka");

        assertThat(bucket.exitCode).isOne();
        assertThat(bucket.err.lines().findFirst().orElseThrow()).contains("has no bucket no-such-bucket");
    }

    @Test
    void anUploadWithReadOnlyCredentialsFails() throws Exception {
        Result result = run(S3Identity.READER, "sync", "--store", "store", url + "-other");

        assertThat(result.exitCode).as(result.err).isOne();
        assertThat(result.err).contains("access is denied", "s3:PutObject");
    }
}
