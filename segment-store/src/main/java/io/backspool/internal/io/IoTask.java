package io.backspool.internal.io;

import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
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
        return await(task);
    }

    /** Returns once the task has run, and drops its failure, for a caller that has no use for its outcome. */
    public void abandon() {
        try {
            finish();
        } catch (IOException | RuntimeException | Error ignored) {
            // Nothing depends on the task.
        }
    }

    /** A future's result, however long it takes, since I/O must not be left half done. An interrupt is kept for the caller to see later. */
    public static <T> T await(Future<T> future) throws IOException {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return future.get();
                } catch (InterruptedException e) {
                    interrupted = true;
                } catch (ExecutionException e) {
                    if (e.getCause() instanceof RuntimeException cause) {
                        throw cause;
                    }
                    if (e.getCause() instanceof Error cause) {
                        throw cause;
                    }
                    throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
