package io.backspool.internal.log;

import io.backspool.internal.config.BucketPath;
import io.backspool.internal.io.Disk;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.PartitionSummary;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What a bucket lacks of a store's generation, for a status check. It goes by the store's files, and asks no bucket.
 *
 * @param uploadedEnd the bucket has the store's records below this offset
 * @param end the offset after the store's last record
 * @param oldestMillis the timestamp of the first record that the bucket lacks, if it lacks any
 * @param setAside what to tell the user, if those records will never be uploaded
 */
public record UploadBacklog(
        String url, long uploadedEnd, long end, OptionalLong oldestMillis, Optional<String> setAside) {
    /**
     * Reads it, if a connector uploads the generation. A record whose timestamp is missing or after {@code latestMillis}
     * is dated by its arrival.
     */
    public static Optional<UploadBacklog> of(PartitionSummary generation, long latestMillis) throws IOException {
        if (generation.store() instanceof BucketPath || StoreDirectory.isBrokers(Disk.local(), generation.store())) {
            return Optional.empty();
        }
        GenerationDirectory directory = StoreDirectory.open(Disk.local(), generation.store())
                .generation(new TopicPartition(generation.topic(), generation.partition()), generation.generation());
        String url = BucketMemo.guardedBy(directory).orElse(null);
        if (url == null) {
            return Optional.empty();
        }
        UploadState state = UploadState.read(directory, url);
        Optional<String> setAside =
                state.setAside() ? Optional.of(state.describeSetAside(directory, url)) : Optional.empty();
        try (SegmentCache cache = new SegmentCache()) {
            LogSnapshot log = new LogReader(directory, cache).snapshot();
            try (ReadContext context = new ReadContext(cache, warning -> {}, true);
                    RecordCursor records = log.cursor(context, ReadBounds.offsets(state.safeBelow(), Long.MAX_VALUE))) {
                if (!records.next()) {
                    return Optional.of(
                            new UploadBacklog(url, log.endOffset(), log.endOffset(), OptionalLong.empty(), setAside));
                }
                long offset = records.record().offset();
                long timestamp = records.record().timestamp();
                long oldest = timestamp >= 0 && timestamp <= latestMillis ? timestamp : arrival(log, offset, state);
                return Optional.of(new UploadBacklog(url, offset, log.endOffset(), OptionalLong.of(oldest), setAside));
            }
        }
    }

    /** A record came no earlier than its segment's first, nor much before an upload that did all that it could. */
    private static long arrival(LogSnapshot log, long offset, UploadState state) {
        long segmentBegan = log.segments().stream()
                .filter(segment -> segment.baseOffset() <= offset)
                .mapToLong(segment -> segment.firstAppendMillis())
                .max()
                .orElse(0);
        return Math.max(segmentBegan, state.isFinished() ? state.uploadedMillis() : 0);
    }
}
