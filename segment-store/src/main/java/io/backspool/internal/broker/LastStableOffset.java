package io.backspool.internal.broker;

import io.backspool.internal.record.BatchHeader;
import io.backspool.internal.record.RecordDecoder;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/**
 * A broker partition's last stable offset and the records from there on, which a {@code read_committed} replay omits.
 *
 * @param firstOffset the last stable offset, which is the log's end if no transaction is open
 * @param records how many records lie there
 * @param maxTimestamp the highest of their timestamps
 */
record LastStableOffset(long firstOffset, long records, long maxTimestamp) {
    static LastStableOffset none(long endOffset) {
        return new LastStableOffset(endOffset, 0, ArchivedRecord.NO_TIMESTAMP);
    }

    static LastStableOffset of(ReadContext context, BrokerLog log, long endOffset) throws IOException {
        long first = Math.max(log.startOffset(), firstOpen(context, log, endOffset));
        if (first >= endOffset) {
            return none(endOffset);
        }
        long records = 0;
        long maxTimestamp = ArchivedRecord.NO_TIMESTAMP;
        BrokerBatchScan scan =
                new BrokerBatchScan(context, log, ReadBounds.offsets(first, endOffset), BrokerBatchScan.Losses.IGNORED);
        while (scan.next()) {
            if (scan.lastOffset() >= first && scan.records() > 0) {
                records += Math.min(scan.records(), scan.lastOffset() - first + 1);
                maxTimestamp = Math.max(maxTimestamp, BatchHeader.maxTimestamp(scan.buffer(), scan.at()));
            }
        }
        return new LastStableOffset(first, records, maxTimestamp);
    }

    /** Goes on from the newest producer snapshot, as a broker does when it starts. */
    private static long firstOpen(ReadContext context, BrokerLog log, long endOffset) throws IOException {
        ProducerSnapshot snapshot = ProducerSnapshot.newest(log, endOffset);
        Map<Long, Long> open = new HashMap<>(snapshot.open());
        RecordDecoder records = context.newDecoder();
        // Damage may have ended any transaction. The cursor then finds those without a marker, and says why.
        BrokerBatchScan scan =
                new BrokerBatchScan(context, log, ReadBounds.offsets(snapshot.offset(), endOffset), (damage, hides) -> {
                    if (hides && damage.lastOffset() >= snapshot.offset()) {
                        open.clear();
                    }
                });
        while (scan.next()) {
            if (scan.baseOffset() < snapshot.offset() || !scan.isTransactional()) {
                continue;
            }
            if (scan.records() > 0) {
                open.putIfAbsent(scan.producerId(), scan.baseOffset());
            } else {
                TransactionMarker marker = TransactionMarker.at(scan, records);
                if (marker != null) {
                    open.remove(marker.producerId());
                }
            }
        }
        return open.values().stream().min(Long::compare).orElse(endOffset);
    }

    /** Whether a read within these bounds may miss any of the records. */
    boolean mayHide(ReadBounds bounds) {
        return records > 0 && bounds.toOffset() > firstOffset && maxTimestamp >= bounds.minTimestamp();
    }
}
