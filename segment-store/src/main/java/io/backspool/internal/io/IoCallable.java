package io.backspool.internal.io;

import java.io.IOException;

/** A {@code Callable} that throws only {@code IOException}, such as {@link HandleCache}'s opener of a file. */
@FunctionalInterface
public interface IoCallable<T> {
    /** Does the work. */
    T call() throws IOException;
}
