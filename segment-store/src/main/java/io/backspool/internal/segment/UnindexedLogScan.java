package io.backspool.internal.segment;

import io.backspool.internal.io.DiskFile;
import io.backspool.internal.record.BatchStats;
import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.record.RecordDecoder;
import io.backspool.internal.record.RecordFingerprint;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Reads a log's batches in order without an index, for recovery and index building. */
final class UnindexedLogScan implements Closeable {
    private static final int BUFFER_BYTES = 256 << 10;

    private final DiskFile file;
    private final BatchReader batches;
    private final RecordDecoder records = new RecordDecoder();
    private final BatchStats batch = new BatchStats();

    /**
     * A scan of the bytes from {@code start} up to {@code end}.
     *
     * @param baseOffset the base offset of the first batch, or {@link BatchReader#UNKNOWN}
     */
    UnindexedLogScan(GenerationDirectory directory, Segment segment, long start, long end, long baseOffset)
            throws IOException {
        batches = new BatchReader(ByteBuffer.allocate((int) Math.min(BUFFER_BYTES, Math.max(0, end - start))));
        file = directory.openLog(segment);
        batches.open(file::fill, end);
        batches.seek(start, end, baseOffset);
    }

    /** Moves to the next batch, if there is one. */
    boolean next() throws IOException, CorruptBatchException {
        if (!batches.next()) {
            return false;
        }
        batch.at(batches.position()).read(records, batches.buffer(), batches.at());
        if (batch.recordCount() == 0) {
            throw new CorruptBatchException("empty batch");
        }
        return true;
    }

    /** After a bad batch, moves to just before the next valid one. Returns false if there is none. */
    boolean skipDamage() throws IOException {
        return NextValidBatchSearch.skip(batches, BatchReader.UNKNOWN);
    }

    /** The current batch. It is reused. */
    BatchStats batch() {
        return batch;
    }

    /** The last record of the current batch. */
    RecordFingerprint lastRecord() {
        return RecordFingerprint.of(records);
    }

    @Override
    public void close() throws IOException {
        records.close();
        file.close();
    }
}
