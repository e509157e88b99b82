package io.backspool.internal.broker;

import io.backspool.internal.log.DecodingCursor;
import io.backspool.internal.record.BatchHeader;
import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.model.Isolation;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The replay cursor over a broker's partition, which returns the records that a consumer would get. */
final class BrokerCursor extends DecodingCursor {
    private final BrokerOmissionReporter omissions;
    private final BrokerBatchScan scan;

    /** Absent if transactions do not matter. */
    private @Nullable TransactionResolver transactions;

    private TransactionResolver.Outcome outcome = TransactionResolver.Outcome.COMMITTED;

    BrokerCursor(ReadContext context, BrokerLog log, ReadBounds bounds, Isolation isolation) {
        super(context, log.directory(), bounds);
        omissions = new BrokerOmissionReporter(context, log.directory(), bounds);
        scan = new BrokerBatchScan(context, log, bounds, omissions);
        transactions =
                isolation == Isolation.READ_COMMITTED ? new TransactionResolver(context, log, omissions::report) : null;
    }

    @Override
    protected boolean accept() throws CorruptBatchException {
        if (outcome != TransactionResolver.Outcome.COMMITTED) {
            omissions.count(outcome);
            return false;
        }
        records.readContent();
        if (!records.hasUtf8HeaderNames()) {
            omissions.changedHeaderName(records.offset());
        }
        return true;
    }

    @Override
    protected boolean nextBatch() throws IOException, CorruptBatchException {
        while (bounds.fromOffset() < bounds.toOffset() && scan.next()) {
            if (scan.records() > 0
                    && scan.lastOffset() >= nextOffset
                    && scan.baseOffset() < bounds.toOffset()
                    && BatchHeader.maxTimestamp(scan.buffer(), scan.at()) >= bounds.minTimestamp()) {
                outcome = transactions != null && scan.isTransactional()
                        ? transactions.of(scan)
                        : TransactionResolver.Outcome.COMMITTED;
                decode(scan.buffer(), scan.at(), scan.buffer().capacity());
                return true;
            }
        }
        return false;
    }

    @Override
    protected void skipDamage(CorruptBatchException cause) throws IOException {
        scan.skip(cause.reason());
    }

    @Override
    protected void rewind() {
        if (transactions != null) {
            transactions.release();
        }
        scan.rewind();
    }

    @Override
    protected void onClose() {
        transactions = null;
        scan.release();
        omissions.warnOfHiddenRecords();
    }
}
