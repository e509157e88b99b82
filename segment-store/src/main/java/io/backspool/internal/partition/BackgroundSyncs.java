package io.backspool.internal.partition;

import io.backspool.internal.disk.Closeables;
import io.backspool.internal.disk.Futures;
import io.backspool.internal.segment.SegmentWriter;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;

/** Fsyncs and closes sealed segments off the append path. */
final class BackgroundSyncs implements Closeable {
    private final Executor executor;
    private final Deque<FutureTask<Boolean>> pending = new ArrayDeque<>();

    BackgroundSyncs(Executor executor) {
        this.executor = executor;
    }

    /** Takes over a sealed segment. Throws if an earlier one is known to have failed. */
    void add(SegmentWriter sealed) throws IOException {
        FutureTask<Boolean> sync = new FutureTask<>(() -> {
            try (sealed) {
                sealed.sync();
            }
            return true;
        });
        pending.add(sync);
        executor.execute(sync);
        while (!pending.isEmpty() && pending.element().isDone()) {
            Futures.await(pending.remove());
        }
    }

    /** Returns once all are durable. It does those that have not begun, so it never waits for another partition. */
    void finish() throws IOException {
        pending.forEach(FutureTask::run);
        while (!pending.isEmpty()) {
            Futures.await(pending.remove());
        }
    }

    @Override
    public void close() throws IOException {
        Closeables.closeAll(Collections.<Closeable>nCopies(pending.size(), this::finish));
    }
}
