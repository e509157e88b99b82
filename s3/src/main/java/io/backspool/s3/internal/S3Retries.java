package io.backspool.s3.internal;

import static io.backspool.s3.internal.S3Failure.MANY_ATTEMPTS;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.apache.hc.client5.http.ConnectTimeoutException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.ApiCallAttemptTimeoutException;

/**
 * Repeats a request for as long as its failure may pass, and then says what to do about it.
 *
 * <p>The SDK's exceptions never become causes: they quote the server's answer, which may echo a token.
 */
final class S3Retries {
    private static final String CHECK_ENDPOINT = "check " + S3Settings.ENDPOINT + " or AWS_ENDPOINT_URL";

    /** What a request does, and the IAM actions that it needs. */
    enum Action {
        READ("read", "s3:GetObject and s3:ListBucket"),
        WRITE("write", "s3:PutObject and s3:GetObject"),
        LIST("list", "s3:ListBucket"),
        DELETE("delete from", "s3:DeleteObject");

        private final String verb;
        private final String permissions;

        Action(String verb, String permissions) {
            this.verb = verb;
            this.permissions = permissions;
        }
    }

    private final S3Location location;
    private final S3Connection connection;
    private final S3Timeouts timeouts;
    private volatile boolean closed;

    S3Retries(S3Location location, S3Connection connection, S3Timeouts timeouts) {
        this.location = location;
        this.connection = connection;
        this.timeouts = timeouts;
    }

    /** Ends the retries of requests that are under way. */
    void stop() {
        closed = true;
    }

    @SuppressWarnings("UnusedException")
    <T> T run(Action action, String key, Supplier<T> request) throws IOException {
        for (int attempt = 1; ; attempt++) {
            S3Failure failure;
            try {
                return request.get();
            } catch (RuntimeException e) {
                failure = closed ? new S3Failure("the connection is closed", 1) : explain(action, e);
            }
            String cannot = "Cannot " + action.verb + " " + location.url(key);
            if (attempt >= failure.attempts() && !Thread.currentThread().isInterrupted()) {
                throw new IOException(
                        cannot + (attempt > 1 ? " in " + attempt + " attempts: " : ": ") + failure.getMessage() + ".");
            }
            long pause = timeouts.firstPause().toNanos() << (attempt - 1);
            try {
                TimeUnit.NANOSECONDS.sleep(pause - ThreadLocalRandom.current().nextLong(pause / 2));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException(cannot + ": interrupted.");
            }
        }
    }

    private S3Failure explain(Action action, RuntimeException failure) {
        S3Failure own = cause(failure, S3Failure.class);
        if (own != null) {
            return own;
        }
        if (failure instanceof AwsServiceException refusal && refusal.awsErrorDetails() != null) {
            AwsErrorDetails details = refusal.awsErrorDetails();
            String region = details.sdkHttpResponse()
                    .firstMatchingHeader("x-amz-bucket-region")
                    .filter(name -> name.matches(S3Settings.REGION_PATTERN))
                    .orElse("the bucket's region");
            return refusal(action, refusal.statusCode(), details.errorCode(), details.errorMessage(), region);
        }
        return withoutAnswer(failure);
    }

    /** Explains the error of one key in a batch, which has no status of its own. */
    S3Failure refusalToDelete(@Nullable String code, @Nullable String message) {
        return refusal(Action.DELETE, 200, code, message, "");
    }

    private S3Failure refusal(
            Action action, int status, @Nullable String code, @Nullable String message, String region) {
        String server = connection.server();
        // An answer that is not S3's has only a status.
        String name = code != null && code.matches("[A-Za-z][A-Za-z0-9.]{1,47}") ? code : "HTTP " + status;
        // Some servers have no code of their own for this.
        boolean wrongDigest = status == 400 && message != null && message.contains("Content-MD5 does not match");
        return switch (wrongDigest ? "BadDigest" : name) {
            case "NoSuchBucket" ->
                new S3Failure(server + " has no bucket " + location.bucket() + "; create it, or correct the URL", 1);
            case "PermanentRedirect",
                    "HTTP 301",
                    "AuthorizationHeaderMalformed",
                    "IllegalLocationConstraintException" ->
                new S3Failure("the region is wrong; set " + S3Settings.REGION + " or AWS_REGION to " + region, 1);
            case "InvalidAccessKeyId" ->
                new S3Failure(server + " does not know the access key; check AWS_ACCESS_KEY_ID or the profile", 1);
            case "SignatureDoesNotMatch" ->
                new S3Failure(server + " refused the signature; check AWS_SECRET_ACCESS_KEY or the profile", 1);
            // The chain may have renewed them meanwhile.
            case "ExpiredToken", "TokenRefreshRequired", "InvalidToken" ->
                new S3Failure("the credentials have expired or their token is invalid; renew them", 2);
            case "RequestTimeTooSkewed" ->
                new S3Failure("this machine's clock is too far from that of " + server + "; set it right", 2);
            case "AccessDenied", "HTTP 403" ->
                new S3Failure(
                        "access is denied" + quote(message)
                                + "; check that the bucket exists, and grant these credentials " + action.permissions,
                        1);
            case "BadDigest", "InvalidDigest", "XAmzContentSHA256Mismatch", "IncompleteBody" ->
                new S3Failure(
                        "the data was corrupted on its way to " + server + "; check the network and any proxy",
                        MANY_ATTEMPTS);
            case "SlowDown", "HTTP 429", "TooManyRequests" ->
                new S3Failure(server + " is throttling requests; try again later, or send fewer", MANY_ATTEMPTS);
            case "InternalError",
                    "ServiceUnavailable",
                    "RequestTimeout",
                    "ConditionalRequestConflict",
                    "OperationAborted" ->
                new S3Failure(server + " answered " + name + "; try again later", MANY_ATTEMPTS);
            default -> {
                boolean passing = (status >= 500 && status != 501) || status == 408 || status == 409 || status == 429;
                String answer = server + " answered " + name + quote(message);
                yield passing
                        ? new S3Failure(answer + "; try again later", MANY_ATTEMPTS)
                        : new S3Failure(answer + "; check the URL and the settings remote.s3.*", 1);
            }
        };
    }

    private S3Failure withoutAnswer(RuntimeException failure) {
        String server = connection.server();
        String unreachable = server + " cannot be reached (%s); " + CHECK_ENDPOINT + ", the region and the network";
        if (cause(failure, UnknownHostException.class) != null) {
            return new S3Failure(unreachable.replace("%s", "unknown host"), 2);
        }
        if (cause(failure, ConnectTimeoutException.class) != null
                || cause(failure, NoRouteToHostException.class) != null) {
            return new S3Failure(unreachable.replace("%s", "no answer"), 2);
        }
        if (cause(failure, ConnectException.class) != null) {
            return new S3Failure(unreachable.replace("%s", "connection refused"), 5);
        }
        if (failure instanceof ApiCallAttemptTimeoutException || cause(failure, SocketTimeoutException.class) != null) {
            return new S3Failure(server + " has stalled; check that server and the network", 2);
        }
        if (cause(failure, CertificateException.class) != null
                || cause(failure, SSLPeerUnverifiedException.class) != null) {
            return new S3Failure(
                    "the certificate of " + server + " is not trusted for that name; " + CHECK_ENDPOINT
                            + ", or add its authority to Java's trust store",
                    1);
        }
        IOException broken = cause(failure, IOException.class);
        if (broken instanceof SSLException) {
            return new S3Failure(
                    "TLS with " + server + " failed" + quote(broken.getMessage()) + "; " + CHECK_ENDPOINT, 5);
        }
        if (broken != null) {
            return new S3Failure(
                    "the connection to " + server + " broke" + quote(broken.getMessage()) + "; check the network",
                    MANY_ATTEMPTS);
        }
        return new S3Failure(
                "the request to " + server + " failed" + quote(failure.getMessage()) + "; " + CHECK_ENDPOINT, 3);
    }

    /** For an answer that reports success, but lacks what S3 would have sent. */
    S3Failure notS3() {
        return new S3Failure(connection.server() + " does not answer as S3 does; " + CHECK_ENDPOINT, 1);
    }

    private String quote(@Nullable String text) {
        String safe = connection.credentials().redact(text);
        return safe.isEmpty() ? "" : " (" + safe + ")";
    }

    private static <T extends Throwable> @Nullable T cause(Throwable failure, Class<T> type) {
        for (Throwable next = failure; next != null; next = next.getCause()) {
            if (type.isInstance(next)) {
                return type.cast(next);
            }
        }
        return null;
    }
}
