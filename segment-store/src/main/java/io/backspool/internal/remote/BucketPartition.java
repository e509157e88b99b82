package io.backspool.internal.remote;

import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.ManifestState;
import io.backspool.internal.log.TopicPartition;
import io.backspool.spi.RemoteStorage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One partition of a bucket: it reads and replaces the catalog, and remembers the latest that it has seen. Thread-safe. */
public final class BucketPartition {
    /** A download may have been corrupted on its way. */
    private static final int READ_ATTEMPTS = 3;

    private final OpenBucket bucket;
    private final TopicPartition name;
    private volatile Version latest = new Version(null, null);

    /**
     * The catalog at one moment.
     *
     * @param catalog null if there is none, or it is corrupt
     * @param tag null if there is none
     */
    public record Version(
            @Nullable Catalog catalog, @Nullable String tag) {}

    /** A partition whose catalog has not been read yet. */
    public BucketPartition(OpenBucket bucket, TopicPartition name) {
        this.bucket = bucket;
        this.name = name;
    }

    /** The bucket. */
    public OpenBucket bucket() {
        return bucket;
    }

    /** The partition. */
    public TopicPartition name() {
        return name;
    }

    /** The catalog's name in messages. */
    public Path catalogPath() {
        return bucket.path().resolve(BucketKeys.catalog(name));
    }

    /** The version that was last read or written. */
    public Version latest() {
        return latest;
    }

    /** Fetches the catalog. */
    public synchronized Version read() throws IOException {
        Version found = new Version(null, null);
        for (int attempt = 0; attempt < READ_ATTEMPTS && found.catalog == null; attempt++) {
            RemoteStorage.Versioned object =
                    bucket.storage().get(BucketKeys.catalog(name)).orElse(null);
            if (object == null) {
                found = new Version(null, null);
                break;
            }
            byte[] bytes = new byte[object.bytes().remaining()];
            object.bytes().get(bytes);
            found = new Version(CatalogFormat.decode(bytes, catalogPath()).orElse(null), object.version());
        }
        latest = found;
        return found;
    }

    /** Replaces one version of the catalog, and returns the new one, unless another writer has come first. */
    public synchronized Optional<Version> replace(Version base, Catalog changed) throws IOException {
        long commitId = UUID.randomUUID().getMostSignificantBits();
        Catalog next =
                new Catalog(changed.id(), commitId, changed.sweptMillis(), changed.generations(), changed.retired());
        byte[] bytes = CatalogFormat.encode(next);
        if (CatalogFormat.decode(bytes, catalogPath()).isEmpty()) {
            throw new IllegalStateException(
                    "The next version of " + catalogPath() + " could not be read, and is not written.");
        }
        Optional<String> tag = bucket.storage().putIf(BucketKeys.catalog(name), bytes, base.tag);
        if (tag.isPresent()) {
            latest = new Version(next, tag.get());
            return Optional.of(latest);
        }
        return Optional.of(read()).filter(found -> found.catalog != null && found.catalog.commitId() == commitId);
    }

    /** One generation for a reader. It may be one that the catalog is yet to get, if its objects are there. */
    public LogSnapshot log(Catalog catalog, CatalogGeneration generation) {
        return log(catalog, generation, List.of());
    }

    BucketSnapshot log(Catalog catalog, CatalogGeneration generation, List<String> warnings) {
        String prefix = BucketKeys.generation(name, catalog.id(), generation.number());
        BucketLog source = new BucketLog(
                this, new BucketLocation(bucket.path(), name, generation.number(), prefix, ""), generation);
        return new BucketSnapshot(
                source,
                catalog.stateOf(generation),
                warnings,
                () -> again(catalog.id(), generation.number(), warnings));
    }

    private LogSnapshot again(long catalogId, int number, List<String> warnings) throws IOException {
        Catalog catalog = latest.catalog;
        if (catalog == null
                || catalog.id() != catalogId
                || catalog.generation(number).isEmpty()) {
            throw new IOException(catalogPath() + " was deleted, damaged or replaced during this read.");
        }
        return log(catalog, catalog.generation(number).orElseThrow(), warnings);
    }

    /** What stands for a partition whose catalog is missing or corrupt. A reader reports it as damage. */
    LogSnapshot lost(Version version) {
        String why = "its catalog " + catalogPath() + (version.tag == null ? " was deleted" : " is corrupt");
        BucketLocation location = new BucketLocation(bucket.path(), name, 0, BucketKeys.catalog(name), why);
        return new BucketSnapshot(
                new BucketLog(this, location, CatalogGeneration.empty(0)),
                ManifestState.DELETED,
                List.of(),
                () -> lost(version));
    }
}
