package io.backspool.internal.reader;

import io.backspool.internal.segment.Bounds;
import io.backspool.internal.segment.LogDirectory;
import io.backspool.internal.segment.Reading;
import io.backspool.model.PartitionSummary;
import java.io.IOException;
import java.util.List;

/** One generation of one partition of a {@link Source}, at one moment. */
public interface Snapshot {
    /** Where it lies. */
    LogDirectory directory();

    /** No record lies below this offset. */
    long firstOffset();

    /** The offset after the last. */
    long endOffset();

    /** What it holds. */
    PartitionSummary summary() throws IOException;

    /** What to tell a user who reads within these bounds. */
    List<String> warnings(Bounds bounds);

    /** The records within some bounds, up to the end offset. */
    Cursor cursor(Reading reading, Bounds bounds);
}
