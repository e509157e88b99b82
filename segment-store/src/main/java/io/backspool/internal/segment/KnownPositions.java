package io.backspool.internal.segment;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.TreeMap;

/**
 * Where the latest fetches stopped in their logs, so that the next ones need not scan to get there where an index is
 * missing or lags. It holds a bounded number of positions, and no file. Thread-safe.
 */
public final class KnownPositions {
    private static final int MAX_POSITIONS = 16_384;

    /** The start of a batch in a segment's log. */
    public record Batch(long baseOffset, long position) {
        static Batch firstOf(Segment segment) {
            return new Batch(segment.baseOffset(), 0);
        }
    }

    private record Key(long segmentId, long segmentBase, Path directory, long offset) {
        Key(SegmentSource source, Segment segment, long offset) {
            this(segment.id(), segment.baseOffset(), source.location().path(), offset);
        }
    }

    private static final Comparator<Key> BY_SEGMENT = Comparator.comparingLong(Key::segmentId)
            .thenComparingLong(Key::segmentBase)
            .thenComparing(Key::directory);

    private final NavigableMap<Key, Batch> batches = new TreeMap<>(BY_SEGMENT.thenComparingLong(Key::offset));
    private final Queue<Key> oldestFirst = new ArrayDeque<>();

    synchronized void add(SegmentSource source, Segment segment, Batch batch) {
        Key key = new Key(source, segment, batch.baseOffset());
        if (batches.put(key, batch) == null) {
            oldestFirst.add(key);
            if (oldestFirst.size() > MAX_POSITIONS) {
                batches.remove(oldestFirst.remove());
            }
        }
    }

    synchronized Batch floor(SegmentSource source, Segment segment, long offset) {
        Key key = new Key(source, segment, offset);
        Map.Entry<Key, Batch> found = batches.floorEntry(key);
        return found != null && BY_SEGMENT.compare(found.getKey(), key) == 0
                ? found.getValue()
                : Batch.firstOf(segment);
    }
}
