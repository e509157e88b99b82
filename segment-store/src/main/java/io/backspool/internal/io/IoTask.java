package io.backspool.internal.io;

import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;

/** A step that an executor may take. If none has begun it when it is needed, the thread that needs it does it. */
public final class IoTask<T> {
    private final FutureTask<T> task;

    private IoTask(Callable<T> step) {
        task = new FutureTask<>(step);
    }

    /** Offers a step to an executor. */
    public static IoTask<?> start(Executor executor, IoRunnable step) {
        return fetch(executor, () -> {
            step.run();
            return true;
        });
    }

    /** Offers a step that has a result. */
    public static <T> IoTask<T> fetch(Executor executor, Callable<T> step) {
        IoTask<T> errand = new IoTask<>(step);
        executor.execute(errand.task);
        return errand;
    }

    /** Whether {@link #finish} has nothing to wait for. */
    public boolean isDone() {
        return task.isDone();
    }

    /** Takes the step now, unless it has been begun. */
    public void run() {
        task.run();
    }

    /** Waits until the step has been taken, and returns its result or throws what it threw. */
    public T finish() throws IOException {
        run();
        return Futures.await(task);
    }

    /** Returns once the step has been taken, and drops its failure, for a caller that has no use for its outcome. */
    public void abandon() {
        try {
            finish();
        } catch (IOException | RuntimeException | Error ignored) {
            // Nothing rests on the step.
        }
    }
}
