package io.backspool.internal.log;

import io.backspool.internal.record.RecordSpan;
import io.backspool.internal.record.SpanAccumulator;
import io.backspool.internal.segment.DeletedDirectoryDamage;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.Segment;
import io.backspool.model.Damage;
import io.backspool.model.Note;
import io.backspool.model.PartitionSummary;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** A {@link PartitionSummary}, worked out from the manifest. */
record StorePartitionSummary(
        Path store,
        String topic,
        int partition,
        int generation,
        OptionalLong firstOffset,
        OptionalLong lastOffset,
        Optional<Instant> earliest,
        Optional<Instant> latest,
        long records,
        long bytes,
        int segments,
        List<Note> notes,
        List<Damage> damage)
        implements PartitionSummary {
    static StorePartitionSummary of(LogLocation directory, ManifestState contents) {
        List<Segment> segments = contents.segments();
        SpanAccumulator total = new SpanAccumulator(RecordSpan.empty(0));
        segments.forEach(segment -> total.add(segment.span()));
        boolean timed = total.minTimestamp() <= total.maxTimestamp();
        return new StorePartitionSummary(
                directory.store(),
                directory.topic(),
                directory.partition(),
                directory.generation(),
                segments.stream().mapToLong(Segment::baseOffset).findFirst(),
                contents.lastOffset() < 0 ? OptionalLong.empty() : OptionalLong.of(contents.lastOffset()),
                timed ? Optional.of(Instant.ofEpochMilli(total.minTimestamp())) : Optional.empty(),
                timed ? Optional.of(Instant.ofEpochMilli(total.maxTimestamp())) : Optional.empty(),
                total.recordCount(),
                segments.stream().mapToLong(Segment::storedBytes).sum(),
                segments.size(),
                contents.notes(),
                contents.isDeleted() ? List.of(new DeletedDirectoryDamage(directory)) : List.of());
    }
}
