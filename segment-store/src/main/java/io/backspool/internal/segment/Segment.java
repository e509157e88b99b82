package io.backspool.internal.segment;

import io.backspool.internal.record.RangeStats;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/**
 * A segment's metadata, as the manifest stores it and readers and writers pass it around.
 *
 * @param id changes whenever one of the files is replaced, so that a reader can tell that it opened the right ones
 * @param span the part of the log that counts; the base offset is also the segment's name
 * @param sealed whether the log has stopped growing
 */
public record Segment(
        long id,
        RangeStats span,
        long firstAppendMillis,
        long lastAppendMillis,
        boolean sealed,
        IndexMetadata indexes) {
    /** A segment with a new ID, no records and no indexes. */
    public static Segment empty(long baseOffset, long nowMillis) {
        return new Segment(newId(), RangeStats.empty(baseOffset), nowMillis, nowMillis, false, IndexMetadata.NONE);
    }

    private static long newId() {
        return ThreadLocalRandom.current().nextLong();
    }

    /** The number of records in some segments. */
    public static long recordsIn(List<Segment> segments) {
        return segments.stream()
                .mapToLong(segment -> segment.span().recordCount())
                .sum();
    }

    /** The offset in the segment's name. */
    public long baseOffset() {
        return span.baseOffset();
    }

    /** The highest offset that the segment covers. */
    public long lastOffset() {
        return span.lastOffset();
    }

    /** The length of the log. */
    public long logBytes() {
        return span.sizeBytes();
    }

    /** Whether every offset has a record. */
    public boolean isDense() {
        return span.recordCount() == lastOffset() + 1 - baseOffset();
    }

    /** The length of the log and the indexes together. */
    public long storedBytes() {
        return logBytes()
                + indexes.files().stream().mapToLong(IndexMetadata.Part::length).sum();
    }

    /** The suffixes of the segment's files, indexes first. */
    public List<String> suffixes() {
        return Stream.concat(indexes.files().stream().map(IndexMetadata.Part::suffix), Stream.of(SegmentFileNames.LOG))
                .toList();
    }

    /** The names of the segment's files, indexes first. */
    public List<String> fileNames() {
        return suffixes().stream()
                .map(suffix -> SegmentFileNames.of(baseOffset(), suffix))
                .toList();
    }

    /** This segment after more was appended. */
    public Segment grownTo(RangeStats grown, long nowMillis) {
        return new Segment(id, grown, firstAppendMillis, nowMillis, sealed, indexes);
    }

    /** This segment, closed to appends. */
    public Segment asSealed() {
        return new Segment(id, span, firstAppendMillis, lastAppendMillis, true, indexes);
    }

    /** This segment with other indexes. */
    public Segment with(IndexMetadata others) {
        return new Segment(id, span, firstAppendMillis, lastAppendMillis, sealed, others);
    }

    Segment withNewId() {
        return new Segment(newId(), span, firstAppendMillis, lastAppendMillis, sealed, indexes);
    }
}
