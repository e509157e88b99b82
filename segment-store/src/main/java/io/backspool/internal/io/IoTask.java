package io.backspool.internal.io;

import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;

/** A background write, fsync or read-ahead. If it has not started when its result is needed, the caller runs it. */
public final class IoTask<T> {
    private final FutureTask<T> task;

    private IoTask(Callable<T> step) {
        task = new FutureTask<>(step);
    }

    /** Submits a task to an executor. */
    public static IoTask<?> start(Executor executor, IoRunnable step) {
        return fetch(executor, () -> {
            step.run();
            return true;
        });
    }

    /** Submits a task that has a result. */
    public static <T> IoTask<T> fetch(Executor executor, Callable<T> step) {
        IoTask<T> submitted = new IoTask<>(step);
        executor.execute(submitted.task);
        return submitted;
    }

    /** Whether {@link #finish} has nothing to wait for. */
    public boolean isDone() {
        return task.isDone();
    }

    /** Runs the task now, unless it has started. */
    public void run() {
        task.run();
    }

    /** Waits until the task has run, and returns its result or throws what it threw. */
    public T finish() throws IOException {
        run();
        return Futures.await(task);
    }

    /** Returns once the task has run, and drops its failure, for a caller that has no use for its outcome. */
    public void abandon() {
        try {
            finish();
        } catch (IOException | RuntimeException | Error ignored) {
            // Nothing depends on the task.
        }
    }
}
