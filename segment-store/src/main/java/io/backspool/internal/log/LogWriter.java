package io.backspool.internal.log;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.config.ProviderException;
import io.backspool.internal.config.TopicSettings;
import io.backspool.internal.io.Closeables;
import io.backspool.internal.io.IoRunnable;
import io.backspool.internal.record.BatchStats;
import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.segment.CorruptIndexException;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.IndexBuilder;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentWriter;
import io.backspool.model.Note;
import io.backspool.spi.BatchInfo;
import io.backspool.spi.IndexFormat;
import io.backspool.spi.RollPolicy;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Writes one generation of a partition: appends batches, rolls, syncs, and commits changes to sealed segments. It is
 * thread-safe, so that maintenance can run beside the appends. After an I/O failure it is closed, and the next one
 * recovers.
 */
public final class LogWriter implements Closeable {
    /** Readers scan what has not been published, so this bounds their work. */
    private static final int PUBLISH_BYTES = 4 << 20;

    /** After a flush the log may stay as it is for long, so less is left for readers to scan. */
    private static final int PUBLISH_AT_FLUSH_BYTES = 1 << 20;

    private static final int WRITE_BACK_BYTES = 1 << 20;

    private final WriterResources resources;
    private final GenerationDirectory directory;
    private final TopicSettings settings;
    private final IndexFormat format;
    private final boolean indexesKeys;
    private final List<RollPolicy> rollPolicies;
    private final ManifestWriter manifest;
    private final BackgroundSyncs syncs;

    private @Nullable SegmentWriter active;
    private int unpublishedBytes;
    private long unsyncedBytes;
    private boolean hasNewFiles;

    /** The next recovery point, once its last record has been looked up. */
    private RecoveryPoint point;

    private boolean dirty;
    private @Nullable ProviderException indexFailure;
    private @Nullable ProviderException rollFailure;
    private boolean closed;
    private @Nullable Throwable closedBy;

    /** Recovers a directory whose lock the caller holds. */
    LogWriter(WriterResources resources, GenerationDirectory directory, TopicSettings settings) throws IOException {
        this.resources = resources;
        this.directory = directory;
        this.settings = settings;
        format = settings.newIndexFormat();
        indexesKeys = IndexBuilder.indexesKeys(format);
        rollPolicies = settings.newRollPolicies();
        syncs = new BackgroundSyncs(resources.background());
        manifest = new LogRecovery(resources.files(), directory, format)
                .run(resources.clock().millis());
        point = manifest.state().point();
        guarded(this::resume);
    }

    private void resume() throws IOException {
        Segment segment = manifest.state().active().orElse(null);
        if (segment == null) {
            return;
        }
        try {
            if (hasFinalNames(segment)) {
                active = SegmentWriter.resume(resources.files(), directory, segment, format);
                return;
            }
        } catch (CorruptBatchException | CorruptIndexException e) {
            LogRecovery.warnOfDamage(directory, segment, String.valueOf(e.getMessage()));
        }
        manifest.commit(manifest.state().advancedBy(List.of(segment.asSealed())));
    }

    /** Appends batches that lie one after another in a buffer, with one write for each segment that they go to. */
    synchronized void write(ByteBuffer bytes, List<BatchStats> batches) throws IOException {
        guarded(() -> {
            if (indexesKeys) {
                BatchStats.readMissingKeys(bytes, batches);
            }
            long now = resources.clock().millis();
            int end = 0;
            for (int i = 0; i < batches.size(); i++) {
                BatchStats batch = batches.get(i);
                if (active != null && mustRoll(active, batch, now)) {
                    active.write(bytes.limit(end));
                    roll();
                }
                SegmentWriter segment = active == null ? createSegment(batch.baseOffset(), now) : active;
                segment.index(batch, now);
                end += (int) batch.sizeBytes();
                unpublishedBytes += (int) batch.sizeBytes();
                unsyncedBytes += batch.sizeBytes();
                dirty = true;
            }
            requireNonNull(active).write(bytes.limit(end));
            if (unpublishedBytes >= PUBLISH_BYTES) {
                publish();
            }
        });
        checkProviders();
    }

    /** Whether {@link #write} is faster for batches that come with their keys. */
    boolean indexesKeys() {
        return indexesKeys;
    }

    private boolean mustRoll(SegmentWriter segment, BatchStats next, long now) {
        return !segment.canTake(next, settings.segmentIndexBytes())
                || isRollDue(segment, next.at(segment.sizeBytes()), now);
    }

    /** A policy that fails counts as saying no, until {@link #checkProviders} reports it. */
    private boolean isRollDue(SegmentWriter segment, BatchInfo next, long now) {
        for (int i = 0; i < rollPolicies.size(); i++) {
            try {
                if (rollPolicies.get(i).shouldRoll(segment, next, now)) {
                    return true;
                }
            } catch (Throwable e) {
                rollFailure =
                        new ProviderException("roll.policy", rollPolicies.get(i).name(), e);
            }
        }
        return false;
    }

    private SegmentWriter createSegment(long baseOffset, long now) throws IOException {
        if (baseOffset != manifest.nextBase()) {
            // Readers and recovery could not guess this name.
            commit(state -> ArchivingHistory.notingStart(state, baseOffset).withNextBase(baseOffset));
        }
        hasNewFiles = true;
        active = SegmentWriter.create(resources.files(), directory, Segment.empty(baseOffset, now), format);
        return active;
    }

    private void roll() throws IOException {
        SegmentWriter segment = active;
        if (segment != null) {
            advancePoint();
            manifest.publish(segment.seal());
            indexFailure = indexFailure == null ? segment.failure() : indexFailure;
            unpublishedBytes = 0;
            dirty = true;
            active = null;
            syncs.add(segment);
        }
    }

    private void publish() throws IOException {
        if (active != null && unpublishedBytes > 0) {
            manifest.publish(active.flush());
            unpublishedBytes = 0;
        }
    }

    /** Reads the last record back, which spares the append path from hashing any. */
    private void advancePoint() throws IOException {
        if (active != null && active.lastOffset() > point.lastOffset()) {
            point = point.at(active.lastOffset(), active.lastRecord());
        }
    }

    /** A failed provider stops the writer, but only once all that it was given is safe. */
    private void checkProviders() throws IOException {
        ProviderException failure = active != null && active.failure() != null ? active.failure() : indexFailure;
        failure = failure == null ? rollFailure : failure;
        if (failure != null) {
            close();
            closedBy = failure;
            throw failure;
        }
    }

    /** Rolls an idle segment if a policy says so, and retries what the file system refused. */
    public synchronized void tick() throws IOException {
        guarded(() -> {
            manifest.pendingFiles().attempt();
            if (active != null) {
                BatchStats none = new BatchStats().at(active.sizeBytes());
                none.reset(active.lastOffset() + 1);
                if (isRollDue(active, none, resources.clock().millis())) {
                    roll();
                }
            }
        });
        checkProviders();
    }

    /** Retries the renames and deletions that the file system has refused, as Windows does for a file that is open. */
    public synchronized void retryFileOperations() throws IOException {
        guarded(manifest.pendingFiles()::attempt);
    }

    /** Seals the active segment, if there is one. */
    public synchronized void seal() throws IOException {
        guarded(this::roll);
        checkProviders();
    }

    /** Makes all that was written durable, and then says so in the manifest. */
    public synchronized void sync() throws IOException {
        guarded(() -> {
            if (dirty) {
                syncFiles();
                manifest.checkpoint(point);
                dirty = false;
            }
        });
    }

    /** Ends a flush, by letting readers use the newer index entries if there are enough of them. */
    synchronized void endFlush() throws IOException {
        if (unpublishedBytes >= PUBLISH_AT_FLUSH_BYTES) {
            guarded(this::publish);
        }
    }

    /** Fsyncs the active log in the background, if it has grown enough. This acknowledges nothing. */
    synchronized void startWriteBack() throws IOException {
        guarded(() -> {
            if (active != null && unsyncedBytes >= WRITE_BACK_BYTES && syncs.isIdle()) {
                unsyncedBytes = 0;
                syncs.add(active::syncLog);
            }
        });
    }

    /** Whether a sync has anything to do. */
    synchronized boolean isDirty() {
        return dirty;
    }

    private void syncFiles() throws IOException {
        advancePoint();
        publish();
        syncs.finish();
        unsyncedBytes = 0;
        if (active != null) {
            active.sync();
        }
        if (hasNewFiles) {
            directory.disk().syncDirectory(directory.path());
            hasNewFiles = false;
        }
    }

    private void commit(UnaryOperator<ManifestState> change) throws IOException {
        syncFiles();
        manifest.commit(change.apply(manifest.state().withPoint(point)));
        dirty = false;
    }

    /**
     * Puts staged segments, whose files have been synced, in the place of sealed ones, and adds notes, in one step.
     *
     * @return false, with nothing changed, if one of the old segments is no longer listed
     */
    public synchronized boolean replace(List<Segment> old, List<Segment> staged, List<Note> notes) throws IOException {
        return swap(old, staged, state -> state.replacing(old, staged).plusNotes(notes));
    }

    /** As {@link #replace}, for the oldest segments, which retention deletes. */
    public synchronized boolean expire(List<Segment> oldest) throws IOException {
        return swap(oldest, List.of(), state -> BucketMemo.notingDeletion(state.replacing(oldest, List.of()), oldest));
    }

    /** As {@link #replace}, where the records that go are no loss to a consumer, as those that compaction removes. */
    synchronized boolean rewrite(List<Segment> old, List<Segment> staged, Map<String, String> memos)
            throws IOException {
        return swap(
                old,
                staged,
                state -> CompactedStart.noting(state, state.replacing(old, staged))
                        .plusMemos(memos));
    }

    private boolean swap(List<Segment> old, List<Segment> staged, UnaryOperator<ManifestState> change)
            throws IOException {
        checkOpen();
        if (!new HashSet<>(manifest.state().segments()).containsAll(old)) {
            return false;
        }
        guarded(() -> {
            hasNewFiles |= !staged.isEmpty();
            commit(change);
        });
        return true;
    }

    /** Stores a retention policy's memo, durably. */
    public synchronized void saveMemo(String policy, String memo) throws IOException {
        change(state -> state.withMemo(policy, memo));
    }

    /** Changes what the manifest says beside its segments, durably and in one step. */
    synchronized void change(UnaryOperator<ManifestState> change) throws IOException {
        guarded(() -> {
            commit(change);
            point = manifest.state().point();
        });
    }

    /** Changes what the next recovery point says of the source. */
    synchronized void updatePoint(UnaryOperator<RecoveryPoint> change) throws IOException {
        checkOpen();
        RecoveryPoint updated = change.apply(point);
        dirty |= !updated.equals(point);
        point = updated;
    }

    /** Brings the next recovery point up to date with all that was written. */
    synchronized void refreshPoint() throws IOException {
        guarded(this::advancePoint);
    }

    /** The next recovery point, whose last record may lag behind. */
    synchronized RecoveryPoint point() {
        return point;
    }

    /** What has been published. The active segment may have grown since. */
    public synchronized ManifestState state() {
        return manifest.state();
    }

    /** The state, up to date with all that was written. */
    public synchronized ManifestState publishedState() throws IOException {
        guarded(this::publish);
        return manifest.state();
    }

    /** Whether all of a segment's files have their own names. */
    public synchronized boolean hasFinalNames(Segment segment) {
        return !manifest.pendingFiles().isStaged(segment);
    }

    /** The directory. */
    public GenerationDirectory directory() {
        return directory;
    }

    /** Whether the writer has been closed, or has failed. */
    public synchronized boolean isClosed() {
        return closed;
    }

    private void checkOpen() throws IOException {
        if (closed) {
            throw new IOException(
                    "The writer of " + directory + (closedBy == null ? " is closed." : " has failed: " + closedBy),
                    closedBy);
        }
    }

    private void guarded(IoRunnable step) throws IOException {
        checkOpen();
        try {
            step.run();
        } catch (IOException | RuntimeException | Error e) {
            if (!closed) {
                closedBy = e;
                Closeables.closeAfter(e, this::release);
            }
            throw e;
        }
    }

    private void release() throws IOException {
        closed = true;
        Closeables.closeAll(active == null ? List.of(syncs, manifest) : List.of(syncs, manifest, active));
    }

    /** Syncs, unless the writer has failed. */
    @Override
    public synchronized void close() throws IOException {
        if (!closed) {
            sync();
            release();
        }
    }
}
