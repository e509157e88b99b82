package io.backspool.internal.writer;

import io.backspool.internal.batch.Fingerprint;
import io.backspool.internal.reader.Cursor;
import io.backspool.internal.reader.LogCursor;
import io.backspool.internal.reader.LogReader;
import io.backspool.internal.segment.Bounds;
import io.backspool.internal.segment.LogDirectory;
import io.backspool.internal.segment.Reading;
import io.backspool.internal.segment.SegmentCache;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks up a writer's own records by offset. Ascending offsets cost one pass, not one seek each. */
final class StoredLookup implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StoredLookup.class);

    /** Past this many offsets, a new seek is cheaper than reading on. */
    private static final int MAX_STRIDE = 10_000;

    private final LogReader log;
    private final Reading reading;
    private @Nullable Cursor cursor;
    private long lastWanted;
    private long reached;

    StoredLookup(LogDirectory directory, SegmentCache cache) {
        log = new LogReader(directory, cache);
        reading = new Reading(cache, LOG::warn, false);
    }

    Optional<Fingerprint> at(long offset) throws IOException {
        Cursor records = cursor;
        // A cursor that has thrown is not used again.
        cursor = null;
        if (records == null || offset < lastWanted || offset - reached > MAX_STRIDE) {
            if (records != null) {
                records.close();
            }
            records = new LogCursor(reading, log, log.view(), Bounds.offsets(offset, Long.MAX_VALUE));
            reached = -1;
        }
        lastWanted = offset;
        while (reached < offset) {
            reached = records.next() ? records.record().offset() : Long.MAX_VALUE;
        }
        cursor = records;
        return reached == offset ? Optional.of(records.record().fingerprint()) : Optional.empty();
    }

    Optional<Fingerprint> first() throws IOException {
        try (Cursor records = new LogCursor(reading, log, log.view(), Bounds.ALL)) {
            return records.next() ? Optional.of(records.record().fingerprint()) : Optional.empty();
        }
    }

    @Override
    public void close() {
        if (cursor != null) {
            cursor.close();
        }
        reading.close();
    }
}
