package io.backspool.internal.upload;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.backspool.internal.io.Disk;
import io.backspool.internal.io.DiskFile;
import io.backspool.internal.io.SmallFiles;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.log.UploadState;
import io.backspool.internal.remote.Catalog;
import io.backspool.internal.remote.CatalogFormat;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.SegmentFileNames;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A partition's directory under a store's {@code uploads/}, while one uploader has its lock. Objects are staged there,
 * or in {@code java.io.tmpdir} if the store is full or read-only. The lock only saves work: uploads may race.
 */
final class UploadDirectory implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(UploadDirectory.class);
    /** Room for an object that ends in a record of the largest size, and for its indexes. */
    private static final long STAGING_BYTES = 256 << 20;

    private final StoreDirectory store;
    private final TopicPartition partition;
    private final Disk disk;
    private final Path path;
    private @Nullable Closeable lock;
    private @Nullable Path temporary;

    private UploadDirectory(StoreDirectory store, TopicPartition partition) {
        this.store = store;
        this.partition = partition;
        disk = store.disk();
        path = store.path().resolve("uploads").resolve(partition.toString());
    }

    /** Takes the lock, unless another uploader has it. */
    static Optional<UploadDirectory> lock(StoreDirectory store, TopicPartition partition) {
        UploadDirectory directory = new UploadDirectory(store, partition);
        try {
            if (!store.disk().isDirectory(directory.path)) {
                store.disk().createDirectory(requireNonNull(directory.path.getParent()));
                store.disk().createDirectory(directory.path);
            }
            directory.lock =
                    store.disk().tryLock(directory.path.resolve("lock")).orElse(null);
            return Optional.of(directory).filter(locked -> locked.lock != null);
        } catch (IOException e) {
            LOG.debug("{} cannot be locked", directory.path, e);
            return Optional.of(directory);
        }
    }

    /** A directory with no segment's file in it. */
    GenerationDirectory staging(int generation) throws IOException {
        Path staging = temporary;
        if (staging == null) {
            long free = lock == null ? 0 : disk.freeBytes(path);
            boolean fits = lock != null
                    && (free >= STAGING_BYTES || free >= disk.freeBytes(Path.of(System.getProperty("java.io.tmpdir"))));
            temporary = fits ? null : SmallFiles.createTemporaryDirectory("backspool-upload-");
            staging = requireNonNullElse(temporary, path);
        }
        clear(staging);
        return new GenerationDirectory(
                disk, store.path(), staging, partition.topic(), partition.partition(), generation);
    }

    private void clear(Path directory) throws IOException {
        for (SegmentFileNames.Parsed file : SegmentFileNames.parseAll(disk.list(directory))) {
            disk.delete(directory.resolve(file.name()));
        }
    }

    /** The catalog as it was last seen, by which a quiet partition's maintenance is planned with no request. */
    Optional<Catalog> savedCatalog(String url) throws IOException {
        return CatalogFormat.decode(SmallFiles.read(disk, catalog(url), Integer.MAX_VALUE), catalog(url));
    }

    void save(String url, Catalog catalog) {
        try {
            disk.delete(catalog(url));
            try (DiskFile file = disk.create(catalog(url))) {
                file.writeAll(ByteBuffer.wrap(CatalogFormat.encode(catalog)), 0);
            }
        } catch (IOException e) {
            LOG.debug("{} cannot be saved, so the next retention check asks the bucket", catalog(url), e);
        }
    }

    private Path catalog(String url) {
        return path.resolve("catalog-" + UploadState.tag(url));
    }

    @Override
    public void close() throws IOException {
        try (Closeable held = lock) {
            if (temporary != null) {
                clear(temporary);
                disk.delete(temporary);
            }
            if (held != null) {
                clear(path);
            }
        }
    }
}
