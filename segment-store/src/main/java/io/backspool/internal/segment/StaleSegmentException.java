package io.backspool.internal.segment;

import java.io.IOException;
import java.nio.file.Path;

/** The manifest no longer lists a segment: it has expired, or been replaced. The reader resumes by offset. */
public final class StaleSegmentException extends IOException {
    StaleSegmentException(Path log) {
        super(log + " has expired or been replaced.");
    }
}
