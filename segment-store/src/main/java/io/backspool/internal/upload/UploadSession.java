package io.backspool.internal.upload;

import io.backspool.internal.config.TopicSettings;
import io.backspool.internal.config.UploadSettings;
import io.backspool.internal.log.BucketMemo;
import io.backspool.internal.log.SegmentCopier;
import io.backspool.internal.log.UploadState;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentCache;
import java.io.Closeable;
import java.io.IOException;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** What the steps of one partition's upload share, and what they have done. One thread uses it, once. */
final class UploadSession implements Closeable {
    private final Uploader.Job job;
    private final UploadDirectory directory;
    private final SegmentCopier copier;
    private final ReadContext bucketContext;
    private final InstantSource clock;
    private final BooleanSupplier outOfTime;
    private final Set<String> warnings = new LinkedHashSet<>();
    private final Map<LogLocation, Long> tornOffsets = new HashMap<>();
    private long records;
    private long bytes;

    UploadSession(
            Uploader.Job job,
            UploadDirectory directory,
            SegmentCopier copier,
            SegmentCache cache,
            InstantSource clock,
            BooleanSupplier outOfTime) {
        this.job = job;
        this.directory = directory;
        this.copier = copier;
        this.clock = clock;
        this.outOfTime = outOfTime;
        bucketContext = new ReadContext(cache, warning -> {}, false);
    }

    TopicSettings settings() {
        return job.settings();
    }

    UploadSettings upload() {
        return job.upload();
    }

    boolean holdsSnapshots() {
        return LocalGeneration.isSnapshots(job.partition());
    }

    InstantSource clock() {
        return clock;
    }

    /** Whether other partitions should have their turn. */
    boolean isOutOfTime() {
        return outOfTime.getAsBoolean();
    }

    /** For reading the bucket. It fails at damage, so that no copy drops records. */
    ReadContext bucketContext() {
        return bucketContext;
    }

    SegmentCopier copier() {
        return copier;
    }

    /** Starts the copier on an object that is made of some segments, and returns where it is staged. */
    GenerationDirectory startCopy(int generation, List<Segment> sources) throws IOException {
        GenerationDirectory staging = directory.staging(generation);
        TopicSettings settings = settings()
                .withIndexFormatOf(
                        sources.stream().map(segment -> segment.indexes().format()));
        copier.start(staging, settings.forObjects(), false);
        return staging;
    }

    /** Saves a generation's state. A store that is read-only goes without. */
    void save(LocalGeneration local, UploadState state) {
        try {
            state.write(local.directory(), upload().bucket().url());
        } catch (IOException e) {
            if (BucketMemo.guardedBy(local.log().state()).isPresent()) {
                warn("How far " + local.directory() + " is uploaded cannot be saved, so none of it is deleted: " + e);
            }
        }
    }

    /** Starts the upload again, with an earlier end, if a cursor over the store has stopped at a torn write. */
    void checkWhole(ReadContext localContext) throws StaleViewException {
        Map<LogLocation, Long> torn = localContext.takeTornWrites();
        if (!torn.isEmpty()) {
            tornOffsets.putAll(torn);
            throw new StaleViewException("The end of " + job.partition() + " keeps changing under its upload.");
        }
    }

    long tornOffset(LogLocation log) {
        return tornOffsets.getOrDefault(log, Long.MAX_VALUE);
    }

    void warn(String message) {
        warnings.add(message);
    }

    List<String> warnings() {
        return List.copyOf(warnings);
    }

    void count(long addedRecords, long sentBytes) {
        records += addedRecords;
        bytes += sentBytes;
    }

    long records() {
        return records;
    }

    long bytes() {
        return bytes;
    }

    @Override
    public void close() {
        bucketContext.close();
    }
}
