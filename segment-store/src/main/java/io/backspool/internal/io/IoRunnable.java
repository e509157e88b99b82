package io.backspool.internal.io;

import java.io.IOException;
import java.util.List;

/** A {@code Runnable} that may throw {@code IOException}, such as one step of closing a writer. */
@FunctionalInterface
public interface IoRunnable {
    /** Does the work. */
    void run() throws IOException;

    /** Runs every step even if some fail, and then throws the first failure, with the others suppressed. */
    static void runAll(List<IoRunnable> steps) throws IOException {
        for (int i = 0; i < steps.size(); i++) {
            try {
                steps.get(i).run();
            } catch (IOException | RuntimeException e) {
                steps.subList(i + 1, steps.size()).forEach(later -> Closeables.closeAfter(e, later::run));
                throw e;
            }
        }
    }
}
