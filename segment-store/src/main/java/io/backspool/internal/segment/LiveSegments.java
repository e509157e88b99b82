package io.backspool.internal.segment;

import java.io.IOException;

/** The segments of one directory, as its manifest has them now. */
public interface LiveSegments {
    /** The directory. */
    LogDirectory directory();

    /** Whether files opened before this call under the segment's names were the segment's own. */
    boolean lists(Segment segment) throws IOException;
}
