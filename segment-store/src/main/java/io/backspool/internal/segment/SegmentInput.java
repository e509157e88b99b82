package io.backspool.internal.segment;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/** The log of one listed segment after another, as a scan reads it: through the cache, and counted. */
final class SegmentInput implements BatchReader.Source, AutoCloseable {
    private final ReadContext reading;
    private final LiveSegments listing;
    private Segment segment = Segment.empty(0, 0);
    private boolean missing;
    private long countedEnd;
    private @Nullable ReadAhead ahead;

    SegmentInput(ReadContext reading, LiveSegments listing) {
        this.reading = reading;
        this.listing = listing;
    }

    /** Turns to a segment. */
    void open(Segment segment) {
        if (ahead != null) {
            ahead.forget();
        }
        this.segment = segment;
        missing = false;
        countedEnd = 0;
    }

    /** Whether a read found that the file is not there. */
    boolean isMissing() {
        return missing;
    }

    @Override
    public void fill(ByteBuffer target, long position) throws IOException {
        ReadContext.checkInterrupt();
        int before = target.position();
        try {
            read(target, position);
        } catch (NoSuchFileException e) {
            missing = true;
        }
        reading.count(target.position() - before);
        countedEnd = position + target.position() - before;
    }

    private void read(ByteBuffer target, long position) throws IOException {
        try (var log = reading.cache().log(listing, segment)) {
            log.get().fill(target, position);
        }
    }

    @Override
    public @Nullable ReadAhead ahead(long position, int bytes, long end) {
        if (ahead == null && end - position > 2L * ReadAhead.BYTES) {
            ahead = reading.takeReadAhead();
        }
        if (ahead == null || Thread.currentThread().isInterrupted() || !ahead.load(this::read, position, bytes, end)) {
            return null;
        }
        long windowEnd = ahead.windowStart() + ahead.window().limit();
        reading.count(Math.max(0, windowEnd - Math.max(position, countedEnd)));
        countedEnd = windowEnd;
        return ahead;
    }

    @Override
    public void close() {
        if (ahead != null) {
            reading.giveBack(ahead);
            ahead = null;
        }
    }
}
