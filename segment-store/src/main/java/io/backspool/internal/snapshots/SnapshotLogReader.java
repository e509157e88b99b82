package io.backspool.internal.snapshots;

import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.query.ArchiveInternals;
import io.backspool.internal.query.ReplayPlanner;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.DamageException;
import io.backspool.model.RecordVisitor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/**
 * Reads one writer's partition of the snapshot topic, a segment at a time, as one store held it at one moment. Copies
 * in several stores are not merged by offset, since a copy may have been written further.
 */
public final class SnapshotLogReader {

    private final LogSnapshot log;
    private final SegmentCache cache;
    private final Consumer<String> warnings;
    private final boolean skipsDamaged;

    /**
     * A segment's offsets, both inclusive.
     *
     * @param minTimestamp no record of it is older
     */
    public record Span(long firstOffset, long lastOffset, long minTimestamp) {}

    SnapshotLogReader(LogSnapshot log, SegmentCache cache, Consumer<String> warnings, boolean skipsDamaged) {
        this.log = log;
        this.cache = cache;
        this.warnings = warnings;
        this.skipsDamaged = skipsDamaged;
    }

    /** A reader for each partition in each of the stores of an {@code Archive}. They close with it. */
    public static List<SnapshotLogReader> allOf(Object archive) throws IOException {
        ReplayPlanner stores = ArchiveInternals.planner(archive);
        return stores.snapshotLogs().stream()
                .map(log -> new SnapshotLogReader(log, stores.cache(), stores.warnings(), false))
                .toList();
    }

    /** The store. */
    public Path store() {
        return log.location().store();
    }

    /** The partition's directory. */
    public Path directory() {
        return log.location().path();
    }

    /** The offset after the last record. */
    public long endOffset() {
        return log.endOffset();
    }

    /** Passes a warning on to the archive's user. */
    public void warn(String message) {
        warnings.accept(message);
    }

    /** The segments, oldest first. */
    public List<Span> segments() {
        if (log.isDeleted()) {
            // Reading this reports the deletion.
            return List.of(new Span(0, Long.MAX_VALUE - 1, Long.MIN_VALUE));
        }
        log.manifestWarnings().forEach(warnings);
        boolean hasBounds = log.manifestWarnings().isEmpty();
        return log.segments().stream()
                .map(segment -> new Span(
                        segment.baseOffset(),
                        segment.lastOffset(),
                        hasBounds ? segment.span().minTimestamp() : Long.MIN_VALUE))
                .toList();
    }

    /** Whether a repair has noted lost records between two offsets, both exclusive. */
    public boolean hasGapBetween(long after, long before) {
        return log.state().notes().stream().anyMatch(note -> note.lastOffset() > after && note.firstOffset() < before);
    }

    /**
     * Shows a segment's records to a visitor.
     *
     * @throws DamageException if some cannot be read; a writer's own reader warns and goes on instead
     */
    public void read(Span segment, RecordVisitor visitor) throws IOException {
        try (ReadContext context = new ReadContext(cache, warnings, skipsDamaged);
                RecordCursor records =
                        log.cursor(context, ReadBounds.offsets(segment.firstOffset(), segment.lastOffset() + 1))) {
            while (records.next()) {
                visitor.visit(records.record());
            }
        }
    }
}
