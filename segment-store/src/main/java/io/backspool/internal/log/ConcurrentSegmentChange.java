package io.backspool.internal.log;

import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.Segment;
import java.io.IOException;
import java.util.List;

/**
 * What a {@link LogCursor} finds when a segment has been deleted or replaced under it.
 *
 * @param unread what the cursor still wanted at that moment
 */
public record ConcurrentSegmentChange(LogSnapshot before, LogSnapshot after, ReadBounds unread) {
    /** Decides what a change means for an answer. The cursor goes on by offset unless this throws. */
    public interface Listener {
        /** Is told of each change before the cursor reads on. */
        void changed(ConcurrentSegmentChange change) throws IOException;
    }

    /** The offsets that may have had wanted records, and now lie before the log's start. */
    public OffsetSet expired() {
        OffsetSet expired = new OffsetSet();
        long start = start();
        List<Segment> gone = wanted().stream()
                .filter(segment -> segment.baseOffset() < start)
                .toList();
        if (!gone.isEmpty()) {
            expired.add(
                    Math.max(unread.fromOffset(), gone.get(0).baseOffset()),
                    Math.min(
                            Math.min(unread.toOffset(), start),
                            gone.get(gone.size() - 1).lastOffset() + 1));
        }
        return expired;
    }

    /** The wanted offsets of the segments that are still there, but have lost records. This may have to read them. */
    public OffsetSet thinned(ReadContext context) throws IOException {
        OffsetSet thinned = new OffsetSet();
        for (Segment old : wanted()) {
            if (old.lastOffset() >= start()
                    && recordsNowIn(old, context) < old.span().recordCount()) {
                thinned.add(
                        Math.max(unread.fromOffset(), old.baseOffset()),
                        Math.min(unread.toOffset(), old.lastOffset() + 1));
            }
        }
        return thinned.remove(0, start());
    }

    private long start() {
        return after.segments().isEmpty() ? Long.MAX_VALUE : after.firstOffset();
    }

    private List<Segment> wanted() {
        List<Segment> segments = before.segments();
        return segments.subList(before.indexOf(unread.fromOffset()), segments.size()).stream()
                .filter(segment -> Math.max(segment.baseOffset(), unread.fromOffset()) < unread.toOffset())
                .filter(segment -> unread.overlaps(segment.span()))
                .toList();
    }

    /** A segment also gets a new ID when it is first listed, reindexed or merged, all of which keep its records. */
    private long recordsNowIn(Segment old, ReadContext context) throws IOException {
        List<Segment> segments = after.segments();
        long records = 0;
        for (Segment now : segments.subList(after.indexOf(old.baseOffset()), segments.size())) {
            long from = Math.max(now.baseOffset(), old.baseOffset());
            long to = Math.min(now.lastOffset(), old.lastOffset()) + 1;
            if (now.id() == old.id()) {
                return old.span().recordCount();
            } else if (from >= to) {
                break;
            } else if (now.isDense()) {
                records += to - from;
            } else if (from == now.baseOffset() && to > now.lastOffset()) {
                records += now.span().recordCount();
            } else {
                records += count(ReadBounds.offsets(from, to), context.quiet());
            }
        }
        return records;
    }

    private long count(ReadBounds bounds, ReadContext context) throws IOException {
        long count = 0;
        try (RecordCursor records = after.cursor(context, bounds, change -> {})) {
            while (records.next()) {
                count++;
            }
        }
        return count;
    }
}
