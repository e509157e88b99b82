package io.backspool.internal.log;

import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.segment.LiveSegments;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.Segment;
import io.backspool.model.PartitionSummary;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One generation of one partition of an {@link ArchiveSource}, at one moment. */
public interface LogSnapshot {
    /** Where it lies. */
    LogLocation directory();

    /** No record lies below this offset. */
    long firstOffset();

    /** The offset after the last. */
    long endOffset();

    /** What it holds. */
    PartitionSummary summary() throws IOException;

    /** What to tell a user who reads within these bounds. */
    List<String> warnings(ReadBounds bounds);

    /** The records within some bounds, up to the end offset. */
    RecordCursor cursor(ReadContext context, ReadBounds bounds);

    /** The same, with a listener to judge what is deleted or replaced meanwhile. Only a store tells it. */
    default RecordCursor cursor(ReadContext context, ReadBounds bounds, ConcurrentSegmentChange.Listener changes) {
        return cursor(context, bounds);
    }

    /** Its segments, if their record counts and time bounds are known without reading them. */
    default Optional<CountedSegments> countedSegments() {
        return Optional.empty();
    }

    /** Segments that a timeline may count without decoding, and the way to their files. */
    record CountedSegments(List<Segment> segments, LiveSegments files) {}

    /** Whether its directory is missing, which its cursor reports as damage. */
    default boolean isDeleted() {
        return false;
    }

    /** The ID of a store's oldest segment, or 0. */
    default long firstSegmentId() {
        return 0;
    }

    /** The newest record that is known to be durable, if it can be told without reading. */
    default @Nullable RecordFingerprint lastSynced() {
        return null;
    }

    /** Those offsets of a range that are known, without reading, to have a record each. */
    default OffsetRanges denseOffsets(long from, long to) {
        return new OffsetRanges();
    }

    /** The offset up to which compaction is known to have run. */
    default long compactedUpTo() {
        return 0;
    }

    /** Whether compaction is known to have taken in records past the end of some bounds. */
    default boolean isCompactedPast(ReadBounds bounds) {
        return false;
    }
}
