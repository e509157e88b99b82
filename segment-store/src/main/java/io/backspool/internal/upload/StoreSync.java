package io.backspool.internal.upload;

import static java.util.Objects.requireNonNullElse;

import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.config.TopicSettings;
import io.backspool.internal.config.UploadSettings;
import io.backspool.internal.io.BackgroundThreads;
import io.backspool.internal.io.IoTask;
import io.backspool.internal.log.BucketMemo;
import io.backspool.internal.log.LogReader;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.PolicyMark;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.segment.DamagedRange;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.BackspoolException;
import io.backspool.model.Progress;
import io.backspool.model.Removal;
import io.backspool.model.SyncSummary;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Uploads all that a bucket lacks of a store, once, for the {@code sync} command. */
public final class StoreSync {
    private static final int THREADS = 8;
    private static final long LOCK_RETRY_MILLIS = 100;

    private final StoreDirectory store;
    private final StoreSettings settings;
    private final Uploader.Purpose purpose;
    private final Uploader uploader;
    private volatile boolean failed;

    private record Totals(int partitions, long records, long bytes, List<String> problems, List<Removal> removals)
            implements SyncSummary {
        static Totals ofNothing(List<String> problems) {
            return new Totals(0, 0, 0, problems, List.of());
        }

        static Totals sum(List<Totals> parts) {
            return new Totals(
                    parts.stream().mapToInt(Totals::partitions).sum(),
                    parts.stream().mapToLong(Totals::records).sum(),
                    parts.stream().mapToLong(Totals::bytes).sum(),
                    parts.stream().flatMap(part -> part.problems.stream()).toList(),
                    parts.stream().flatMap(part -> part.removals.stream()).toList());
        }
    }

    private StoreSync(StoreDirectory store, StoreSettings settings, Uploader.Purpose purpose, Uploader uploader) {
        this.store = store;
        this.settings = settings;
        this.purpose = purpose;
        this.uploader = uploader;
    }

    /** Uploads each partition, with settings that give all of them a bucket. Progress is in partitions. */
    public static SyncSummary run(
            StoreDirectory store, StoreSettings settings, Uploader.Purpose purpose, Progress progress)
            throws IOException {
        try (Uploader uploader = new Uploader(store, InstantSource.system())) {
            return new StoreSync(store, settings, purpose, uploader).run(progress);
        }
    }

    private SyncSummary run(Progress progress) throws IOException {
        Executor threads = BackgroundThreads.pool("backspool-upload", THREADS);
        List<IoTask<Totals>> uploads = store.partitions().stream()
                .map(partition -> IoTask.fetch(threads, () -> upload(partition)))
                .toList();
        List<Totals> done = new ArrayList<>();
        progress.update(0, uploads.size());
        try {
            for (IoTask<Totals> upload : uploads) {
                done.add(upload.finish());
                progress.update(done.size(), uploads.size());
            }
        } finally {
            failed = true;
            uploads.forEach(IoTask::abandon);
        }
        return Totals.sum(done);
    }

    private Totals upload(TopicPartition partition) throws IOException {
        List<String> problems = new ArrayList<>();
        if (failed || !isFit(partition, problems)) {
            return Totals.ofNothing(problems);
        }
        TopicSettings own = settings.forTopic(partition.topic());
        UploadSettings upload =
                requireNonNullElse(own.upload(), settings.uploads().get(0).upload());
        Uploader.Job job = new Uploader.Job(partition, own, upload, purpose);
        try {
            Optional<UploadResult> result = uploader.run(job, () -> failed);
            while (result.isEmpty() && !failed) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(LOCK_RETRY_MILLIS));
                result = uploader.run(job, () -> failed);
            }
            if (result.isEmpty()) {
                return Totals.ofNothing(problems);
            }
            UploadResult done = result.get();
            problems.addAll(done.warnings());
            problems.addAll(done.setAside());
            return LocalGeneration.isSnapshots(partition)
                    ? new Totals(0, 0, done.bytes(), problems, List.of())
                    : new Totals(1, done.records(), done.bytes(), problems, done.removals());
        } catch (BackspoolException e) {
            uploader.checkBuckets();
            return Totals.ofNothing(List.of(String.valueOf(e.getMessage())));
        }
    }

    /** A bucket that had missed a tombstone, because compaction took it first, would bring its key back to life. */
    private boolean isFit(TopicPartition partition, List<String> problems) throws IOException {
        try (SegmentCache cache = new SegmentCache()) {
            for (GenerationDirectory directory : store.generations(partition)) {
                LogSnapshot log = new LogReader(directory, cache).snapshot();
                problems.addAll(log.manifestWarnings());
                if (log.isDeleted()) {
                    problems.add(DamagedRange.ofDeletion(directory).toString());
                } else if (PolicyMark.of(log.state()) == PolicyMark.COMPACTED
                        && BucketMemo.guardedBy(log.state()).isEmpty()) {
                    problems.add(partition + " is not uploaded: this store compacts it, and a bucket never rewrites"
                            + " records. Archive the topic without the compact policy, or copy it with `backspool"
                            + " checkpoint`.");
                    return false;
                }
            }
        }
        return true;
    }
}
