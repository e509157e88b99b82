package io.backspool.internal.disk;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Closes several things without letting one failure leak the rest. */
public final class Closeables {
    private Closeables() {}

    /** Closes each in turn, then throws the first failure, if any, with the others suppressed. */
    public static void closeAll(Iterable<? extends Closeable> resources) throws IOException {
        Exception first = null;
        for (Closeable resource : resources) {
            try {
                resource.close();
            } catch (IOException | RuntimeException e) {
                if (first == null) {
                    first = e;
                } else if (!first.equals(e)) {
                    first.addSuppressed(e);
                }
            }
        }
        if (first instanceof IOException failure) {
            throw failure;
        }
        if (first instanceof RuntimeException failure) {
            throw failure;
        }
    }

    /** Cleans up after a failure, to which any further failure is added as suppressed. */
    public static void closeAfter(Throwable failure, @Nullable Closeable resource) {
        try {
            if (resource != null) {
                resource.close();
            }
        } catch (IOException | RuntimeException e) {
            if (!failure.equals(e)) {
                failure.addSuppressed(e);
            }
        }
    }
}
