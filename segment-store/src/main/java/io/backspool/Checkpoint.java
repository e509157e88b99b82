package io.backspool;

import io.backspool.internal.config.BucketPath;
import io.backspool.internal.io.Disk;
import io.backspool.internal.io.LocalPathCheck;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.tools.StoreCopier;
import io.backspool.model.BadInputException;
import io.backspool.model.CheckpointSummary;
import io.backspool.model.Progress;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Makes a copy of a store that is itself a store, while a writer and its cleaner go on. It takes no lock.
 *
 * <p>Each partition of the copy is what a replay would have read at one moment during the call. Sealed segments are
 * hard links where the file system allows; no writer changes such a file, so the two stores are independent. Only the
 * batches that the writer has yet to sync are checked.
 *
 * <p>The store may be the {@link Bucket#path} of a bucket. All of its batches are then downloaded and checked.
 */
public final class Checkpoint {
    private Checkpoint() {}

    /**
     * Copies a store, durably. After a failure, the destination is not a store and should be deleted.
     *
     * @param destination an empty or missing directory outside the store
     * @throws BadInputException if there is no store, or the destination will not do; nothing is written then
     */
    public static CheckpointSummary create(Path store, Path destination) throws IOException {
        return create(store, destination, Progress.NONE);
    }

    /** As {@link #create(Path, Path)}, with progress in partitions. */
    public static CheckpointSummary create(Path store, Path destination, Progress progress) throws IOException {
        if (store instanceof BucketPath bucket) {
            return StoreCopier.make(Disk.local(), bucket.address(), LocalPathCheck.check(destination), progress);
        }
        return StoreCopier.make(StoreDirectory.open(Disk.local(), store), LocalPathCheck.check(destination), progress);
    }
}
