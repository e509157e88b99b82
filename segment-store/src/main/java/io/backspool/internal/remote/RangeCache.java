package io.backspool.internal.remote;

import static java.util.Objects.requireNonNullElse;

import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.SegmentFileNames;
import io.backspool.spi.RemoteStorage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The byte ranges of a bucket's objects that have been fetched or are on their way, within a budget of heap. What a
 * reader has passed is dropped before what one still needs. Thread-safe.
 */
final class RangeCache {
    /** 1 TiB then takes 131,072 requests, and one of them is worth its latency. */
    static final int MAX_PIECE_BYTES = 8 << 20;

    private static final int MIN_PIECE_BYTES = 32 << 10;
    private static final int KEPT_PIECES = 2;

    private final RemoteStorage storage;
    private final Executor background;
    private final long budget;
    private final Map<String, NavigableMap<Long, Piece>> objects = new HashMap<>();
    /** Both have the oldest first. */
    private final Set<Piece> needed = new LinkedHashSet<>();

    private final Set<Piece> passed = new LinkedHashSet<>();
    /** The cursors that are open, and those of them that have begun to read. One that is never closed drops out. */
    private final Set<Object> open = Collections.newSetFromMap(new WeakHashMap<>());

    private final Set<Object> reading = Collections.newSetFromMap(new WeakHashMap<>());
    private final Map<ReadContext, FetchAhead> lastOpened = new WeakHashMap<>();

    private long bytes;
    private volatile boolean closed;

    RangeCache(RemoteStorage storage, Executor background, long budget) {
        this.storage = storage;
        this.background = background;
        this.budget = budget;
    }

    /** One request's bytes. */
    final class Piece {
        final String key;
        final long start;
        final int length;
        private final SharedFetch<ByteBuffer> content;
        private boolean reused;

        private Piece(String key, long start, int length) {
            this.key = key;
            this.start = start;
            this.length = length;
            content = new SharedFetch<>(background, this::fetch);
        }

        private ByteBuffer fetch() throws IOException {
            try {
                if (closed) {
                    throw new IOException("The archive is closed.");
                }
                ByteBuffer target = ByteBuffer.wrap(array(length));
                storage.get(key, start, target);
                return target.flip();
            } catch (IOException | RuntimeException | Error e) {
                // Whoever asks next tries again.
                remove(this);
                throw e;
            }
        }

        long end() {
            return start + length;
        }

        /** Waits for the bytes, which are fewer than were asked for if the object is too short. */
        ByteBuffer await() throws IOException {
            return content.finish().duplicate();
        }

        /**
         * Waits for the bytes, and copies those from a position on.
         *
         * @return how many: 0 if the object ends there, and -1 if the piece is gone and has to be asked for again
         */
        int copy(long position, ByteBuffer target) throws IOException {
            ByteBuffer bytes = await();
            int from = (int) (position - start);
            int count = Math.max(0, Math.min(target.remaining(), bytes.limit() - from));
            synchronized (this) {
                if (reused) {
                    return -1;
                }
                target.put(bytes.slice(Math.min(from, bytes.limit()), count));
            }
            return count;
        }

        @SuppressWarnings("ByteBufferBackingArray") // The buffer wraps all of it.
        private synchronized byte[] giveUp() throws IOException {
            reused = true;
            return content.finish().array();
        }
    }

    /** A scan takes over the array of the oldest piece that it has passed, once there are enough for others to read again. */
    private byte[] array(int length) throws IOException {
        Piece oldest = length == MAX_PIECE_BYTES ? takeOldestPassed() : null;
        return oldest == null ? new byte[length] : oldest.giveUp();
    }

    private synchronized @Nullable Piece takeOldestPassed() {
        List<Piece> full = passed.stream()
                .filter(piece -> piece.length == MAX_PIECE_BYTES
                        && piece.key.endsWith(SegmentFileNames.LOG)
                        && piece.content.isDone())
                .limit(KEPT_PIECES + 1)
                .toList();
        if (full.size() <= KEPT_PIECES) {
            return null;
        }
        remove(full.get(0));
        return full.get(0);
    }

    /** The piece that has a position. If there is none, one is requested that ends no later than a limit. */
    synchronized Piece at(String key, long position, long limit) {
        NavigableMap<Long, Piece> pieces = objects.computeIfAbsent(key, none -> new TreeMap<>());
        Map.Entry<Long, Piece> before = pieces.floorEntry(position);
        if (before != null && position < before.getValue().end()) {
            Piece found = before.getValue();
            passed.remove(found);
            needed.remove(found);
            needed.add(found);
            return found;
        }
        long end = Math.min(limit, requireNonNullElse(pieces.higherKey(position), limit));
        Piece piece = new Piece(key, position, (int) (end - position));
        pieces.put(position, piece);
        bytes += piece.length;
        while (bytes > budget && !(passed.isEmpty() && needed.isEmpty())) {
            remove((passed.isEmpty() ? needed : passed).iterator().next());
        }
        needed.add(piece);
        return piece;
    }

    /** The piece that has a position, if it has arrived. Asking keeps it no longer. */
    synchronized @Nullable Piece arrived(String key, long position) {
        Map.Entry<Long, Piece> before =
                objects.getOrDefault(key, Collections.emptyNavigableMap()).floorEntry(position);
        return before != null
                        && position < before.getValue().end()
                        && before.getValue().content.isDone()
                ? before.getValue()
                : null;
    }

    /** The length of the piece that ends just before a position, or 0. */
    synchronized int lengthBefore(String key, long position) {
        Map.Entry<Long, Piece> before =
                objects.getOrDefault(key, Collections.emptyNavigableMap()).floorEntry(position);
        return before != null && position - before.getValue().end() < MIN_PIECE_BYTES ? before.getValue().length : 0;
    }

    /** Says that a piece may go first. */
    synchronized void pass(String key, long start) {
        Piece piece = objects.getOrDefault(key, Collections.emptyNavigableMap()).get(start);
        if (piece != null && needed.remove(piece)) {
            passed.add(piece);
        }
    }

    private synchronized void remove(Piece piece) {
        NavigableMap<Long, Piece> pieces = objects.get(piece.key);
        if (pieces != null && pieces.remove(piece.start, piece)) {
            bytes -= piece.length;
            needed.remove(piece);
            passed.remove(piece);
            if (pieces.isEmpty()) {
                objects.remove(piece.key);
            }
        }
    }

    /** Forgets all of an object. */
    synchronized void discard(String key) {
        List.copyOf(objects.getOrDefault(key, Collections.emptyNavigableMap()).values())
                .forEach(this::remove);
    }

    /** Counts a cursor in, and returns the one that its replay opened before it. */
    synchronized Optional<FetchAhead> opened(FetchAhead cursor, ReadContext replay) {
        open.add(cursor);
        return Optional.ofNullable(lastOpened.put(replay, cursor));
    }

    synchronized void closed(Object cursor) {
        open.remove(cursor);
        reading.remove(cursor);
    }

    /** How much each open cursor may fetch before it is known which of them read at the same time. */
    synchronized int firstBytes() {
        return Math.min(MAX_PIECE_BYTES / 2, pieceBytes(budget / 2 / Math.max(1, open.size())));
    }

    /**
     * How much a cursor that has begun to read may have ahead of it. With the pieces that they are in, all cursors then
     * need three quarters of the budget, so one seldom loses a piece before it has read it.
     */
    synchronized long share(Object cursor) {
        reading.add(cursor);
        return budget / 2 / reading.size();
    }

    /** The size of the requests of a cursor that has this share. */
    static int pieceBytes(long share) {
        return (int) Math.max(MIN_PIECE_BYTES, Math.min(MAX_PIECE_BYTES, share / 2));
    }

    synchronized void close() {
        closed = true;
        List.copyOf(objects.keySet()).forEach(this::discard);
    }
}
