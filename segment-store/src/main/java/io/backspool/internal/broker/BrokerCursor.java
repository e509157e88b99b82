package io.backspool.internal.broker;

import io.backspool.internal.batch.BadBatchException;
import io.backspool.internal.batch.BatchHeader;
import io.backspool.internal.batch.RecordDecoder;
import io.backspool.internal.reader.Cursor;
import io.backspool.internal.reader.StoredRecord;
import io.backspool.internal.segment.Bounds;
import io.backspool.internal.segment.HeldMemory;
import io.backspool.internal.segment.Reading;
import io.backspool.model.Isolation;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The records of a broker's partition that a consumer would get, within some bounds. */
final class BrokerCursor implements Cursor {

    private final HeldMemory held;
    private final Bounds bounds;
    private final Omissions omissions;
    private final BatchScan scan;
    private final RecordDecoder records;
    private final StoredRecord record;

    /** Absent if transactions do not matter. */
    private @Nullable Outcomes outcomes;

    private Outcomes.Outcome outcome = Outcomes.Outcome.COMMITTED;
    private long nextOffset;

    private boolean closed;

    BrokerCursor(Reading reading, BrokerLog log, Bounds bounds, Isolation isolation) {
        held = new HeldMemory(reading);
        this.bounds = bounds;
        omissions = new Omissions(reading, log.directory(), bounds);
        scan = new BatchScan(reading, log, bounds, omissions);
        records = reading.newDecoder();
        record = new StoredRecord(log.directory(), records);
        outcomes = isolation == Isolation.READ_COMMITTED ? new Outcomes(reading, log, omissions::report) : null;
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
                } catch (BadBatchException e) {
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

    private boolean nextInBatch() throws BadBatchException {
        while (records.next()) {
            long offset = records.offset();
            if (offset >= nextOffset && offset < bounds.toOffset() && bounds.includes(records.timestamp())) {
                if (outcome == Outcomes.Outcome.COMMITTED) {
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

    private boolean nextBatch() throws IOException, BadBatchException {
        while (scan.next()) {
            if (scan.records() > 0
                    && scan.lastOffset() >= nextOffset
                    && scan.baseOffset() < bounds.toOffset()
                    && BatchHeader.maxTimestamp(scan.buffer(), scan.at()) >= bounds.minTimestamp()) {
                outcome = outcomes != null && scan.isTransactional() ? outcomes.of(scan) : Outcomes.Outcome.COMMITTED;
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
        if (outcomes != null) {
            outcomes.release();
        }
        scan.rewind();
        records.release();
        held.set(0);
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            outcomes = null;
            release();
            omissions.sumUp();
        }
    }
}
