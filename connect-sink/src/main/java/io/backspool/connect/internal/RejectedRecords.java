package io.backspool.connect.internal;

import io.backspool.internal.ingest.ArchivedPartition;
import io.backspool.internal.ingest.IncomingRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hands one partition's records that cannot be stored to the errant-record reporter, or fails the task.
 *
 * <p>The tracker notes such a record before it stores the next, and a note costs several fsyncs. So from a put's first
 * reject on its records are held here, until all of its rejects are known and can be noted together.
 */
final class RejectedRecords {
    private static final Logger LOG = LoggerFactory.getLogger(RejectedRecords.class);

    private final SinkTaskContext context;
    private final ArchivedPartition archive;
    private final SinkOffsetTracker tracker;
    private final List<Long> offsets = new ArrayList<>();

    /** For each of the offsets, the good records that follow it. */
    private final List<List<IncomingRecord>> held = new ArrayList<>();

    private int generation;
    private long highestReported = -1;

    RejectedRecords(SinkTaskContext context, ArchivedPartition archive, SinkOffsetTracker tracker) {
        this.context = context;
        this.archive = archive;
        this.tracker = tracker;
    }

    void reject(SinkRecord record, DataException reason) {
        // Whoever has put the interceptor in has asked for its records to be skipped.
        if (!SinkRecords.hasInvalidTimestamp(record)) {
            report(record, reason);
        }
        offsets.add(record.originalKafkaOffset());
        held.add(new ArrayList<>());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The reporter may lose the record, so the store notes it anyway.
    private void report(SinkRecord record, DataException reason) {
        ErrantRecordReporter reporter = context.errantRecordReporter();
        if (reporter == null) {
            throw reason;
        }
        if (generation != archive.generation()) {
            generation = archive.generation();
            highestReported = -1;
        }
        // A check of the source delivers records again.
        long offset = record.originalKafkaOffset();
        if (offset > Math.max(archive.lastOffset(), highestReported) || tracker.state() == TrackerState.COMPARE) {
            // This throws unless errors are tolerated.
            reporter.report(record, reason);
            LOG.warn("A record went to the errant-record reporter, and is not archived. {}", reason.getMessage());
            highestReported = Math.max(highestReported, offset);
        }
    }

    boolean isHolding() {
        return !offsets.isEmpty();
    }

    void hold(IncomingRecord record) {
        held.get(held.size() - 1).add(record);
    }

    /** Gives the tracker the rejects and the held records in their order, until it has asked for a seek. */
    void release(BooleanSupplier seeks) throws IOException {
        List<Long> all = List.copyOf(offsets);
        for (int i = 0; i < all.size() && !seeks.getAsBoolean(); i++) {
            tracker.reject(all.subList(i, all.size()));
            for (IncomingRecord record : held.get(i)) {
                if (!seeks.getAsBoolean()) {
                    tracker.accept(record);
                }
            }
        }
        offsets.clear();
        held.clear();
    }
}
