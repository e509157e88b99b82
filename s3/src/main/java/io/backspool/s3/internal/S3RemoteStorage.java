package io.backspool.s3.internal;

import static java.util.Objects.requireNonNull;

import io.backspool.spi.RemoteStorage;
import io.backspool.spi.Settings;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The {@code s3} remote storage, for Amazon S3 and servers that speak its protocol.
 *
 * <p>Every command creates this class, so it names no class of the SDK, which loads at the first request.
 */
public final class S3RemoteStorage implements RemoteStorage {
    private final S3Timeouts timeouts;
    private @Nullable S3Settings settings;
    private @Nullable S3Location location;
    private @Nullable S3Bucket bucket;
    private boolean closed;

    public S3RemoteStorage() {
        this(S3Timeouts.DEFAULT);
    }

    S3RemoteStorage(S3Timeouts timeouts) {
        this.timeouts = timeouts;
    }

    @Override
    public String name() {
        return "s3";
    }

    @Override
    public Set<String> settingNames() {
        return S3Settings.NAMES;
    }

    @Override
    public synchronized void configure(Settings values) {
        settings = S3Settings.parse(values);
    }

    @Override
    public synchronized void open(URI url) {
        location = S3Location.parse(url);
    }

    @Override
    public void put(String key, Path file) throws IOException {
        call(objects -> objects.put(key, file));
    }

    @Override
    public Optional<String> putIf(String key, byte[] bytes, @Nullable String version) throws IOException {
        return call(objects -> objects.putIf(key, bytes, version));
    }

    @Override
    public Optional<Versioned> get(String key) throws IOException {
        return call(objects -> objects.get(key));
    }

    @Override
    public void get(String key, long position, ByteBuffer target) throws IOException {
        int length = call(objects -> objects.get(key, position, target));
        target.position(target.position() + length);
    }

    @Override
    public List<Entry> list(String prefix) throws IOException {
        return call(objects -> objects.list(prefix));
    }

    @Override
    public void delete(List<String> keys) throws IOException {
        for (int from = 0; from < keys.size(); from += S3Bucket.MAX_DELETES) {
            List<String> batch = keys.subList(from, Math.min(keys.size(), from + S3Bucket.MAX_DELETES));
            call(objects -> objects.delete(batch));
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (bucket != null) {
            bucket.close();
            bucket = null;
        }
    }

    private interface Call<T> {
        T on(S3Bucket objects) throws IOException;
    }

    /**
     * The SDK finds interceptors, its STS module and XML parsers through the context class loader, at any request. In
     * a worker that may be another plugin's, with another SDK or none.
     */
    private <T> T call(Call<T> call) throws IOException {
        Thread thread = Thread.currentThread();
        ClassLoader callers = thread.getContextClassLoader();
        thread.setContextClassLoader(S3RemoteStorage.class.getClassLoader());
        try {
            return call.on(bucket());
        } finally {
            thread.setContextClassLoader(callers);
        }
    }

    private synchronized S3Bucket bucket() throws IOException {
        if (closed) {
            throw new IOException("The connection to " + location + " is closed.");
        }
        if (bucket == null) {
            bucket = new S3Bucket(
                    requireNonNull(location, "open has not been called"),
                    requireNonNull(settings, "configure has not been called"),
                    timeouts);
        }
        return bucket;
    }
}
