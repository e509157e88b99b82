package io.backspool.internal.reader;

import io.backspool.internal.segment.Bounds;
import io.backspool.internal.segment.LogDirectory;
import io.backspool.internal.segment.Reading;
import io.backspool.internal.segment.Segment;
import io.backspool.model.PartitionSummary;
import java.util.ArrayList;
import java.util.List;

/** A {@link Snapshot} of a store. */
public record StoreSnapshot(LogReader log, View view) implements Snapshot {
    @Override
    public LogDirectory directory() {
        return log.directory();
    }

    @Override
    public long firstOffset() {
        List<Segment> segments = view.contents().segments();
        return segments.isEmpty() ? endOffset() : segments.get(0).baseOffset();
    }

    @Override
    public long endOffset() {
        return view.contents().lastOffset() + 1;
    }

    @Override
    public PartitionSummary summary() {
        return Summary.of(directory(), view.contents());
    }

    @Override
    public List<String> warnings(Bounds bounds) {
        List<String> warnings = new ArrayList<>(view.warnings());
        view.notesWithin(bounds).forEach(note -> warnings.add(directory() + " has " + note + "."));
        return warnings;
    }

    @Override
    public Cursor cursor(Reading reading, Bounds bounds) {
        return new LogCursor(reading, log, view, bounds);
    }
}
