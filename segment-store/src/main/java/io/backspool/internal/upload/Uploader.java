package io.backspool.internal.upload;

import io.backspool.internal.config.BucketAddress;
import io.backspool.internal.config.TopicSettings;
import io.backspool.internal.config.UploadSettings;
import io.backspool.internal.io.Closeables;
import io.backspool.internal.io.IoTask;
import io.backspool.internal.log.SegmentCopier;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.remote.OpenBucket;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.BadInputException;
import java.io.Closeable;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Uploads a store's partitions to their buckets, on its callers' threads, and owns what they share. Thread-safe. */
public final class Uploader implements Closeable {
    /** For comparing and merging. */
    private static final long CACHE_BYTES =
            Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 32);

    private final StoreDirectory store;
    private final InstantSource clock;
    private final SegmentCache cache = new SegmentCache();
    private final Map<BucketAddress, Destination> destinations = new HashMap<>();
    private final Deque<SegmentCopier> copiers = new ArrayDeque<>();
    private volatile boolean closed;

    /** Why a partition is uploaded. */
    public enum Purpose {
        /** A task is about to take it up, and needs to know where the catalog stands. */
        JOIN,
        /** It may have new records. */
        RECORDS,
        /** The same, and the bucket's retention may be due. */
        RETENTION,
        /** A user wants all that can be done, short of expiring records. */
        SYNC;

        boolean asksAlways() {
            return this == JOIN || this == SYNC;
        }

        boolean cleans() {
            return this != JOIN;
        }

        boolean appliesRetention() {
            return this == RETENTION;
        }
    }

    /** One partition's upload to one bucket. The snapshots go to every bucket, so the two settings may be of two topics. */
    public record Job(TopicPartition partition, TopicSettings settings, UploadSettings upload, Purpose purpose) {}

    /** A bucket, and what its check has found. */
    private static final class Destination {
        private final OpenBucket bucket;
        private volatile @Nullable BadInputException refusal;
        private volatile @Nullable IoTask<?> check;

        Destination(OpenBucket bucket) {
            this.bucket = bucket;
        }

        /** Threads that come during a check share its outcome, and do not each wait for a timeout in turn. */
        void check() throws IOException {
            IoTask<?> shared = started();
            try {
                shared.finish();
            } catch (BadInputException e) {
                refusal = e;
                throw e;
            } catch (IOException | RuntimeException e) {
                check = null;
                throw e;
            }
        }

        private synchronized IoTask<?> started() {
            IoTask<?> shared = check;
            if (shared == null) {
                shared = IoTask.start(unstarted -> {}, () -> BucketCheck.run(bucket));
                check = shared;
            }
            return shared;
        }
    }

    /** An uploader that has opened no bucket yet. */
    public Uploader(StoreDirectory store, InstantSource clock) {
        this.store = store;
        this.clock = clock;
    }

    /**
     * Uploads a partition, unless another uploader of the store is doing so.
     *
     * @param outOfTime is asked after each object
     * @throws BadInputException if the bucket must not be used
     */
    public Optional<UploadResult> run(Job job, BooleanSupplier outOfTime) throws IOException {
        Destination destination = destination(job.upload().bucket());
        UploadDirectory directory = UploadDirectory.lock(store, job.partition()).orElse(null);
        if (directory == null) {
            return Optional.empty();
        }
        SegmentCopier copier = takeCopier();
        try (directory;
                UploadSession session = new UploadSession(
                        job, directory, copier, cache, clock, () -> closed || outOfTime.getAsBoolean())) {
            return Optional.of(
                    new PartitionUpload(store, job, destination.bucket, directory, session).run(destination::check));
        } finally {
            giveBack(copier);
        }
    }

    /** A bucket, for reading. It closes with this uploader. */
    public OpenBucket bucket(BucketAddress address) throws IOException {
        return destination(address).bucket;
    }

    private synchronized Destination destination(BucketAddress address) throws IOException {
        if (closed) {
            throw new IOException("The uploader of " + store.path() + " is closed.");
        }
        Destination destination = destinations.get(address);
        if (destination == null) {
            destination = new Destination(new OpenBucket(address, CACHE_BYTES));
            destinations.put(address, destination);
        }
        return destination;
    }

    /** Throws a {@link BadInputException} if a bucket has proved unfit. */
    public synchronized void checkBuckets() {
        for (Destination destination : destinations.values()) {
            BadInputException refusal = destination.refusal;
            if (refusal != null) {
                throw refusal;
            }
        }
    }

    private synchronized SegmentCopier takeCopier() {
        return copiers.isEmpty() ? new SegmentCopier(store.disk()) : copiers.pop();
    }

    private synchronized void giveBack(SegmentCopier copier) throws IOException {
        copier.abandon();
        if (closed) {
            copier.close();
        } else {
            copiers.push(copier);
        }
    }

    /** Closes the buckets. An upload that is under way fails, which leaves at most orphans. */
    @Override
    public void close() throws IOException {
        List<Closeable> all = new ArrayList<>(List.of(cache));
        synchronized (this) {
            closed = true;
            all.addAll(copiers);
            copiers.clear();
            destinations.values().forEach(destination -> all.add(destination.bucket));
        }
        Closeables.closeAll(all);
    }
}
