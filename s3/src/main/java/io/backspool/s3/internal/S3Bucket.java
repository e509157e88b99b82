package io.backspool.s3.internal;

import io.backspool.s3.internal.S3Retries.Action;
import io.backspool.spi.RemoteStorage.Entry;
import io.backspool.spi.RemoteStorage.Versioned;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.DeleteObjectsRequest;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Error;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;
import software.amazon.awssdk.utils.FunctionalUtils;
import software.amazon.awssdk.utils.Md5Utils;

/** The requests of {@link S3RemoteStorage}: one for each call, or for each thousand keys. */
final class S3Bucket implements AutoCloseable {
    static final int MAX_DELETES = 1000;

    private static final Pattern CONTENT_RANGE = Pattern.compile("bytes (\\d{1,18})-\\d+/(\\d{1,18})");
    private static final int COPY_BYTES = 64 << 10;
    // A guess, for the timeout, since the length of a whole object or a listing is not known beforehand.
    private static final long SMALL_BYTES = 16 << 20;
    private static final String BINARY = "application/octet-stream";

    private final S3Location location;
    private final S3Settings settings;
    private final S3Timeouts timeouts;
    private final S3Connection connection;
    private final S3Client client;
    private final S3Retries retries;

    S3Bucket(S3Location location, S3Settings settings, S3Timeouts timeouts) throws IOException {
        this.location = location;
        this.settings = settings;
        this.timeouts = timeouts;
        connection = S3Connection.open(location, settings, timeouts);
        client = connection.client();
        retries = new S3Retries(location, connection, timeouts);
    }

    /** Returns the version. */
    String put(String key, Path file) throws IOException {
        String md5;
        try (InputStream content = open(file)) {
            md5 = Md5Utils.md5AsBase64(content);
        }
        long length = Files.size(file);
        PutObjectRequest request = putRequest(key, md5, length).build();
        RequestBody body = RequestBody.fromContentProvider(
                ContentStreamProvider.fromInputStreamSupplier(FunctionalUtils.safeSupplier(() -> open(file))),
                length,
                BINARY);
        return retries.run(
                Action.WRITE, key, () -> version(client.putObject(request, body).eTag()));
    }

    /** The SDK reads a few KiB at a time, to sign and again to send. */
    private static InputStream open(Path file) throws IOException {
        return new BufferedInputStream(Files.newInputStream(file), COPY_BYTES);
    }

    Optional<String> putIf(String key, byte[] bytes, @Nullable String version) throws IOException {
        PutObjectRequest request = putRequest(key, Md5Utils.md5AsBase64(bytes), bytes.length)
                .ifMatch(version)
                .ifNoneMatch(version == null ? "*" : null)
                .build();
        RequestBody body = RequestBody.fromContentProvider(() -> new ByteArrayInputStream(bytes), bytes.length, BINARY);
        return retries.run(Action.WRITE, key, () -> {
            try {
                return Optional.of(version(client.putObject(request, body).eTag()));
            } catch (S3Exception e) {
                // A 409 leaves the condition undecided, so that is retried.
                if (e.statusCode() == 412 || (version != null && isMissing(e))) {
                    return Optional.empty();
                }
                throw e;
            }
        });
    }

    private PutObjectRequest.Builder putRequest(String key, String md5, long length) {
        return PutObjectRequest.builder()
                .bucket(location.bucket())
                .key(location.prefix() + key)
                .contentType(BINARY)
                .contentMD5(md5)
                .serverSideEncryption(settings.encryption())
                .ssekmsKeyId(settings.kmsKeyId())
                .overrideConfiguration(timeout(length));
    }

    Optional<Versioned> get(String key) throws IOException {
        GetObjectRequest request = getRequest(key, SMALL_BYTES).build();
        return retries.run(Action.READ, key, () -> {
            try {
                return Optional.of(client.getObject(request, (response, body) -> {
                    checkObject(response);
                    return new Versioned(ByteBuffer.wrap(body.readAllBytes()), version(response.eTag()));
                }));
            } catch (S3Exception e) {
                if (isMissing(e)) {
                    return Optional.empty();
                }
                throw e;
            }
        });
    }

    /** Returns the number of bytes read, and leaves the buffer's position alone. */
    int get(String key, long position, ByteBuffer target) throws IOException {
        GetObjectRequest request = getRequest(key, target.remaining())
                .range("bytes=" + position + "-" + (position + Math.max(1, target.remaining()) - 1))
                .build();
        OptionalInt length = retries.run(Action.READ, key, () -> {
            try {
                return OptionalInt.of(
                        client.getObject(request, (response, body) -> read(response, body, position, target.slice())));
            } catch (S3Exception e) {
                if (e.statusCode() == 416) {
                    return OptionalInt.of(0);
                }
                if (isMissing(e)) {
                    return OptionalInt.empty();
                }
                throw e;
            }
        });
        return length.orElseThrow(() -> new NoSuchFileException(location.url(key)));
    }

    private int read(GetObjectResponse response, AbortableInputStream body, long position, ByteBuffer target)
            throws IOException {
        checkObject(response);
        // Without Content-Range, the server has ignored Range and sends the whole object.
        long start = 0;
        long size = response.contentLength() == null ? -1 : response.contentLength();
        if (response.contentRange() != null) {
            Matcher range = CONTENT_RANGE.matcher(response.contentRange());
            if (!range.matches() || Long.parseLong(range.group(1)) > position) {
                throw retries.notS3();
            }
            start = Long.parseLong(range.group(1));
            size = Long.parseLong(range.group(2));
        }
        if (size < 0) {
            throw retries.notS3();
        }
        int length = (int) Math.max(0, Math.min(target.remaining(), size - position));
        if (length > 0) {
            body.skipNBytes(position - start);
            fill(target.limit(length), body);
        }
        // Closing would download the rest.
        if (body.read() >= 0) {
            body.abort();
        }
        return length;
    }

    private static void fill(ByteBuffer target, InputStream body) throws IOException {
        boolean inPlace = target.hasArray();
        byte[] array = inPlace ? target.array() : new byte[Math.min(COPY_BYTES, target.remaining())];
        while (target.hasRemaining()) {
            int offset = inPlace ? target.arrayOffset() + target.position() : 0;
            int length = body.read(array, offset, Math.min(target.remaining(), array.length));
            if (length < 0) {
                throw new EOFException("the download ended early");
            }
            if (inPlace) {
                target.position(target.position() + length);
            } else {
                target.put(array, 0, length);
            }
        }
    }

    /** The HTTP client notices a cut body only if it has a length or comes in chunks. */
    private void checkObject(GetObjectResponse response) {
        boolean chunked = response.sdkHttpResponse()
                .firstMatchingHeader("Transfer-Encoding")
                .isPresent();
        if (response.eTag() == null || (response.contentLength() == null && !chunked)) {
            throw retries.notS3();
        }
    }

    private GetObjectRequest.Builder getRequest(String key, long length) {
        return GetObjectRequest.builder()
                .bucket(location.bucket())
                .key(location.prefix() + key)
                .overrideConfiguration(timeout(length));
    }

    List<Entry> list(String prefix) throws IOException {
        List<Entry> entries = new ArrayList<>();
        String token = null;
        do {
            ListObjectsV2Request request = ListObjectsV2Request.builder()
                    .bucket(location.bucket())
                    .prefix(location.prefix() + prefix)
                    .continuationToken(token)
                    .overrideConfiguration(timeout(0))
                    .build();
            ListObjectsV2Response page = retries.run(Action.LIST, prefix, () -> listPage(request));
            for (S3Object object : page.contents()) {
                // Consoles make empty objects with such names, to show as folders.
                if (!object.key().endsWith("/")) {
                    String key = object.key().substring(location.prefix().length());
                    entries.add(new Entry(key, object.size(), object.eTag()));
                }
            }
            token = page.isTruncated() ? page.nextContinuationToken() : null;
        } while (token != null);
        return entries;
    }

    /** The SDK takes any XML for an empty listing, and a listing that is silently short could lose data. */
    private ListObjectsV2Response listPage(ListObjectsV2Request request) {
        ListObjectsV2Response page = client.listObjectsV2(request);
        String next = page.nextContinuationToken();
        if (page.isTruncated() == null
                || (page.isTruncated() && (next == null || next.equals(request.continuationToken())))
                || !page.contents().stream().allMatch(object -> isComplete(object, request.prefix()))) {
            throw retries.notS3();
        }
        return page;
    }

    private static boolean isComplete(S3Object object, String prefix) {
        return object.key() != null
                && object.key().startsWith(prefix)
                && (object.key().endsWith("/") || (object.size() != null && object.eTag() != null));
    }

    /** Takes up to {@link #MAX_DELETES} keys, and returns their number. */
    int delete(List<String> keys) throws IOException {
        List<ObjectIdentifier> objects = keys.stream()
                .map(key ->
                        ObjectIdentifier.builder().key(location.prefix() + key).build())
                .toList();
        DeleteObjectsRequest request = DeleteObjectsRequest.builder()
                .bucket(location.bucket())
                .delete(delete -> delete.objects(objects).quiet(true))
                .overrideConfiguration(timeout(0))
                .build();
        return retries.run(Action.DELETE, "", () -> {
            for (S3Error error : client.deleteObjects(request).errors()) {
                if (!"NoSuchKey".equals(error.code())) {
                    throw retries.refusalToDelete(error.code(), error.message());
                }
            }
            return keys.size();
        });
    }

    /** A 404 without this code comes from a missing bucket, or from a server that is not S3. */
    private static boolean isMissing(S3Exception failure) {
        return failure.awsErrorDetails() != null
                && "NoSuchKey".equals(failure.awsErrorDetails().errorCode());
    }

    /** The ETag without its quotes, which some versions of Ceph do not take in {@code If-Match}. */
    private String version(@Nullable String etag) {
        if (etag == null) {
            throw retries.notS3();
        }
        return etag.replace("\"", "");
    }

    private AwsRequestOverrideConfiguration timeout(long bytes) {
        return AwsRequestOverrideConfiguration.builder()
                .apiCallAttemptTimeout(timeouts.attempt(bytes))
                .build();
    }

    @Override
    public void close() {
        retries.stop();
        connection.close();
    }
}
