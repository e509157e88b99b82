package io.backspool.internal.broker;

import io.backspool.internal.config.BucketPath;
import io.backspool.internal.io.Disk;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.record.BatchHeader;
import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.record.RecordDecoder;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.Isolation;
import io.backspool.spi.RecordView;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Reads a broker's partition as a group coordinator loads {@code __consumer_offsets}. Unlike in a replay, an open
 * transaction hides only its own records, and a record of a transaction takes effect at the time of its marker.
 */
public final class CommittedRecordScan {
    /** Receives what the log holds, in the order of its offsets. */
    public interface Listener {
        /** A record that is in no transaction, or in a committed one. It is valid only during the call. */
        void record(RecordView record, long effectiveTimestamp);

        /** Offsets that hold nothing, not even a marker or an aborted record. */
        void removed(long firstOffset, long lastOffset);
    }

    private final Listener listener;
    private final RecordDecoder records;
    private final BrokerBatchScan batches;
    private final TransactionResolver transactions;
    private long nextOffset;

    private CommittedRecordScan(ReadContext context, BrokerLog log, Listener listener) {
        this.listener = listener;
        BrokerOmissionReporter omissions = new BrokerOmissionReporter(context, log.directory(), ReadBounds.ALL);
        records = context.newDecoder();
        batches = new BrokerBatchScan(context, log, ReadBounds.ALL, omissions);
        transactions = new TransactionResolver(context, log, omissions::report);
    }

    /** Whether a directory is a broker's, and not a store. */
    public static boolean isBrokerDirectory(Path directory) throws IOException {
        return !(directory instanceof BucketPath) && StoreDirectory.isBrokers(Disk.local(), directory);
    }

    /** Reads a partition, and goes on past damage. Returns a sentence for each thing that it could not read. */
    public static List<String> read(
            Path directory, String topic, int partition, Listener listener, Consumer<String> warnings)
            throws IOException {
        try (SegmentCache cache = new SegmentCache();
                ReadContext context = ReadContext.collectingDamage(cache, warnings)) {
            BrokerLogSnapshot snapshot = new BrokerDirectory(Disk.local(), directory, cache, warnings)
                    .snapshot(new TopicPartition(topic, partition), Isolation.READ_UNCOMMITTED);
            snapshot.log.reportSwaps(context, snapshot.end.offset());
            new CommittedRecordScan(context, snapshot.log, listener).run();

            List<String> losses = new ArrayList<>();
            context.damage().forEach(damage -> losses.add(damage.toString()));
            boolean isCutShort =
                    snapshot.end.offset() < snapshot.log.checkpoints().highWatermark();
            snapshot.warnings(ReadBounds.ALL).forEach(isCutShort ? losses::add : warnings);
            return losses;
        }
    }

    private void run() throws IOException {
        while (batches.next()) {
            try {
                readBatch();
            } catch (CorruptBatchException e) {
                records.clear();
                batches.skip(e.reason());
            }
        }
    }

    private void readBatch() throws IOException, CorruptBatchException {
        if (BatchHeader.recordCount(batches.buffer(), batches.at()) == 0) {
            return;
        }
        boolean inTransaction = batches.isTransactional();
        boolean counts = batches.records() > 0
                && (!inTransaction || transactions.of(batches) == TransactionResolver.Outcome.COMMITTED);
        records.open(batches.buffer(), batches.at());
        while (records.next()) {
            if (records.offset() > nextOffset) {
                listener.removed(nextOffset, records.offset() - 1);
            }
            nextOffset = records.offset() + 1;
            if (counts) {
                records.readContent();
                listener.record(records, inTransaction ? transactions.markerTimestamp(batches) : records.timestamp());
            }
        }
    }
}
