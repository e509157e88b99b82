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
import io.backspool.model.SyncSummary;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Uploads all that a bucket lacks of a store, once, for the {@code sync} command. It expires no record. */
public final class StoreSync {
    private static final int THREADS = 8;
    private static final long LOCK_RETRY_MILLIS = 100;

    private final StoreDirectory store;
    private final StoreSettings settings;
    private final Uploader uploader;
    private volatile boolean failed;

    private record Totals(int partitions, long records, long bytes, List<String> problems) implements SyncSummary {}

    private StoreSync(StoreDirectory store, StoreSettings settings, Uploader uploader) {
        this.store = store;
        this.settings = settings;
        this.uploader = uploader;
    }

    /** Uploads each partition, with settings that give all of them a bucket. Progress is in partitions. */
    public static SyncSummary run(StoreDirectory store, StoreSettings settings, InstantSource clock, Progress progress)
            throws IOException {
        try (Uploader uploader = new Uploader(store, clock)) {
            return new StoreSync(store, settings, uploader).run(progress);
        }
    }

    private SyncSummary run(Progress progress) throws IOException {
        Executor threads = BackgroundThreads.pool("backspool-upload", THREADS);
        List<IoTask<Totals>> uploads = store.partitions().stream()
                .map(partition -> IoTask.fetch(threads, () -> upload(partition)))
                .toList();
        Totals all = new Totals(0, 0, 0, new ArrayList<>());
        int done = 0;
        progress.update(done, uploads.size());
        try {
            for (IoTask<Totals> upload : uploads) {
                Totals one = upload.finish();
                all.problems.addAll(one.problems);
                all = new Totals(
                        all.partitions + one.partitions,
                        all.records + one.records,
                        all.bytes + one.bytes,
                        all.problems);
                progress.update(++done, uploads.size());
            }
        } finally {
            failed = true;
            uploads.forEach(IoTask::abandon);
        }
        return all;
    }

    private Totals upload(TopicPartition partition) throws IOException {
        List<String> problems = new ArrayList<>();
        if (failed || !isFit(partition, problems)) {
            return new Totals(0, 0, 0, problems);
        }
        TopicSettings own = settings.forTopic(partition.topic());
        UploadSettings upload =
                requireNonNullElse(own.upload(), settings.uploads().get(0).upload());
        Uploader.Job job = new Uploader.Job(partition, own, upload, Uploader.Purpose.SYNC);
        try {
            Optional<UploadResult> result = uploader.run(job, () -> failed);
            while (result.isEmpty() && !failed) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(LOCK_RETRY_MILLIS));
                result = uploader.run(job, () -> failed);
            }
            result.ifPresent(done -> problems.addAll(done.warnings()));
            result.ifPresent(done -> problems.addAll(done.setAside()));
            return LocalGeneration.isSnapshots(partition)
                    ? new Totals(0, 0, result.map(UploadResult::bytes).orElse(0L), problems)
                    : new Totals(
                            1,
                            result.map(UploadResult::records).orElse(0L),
                            result.map(UploadResult::bytes).orElse(0L),
                            problems);
        } catch (BackspoolException e) {
            uploader.checkBuckets();
            return new Totals(0, 0, 0, List.of(String.valueOf(e.getMessage())));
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
                    problems.add(partition + " is not uploaded: " + store.path()
                            + " compacts it, and a bucket never rewrites"
                            + " records. Archive the topic without the compact policy, or copy it with `backspool"
                            + " checkpoint`.");
                    return false;
                }
            }
        }
        return true;
    }
}
