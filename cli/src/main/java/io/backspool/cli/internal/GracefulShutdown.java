package io.backspool.cli.internal;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Turns a signal into a request to stop, and gives the work a moment to end in good order. */
final class GracefulShutdown {
    static final Duration GRACE = Duration.ofSeconds(2);

    @FunctionalInterface
    interface Work<T> {
        T run() throws IOException;
    }

    private GracefulShutdown() {}

    /** Does the work, and runs {@code stop} on another thread if the process is told to end meanwhile. */
    static <T> T around(Work<T> work, Runnable stop) throws IOException {
        CountDownLatch finished = new CountDownLatch(1);
        Thread hook = new Thread(() -> stopAndWait(stop, finished), "backspool-exit");
        Runtime.getRuntime().addShutdownHook(hook);
        try {
            return work.run();
        } finally {
            finished.countDown();
            forget(hook);
        }
    }

    private static void stopAndWait(Runnable stop, CountDownLatch finished) {
        stop.run();
        try {
            // The reader of the output may be stuck, and must not keep the process alive.
            finished.await(GRACE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static void forget(Thread hook) {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException e) {
            // The hook is already running.
        }
    }
}
