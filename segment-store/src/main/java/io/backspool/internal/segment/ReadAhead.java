package io.backspool.internal.segment;

import io.backspool.internal.io.IoTask;
import io.backspool.internal.record.BatchEncoder;
import java.nio.ByteBuffer;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Prefetches the next part of a log on another thread for a {@link BatchReader} on a long scan. It is only a shortcut:
 * where anything goes wrong it declines, and the scan's own read then meets the trouble and reports it.
 */
final class ReadAhead {
    /** Large enough that waking a thread costs little beside the read. */
    static final int BYTES = 1 << 20;

    /** Windows overlap, so that a batch of the usual size lies whole in one of them. */
    private static final int OVERLAP_BYTES = 2 * BatchEncoder.BATCH_BYTES;

    private final Executor executor;
    private ByteBuffer front = ByteBuffer.allocateDirect(BYTES);
    private ByteBuffer back = ByteBuffer.allocateDirect(BYTES);
    private long frontStart;
    private long backStart;
    private @Nullable IoTask<?> pending;

    ReadAhead(Executor executor) {
        this.executor = executor;
        forget();
    }

    /** Tries to make {@link #window} hold so many bytes from a position on, and sets out to read what follows. */
    boolean load(BatchReader.Source log, long position, int bytes, long end) {
        if (bytes > OVERLAP_BYTES) {
            return false;
        }
        if (!hasArrived(position, bytes)) {
            start(Runnable::run, log, position, end);
            if (!hasArrived(position, bytes)) {
                return false;
            }
        }
        ByteBuffer free = front;
        front = back;
        frontStart = backStart;
        back = free.limit(0);
        if (front.limit() == BYTES && frontStart + BYTES < end) {
            start(executor, log, frontStart + BYTES - OVERLAP_BYTES, end);
        }
        return true;
    }

    private void start(Executor reader, BatchReader.Source log, long position, long end) {
        ByteBuffer target = back.clear().limit((int) Math.min(BYTES, end - position));
        backStart = position;
        pending = IoTask.start(reader, () -> {
            try {
                log.fill(target, position);
            } finally {
                target.flip();
            }
        });
    }

    private boolean hasArrived(long position, int bytes) {
        await();
        return position >= backStart && position + bytes <= backStart + back.limit();
    }

    private void await() {
        if (pending != null) {
            pending.abandon();
            pending = null;
        }
    }

    ByteBuffer window() {
        return front;
    }

    /** Where in the log the window starts. */
    long windowStart() {
        return frontStart;
    }

    /** Drops what was read, before another log is. */
    void forget() {
        await();
        back.limit(0);
    }
}
