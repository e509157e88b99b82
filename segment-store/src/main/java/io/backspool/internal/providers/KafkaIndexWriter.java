package io.backspool.internal.providers;

import io.backspool.spi.BatchInfo;
import io.backspool.spi.IndexFormat;
import java.io.IOException;

/**
 * Writes an {@link OffsetIndex} and a {@link TimeIndex} as a broker does.
 *
 * <p>Just after an offset entry, the files hold all of this writer's state. It resumes from there: the entry's batch
 * comes again and changes nothing.
 */
final class KafkaIndexWriter implements IndexFormat.Writer {
    private final IndexFormat.Appender offsetFile;
    private final IndexFormat.Appender timeFile;
    private final long baseOffset;
    private final int intervalBytes;

    private long lastEntryPosition;
    private long lastEntryTimestamp;
    private long maxTimestamp;
    private int relativeOffsetOfMax;

    KafkaIndexWriter(IndexFormat.Output files, KafkaIndexReader written, int intervalBytes) throws IOException {
        this.offsetFile = files.append(OffsetIndex.SUFFIX);
        this.timeFile = files.append(TimeIndex.SUFFIX);
        this.baseOffset = files.baseOffset();
        this.intervalBytes = intervalBytes;
        this.lastEntryPosition = written.indexedBytes();
        this.lastEntryTimestamp = written.maxTimestamp();
        this.maxTimestamp = written.maxTimestamp();
    }

    /** Whether this batch, if appended next, gets an offset entry. */
    boolean isEntryDue(BatchInfo batch) {
        return batch.position() - lastEntryPosition > intervalBytes;
    }

    @Override
    public void append(BatchInfo batch) throws IOException {
        int relativeOffset = Math.toIntExact(batch.lastOffset() - baseOffset);
        if (batch.maxTimestamp() > maxTimestamp) {
            maxTimestamp = batch.maxTimestamp();
            relativeOffsetOfMax = relativeOffset;
        }
        if (isEntryDue(batch)) {
            OffsetIndex.write(offsetFile, relativeOffset, Math.toIntExact(batch.position()));
            lastEntryPosition = batch.position();
            writeTimeEntryIfGrown();
        }
    }

    @Override
    public void seal() throws IOException {
        writeTimeEntryIfGrown();
    }

    private void writeTimeEntryIfGrown() throws IOException {
        if (maxTimestamp > lastEntryTimestamp) {
            TimeIndex.write(timeFile, maxTimestamp, relativeOffsetOfMax);
            lastEntryTimestamp = maxTimestamp;
        }
    }
}
