package io.backspool.internal.broker;

import io.backspool.internal.record.BatchHeader;
import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.record.RecordDecoder;
import io.backspool.spi.Bytes;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The commit or abort marker in a control batch. It belongs to a producer whatever its epoch, which may be one higher
 * than the data's.
 *
 * <pre>
 * key = version (2), type (2)       0 aborts, 1 commits
 * </pre>
 */
record TransactionMarker(long producerId, long offset, long timestamp, boolean commits) {
    /** The size of every batch that holds a marker. */
    static final int BATCH_BYTES = BatchHeader.MARKER_BYTES;

    private static final int TYPE = 3;

    /** The marker in a scan's current batch, if it holds one. A malformed one is skipped as damage. */
    static @Nullable TransactionMarker at(BrokerBatchScan scan, RecordDecoder records) throws IOException {
        if (!scan.isTransactional() || !BatchHeader.isControl(scan.buffer(), scan.at())) {
            return null;
        }
        try {
            records.open(scan.buffer(), scan.at());
            if (!records.next()) {
                return null;
            }
            records.readContent();
            Bytes key = records.key();
            if (key == null || key.length() <= TYPE) {
                throw new CorruptBatchException("malformed transaction marker");
            }
            return new TransactionMarker(
                    scan.producerId(), records.offset(), records.timestamp(), key.toArray()[TYPE] == 1);
        } catch (CorruptBatchException e) {
            scan.skip(e.reason());
            return null;
        }
    }
}
