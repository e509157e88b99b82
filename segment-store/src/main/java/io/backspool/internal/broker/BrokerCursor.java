package io.backspool.internal.broker;

import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoredRecord;
import io.backspool.internal.record.BatchHeader;
import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.record.RecordDecoder;
import io.backspool.internal.segment.CursorMemoryShare;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.model.Isolation;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The replay cursor over a broker's partition, which returns the records that a consumer would get. */
final class BrokerCursor implements RecordCursor {

    private final CursorMemoryShare held;
    private final ReadBounds bounds;
    private final BrokerOmissionReporter omissions;
    private final BrokerBatchScan scan;
    private final RecordDecoder records;
    private final StoredRecord record;

    /** Absent if transactions do not matter. */
    private @Nullable TransactionResolver transactions;

    private TransactionResolver.Outcome outcome = TransactionResolver.Outcome.COMMITTED;
    private long nextOffset;

    private boolean closed;

    BrokerCursor(ReadContext context, BrokerLog log, ReadBounds bounds, Isolation isolation) {
        held = new CursorMemoryShare(context);
        this.bounds = bounds;
        omissions = new BrokerOmissionReporter(context, log.directory(), bounds);
        scan = new BrokerBatchScan(context, log, bounds, omissions);
        records = context.newDecoder();
        record = new StoredRecord(log.directory(), records);
        transactions =
                isolation == Isolation.READ_COMMITTED ? new TransactionResolver(context, log, omissions::report) : null;
        nextOffset = bounds.fromOffset();
        closed = bounds.fromOffset() >= bounds.toOffset();
    }

    @Override
    public boolean next() throws IOException {
        try {
            while (!closed) {
                try {
                    if (nextInBatch()) {
                        return true;
                    }
                    if (!nextBatch()) {
                        close();
                    }
                } catch (CorruptBatchException e) {
                    records.clear();
                    scan.skip(e.reason());
                }
            }
            return false;
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    private boolean nextInBatch() throws CorruptBatchException {
        while (records.next()) {
            long offset = records.offset();
            if (offset >= nextOffset && offset < bounds.toOffset() && bounds.includes(records.timestamp())) {
                if (outcome == TransactionResolver.Outcome.COMMITTED) {
                    records.readContent();
                    if (!records.hasUtf8HeaderNames()) {
                        omissions.changedHeaderName(offset);
                    }
                    nextOffset = offset + 1;
                    return true;
                }
                omissions.count(outcome);
            }
        }
        return false;
    }

    private boolean nextBatch() throws IOException, CorruptBatchException {
        while (scan.next()) {
            if (scan.records() > 0
                    && scan.lastOffset() >= nextOffset
                    && scan.baseOffset() < bounds.toOffset()
                    && BatchHeader.maxTimestamp(scan.buffer(), scan.at()) >= bounds.minTimestamp()) {
                outcome = transactions != null && scan.isTransactional()
                        ? transactions.of(scan)
                        : TransactionResolver.Outcome.COMMITTED;
                records.open(scan.buffer(), scan.at());
                held.set((long) scan.buffer().capacity() + records.ownBytes());
                return true;
            }
        }
        return false;
    }

    @Override
    public StoredRecord record() {
        return record;
    }

    @Override
    public boolean park() {
        if (!held.isWanted()) {
            return false;
        }
        nextOffset = records.offset();
        release();
        return true;
    }

    private void release() {
        if (transactions != null) {
            transactions.release();
        }
        scan.rewind();
        records.release();
        held.set(0);
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            transactions = null;
            release();
            omissions.sumUp();
        }
    }
}
