package io.backspool.internal.cleaner;

import io.backspool.internal.log.LockedPartition;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.LogWriter;
import io.backspool.internal.log.ManifestState;
import io.backspool.internal.log.UploadState;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.Segment;
import io.backspool.spi.RetentionPolicy;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The {@link CleanableLog} that changes a log through its writer, which is blocked only during a sync or commit. */
final class WritableLog extends CleanableLog implements Closeable {
    private final LockedPartition partition;
    private final LogWriter log;
    private final GenerationDirectory directory;
    private final CleanerRecordScan scan;

    WritableLog(LockedPartition partition, LogWriter log) {
        super(log.directory(), log.state());
        this.partition = partition;
        this.log = log;
        directory = log.directory();
        scan = new CleanerRecordScan(directory, partition.resources().cache(), log::isClosed);
    }

    @Override
    ManifestState state() throws IOException {
        return log.publishedState();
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
        scan.read(syncedSnapshot(), fromOffset, toOffset, visitor);
    }

    /** Before the recovery point a bad batch is damage. Past it, it would pass for the end of the partition. */
    private LogSnapshot syncedSnapshot() throws IOException {
        log.sync();
        return scan.snapshot();
    }

    @Override
    void sealActive() throws IOException {
        log.seal();
    }

    @Override
    List<Segment> delete(List<Segment> oldest) throws IOException {
        if (!log.expire(sealed(oldest))) {
            throw SegmentRewriter.concurrentChange(directory);
        }
        return oldest;
    }

    @Override
    long rewrite(List<Segment> segments, RetentionPolicy.RecordFilter keep) throws IOException {
        List<Segment> inputs = sealed(segments);
        return new SegmentRewriter(partition, log, scan, syncedSnapshot(), keep).run(inputs);
    }

    /** The segments as the manifest has them, after sealing the active one if it is among them. */
    private List<Segment> sealed(List<Segment> chosen) throws IOException {
        Set<Long> ids = chosen.stream().map(Segment::id).collect(Collectors.toSet());
        if (state().segments().stream().anyMatch(segment -> !segment.sealed() && ids.contains(segment.id()))) {
            log.seal();
        }
        return state().segments().stream()
                .filter(segment -> ids.contains(segment.id()))
                .toList();
    }

    @Override
    void saveMemo(String policy, String memo) throws IOException {
        log.saveMemo(policy, memo);
    }

    @Override
    public void close() throws IOException {
        scan.release();
    }
}
