package io.backspool.internal.reader;

import io.backspool.internal.batch.Extent;
import io.backspool.internal.batch.Tally;
import io.backspool.internal.manifest.Contents;
import io.backspool.internal.segment.DeletedDirectory;
import io.backspool.internal.segment.LogDirectory;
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
record Summary(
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
    static Summary of(LogDirectory directory, Contents contents) {
        List<Segment> segments = contents.segments();
        Tally total = new Tally(Extent.empty(0));
        segments.forEach(segment -> total.add(segment.extent()));
        boolean timed = total.minTimestamp() <= total.maxTimestamp();
        return new Summary(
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
                contents.isDeleted() ? List.of(new DeletedDirectory(directory)) : List.of());
    }
}
