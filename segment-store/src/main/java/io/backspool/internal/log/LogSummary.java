package io.backspool.internal.log;

import io.backspool.internal.record.RangeStats;
import io.backspool.internal.record.SpanAccumulator;
import io.backspool.internal.segment.DamagedRange;
import io.backspool.internal.segment.Segment;
import io.backspool.model.Damage;
import io.backspool.model.Note;
import io.backspool.model.PartitionSummary;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;

/**
 * The offsets, size and timestamps of a log, as {@code ls} shows them.
 *
 * @param catalog what a bucket's catalog said, since that cannot be read again from a path
 * @param counts what a store's manifest has, and a broker's log must be read for
 */
public record LogSummary(
        Path store,
        String topic,
        int partition,
        int generation,
        Optional<String> topicId,
        OptionalLong lastOffset,
        long nextOffset,
        long bytes,
        int segments,
        List<Note> notes,
        RecoveryPoint point,
        RemoteShare remote,
        Optional<LogSnapshot> catalog,
        Supplier<Counts> counts)
        implements PartitionSummary {
    /** What the records add up to. The lowest timestamp is above the highest if no record has one. */
    public record Counts(
            OptionalLong firstOffset, long records, long minTimestamp, long maxTimestamp, List<Damage> damage)
            implements Supplier<Counts> {
        @Override
        public Counts get() {
            return this;
        }

        private Optional<Instant> time(long timestamp) {
            return minTimestamp <= maxTimestamp ? Optional.of(Instant.ofEpochMilli(timestamp)) : Optional.empty();
        }
    }

    /** The summary of a snapshot. */
    public LogSummary(LogSnapshot log, long bytes, int segments, Supplier<Counts> counts) throws IOException {
        this(
                log.location().store(),
                log.location().topic(),
                log.location().partition(),
                log.location().generation(),
                log.source().topicId(),
                log.endOffset() == 0 ? OptionalLong.empty() : OptionalLong.of(log.endOffset() - 1),
                log.source().nextOffset(log.endOffset() - 1),
                bytes,
                segments,
                log.state().notes(),
                log.state().point(),
                RemoteShare.of(log),
                log.isInBucket() ? Optional.of(log) : Optional.empty(),
                counts);
    }

    /** Whether the sink has written to a generation, and not only an import or a broker. */
    public static boolean isFromSink(PartitionSummary summary) {
        return summary instanceof LogSummary log && log.point.mark() != null;
    }

    /** Whether a generation's directory or catalog is gone. Unlike {@link #damage}, this reads no broker's log. */
    public static boolean isDeleted(PartitionSummary summary) {
        return summary.notes().stream().anyMatch(NoteMerger::isProvisional);
    }

    /** Whether a generation's records went through Connect transforms, and so may differ from the source's. */
    public static boolean isTransformed(PartitionSummary summary) {
        return summary instanceof LogSummary log && log.point.transformed();
    }

    /** What a summary was made from, if it is a bucket's. */
    public static Optional<LogSnapshot> inBucket(PartitionSummary summary) {
        return summary instanceof LogSummary log ? log.catalog : Optional.empty();
    }

    /** The same, under another topic's name. */
    public LogSummary withTopic(String name) {
        return new LogSummary(
                store,
                name,
                partition,
                generation,
                topicId,
                lastOffset,
                nextOffset,
                bytes,
                segments,
                notes,
                point,
                remote,
                catalog,
                counts);
    }

    /** The summary of a store's log. */
    public static LogSummary ofManifest(LogSnapshot log) throws IOException {
        List<Segment> segments = log.segments();
        SpanAccumulator total = new SpanAccumulator(RangeStats.empty(0));
        segments.forEach(segment -> total.add(segment.span()));
        Counts counts = new Counts(
                segments.stream().mapToLong(Segment::baseOffset).findFirst(),
                total.recordCount(),
                total.minTimestamp(),
                total.maxTimestamp(),
                log.isDeleted() ? List.of(DamagedRange.ofDeletion(log.location())) : List.of());
        return new LogSummary(
                log, segments.stream().mapToLong(Segment::storedBytes).sum(), segments.size(), counts);
    }

    @Override
    public OptionalLong firstOffset() {
        return counts.get().firstOffset();
    }

    @Override
    public Optional<Instant> earliest() {
        return counts.get().time(counts.get().minTimestamp());
    }

    @Override
    public Optional<Instant> latest() {
        return counts.get().time(counts.get().maxTimestamp());
    }

    @Override
    public long records() {
        return counts.get().records();
    }

    @Override
    public List<Damage> damage() {
        return counts.get().damage();
    }
}
