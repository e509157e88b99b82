package io.backspool.internal.log;

import io.backspool.internal.segment.ReadBounds;
import io.backspool.model.PartitionSummary;
import java.util.List;
import java.util.Optional;

/**
 * What a store's generation has left to its bucket, for the commands that go by summaries.
 *
 * @param left all of it, even what has expired there
 * @param lacking what is still there, and in none of the stores that are read
 */
public record RemoteShare(String url, List<RemoteRange> left, List<RemoteRange> lacking) {
    /** That of a store which has left nothing. */
    public static final RemoteShare NONE = new RemoteShare("", List.of(), List.of());

    /** That of a summary's generation. */
    public static RemoteShare of(PartitionSummary summary) {
        return summary instanceof LogSummary log ? log.remote() : NONE;
    }

    /** That of a snapshot. */
    public static RemoteShare of(LogSnapshot log) {
        Optional<BucketMemo> memo = BucketMemo.of(log.state());
        List<RemoteRange> left = memo.isEmpty() ? List.of() : memo.get().remoteOnly(log.state());
        return left.isEmpty() ? NONE : new RemoteShare(memo.orElseThrow().url(), left, log.remoteOnly());
    }

    /** The lacking ranges that may have records within some bounds. */
    public List<RemoteRange> lacking(ReadBounds bounds) {
        return lacking.stream().filter(range -> range.overlaps(bounds)).toList();
    }

    /** How many offsets are lacking. */
    public long lackingOffsets() {
        return lacking.stream().mapToLong(range -> range.to() - range.from()).sum();
    }
}
