package io.backspool.connect.internal;

import io.backspool.internal.writer.PartitionWriter;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands one partition's records that cannot be stored to the errant-record reporter, or fails the task. */
final class Rejects {
    private static final Logger LOG = LoggerFactory.getLogger(Rejects.class);

    private final SinkTaskContext context;
    private final PartitionWriter writer;
    private int generation;
    private long highest = -1;

    Rejects(SinkTaskContext context, PartitionWriter writer) {
        this.context = context;
        this.writer = writer;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The runtime waits for the report before it commits.
    void reject(SinkRecord record, DataException reason, SourceTracker.State state) {
        ErrantRecordReporter reporter = context.errantRecordReporter();
        if (reporter == null) {
            throw reason;
        }
        long offset = record.originalKafkaOffset();
        // A check of the source delivers records again.
        boolean reported = offset > writer.lastOffset()
                ? offset <= highest() && state != SourceTracker.State.COMPARE
                : state == SourceTracker.State.PROBE;
        if (!reported) {
            // This throws unless errors are tolerated.
            reporter.report(record, reason);
            LOG.warn("A record went to the errant-record reporter, and is not archived. {}", reason.getMessage());
            highest = Math.max(highest(), offset);
            generation = writer.generation();
        }
    }

    /** The highest offset of the current generation that has been reported, or -1. */
    long highest() {
        return generation == writer.generation() ? highest : -1;
    }
}
