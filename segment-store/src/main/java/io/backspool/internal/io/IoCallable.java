package io.backspool.internal.io;

import java.io.IOException;

/**
 * A {@code Callable} that throws only {@code IOException}, such as the one that opens a file for {@link HandleCache}.
 */
@FunctionalInterface
public interface IoCallable<T> {
    /** Does the work. */
    T call() throws IOException;
}
