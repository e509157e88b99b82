package io.backspool.internal.io;

import java.io.Closeable;
import java.io.IOException;
import java.util.Collection;

/** Closes several resources for their owner, so that one failure does not leak the rest. */
public final class Closeables {
    private Closeables() {}

    /** Closes each in turn, then throws the first failure, if any, with the others suppressed. */
    public static void closeAll(Collection<? extends Closeable> resources) throws IOException {
        IoRunnable.runAll(
                resources.stream().<IoRunnable>map(resource -> resource::close).toList());
    }

    /** Cleans up after a failure, to which any further failure is added as suppressed. */
    public static void closeAfter(Throwable failure, Closeable resource) {
        try {
            resource.close();
        } catch (IOException | RuntimeException e) {
            if (!failure.equals(e)) {
                failure.addSuppressed(e);
            }
        }
    }
}
