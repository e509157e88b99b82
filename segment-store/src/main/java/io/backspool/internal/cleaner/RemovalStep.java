package io.backspool.internal.cleaner;

import io.backspool.internal.segment.LogDirectory;
import io.backspool.internal.segment.Segment;
import io.backspool.model.Removal;
import java.util.List;

/** One deletion or rewrite of segments, as {@link RetentionEnforcer} reports it to its listener. */
record RemovalStep(
        String topic,
        int partition,
        int generation,
        String policy,
        boolean deletesSegments,
        long firstOffset,
        long lastOffset,
        int segments,
        long bytes,
        long records)
        implements Removal {
    static RemovalStep deletion(LogDirectory directory, String policy, List<Segment> segments) {
        long records = segments.stream()
                .mapToLong(segment -> segment.extent().recordCount())
                .sum();
        return of(directory, policy, true, segments, records);
    }

    static RemovalStep rewrite(LogDirectory directory, String policy, List<Segment> segments, long records) {
        return of(directory, policy, false, segments, records);
    }

    private static RemovalStep of(
            LogDirectory directory, String policy, boolean deletes, List<Segment> segments, long records) {
        return new RemovalStep(
                directory.topic(),
                directory.partition(),
                directory.generation(),
                policy,
                deletes,
                segments.get(0).baseOffset(),
                segments.get(segments.size() - 1).lastOffset(),
                segments.size(),
                segments.stream().mapToLong(Segment::storedBytes).sum(),
                records);
    }
}
