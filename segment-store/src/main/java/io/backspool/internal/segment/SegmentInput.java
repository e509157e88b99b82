package io.backspool.internal.segment;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/** The bytes of the log that a {@link SegmentScan} is on, read through the {@link SegmentSource} and counted. */
final class SegmentInput implements BatchReader.Source, AutoCloseable {
    private final ReadContext context;
    private final SegmentSource source;
    private Segment segment = Segment.empty(0, 0);
    private boolean missing;
    private long countedEnd;
    private @Nullable ReadAhead ahead;

    SegmentInput(ReadContext context, SegmentSource source) {
        this.context = context;
        this.source = source;
    }

    /** Switches to a segment. */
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
        int before = target.position();
        try {
            context.read(source, segment, target, position);
        } catch (NoSuchFileException e) {
            missing = true;
        }
        countedEnd = position + target.position() - before;
    }

    private void read(ByteBuffer target, long position) throws IOException {
        source.readLog(segment, target, position);
    }

    @Override
    public @Nullable ReadAhead ahead(long position, int bytes, long end) {
        if (ahead == null && end - position > 2L * ReadAhead.BYTES) {
            ahead = context.takeReadAhead();
        }
        if (ahead == null || Thread.currentThread().isInterrupted() || !ahead.load(this::read, position, bytes, end)) {
            return null;
        }
        long windowEnd = ahead.windowStart() + ahead.window().limit();
        context.count(Math.max(0, windowEnd - Math.max(position, countedEnd)));
        countedEnd = windowEnd;
        return ahead;
    }

    @Override
    public void close() {
        if (ahead != null) {
            context.giveBack(ahead);
            ahead = null;
        }
    }
}
