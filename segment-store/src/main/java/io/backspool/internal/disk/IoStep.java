package io.backspool.internal.disk;

import java.io.IOException;

/** A piece of work that does I/O. */
@FunctionalInterface
public interface IoStep {
    /** Does the work. */
    void run() throws IOException;
}
