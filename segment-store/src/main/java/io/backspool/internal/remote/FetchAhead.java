package io.backspool.internal.remote;

import io.backspool.internal.io.IoTask;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.segment.IndexFile;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.internal.segment.SegmentSource;
import io.backspool.internal.segment.WantedBytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * What one cursor reads a bucket's log through. It asks the indexes which bytes the cursor will want, joins nearby ranges
 * into one request, and keeps more of them under way the further the cursor reads. It is only a shortcut: a read that it
 * has not foreseen is fetched then. Thread-safe.
 */
final class FetchAhead implements SegmentSource {
    /** To download this much more takes no longer than another request, and costs less. */
    private static final int GAP_BYTES = 2 << 20;

    private static final int DEPTH_GROWTH = 4;

    private final BucketLog log;
    private final LogSnapshot snapshot;
    private final SegmentCache cache;
    private final ReadBounds bounds;
    private final RangeCache ranges;

    /** The ranges that are wanted of each segment, by its base offset. */
    private final NavigableMap<Long, IoTask<NavigableMap<Long, Long>>> plans = new TreeMap<>();
    /** The last two pieces that the cursor has entered. Its helper threads read a little ahead of it. */
    private final Deque<RangeCache.Piece> entered = new ArrayDeque<>();

    private long enteredBase = -1;
    private int depth;
    private volatile boolean released;

    private FetchAhead(BucketLog log, LogSnapshot snapshot, SegmentCache cache, ReadBounds bounds) {
        this.log = log;
        this.snapshot = snapshot;
        this.cache = cache;
        this.bounds = bounds;
        ranges = log.bucket().ranges();
    }

    /** A source whose first request is on its way, so that the cursors of many partitions wait together. */
    static FetchAhead start(BucketLog log, LogSnapshot snapshot, SegmentCache cache, ReadBounds bounds) {
        FetchAhead source = new FetchAhead(log, snapshot, cache, bounds);
        int first = source.wantedFrom(snapshot.indexOf(bounds.fromOffset()));
        if (first >= 0) {
            source.ranges.opened(source);
            source.plan(snapshot.segments().get(first));
        }
        return source;
    }

    /** The index of the first segment from one on that the cursor reads, or -1. */
    private int wantedFrom(int index) {
        List<Segment> segments = snapshot.segments();
        for (int i = index; i < segments.size() && segments.get(i).baseOffset() < bounds.toOffset(); i++) {
            if (bounds.overlaps(segments.get(i).span())) {
                return i;
            }
        }
        return -1;
    }

    /** A segment's plan. Making it ends with a request for its first bytes. */
    private synchronized IoTask<NavigableMap<Long, Long>> plan(Segment segment) {
        return plans.computeIfAbsent(
                segment.baseOffset(),
                base -> IoTask.fetch(log.bucket().background(), () -> {
                    if (released) {
                        return new TreeMap<>();
                    }
                    NavigableMap<Long, Long> wanted = WantedBytes.of(cache, log, segment, bounds, GAP_BYTES);
                    Map.Entry<Long, Long> first = wanted.firstEntry();
                    if (first != null && !released) {
                        request(segment, first.getKey(), first.getValue(), ranges.firstBytes());
                    }
                    return wanted;
                }));
    }

    private RangeCache.Piece request(Segment segment, long position, long rangeEnd, int pieceBytes) {
        // A short rest is not worth a request of its own.
        boolean takesRest = rangeEnd - position <= pieceBytes + pieceBytes / 4;
        return ranges.at(log.key(segment), position, takesRest ? rangeEnd : position + pieceBytes);
    }

    @Override
    public void readLog(Segment segment, ByteBuffer target, long position) throws IOException {
        NavigableMap<Long, Long> wanted = plan(segment).finish();
        log.readLog(segment, target, position, at -> locate(segment, wanted, at));
    }

    private synchronized RangeCache.Piece locate(Segment segment, NavigableMap<Long, Long> wanted, long position) {
        Map.Entry<Long, Long> range = wanted.floorEntry(position);
        if (range == null || position >= range.getValue() || released) {
            return log.unplanned(segment, position);
        }
        long share = ranges.share(this);
        int pieceBytes = entered.isEmpty() ? ranges.firstBytes() : RangeCache.pieceBytes(share);
        RangeCache.Piece piece = request(segment, position, range.getValue(), pieceBytes);
        if (segment.baseOffset() > enteredBase
                || (segment.baseOffset() == enteredBase && piece.start > entered.getLast().start)) {
            enteredBase = segment.baseOffset();
            plans.headMap(enteredBase).clear();
            entered.add(piece);
            if (entered.size() > 2) {
                ranges.pass(entered.remove());
            }
            depth = Math.max(1, Math.min(OpenBucket.THREADS, depth * DEPTH_GROWTH));
            fetchAfter(segment, piece.end(), depth == 1 ? Math.min(share, pieceBytes) : share);
        }
        return piece;
    }

    /** Requests what follows a position, as far as the depth and a number of bytes allow. */
    private void fetchAfter(Segment current, long start, long bytes) {
        int pieceBytes = RangeCache.pieceBytes(bytes);
        int requests = depth;
        long left = bytes;
        long position = start;
        for (int i = snapshot.indexOf(current.baseOffset());
                i >= 0 && requests > 0 && left > 0;
                i = wantedFrom(i + 1)) {
            Segment segment = snapshot.segments().get(i);
            NavigableMap<Long, Long> wanted = ifKnown(segment);
            if (wanted.isEmpty()) {
                requests--;
                left -= pieceBytes;
            }
            for (Map.Entry<Long, Long> range : wanted.entrySet()) {
                position = Math.max(position, range.getKey());
                for (; position < range.getValue() && requests > 0 && left > 0; requests--) {
                    RangeCache.Piece piece = request(segment, position, range.getValue(), pieceBytes);
                    position = piece.end();
                    left -= piece.length;
                }
            }
            position = 0;
        }
    }

    /** The ranges that are wanted of a segment. There are none while its index is on its way. */
    private NavigableMap<Long, Long> ifKnown(Segment segment) {
        if (WantedBytes.isAll(segment, bounds)) {
            return new TreeMap<>(Map.of(0L, segment.logBytes()));
        }
        IoTask<NavigableMap<Long, Long>> plan = plan(segment);
        try {
            return plan.isDone() ? plan.finish() : Collections.emptyNavigableMap();
        } catch (IOException e) {
            // The cursor makes a new plan when it gets there.
            plans.remove(segment.baseOffset());
            return Collections.emptyNavigableMap();
        }
    }

    @Override
    public synchronized void release() {
        released = true;
        ranges.closed(this);
        entered.forEach(ranges::pass);
    }

    @Override
    public LogLocation location() {
        return log.location();
    }

    @Override
    public IndexFile openIndex(Segment segment, String suffix) throws IOException {
        return log.openIndex(segment, suffix);
    }

    @Override
    public boolean lists(Segment segment) {
        return log.lists(segment);
    }

    @Override
    public boolean discard(Segment segment) {
        return log.discard(segment);
    }
}
