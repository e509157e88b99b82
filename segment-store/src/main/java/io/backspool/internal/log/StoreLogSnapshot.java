package io.backspool.internal.log;

import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.Segment;
import io.backspool.model.PartitionSummary;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A {@link LogSnapshot} of a store. */
public record StoreLogSnapshot(LogReader log, LogView view) implements LogSnapshot {
    @Override
    public GenerationDirectory directory() {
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
        return StorePartitionSummary.of(directory(), view.contents());
    }

    @Override
    public List<String> warnings(ReadBounds bounds) {
        List<String> warnings = new ArrayList<>(view.warnings());
        view.notesWithin(bounds).forEach(note -> warnings.add(directory() + " has " + note + "."));
        return warnings;
    }

    @Override
    public RecordCursor cursor(ReadContext context, ReadBounds bounds) {
        return new LogCursor(context, log, view, bounds);
    }

    @Override
    public RecordCursor cursor(ReadContext context, ReadBounds bounds, ConcurrentSegmentChange.Listener changes) {
        return new LogCursor(context, log, view, bounds, changes);
    }

    /** A view with warnings was pieced together without a valid manifest. */
    @Override
    public Optional<CountedSegments> countedSegments() {
        return view.warnings().isEmpty()
                ? Optional.of(new CountedSegments(view.contents().segments(), log))
                : Optional.empty();
    }

    @Override
    public boolean isDeleted() {
        return view.contents().isDeleted();
    }

    @Override
    public long firstSegmentId() {
        List<Segment> segments = view.contents().segments();
        return segments.isEmpty() ? 0 : segments.get(0).id();
    }

    @Override
    public @Nullable RecordFingerprint lastSynced() {
        return view.contents().point().last();
    }

    @Override
    public OffsetRanges denseOffsets(long from, long to) {
        OffsetRanges dense = new OffsetRanges();
        List<Segment> segments = view.contents().segments();
        for (Segment segment : segments.subList(view.indexOf(from), segments.size())) {
            if (isDense(segment)) {
                dense.add(Math.max(from, segment.baseOffset()), Math.min(to, segment.lastOffset() + 1));
            }
        }
        return dense;
    }

    static boolean isDense(Segment segment) {
        return segment.span().recordCount() == segment.lastOffset() + 1 - segment.baseOffset();
    }

    /** The memo of the {@code compact} policy starts with that offset, as a part of the store's format. */
    @Override
    public long compactedUpTo() {
        String memo = view.contents().memos().getOrDefault("compact", "0");
        try {
            return Long.parseLong(memo.split(" ", -1)[0]);
        } catch (NumberFormatException e) {
            return endOffset();
        }
    }

    @Override
    public boolean isCompactedPast(ReadBounds bounds) {
        long compacted = compactedUpTo();
        return compacted > bounds.toOffset()
                || view.contents().segments().stream()
                        .anyMatch(segment -> segment.baseOffset() < compacted
                                && segment.span().maxTimestamp() > bounds.maxTimestamp());
    }
}
