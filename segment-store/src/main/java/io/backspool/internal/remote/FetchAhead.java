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
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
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
    /** The furthest piece that the cursor has entered. */
    private @Nullable Place entered;

    private long bytesRead;
    private boolean scans;
    /** The cursor that its replay opened next, and reads next unless it reads them side by side. */
    private volatile @Nullable FetchAhead successor;

    /** The cursors that its replay has opened since any of them last read, to be started by the next read. They share the queue. */
    private volatile Queue<FetchAhead> unstarted = new ConcurrentLinkedQueue<>();

    private volatile boolean released;

    /** Where a piece starts. A reference to it would keep its bytes once the cache has dropped it. */
    private record Place(long baseOffset, String key, long start) {
        boolean isAfter(Place other) {
            return baseOffset == other.baseOffset ? start > other.start : baseOffset > other.baseOffset;
        }
    }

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

        /** A request is for a whole piece, so the bytes are rounded to the nearest. */
        boolean isLeft() {
            return requests > 0 && bytes > pieceBytes / 2;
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

    /**
     * A source for a cursor. The first of a replay makes its first request at once. The others make theirs together as
     * soon as one reads, when it is known how many share the cache.
     */
    static FetchAhead start(BucketLog log, LogSnapshot snapshot, ReadContext context, ReadBounds bounds) {
        FetchAhead source = new FetchAhead(log, snapshot, context, bounds);
        if (source.firstWanted() >= 0) {
            source.ranges.opened(source, context).ifPresent(before -> {
                before.successor = source;
                source.unstarted = before.unstarted;
            });
            if (source.unstarted.isEmpty()) {
                source.planFirst();
            }
            source.unstarted.add(source);
        }
        return source;
    }

    private void planFirst() {
        plan(snapshot.segments().get(firstWanted()));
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
        for (FetchAhead each = unstarted.poll(); each != null; each = unstarted.poll()) {
            each.planFirst();
        }
        NavigableMap<Long, Long> wanted = plan(segment).finish();
        log.readLog(segment, target, position, at -> locate(segment, wanted, at, target.remaining()));
    }

    @Override
    public void peekLog(Segment segment, ByteBuffer target, long position) throws IOException {
        String key = log.key(segment);
        for (long at = position; target.hasRemaining(); ) {
            RangeCache.Piece piece = ranges.arrived(key, at);
            int count = piece == null ? 0 : piece.copy(at, target);
            if (count <= 0) {
                return;
            }
            at += count;
        }
    }

    private synchronized RangeCache.Piece locate(
            Segment segment, NavigableMap<Long, Long> wanted, long position, int bytes) {
        Map.Entry<Long, Long> range = wanted.floorEntry(position);
        if (range == null || position >= range.getValue() || released) {
            return log.unplanned(segment, position);
        }
        long share = ranges.share(this);
        int pieceBytes = entered == null ? ranges.firstBytes() : RangeCache.pieceBytes(share);
        RangeCache.Piece piece = request(segment, position, range.getValue(), pieceBytes);
        Place place = new Place(segment.baseOffset(), piece.key, piece.start);
        boolean isFurther = entered == null || place.isAfter(entered);
        bytesRead += bytes;
        // Among many cursors the pieces are small, and each would in turn wait for its second. The first read must
        // not be enough, though: until all have read, a share is too large.
        boolean readsOn = entered != null && (isFurther || bytesRead >= ranges.firstBytes() / 2);
        boolean startsScan = !scans && (readsOn || bytesRead >= SCAN_BYTES);
        if (isFurther) {
            plans.headMap(segment.baseOffset()).clear();
            leavePiece();
            entered = place;
        } else if (!place.equals(entered)) {
            // Asking for a piece that lies behind has marked it as needed again.
            ranges.pass(piece.key, piece.start);
        }
        scans |= startsScan;
        if (startsScan || (scans && isFurther)) {
            fetch(snapshot.indexOf(segment.baseOffset()), piece.end(), new Allowance(maxRequests, share));
        }
        return piece;
    }

    private void leavePiece() {
        if (entered != null) {
            ranges.pass(entered.key, entered.start);
            entered = null;
        }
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
        if (entered == null && !released) {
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
        unstarted.remove(this);
        successor = null;
        ranges.closed(this);
        leavePiece();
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
