package io.backspool.internal.providers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.storage.internals.log.LogConfig;
import org.apache.kafka.storage.internals.log.LogSegment;

/** A broker's own {@link LogSegment}: the oracle for the bytes of {@code .index} and {@code .timeindex}. */
public final class BrokerSegment implements Closeable {
    private static final int INDEX_BYTES = 1 << 16;

    private final LogSegment segment;

    public BrokerSegment(Path dir, long baseOffset, int indexIntervalBytes) throws IOException {
        LogConfig config =
                new LogConfig(Map.of("index.interval.bytes", indexIntervalBytes, "segment.index.bytes", INDEX_BYTES));
        segment = LogSegment.open(dir.toFile(), baseOffset, config, Time.SYSTEM, 0, false);
    }

    /** Appends whole batches, one at a time. */
    public void append(ByteBuffer batches) throws IOException {
        int position = batches.position();
        for (RecordBatch batch : MemoryRecords.readableRecords(batches).batches()) {
            segment.append(
                    batch.lastOffset(), MemoryRecords.readableRecords(batches.slice(position, batch.sizeInBytes())));
            position += batch.sizeInBytes();
        }
    }

    /** Does what a broker does to the segment at a roll. */
    public void seal() throws IOException {
        segment.resizeIndexes(INDEX_BYTES);
        segment.onBecomeInactiveSegment();
    }

    public void assertIndexesAre(byte[] offsetIndex, byte[] timeIndex) throws IOException {
        segment.offsetIndex().trimToValidSize();
        segment.timeIndex().trimToValidSize();
        assertThat(segment.offsetIndexFile()).hasBinaryContent(offsetIndex);
        assertThat(segment.timeIndexFile()).hasBinaryContent(timeIndex);
    }

    @Override
    public void close() throws IOException {
        segment.close();
    }
}
