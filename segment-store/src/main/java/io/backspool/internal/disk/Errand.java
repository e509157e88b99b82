package io.backspool.internal.disk;

import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;

/** A step that an executor may take. If none has begun it when it is needed, the thread that needs it does it. */
public final class Errand {
    private final FutureTask<Boolean> task;

    private Errand(IoStep step) {
        task = new FutureTask<>(() -> {
            step.run();
            return true;
        });
    }

    /** Offers a step to an executor. */
    public static Errand start(Executor executor, IoStep step) {
        Errand errand = new Errand(step);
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

    /** Returns once the step has been taken, and throws what it threw. */
    public void finish() throws IOException {
        run();
        Futures.await(task);
    }

    /** Returns once the step has been taken, and drops its failure, for a caller that has no use for its outcome. */
    public void abandon() {
        try {
            finish();
        } catch (IOException | RuntimeException ignored) {
            // Nothing rests on the step.
        }
    }
}
