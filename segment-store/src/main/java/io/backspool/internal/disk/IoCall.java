package io.backspool.internal.disk;

import java.io.IOException;

/** A piece of work that does I/O, and has a result. */
@FunctionalInterface
public interface IoCall<T> {
    /** Does the work. */
    T call() throws IOException;
}
