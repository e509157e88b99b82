package io.backspool.internal.io;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executor;

/**
 * Runs a step for each of many partitions, a few at a time, so that their requests to a bucket overlap. For one thread.
 */
public final class SideBySide<T> implements AutoCloseable {
    private static final int THREADS = 8;

    private final Executor threads = BackgroundThreads.pool("backspool-read", THREADS);
    private final Deque<IoTask<T>> running = new ArrayDeque<>();
    private final List<T> results = new ArrayList<>();

    /** Starts a step. It may first wait for an earlier one, and throws what that threw. */
    public void add(IoCallable<T> step) throws IOException {
        if (running.size() == THREADS) {
            results.add(running.remove().finish());
        }
        running.add(IoTask.fetch(threads, step::call));
    }

    /** Waits for all steps, and returns their results in the order in which they were added. */
    public List<T> finish() throws IOException {
        while (!running.isEmpty()) {
            results.add(running.remove().finish());
        }
        return results;
    }

    /** Waits for the steps that a failure has left running. */
    @Override
    public void close() {
        running.forEach(IoTask::abandon);
    }
}
