package io.backspool.internal.segment;

import io.backspool.internal.batch.BadBatchException;
import io.backspool.internal.batch.BatchTally;
import io.backspool.internal.batch.Fingerprint;
import io.backspool.internal.batch.RecordDecoder;
import io.backspool.internal.disk.DiskFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Goes through a log with no index, and describes each batch. Recovery and index building rest on it. */
final class LogWalk implements Closeable {
    private static final int BUFFER_BYTES = 256 << 10;

    private final DiskFile file;
    private final BatchReader batches;
    private final RecordDecoder records = new RecordDecoder();
    private final BatchTally batch = new BatchTally();

    /**
     * A walk over the bytes from {@code start} up to {@code end}.
     *
     * @param baseOffset the base offset of the first batch, or {@link BatchReader#UNKNOWN}
     */
    LogWalk(LogDirectory directory, Segment segment, long start, long end, long baseOffset) throws IOException {
        batches = new BatchReader(ByteBuffer.allocate((int) Math.min(BUFFER_BYTES, Math.max(0, end - start))));
        file = directory.openLog(segment);
        batches.open(file::fill, end);
        batches.seek(start, end, baseOffset);
    }

    /** Moves to the next batch, if there is one. */
    boolean next() throws IOException, BadBatchException {
        if (!batches.next()) {
            return false;
        }
        batch.at(batches.position()).read(records, batches.buffer(), batches.at());
        if (batch.recordCount() == 0) {
            throw new BadBatchException("empty batch");
        }
        return true;
    }

    /** After a bad batch, moves to just before the next sound one. Returns false if there is none. */
    boolean skipDamage() throws IOException {
        return Salvage.skip(batches, BatchReader.UNKNOWN);
    }

    /** The current batch. It is reused. */
    BatchTally batch() {
        return batch;
    }

    /** The last record of the current batch. */
    Fingerprint lastRecord() {
        return Fingerprint.of(records);
    }

    @Override
    public void close() throws IOException {
        records.close();
        file.close();
    }
}
