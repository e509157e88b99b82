package io.backspool.internal.cleaner;

import io.backspool.internal.log.LogReader;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoredRecord;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.SegmentCache;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a log's records for retention and compaction. Damage stops it: what cannot be read must not be judged. */
final class CleanerRecordScan {
    private static final Logger LOG = LoggerFactory.getLogger(CleanerRecordScan.class);
    private static final int RECORDS_PER_CHECK = 1024;

    private final LogReader log;
    private final SegmentCache cache;
    private final BooleanSupplier cancelled;

    /** Receives records until it returns false. */
    interface Visitor {
        boolean visit(StoredRecord record) throws IOException;
    }

    CleanerRecordScan(GenerationDirectory directory, SegmentCache cache, BooleanSupplier cancelled) {
        log = new LogReader(directory, cache);
        this.cache = cache;
        this.cancelled = cancelled;
    }

    LogSnapshot snapshot() throws IOException {
        return log.snapshot();
    }

    void read(LogSnapshot snapshot, long fromOffset, long toOffset, Visitor visitor) throws IOException {
        try (ReadContext context = new ReadContext(cache, LOG::warn, false);
                RecordCursor records = snapshot.cursor(context, ReadBounds.offsets(fromOffset, toOffset))) {
            for (long count = 0; records.next() && visitor.visit(records.record()); count++) {
                if (count % RECORDS_PER_CHECK == 0 && cancelled.getAsBoolean()) {
                    throw new InterruptedIOException("The writer of " + log.location() + " has closed.");
                }
            }
        }
    }

    /** Closes the files that were read, so that the space of those that are gone is freed. */
    void release() throws IOException {
        cache.retain(log.location(), Set.of());
    }
}
