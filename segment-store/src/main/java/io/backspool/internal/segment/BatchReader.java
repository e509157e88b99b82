package io.backspool.internal.segment;

import io.backspool.internal.record.BatchEncoder;
import io.backspool.internal.record.BatchHeader;
import io.backspool.internal.record.CorruptBatchException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Reads and validates a log's record batches through a sliding buffer, for scans. It allocates nothing per batch. */
public final class BatchReader {
    /** A base offset that is not known. */
    public static final long UNKNOWN = -1;

    /** A seek reads about one batch, and each further read twice as much as the last. */
    private static final int FIRST_READ_BYTES = BatchEncoder.BATCH_BYTES + BatchHeader.BYTES;

    private static final int MAX_KEPT_BYTES = 1 << 20;

    /** The bytes of a log. */
    @FunctionalInterface
    interface Source {
        /** Reads until the buffer is full or the file ends. */
        void fill(ByteBuffer target, long position) throws IOException;

        /** For a long scan: what has these bytes in its window, and is reading on towards {@code end}, if anything. */
        default @Nullable ReadAhead ahead(long position, int bytes, long end) {
            return null;
        }
    }

    private final ByteBuffer preferred;
    private final CRC32C crc = new CRC32C();
    private Source source = (target, position) -> {};
    private long length;

    private ByteBuffer window;
    private long windowStart;
    private int readAhead;

    private long position;
    private long expectedBase;
    private long nextPosition;
    private long nextBase;
    private long end;

    /** A reader that uses this buffer for every batch that fits it. */
    BatchReader(ByteBuffer preferred) {
        this.preferred = preferred;
        window = preferred.limit(0);
    }

    /** Switches to the first {@code length} bytes of another log. */
    void open(Source source, long length) {
        this.source = source;
        this.length = length;
        window = window.isDirect() ? preferred : window;
        window.limit(0);
        windowStart = 0;
    }

    /** Selects the batches that start in a range. The first must have this base offset, unless it is unknown. */
    void seek(long start, long end, long baseOffset) {
        this.end = end;
        position = start;
        nextPosition = start;
        expectedBase = baseOffset;
        nextBase = baseOffset;
        readAhead = FIRST_READ_BYTES;
    }

    /** Moves to just before the current batch, and releases any buffer of its own. */
    void rewind() {
        seek(position, end, baseOffset());
        window = preferred.limit(0);
        windowStart = 0;
    }

    /** The size of the buffer that this reader has allocated for itself, if any. */
    public int ownBytes() {
        return !window.isDirect() && window.capacity() > preferred.capacity() ? window.capacity() : 0;
    }

    /** Takes in more of what follows the range, and keeps reading far ahead. */
    void extend(long end) {
        this.end = end;
    }

    /** Moves to the next batch, if the range has one. */
    boolean next() throws IOException, CorruptBatchException {
        position = nextPosition;
        expectedBase = nextBase;
        if (position >= end) {
            return false;
        }
        if (!load(BatchHeader.BYTES)) {
            throw new CorruptBatchException("the log ends too soon");
        }
        String defect = BatchHeader.defect(window, at());
        if (defect != null) {
            throw new CorruptBatchException(defect);
        }
        int size = BatchHeader.sizeBytes(window, at());
        if (!load(size)) {
            throw new CorruptBatchException("the log ends in the middle of a batch");
        }
        if (!BatchHeader.checksumMatches(window, at(), crc)) {
            throw new CorruptBatchException("checksum mismatch");
        }
        if (expectedBase != UNKNOWN && baseOffset() != expectedBase) {
            throw new CorruptBatchException("wrong base offset");
        }
        nextPosition = position + size;
        nextBase = BatchHeader.lastOffset(window, at()) + 1;
        return true;
    }

    /**
     * Whether what follows this batch agrees with its base offset, which no checksum covers. This is the check for a
     * batch that was not reached through the one before it.
     */
    boolean agreesWithNext(long lastOffsetOfLog) throws IOException {
        if (nextPosition == length) {
            return lastOffsetOfLog == UNKNOWN || nextBase == lastOffsetOfLog + 1;
        }
        int size = (int) (nextPosition - position);
        // Where the file has been cut, nothing is left to disagree.
        return !load(size + Long.BYTES) || BatchHeader.baseOffset(window, at() + size) == nextBase;
    }

    /** Moves to a position, and tells whether a header's worth of bytes is there. They are not checked. */
    boolean peek(long start) throws IOException {
        position = start;
        end = length;
        return load(BatchHeader.BYTES);
    }

    /** The buffer that holds the batch. */
    public ByteBuffer buffer() {
        return window;
    }

    /** Where in {@link #buffer} the batch starts. */
    public int at() {
        return (int) (position - windowStart);
    }

    long baseOffset() {
        return BatchHeader.baseOffset(window, at());
    }

    /** Where in the log the current batch starts, good or bad. */
    long position() {
        return position;
    }

    /** The base offset that the current batch should have, or {@link #UNKNOWN}. */
    long expectedBase() {
        return expectedBase;
    }

    long nextPosition() {
        return nextPosition;
    }

    long nextBase() {
        return nextBase;
    }

    long length() {
        return length;
    }

    /** Makes the window hold this many bytes from the position on, unless the log is too short. */
    private boolean load(int bytes) throws IOException {
        long held = position < windowStart ? 0 : Math.max(0, windowStart + window.limit() - position);
        if (held >= bytes) {
            return true;
        }
        if (bytes > length - position) {
            return false;
        }
        long wanted = Math.min(end + Long.BYTES, length);
        ReadAhead stream = readAhead == MAX_KEPT_BYTES ? source.ahead(position, bytes, wanted) : null;
        if (stream != null) {
            window = stream.window();
            windowStart = stream.windowStart();
            return true;
        }
        ByteBuffer target = bufferFor(bytes);
        if (held > 0) {
            target.limit(target.capacity()).put(0, window, at(), (int) held);
        }
        long ahead = Math.min(readAhead, wanted - position);
        window = target.limit((int) Math.min(target.capacity(), Math.max(bytes, ahead)));
        windowStart = position;
        readAhead = Math.min(2 * readAhead, MAX_KEPT_BYTES);
        try {
            source.fill(window.position((int) held), position + held);
        } finally {
            window.flip();
        }
        return window.limit() >= bytes;
    }

    private ByteBuffer bufferFor(int bytes) {
        if (bytes <= preferred.capacity()) {
            return preferred;
        }
        return bytes <= ownBytes() && window.capacity() <= MAX_KEPT_BYTES
                ? window
                : ByteBuffer.allocate(bytes + BatchHeader.BYTES);
    }
}
