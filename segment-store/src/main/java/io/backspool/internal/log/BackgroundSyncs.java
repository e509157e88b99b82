package io.backspool.internal.log;

import io.backspool.internal.io.IoRunnable;
import io.backspool.internal.io.IoTask;
import io.backspool.internal.segment.SegmentWriter;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.concurrent.Executor;

/** One log's fsyncs that run off the append path. */
final class BackgroundSyncs implements Closeable {
    private final Executor executor;
    private final Deque<IoTask<?>> pending = new ArrayDeque<>();

    BackgroundSyncs(Executor executor) {
        this.executor = executor;
    }

    /** Takes over a sealed segment, to fsync and close it. Throws if an earlier fsync is known to have failed. */
    void add(SegmentWriter sealed) throws IOException {
        add(() -> {
            try (sealed) {
                sealed.sync();
            }
        });
    }

    /** Starts an fsync. Throws if an earlier one is known to have failed. */
    void add(IoRunnable sync) throws IOException {
        pending.add(IoTask.start(executor, sync));
        while (!pending.isEmpty() && pending.element().isDone()) {
            pending.remove().finish();
        }
    }

    /** Whether none is waiting or under way. */
    boolean isIdle() {
        return pending.stream().allMatch(IoTask::isDone);
    }

    /** Returns once all are durable. It does those that have not begun, so it never waits for another partition. */
    void finish() throws IOException {
        pending.forEach(IoTask::run);
        while (!pending.isEmpty()) {
            pending.remove().finish();
        }
    }

    @Override
    public void close() throws IOException {
        // Each call ends at one failure, and every sealed segment has to be closed.
        IoRunnable.runAll(Collections.<IoRunnable>nCopies(pending.size(), this::finish));
    }
}
