package io.backspool.internal.upload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.internal.io.Closeables;
import io.backspool.internal.log.StoreMarker;
import io.backspool.internal.remote.OpenBucket;
import io.backspool.model.BadInputException;
import io.backspool.spi.RemoteStorage;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Proves, before the first upload, that a bucket can tell racing uploaders apart. Nothing else keeps them in order. */
final class BucketCheck {
    private static final int ATTEMPTS = 3;

    private final OpenBucket bucket;
    private final String key = "checks/" + UUID.randomUUID();

    private BucketCheck(OpenBucket bucket) {
        this.bucket = bucket;
    }

    /**
     * Writes, replaces and deletes one small object.
     *
     * @throws BadInputException if the bucket must not be used
     */
    static void run(OpenBucket bucket) throws IOException {
        if (bucket.storage().get(StoreMarker.NAME).isPresent()) {
            throw new BadInputException(
                    bucket.url() + " holds a store's own files. A bucket needs a directory or prefix to itself.");
        }
        BucketCheck check = new BucketCheck(bucket);
        String first = check.accepts("first", null);
        try {
            check.rejects("a write that was to create an object replaced one", null);
            check.accepts("second", first);
            check.rejects("a write that named an outdated version succeeded", first);
        } catch (IOException | RuntimeException e) {
            Closeables.closeAfter(e, check::delete);
            throw e;
        }
        check.delete();
    }

    private String accepts(String text, @Nullable String version) throws IOException {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            Optional<String> written = bucket.storage().putIf(key, text.getBytes(UTF_8), version);
            if (written.isEmpty()) {
                // A retry may have met its own success.
                written = bucket.storage()
                        .get(key)
                        .filter(found -> found.bytes().equals(UTF_8.encode(text)))
                        .map(RemoteStorage.Versioned::version);
            }
            if (written.isPresent()) {
                return written.get();
            }
        }
        throw refusal("it rejected a write whose condition held");
    }

    private void rejects(String otherwise, @Nullable String version) throws IOException {
        if (bucket.storage().putIf(key, otherwise.getBytes(UTF_8), version).isPresent()) {
            throw refusal(otherwise);
        }
    }

    private void delete() throws IOException {
        bucket.storage().delete(List.of(key));
    }

    private BadInputException refusal(String finding) {
        return new BadInputException(bucket.url() + " does not enforce conditional writes: " + finding + ". Two workers"
                + " could then overwrite each other's uploads. Use a server that supports If-Match and If-None-Match.");
    }
}
