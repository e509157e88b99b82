package io.backspool.internal.log;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Looks up one log's records by offset. Ascending offsets cost one pass, not one seek each. */
public class OffsetLookup implements AutoCloseable {
    /** Further ahead than this, the index is quicker than reading on. */
    private static final long SEEK_DISTANCE = 4096;

    /** Opens a cursor on the log. */
    @FunctionalInterface
    public interface Seek {
        /** The records from an offset on. */
        RecordCursor from(long offset) throws IOException;
    }

    private final Seek seek;
    private @Nullable RecordCursor cursor;
    private long lastWanted;

    /** The offset of the record that the cursor is on, or {@link Long#MAX_VALUE} at its end. */
    private long reached;

    /** A lookup that has read nothing yet. */
    public OffsetLookup(Seek seek) {
        this.seek = seek;
    }

    /** The first record at or after an offset. It is valid until the next call. */
    public @Nullable StoredRecord atOrAfter(long offset) throws IOException {
        RecordCursor records = cursor;
        if (records == null || offset < lastWanted || offset - reached > SEEK_DISTANCE) {
            close();
            records = seek.from(offset);
            reached = -1;
        }
        // A cursor that has thrown is not used again.
        cursor = null;
        lastWanted = offset;
        while (reached < offset) {
            reached = records.next() ? records.record().offset() : Long.MAX_VALUE;
        }
        cursor = records;
        return reached == Long.MAX_VALUE ? null : records.record();
    }

    /** The record at an offset. It is valid until the next call. */
    public @Nullable StoredRecord at(long offset) throws IOException {
        StoredRecord found = atOrAfter(offset);
        return reached == offset ? found : null;
    }

    @Override
    public void close() {
        if (cursor != null) {
            cursor.close();
            cursor = null;
        }
    }
}
