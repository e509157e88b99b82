package io.backspool.internal.record;

import io.backspool.spi.BatchInfo;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/** The position, offsets, size and timestamps of one record batch, as passed to index writers. It is reused. */
public final class BatchStats extends SpanAccumulator implements BatchInfo {
    private final BatchKeys keys = new BatchKeys();
    private boolean keepsKeys;
    private long position;

    /** An empty batch. */
    public BatchStats() {
        super(RangeStats.empty(0));
    }

    /** Sets whether {@link #read} copies the batch's keys. */
    public BatchStats keepingKeys(boolean keeps) {
        keepsKeys = keeps;
        return this;
    }

    /** The batch's keys, if they were kept. */
    public BatchKeys keys() {
        return keys;
    }

    /** Decodes the keys of those batches that lack them. The batches lie one after another from a buffer's start. */
    public static void readMissingKeys(ByteBuffer bytes, List<BatchStats> batches) throws IOException {
        if (batches.stream().allMatch(batch -> batch.keys.areKnown())) {
            return;
        }
        try (RecordDecoder records = new RecordDecoder()) {
            int at = 0;
            for (BatchStats batch : batches) {
                if (!batch.keys.areKnown()) {
                    batch.keepingKeys(true).read(records, bytes.duplicate(), at, false);
                }
                at += (int) batch.sizeBytes();
            }
        } catch (CorruptBatchException e) {
            throw new IOException("A batch that was to be written is corrupt: " + e.reason(), e);
        }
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
        keys.reset(keepsKeys);
        long last = BatchHeader.lastOffset(source, at);
        long first = last;
        while (records.next()) {
            if (checksContent || keepsKeys) {
                records.readContent();
            }
            if (keepsKeys) {
                records.copyKey(keys);
            }
            first = Math.min(first, records.offset());
            addRecord(records.offset(), records.timestamp());
        }
        close(last, BatchHeader.sizeBytes(source, at));
        return first;
    }

    /** Describes a stored batch by its header, and by a lower bound in place of its lowest timestamp. */
    public void readHeader(ByteBuffer source, int at, long minTimestamp) {
        long base = BatchHeader.baseOffset(source, at);
        reset(base);
        keys.reset(false);
        add(new RangeStats(
                base,
                BatchHeader.lastOffset(source, at),
                BatchHeader.recordCount(source, at),
                BatchHeader.sizeBytes(source, at),
                minTimestamp,
                BatchHeader.maxTimestamp(source, at),
                true));
    }

    @Override
    public long position() {
        return position;
    }
}
