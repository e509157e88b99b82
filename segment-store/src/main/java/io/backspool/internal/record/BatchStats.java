package io.backspool.internal.record;

import io.backspool.spi.BatchInfo;
import java.nio.ByteBuffer;

/** The position, offsets, size and timestamps of one record batch, as passed to index writers. It is reused. */
public final class BatchStats extends SpanAccumulator implements BatchInfo {
    private long position;

    /** An empty batch. */
    public BatchStats() {
        super(RangeStats.empty(0));
    }

    /** Sets where in its log the batch starts. */
    public BatchStats at(long position) {
        this.position = position;
        return this;
    }

    /**
     * Describes a stored batch, and leaves the decoder on its last record.
     *
     * @param checksContent whether every record's key, value and headers are validated too
     * @return the first record's offset
     */
    public long read(RecordDecoder records, ByteBuffer source, int at, boolean checksContent)
            throws CorruptBatchException {
        records.open(source, at);
        reset(BatchHeader.baseOffset(source, at));
        long last = BatchHeader.lastOffset(source, at);
        long first = last;
        while (records.next()) {
            if (checksContent) {
                records.readContent();
            }
            first = Math.min(first, records.offset());
            addRecord(records.offset(), records.timestamp());
        }
        close(last, BatchHeader.sizeBytes(source, at));
        return first;
    }

    @Override
    public long position() {
        return position;
    }
}
