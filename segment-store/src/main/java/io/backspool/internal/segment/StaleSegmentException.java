package io.backspool.internal.segment;

import java.io.IOException;
import java.nio.file.Path;

/** The manifest no longer lists a segment: it has expired, or been replaced. The reader resumes by offset. */
public final class StaleSegmentException extends IOException {
    /** The exception for a segment's log. */
    public StaleSegmentException(Path log) {
        super(log + " has expired or been replaced.");
    }

    /** Throws if a source no longer has a segment. */
    public static void requireListed(SegmentSource source, Segment segment) throws IOException {
        if (!source.lists(segment)) {
            throw new StaleSegmentException(source.location().log(segment));
        }
    }
}
