package io.backspool.s3.internal;

import static io.backspool.cluster.S3Proxy.ALWAYS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchIOException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.backspool.cluster.S3Endpoint;
import io.backspool.cluster.S3Fault;
import io.backspool.cluster.S3Identity;
import io.backspool.cluster.S3Proxy;
import io.backspool.cluster.S3Server;
import io.backspool.spi.RemoteStorage;
import io.backspool.spi.RemoteStorage.Entry;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What the provider sends, and what it does when the server or the network fails. */
@ExtendWith(SharedServer.class)
class S3FaultsIT {
    private static final S3Timeouts NO_PAUSES =
            new S3Timeouts(S3Timeouts.DEFAULT.connect(), S3Timeouts.DEFAULT.silence(), Duration.ofNanos(1000));
    private static final S3Timeouts IMPATIENT =
            new S3Timeouts(NO_PAUSES.connect(), Duration.ofMillis(100), NO_PAUSES.firstPause());

    private final byte[] content = new byte[100_000];
    private final List<RemoteStorage> opened = new ArrayList<>();
    private S3Server server;
    private S3Proxy proxy;
    private S3Endpoint.Scope properties;
    private URI url;
    private Path file;
    private RemoteStorage storage;

    @BeforeEach
    void start(S3Server shared, @TempDir Path dir) throws IOException {
        server = shared;
        proxy = S3Proxy.start(server);
        properties = proxy.useInThisJvm();
        url = server.createBucket(UUID.randomUUID().toString()).resolve("/p");
        new Random(1).nextBytes(content);
        file = Files.write(dir.resolve("object"), content);
        storage = open(url, NO_PAUSES, Map.of());
        storage.put("object", file);
        proxy.clearRequests();
    }

    @AfterEach
    void stop() throws IOException {
        for (RemoteStorage each : opened) {
            each.close();
        }
        System.clearProperty("aws.sessionToken");
        properties.close();
        proxy.close();
    }

    private RemoteStorage open(URI location, S3Timeouts timeouts, Map<String, String> settings) {
        S3RemoteStorage fresh = new S3RemoteStorage(timeouts);
        opened.add(fresh);
        fresh.configure(new TestSettings(settings));
        fresh.open(location);
        return fresh;
    }

    private List<ThrowingCallable> everyCall() {
        return List.of(
                () -> storage.put("copy", file),
                () -> assertThat(storage.putIf("small", content, null)).isPresent(),
                () -> assertThat(storage.get("object").orElseThrow().bytes()).isEqualTo(ByteBuffer.wrap(content)),
                () -> assertRange(ByteBuffer.allocate(50_000), 10),
                () -> assertThat(storage.list("")).map(Entry::key).containsExactly("copy", "object", "small"),
                () -> storage.delete(List.of("copy", "small")));
    }

    private void assertRange(ByteBuffer target, int position) throws IOException {
        int from = Math.min(position, content.length);
        int length = Math.min(target.remaining(), content.length - from);
        storage.get("object", position, target);
        assertThat(target.flip()).isEqualTo(ByteBuffer.wrap(content, from, length));
    }

    @Test
    void theProxyPassesOnADeferredUploadOnlyOnceItIsAskedFor() throws IOException {
        proxy.deferUploads(true);
        storage.put("copy", file);
        RemoteStorage direct = open(
                url, NO_PAUSES, Map.of(S3Settings.ENDPOINT, server.endpoint().toString()));
        assertThat(storage.get("object")).isPresent();
        assertThat(direct.get("copy")).isEmpty();

        assertThat(storage.get("copy").orElseThrow().bytes()).isEqualTo(ByteBuffer.wrap(content));
        storage.put("other", file);
        assertThat(storage.list("")).map(Entry::key).containsExactly("copy", "object", "other");
    }

    @Test
    void eachCallIsOneRequest() throws Throwable {
        for (ThrowingCallable call : everyCall()) {
            call.call();
        }
        storage.get("absent");
        storage.delete(List.of());
        assertThat(proxy.requests())
                .map(Object::toString)
                .containsExactly(
                        "PUT p/copy",
                        "PUT p/small",
                        "GET p/object",
                        "GET p/object",
                        "LIST p/",
                        "DELETE ",
                        "GET p/absent");
        assertThat(proxy.requests())
                .filteredOn(S3Proxy.Request::writes)
                .allSatisfy(request -> assertThat(request.headers())
                        .containsKey("content-md5")
                        .doesNotContainKeys("expect", "content-encoding", "x-amz-trailer"));
    }

    @Test
    void sixteenConnectionsAreUsedAtOnceAndKept() throws Exception {
        int threads = 16;
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            // Each of these keeps its connection busy until all have arrived.
            proxy.inject(S3Fault.HOLD, threads);
            Callable<Boolean> read = () -> storage.get("object").isPresent();
            List<Future<Boolean>> reads = new ArrayList<>();
            for (int i = 0; i < threads; i++) {
                reads.add(pool.submit(read));
            }
            while (proxy.count("GET") < threads) {
                Thread.sleep(5);
            }
            proxy.heal();
            for (Future<Boolean> result : reads) {
                assertThat(result.get()).isTrue();
            }
            for (Future<Boolean> result : pool.invokeAll(Collections.nCopies(3 * threads, read))) {
                assertThat(result.get()).isTrue();
            }
        } finally {
            pool.shutdownNow();
        }
        assertThat(proxy.connections()).isEqualTo(threads);
    }

    @Test
    void encryptionIsAskedForAtEveryUpload() {
        proxy.readOnly(true);
        RemoteStorage encrypted =
                open(url, NO_PAUSES, Map.of(S3Settings.SSE, "aws:kms", S3Settings.KMS_KEY_ID, "alias/archive"));
        assertThatIOException().isThrownBy(() -> encrypted.put("a", file));
        assertThatIOException().isThrownBy(() -> encrypted.putIf("b", content, null));
        assertThat(proxy.requests())
                .hasSize(2)
                .allSatisfy(request -> assertThat(request.headers())
                        .containsEntry("x-amz-server-side-encryption", "aws:kms")
                        .containsEntry("x-amz-server-side-encryption-aws-kms-key-id", "alias/archive"));
    }

    @ParameterizedTest
    @EnumSource(names = {"SLOW_DOWN", "INTERNAL_ERROR", "CONFLICT"})
    void passingErrorIsRetried(S3Fault fault) throws Throwable {
        for (ThrowingCallable call : everyCall()) {
            proxy.inject(fault, 3);
            call.call();
        }
        assertThat(proxy.requests()).hasSize(6 * 4);
    }

    @ParameterizedTest
    @CsvSource({
        "SLOW_DOWN, 8, is throttling requests",
        "INTERNAL_ERROR, 8, try again later",
        "ACCESS_DENIED, 1, grant these credentials s3:",
        "UNKNOWN_ACCESS_KEY, 1, check AWS_ACCESS_KEY_ID",
        "WRONG_SECRET_KEY, 1, check AWS_SECRET_ACCESS_KEY",
        "EXPIRED_TOKEN, 2, renew them",
        "WRONG_REGION, 1, set remote.s3.region or AWS_REGION to eu-west-1",
        "INVALID_REQUEST, 1, answered InvalidRequest (Refused"
    })
    void lastingErrorSaysWhatToDoAndHoldsNoSecret(S3Fault fault, int attempts, String advice) {
        System.setProperty("aws.sessionToken", "short-token");
        proxy.inject(fault, ALWAYS);
        for (ThrowingCallable call : everyCall()) {
            proxy.clearRequests();
            IOException failure = catchIOException(call);
            String authorization = proxy.requests().get(attempts - 1).headers().get("authorization");
            assertThat(failure)
                    .hasMessageContainingAll(url + "/", advice)
                    .hasMessageNotContainingAny(
                            "short-token", S3Identity.WRITER.accessKey(), authorization.replaceFirst(".*=", ""))
                    .hasNoCause()
                    .hasNoSuppressedExceptions();
            assertThat(proxy.requests()).hasSize(attempts);
        }
    }

    @Test
    void missingBucketIsNamed() {
        storage = open(URI.create("s3://no-such-bucket"), NO_PAUSES, Map.of());
        for (ThrowingCallable call : everyCall()) {
            // SeaweedFS takes a write for an attempt to create the bucket, and denies that.
            assertThatIOException()
                    .isThrownBy(call)
                    .withMessageMatching(".*(has no bucket no-such-bucket; create it|check that the bucket exists).*");
        }
    }

    @Test
    void serverThatIsNotS3IsNotTakenForAnEmptyBucket() {
        proxy.inject(S3Fault.NOT_S3, ALWAYS);
        for (ThrowingCallable call : everyCall().subList(0, 5)) {
            assertThatIOException().isThrownBy(call).withMessageContaining("check remote.s3.endpoint");
        }
    }

    @Test
    void cutDownloadIsRetried() throws IOException {
        for (ByteBuffer target : List.of(ByteBuffer.allocate(200_000), ByteBuffer.allocateDirect(80_000))) {
            proxy.inject(S3Fault.CUT_BODY, 2);
            assertRange(target, 10);
        }
        proxy.inject(S3Fault.CUT_BODY, 2);
        assertThat(storage.get("object").orElseThrow().bytes()).isEqualTo(ByteBuffer.wrap(content));
        proxy.inject(S3Fault.CUT_BODY, 2);
        assertThat(storage.list("")).hasSize(1);
        assertThat(proxy.requests()).hasSize(4 * 3);
    }

    @Test
    void downloadThatIsAlwaysCutIsAnErrorAndNotAShortObject() {
        proxy.inject(S3Fault.CUT_BODY, ALWAYS);
        ByteBuffer target = ByteBuffer.allocate(200_000);
        assertThatIOException()
                .isThrownBy(() -> storage.get("object", 0, target))
                .withMessageContaining("broke");
        assertThat(target.position()).isZero();
        assertThatIOException().isThrownBy(() -> storage.get("object")).withMessageContaining("broke");
    }

    @Test
    void rangeIsTakenFromAServerThatIgnoresIt() throws IOException {
        proxy.inject(S3Fault.IGNORE_RANGE, ALWAYS);
        for (int position : List.of(0, 10, 99_990, 100_000, 200_000)) {
            assertRange(ByteBuffer.allocate(100), position);
        }
        assertThat(proxy.requests()).hasSize(5);
    }

    @Test
    void uploadWithAFlippedBitIsRefusedAndSentAgain() throws IOException {
        proxy.inject(S3Fault.FLIP_UPLOAD, 1);
        storage.put("copy", file);
        proxy.inject(S3Fault.FLIP_UPLOAD, 1);
        storage.putIf("small", content, null);
        assertThat(proxy.count("PUT")).isEqualTo(4);
        for (String key : List.of("copy", "small")) {
            assertThat(storage.get(key).orElseThrow().bytes()).isEqualTo(ByteBuffer.wrap(content));
        }

        proxy.inject(S3Fault.FLIP_UPLOAD, ALWAYS);
        assertThatIOException().isThrownBy(() -> storage.put("never", file)).withMessageContaining("corrupted");
        assertThat(storage.get("never")).isEmpty();
    }

    @Test
    void lostResponseIsRetriedAndAConditionalWriteMeetsItself() throws IOException {
        proxy.inject(S3Fault.LOST_RESPONSE, 1);
        storage.put("copy", file);
        proxy.inject(S3Fault.LOST_RESPONSE, 1);
        assertThat(storage.putIf("small", content, null)).isEmpty();
        proxy.inject(S3Fault.LOST_RESPONSE, 1);
        storage.delete(List.of("object"));
        assertThat(storage.list("")).map(Entry::key).containsExactly("copy", "small");
    }

    @Test
    void serverThatIgnoresConditionsShowsInTheResult() throws IOException {
        proxy.inject(S3Fault.IGNORE_CONDITIONS, ALWAYS);
        assertThat(storage.putIf("object", new byte[1], null)).isPresent();
        assertThat(storage.putIf("object", new byte[2], "stale")).isPresent();
    }

    @Test
    void errorForOneKeyOfADeleteIsRetriedOrReported() throws IOException {
        proxy.inject(S3Fault.DELETE_DENIED_FOR_A_KEY, 1);
        assertThatIOException()
                .isThrownBy(() -> storage.delete(List.of("object")))
                .withMessageContaining("s3:DeleteObject")
                .withMessageNotContaining(S3Identity.WRITER.accessKey());
        proxy.inject(S3Fault.DELETE_FAILED_FOR_A_KEY, 2);
        storage.delete(List.of("object"));
        assertThat(storage.list("")).isEmpty();
    }

    @Test
    void unreachableServerIsAnErrorUntilItIsBack() throws Throwable {
        proxy.down();
        for (ThrowingCallable call : everyCall()) {
            assertThatIOException()
                    .isThrownBy(call)
                    .withMessageContaining(proxy.endpoint() + " cannot be reached (connection refused)");
        }
        proxy.up();
        for (ThrowingCallable call : everyCall()) {
            call.call();
        }
    }

    @Test
    void stalledServerIsAnError() {
        storage = open(url, IMPATIENT, Map.of());
        proxy.inject(S3Fault.STALL, ALWAYS);
        assertThatIOException().isThrownBy(() -> storage.get("object")).withMessageContaining("has stalled");
        assertThatIOException().isThrownBy(() -> storage.put("copy", file)).withMessageContaining("has stalled");
    }

    @Test
    void interruptEndsACallAndStaysSet() throws IOException {
        proxy.inject(S3Fault.SLOW_DOWN, ALWAYS);
        Thread.currentThread().interrupt();
        try {
            assertThatThrownBy(() -> storage.get("object")).isInstanceOf(InterruptedIOException.class);
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
        proxy.heal();
        assertThat(storage.get("object")).isPresent();
    }

    @Test
    void callAfterCloseIsAnError() throws IOException {
        storage.close();
        assertThatIOException().isThrownBy(() -> storage.get("object")).withMessageContaining("is closed");
    }

    @Test
    void realServerRefusesWrongAndReadOnlyCredentials() throws IOException {
        assumeTrue(server.checksCredentials(), "This server checks no credentials");
        S3Endpoint.Scope reader = proxy.useInThisJvm(S3Identity.READER);
        assertThat(storage.list("")).hasSize(1);
        assertThat(storage.get("object")).isPresent();
        assertThat(storage.get("absent")).isEmpty();
        assertThatIOException().isThrownBy(() -> storage.put("a", file)).withMessageContaining("s3:PutObject");
        assertThatIOException()
                .isThrownBy(() -> storage.delete(List.of("object")))
                .withMessageContaining("s3:DeleteObject");

        System.setProperty("aws.secretAccessKey", "wrong-secret");
        assertThatIOException().isThrownBy(() -> storage.list("")).withMessageContaining("AWS_SECRET_ACCESS_KEY");
        System.setProperty("aws.accessKeyId", "UNKNOWNKEY");
        assertThatIOException().isThrownBy(() -> storage.list("")).withMessageContaining("AWS_ACCESS_KEY_ID");
        reader.close();
    }
}
