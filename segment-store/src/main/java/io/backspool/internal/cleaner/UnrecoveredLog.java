package io.backspool.internal.cleaner;

import io.backspool.internal.log.ExpiryMarker;
import io.backspool.internal.log.LockedPartition;
import io.backspool.internal.log.Manifest;
import io.backspool.internal.log.ManifestState;
import io.backspool.internal.log.SegmentDiscovery;
import io.backspool.internal.log.UploadState;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.Segment;
import io.backspool.spi.RetentionPolicy;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The {@link CleanableLog} for a log that cannot be recovered, as on a full disk. It only renames and deletes. */
final class UnrecoveredLog extends CleanableLog {
    private final LockedPartition partition;
    private final GenerationDirectory directory;
    private boolean hasDeleted;
    private boolean keptNewest;

    private UnrecoveredLog(LockedPartition partition, GenerationDirectory directory, ManifestState state) {
        super(directory, state);
        this.partition = partition;
        this.directory = directory;
    }

    /** Finishes what a crash left, and finds the segments as recovery would. Empty if no manifest lists them. */
    static Optional<UnrecoveredLog> open(LockedPartition partition, GenerationDirectory directory, long nowMillis)
            throws IOException {
        partition.withoutWriter(directory, () -> ExpiryMarker.deleteObsolete(directory));
        Manifest manifest = Manifest.read(directory, null);
        if ((manifest == null || manifest.outdated()) && !directory.list().isEmpty()) {
            return Optional.empty();
        }
        ManifestState found =
                SegmentDiscovery.of(directory, manifest, nowMillis).state();
        return Optional.of(new UnrecoveredLog(partition, directory, found));
    }

    @Override
    Optional<String> bucket() throws IOException {
        return super.bucket().or(partition.settings()::remoteUrl);
    }

    @Override
    long deletableBelow() throws IOException {
        return UploadState.deletableBelow(directory, bucket());
    }

    @Override
    void read(long fromOffset, long toOffset, CleanerRecordScan.Visitor visitor) throws IOException {
        throw new WriterNeededException();
    }

    @Override
    List<Segment> delete(List<Segment> oldest) throws IOException {
        int count = oldest.size();
        // Only recovery can remember an unsynced last record, by which the sink checks its source. So that record's
        // segment goes only when there is nothing else to make room.
        if (count == state().segments().size()
                && oldest.get(count - 1).lastOffset() > state().point().lastOffset()
                && (count > 1 || hasDeleted)) {
            keptNewest = true;
            count--;
        }
        if (count > 0) {
            long lastOffset = oldest.get(count - 1).lastOffset();
            partition.withoutWriter(directory, () -> {
                partition.resources().cache().retain(directory, Set.of());
                ExpiryMarker.create(directory, lastOffset);
                ExpiryMarker.deleteObsolete(directory);
            });
            hasDeleted = true;
        }
        return super.delete(oldest.subList(0, count));
    }

    /** Whether the newest segment is still there, although a policy has asked to delete it. */
    boolean hasKeptNewest() {
        return keptNewest;
    }

    @Override
    long rewrite(List<Segment> chosen, RetentionPolicy.RecordFilter keep) throws IOException {
        throw new WriterNeededException();
    }

    /** A policy asks for records, which may be judged only once they are durable, or for a rewrite. */
    static final class WriterNeededException extends IOException {
        private static final long serialVersionUID = 1;

        WriterNeededException() {
            super("Records cannot be read or rewritten until the partition has been recovered.");
        }
    }
}
