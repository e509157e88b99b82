package io.backspool.internal.segment;

import java.io.IOException;

/** Tells a reader whether a segment is still in its partition's manifest, or has been deleted or replaced. */
public interface LiveSegments {
    /** The directory. */
    GenerationDirectory directory();

    /** Whether files opened before this call under the segment's names were the segment's own. */
    boolean lists(Segment segment) throws IOException;
}
