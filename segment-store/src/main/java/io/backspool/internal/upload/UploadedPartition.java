package io.backspool.internal.upload;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.config.UploadSettings;
import io.backspool.internal.log.PartitionWriter;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.remote.OpenBucket;
import io.backspool.model.BadInputException;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A task's view of the upload of one partition that it has open. The task's thread calls it, and any may read its lag. */
public final class UploadedPartition {
    private static final Logger LOG = LoggerFactory.getLogger(UploadedPartition.class);

    /** The first upload, unless it has failed. */
    final CompletableFuture<Optional<UploadResult>> joining = new CompletableFuture<>();

    private final BackgroundUploader uploader;
    private final TopicPartition name;
    private final UploadSettings upload;
    private final InstantSource clock;
    private boolean joined;
    private int uploadedGeneration;
    /** The last upload that read the catalog, and the last of any kind. */
    private volatile @Nullable UploadResult standing;

    private volatile @Nullable UploadResult latest;
    private volatile long currentMillis;

    UploadedPartition(BackgroundUploader uploader, TopicPartition name, UploadSettings upload, InstantSource clock) {
        this.uploader = uploader;
        this.name = name;
        this.upload = upload;
        this.clock = clock;
        currentMillis = clock.millis();
    }

    TopicPartition name() {
        return name;
    }

    UploadSettings upload() {
        return upload;
    }

    /** Whether the last upload to its bucket has failed. */
    public boolean isAway() {
        return uploader.isAway(upload.bucket());
    }

    /** The partition's bucket, for reading. */
    public OpenBucket bucket() throws IOException {
        return uploader.uploader().bucket(upload.bucket());
    }

    /**
     * Has the writer go on from the catalog, if its store is behind or disagrees. If the bucket is away, it goes on from
     * the store.
     *
     * @throws BadInputException if the bucket must not be used
     */
    public void join(PartitionWriter writer) throws IOException {
        UploadResult result = uploader.await(joining, writer.lastOffset() < 0).orElse(null);
        uploader.uploader().checkBuckets();
        joined = result != null
                && result.finished()
                && result.generation() == writer.generation()
                && result.endOffset() == writer.lastOffset() + 1;
        if (joined && requireNonNull(result).joinPoint().isPresent()) {
            JoinPoint point = result.joinPoint().get();
            point.applyTo(writer);
            long end = writer.lastOffset() + 1;
            UploadResult inStep = new UploadResult(
                    writer.generation(), end, end, true, true, 0, 0, List.of(), List.of(), Optional.empty());
            standing = inStep;
            latest = inStep;
            LOG.info(
                    "{} goes on from {}, after offset {} of generation {}",
                    name,
                    upload.bucket(),
                    writer.lastOffset(),
                    point.newest().number());
        }
        uploadedGeneration = writer.generation();
    }

    boolean hasSeenCatalog() {
        return standing != null;
    }

    void uploaded(UploadResult result, long startMillis) {
        latest = result;
        if (result.asked() && result.finished()) {
            standing = result;
        }
        if (result.safeBelow() >= result.endOffset()) {
            currentMillis = startMillis;
        }
    }

    /**
     * Does what is due: a new generation is uploaded at once, before another worker can give its number to another life.
     *
     * @throws BadInputException if the bucket must not be used
     */
    public void tick(int generation) {
        uploader.uploader().checkBuckets();
        if (generation != uploadedGeneration) {
            uploadedGeneration = generation;
            uploader.submit(name, upload, Uploader.Purpose.RECORDS);
        }
    }

    /**
     * Whether the partition should be opened again, to go on from the catalog. A store that is merely behind catches up by
     * itself, unless it had to start without the bucket, and may be far behind.
     */
    public boolean needsJoin(int generation, long lastOffset) {
        UploadResult result = standing;
        return result != null
                && result.generation() == generation
                && result.joinPoint()
                        .filter(point -> !point.behind()
                                || (!joined && lastOffset + 1 < point.newest().endOffset()))
                        .isPresent();
    }

    /** The last offset up to which the bucket has a generation, or -1. */
    public long uploadedOffset(long generation) {
        UploadResult result = latest;
        return result == null || result.generation() != generation ? -1 : result.safeBelow() - 1;
    }

    /** The time since the bucket last had all records, or 0 if it has them up to this one. */
    public long lagMillis(long generation, long lastOffset) {
        return uploadedOffset(generation) >= lastOffset ? 0 : Math.max(0, clock.millis() - currentMillis);
    }

    /** Says that the task has closed the partition. */
    public void close() {
        uploader.release(this);
    }
}
