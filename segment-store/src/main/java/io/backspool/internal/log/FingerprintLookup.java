package io.backspool.internal.log;

import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.segment.LogDirectory;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.SegmentCache;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks up a writer's own records by offset. Ascending offsets cost one pass, not one seek each. */
final class FingerprintLookup implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(FingerprintLookup.class);

    /** Past this many offsets, a new seek is cheaper than reading on. */
    private static final int MAX_STRIDE = 10_000;

    private final LogReader log;
    private final ReadContext reading;
    private @Nullable RecordCursor cursor;
    private long lastWanted;
    private long reached;

    FingerprintLookup(LogDirectory directory, SegmentCache cache) {
        log = new LogReader(directory, cache);
        reading = new ReadContext(cache, LOG::warn, false);
    }

    Optional<RecordFingerprint> at(long offset) throws IOException {
        RecordCursor records = cursor;
        // A cursor that has thrown is not used again.
        cursor = null;
        if (records == null || offset < lastWanted || offset - reached > MAX_STRIDE) {
            if (records != null) {
                records.close();
            }
            records = new LogCursor(reading, log, log.view(), ReadBounds.offsets(offset, Long.MAX_VALUE));
            reached = -1;
        }
        lastWanted = offset;
        while (reached < offset) {
            reached = records.next() ? records.record().offset() : Long.MAX_VALUE;
        }
        cursor = records;
        return reached == offset ? Optional.of(records.record().fingerprint()) : Optional.empty();
    }

    Optional<RecordFingerprint> first() throws IOException {
        try (RecordCursor records = new LogCursor(reading, log, log.view(), ReadBounds.ALL)) {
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
