package io.backspool.internal.remote;

import io.backspool.internal.io.IoCallable;
import io.backspool.internal.io.IoTask;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.Executor;

/**
 * A request in the background that several replays may wait for. One of them makes it itself if it has not begun. If
 * that thread is interrupted, the others ask again. Thread-safe.
 */
final class SharedFetch<T> {
    private final IoCallable<T> request;
    private volatile IoTask<T> task;

    /** A request failed on a thread that was interrupted, whatever its provider made of that. */
    private static final class Interrupted extends InterruptedIOException {
        private static final long serialVersionUID = 1;

        Interrupted(IOException cause) {
            super(cause.getMessage());
            initCause(cause);
        }
    }

    SharedFetch(Executor background, IoCallable<T> request) {
        this.request = request;
        task = IoTask.fetch(background, () -> attempt(request));
    }

    private static <T> T attempt(IoCallable<T> request) throws IOException {
        try {
            return request.call();
        } catch (IOException e) {
            throw Thread.currentThread().isInterrupted() ? new Interrupted(e) : e;
        }
    }

    /** Whether {@link #finish} most likely has nothing to wait for. */
    boolean isDone() {
        return task.isDone();
    }

    /** Waits for the answer. */
    T finish() throws IOException {
        while (true) {
            IoTask<T> awaited = task;
            try {
                return awaited.finish();
            } catch (Interrupted e) {
                if (Thread.currentThread().isInterrupted()) {
                    throw e;
                }
                replace(awaited);
            }
        }
    }

    @SuppressWarnings("ReferenceEquality") // Another thread may have replaced it already.
    private synchronized void replace(IoTask<T> failed) {
        if (task == failed) {
            task = IoTask.fetch(unstarted -> {}, () -> attempt(request));
        }
    }
}
