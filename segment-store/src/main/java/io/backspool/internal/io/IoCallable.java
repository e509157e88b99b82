package io.backspool.internal.io;

import java.io.IOException;

/** A piece of work that does I/O, and has a result. */
@FunctionalInterface
public interface IoCallable<T> {
    /** Does the work. */
    T call() throws IOException;
}
