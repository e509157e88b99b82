package io.backspool.internal.lifecycle;

import io.backspool.internal.reader.Cursor;
import io.backspool.internal.reader.LogCursor;
import io.backspool.internal.reader.LogReader;
import io.backspool.internal.reader.StoredRecord;
import io.backspool.internal.reader.View;
import io.backspool.internal.segment.Bounds;
import io.backspool.internal.segment.LogDirectory;
import io.backspool.internal.segment.Reading;
import io.backspool.internal.segment.SegmentCache;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a generation for upkeep. Damage always stops it: what cannot be read must not be judged. */
final class RecordScan {
    private static final Logger LOG = LoggerFactory.getLogger(RecordScan.class);
    private static final int RECORDS_PER_CHECK = 1024;

    private final LogReader log;
    private final SegmentCache cache;
    private final BooleanSupplier cancelled;

    /** Sees records until it returns false. */
    interface Visitor {
        boolean visit(StoredRecord record) throws IOException;
    }

    RecordScan(LogDirectory directory, SegmentCache cache, BooleanSupplier cancelled) {
        log = new LogReader(directory, cache);
        this.cache = cache;
        this.cancelled = cancelled;
    }

    View view() throws IOException {
        return log.view();
    }

    void read(View view, long fromOffset, long toOffset, Visitor visitor) throws IOException {
        try (Reading reading = new Reading(cache, LOG::warn, false);
                Cursor records = new LogCursor(reading, log, view, Bounds.offsets(fromOffset, toOffset))) {
            for (long count = 0; records.next() && visitor.visit(records.record()); count++) {
                if (count % RECORDS_PER_CHECK == 0 && cancelled.getAsBoolean()) {
                    throw new InterruptedIOException("The writer of " + log.directory() + " has closed.");
                }
            }
        }
    }

    /** Closes the files that were read, so that the space of those that are gone is freed. */
    void release() throws IOException {
        cache.retain(log.directory(), Set.of());
    }
}
