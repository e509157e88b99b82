package io.backspool.internal.remote;

import io.backspool.internal.io.IoTask;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.segment.IndexFile;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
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
import org.jspecify.annotations.Nullable;

/**
 * What one cursor reads a bucket's log through. It asks the indexes which bytes the cursor will want, joins nearby ranges
 * into one request, and keeps many under way once the cursor has shown that it reads on. It is only a shortcut: a read
 * that it has not foreseen is fetched then. Thread-safe.
 */
final class FetchAhead implements SegmentSource {
    /** To download this much more takes no longer than another request, and costs less. */
    private static final int GAP_BYTES = 2 << 20;
    /** A lookup, or a replay of a few records, reads less than this. */
    private static final int SCAN_BYTES = 128 << 10;

    private final BucketLog log;
    private final LogSnapshot snapshot;
    private final SegmentCache cache;
    private final ReadBounds bounds;
    private final RangeCache ranges;
    private final int maxRequests;

    /** The ranges that are wanted of each segment, by its base offset. */
    private final NavigableMap<Long, IoTask<NavigableMap<Long, Long>>> plans = new TreeMap<>();
    /** The last two pieces that the cursor has entered. Its helper threads read a little ahead of it. */
    private final Deque<Place> entered = new ArrayDeque<>();

    private long enteredBase = -1;
    private long bytesRead;
    private boolean scans;
    /** The cursor that its replay opened next, and reads next unless it reads them side by side. */
    private volatile @Nullable FetchAhead successor;

    private volatile boolean released;

    /** Where a piece starts. A reference to it would keep its bytes once the cache has dropped it. */
    private record Place(String key, long start) {}

    /** What may still be requested ahead. */
    private static final class Allowance {
        private final int pieceBytes;
        private int requests;
        private long bytes;

        Allowance(int requests, long bytes) {
            this.requests = requests;
            this.bytes = bytes;
            pieceBytes = RangeCache.pieceBytes(bytes);
        }

        boolean isLeft() {
            return requests > 0 && bytes > 0;
        }

        void spend(int length) {
            requests--;
            bytes -= length;
        }
    }

    private FetchAhead(BucketLog log, LogSnapshot snapshot, ReadContext context, ReadBounds bounds) {
        this.log = log;
        this.snapshot = snapshot;
        this.bounds = bounds;
        cache = context.cache();
        ranges = log.bucket().ranges();
        // Many consumers' fetches share the cache, and none shows how many there are.
        maxRequests = context.isShortRead() ? 1 : 2 * OpenBucket.THREADS;
    }

    /** A source whose first request is on its way, so that the cursors of many partitions wait together. */
    static FetchAhead start(BucketLog log, LogSnapshot snapshot, ReadContext context, ReadBounds bounds) {
        FetchAhead source = new FetchAhead(log, snapshot, context, bounds);
        int first = source.firstWanted();
        if (first >= 0) {
            source.ranges.opened(source, context).ifPresent(before -> before.successor = source);
            source.plan(snapshot.segments().get(first));
        }
        return source;
    }

    private int firstWanted() {
        return wantedFrom(snapshot.indexOf(bounds.fromOffset()));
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
        log.readLog(segment, target, position, at -> locate(segment, wanted, at, target.remaining()));
    }

    private synchronized RangeCache.Piece locate(
            Segment segment, NavigableMap<Long, Long> wanted, long position, int bytes) {
        Map.Entry<Long, Long> range = wanted.floorEntry(position);
        if (range == null || position >= range.getValue() || released) {
            return log.unplanned(segment, position);
        }
        long share = ranges.share(this);
        int pieceBytes = entered.isEmpty() ? ranges.firstBytes() : RangeCache.pieceBytes(share);
        RangeCache.Piece piece = request(segment, position, range.getValue(), pieceBytes);
        boolean isFurther = segment.baseOffset() > enteredBase
                || (segment.baseOffset() == enteredBase && piece.start > entered.getLast().start);
        bytesRead += bytes;
        boolean startsScan = !scans && (bytesRead >= SCAN_BYTES || (isFurther && !entered.isEmpty()));
        if (isFurther) {
            enteredBase = segment.baseOffset();
            plans.headMap(enteredBase).clear();
            entered.add(new Place(piece.key, piece.start));
            if (entered.size() > 2) {
                pass(entered.remove());
            }
        }
        scans |= startsScan;
        if (startsScan || (scans && isFurther)) {
            fetch(snapshot.indexOf(segment.baseOffset()), piece.end(), new Allowance(maxRequests, share));
        }
        return piece;
    }

    private void pass(Place place) {
        ranges.pass(place.key, place.start);
    }

    /** Requests what follows a position in a segment, and then what the next cursors will want. */
    private void fetch(int index, long start, Allowance allowance) {
        long position = start;
        for (int i = index; i >= 0 && allowance.isLeft(); i = wantedFrom(i + 1)) {
            Segment segment = snapshot.segments().get(i);
            NavigableMap<Long, Long> wanted = ifKnown(segment);
            if (wanted.isEmpty()) {
                allowance.spend(allowance.pieceBytes);
            }
            for (Map.Entry<Long, Long> range : wanted.entrySet()) {
                position = Math.max(position, range.getKey());
                while (position < range.getValue() && allowance.isLeft()) {
                    RangeCache.Piece piece = request(segment, position, range.getValue(), allowance.pieceBytes);
                    position = piece.end();
                    allowance.spend(piece.length);
                }
            }
            position = 0;
        }
        FetchAhead next = successor;
        if (next != null && allowance.isLeft()) {
            next.fetchIfWaiting(allowance);
        }
    }

    private synchronized void fetchIfWaiting(Allowance allowance) {
        if (entered.isEmpty() && !released) {
            // The cursor before it has scanned, so it will too.
            scans = true;
            fetch(firstWanted(), 0, allowance);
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
        successor = null;
        ranges.closed(this);
        entered.forEach(this::pass);
        entered.clear();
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
    public boolean readsAhead() {
        return true;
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
