package io.backspool.internal.batch;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import io.backspool.model.Header;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Encodes records straight into one reused buffer, and hands it over when it is full or flushed, so that one write
 * holds many batches. This is the append path: it allocates nothing per record.
 *
 * <pre>
 * batch  := {@link BatchHeader} record*                (the records are compressed together)
 * record := length attributes timestampDelta offsetDelta {@link RecordContent}
 * </pre>
 *
 * <p>A batch's base offset is the previous batch's last offset plus one, so gaps sit in offset deltas, which the CRC
 * covers. Only a gap too wide for a delta breaks that chain.
 */
public final class BatchEncoder implements AutoCloseable {
    /** The size at which a batch closes, before compression. It is small so that a seek reads little. */
    public static final int BATCH_BYTES = 16 << 10;

    /** For {@link #start}: the first batch begins at its first record's offset. */
    public static final long NO_CHAIN = -1;

    private static final int BUFFER_BYTES = 256 << 10;
    private static final int MAX_BATCHES = 256;
    /** Room for a record's length, attributes and deltas. */
    private static final int MAX_PREFIX_BYTES = 5 + 1 + Varints.MAX_BYTES + 5;
    /** How much compression may grow a batch. One that would grow more is stored as it is. */
    private static final int MAX_GROWTH_BYTES = 1 << 10;

    /** Takes finished batches. */
    @FunctionalInterface
    public interface Sink {
        /** Writes the batches, which lie one after another from the start of the buffer. Both are reused afterwards. */
        void write(ByteBuffer bytes, List<BatchTally> batches) throws IOException;
    }

    private final ByteBuffer reused = ByteBuffer.allocateDirect(BUFFER_BYTES);
    private final ByteBuffer packed = ByteBuffer.allocate(2 * BATCH_BYTES);
    private final Codecs codecs = new Codecs();
    private final CRC32C crc = new CRC32C();
    private final List<BatchTally> tallies = new ArrayList<>(List.of(new BatchTally()));
    private final List<BatchTally> finished = new ArrayList<>();

    private Sink sink = (bytes, batches) -> {
        throw new IllegalStateException("The encoder has not been started.");
    };
    private Compression compression = Compression.NONE;
    private int batchBytes = BATCH_BYTES;
    private long nextBase = NO_CHAIN;

    private ByteBuffer buffer = reused;
    private int end;

    private BatchTally batch = tallies.get(0);
    private boolean open;
    private int batchStart;
    private long baseTimestamp;
    private boolean logAppendTime;

    /** Drops whatever is buffered, and begins a run of batches whose first has the base offset {@code nextBase}. */
    public void start(Sink sink, Compression compression, int batchBytes, long nextBase) {
        this.sink = sink;
        this.compression = compression;
        this.batchBytes = batchBytes;
        this.nextBase = nextBase;
        open = false;
        empty();
    }

    /**
     * Adds a record whose offset is above all before it.
     *
     * @throws BadInputException if the record is beyond {@link RecordLimits}; nothing has changed then
     */
    public void append(
            long offset,
            long timestamp,
            TimestampType type,
            byte @Nullable [] key,
            byte @Nullable [] value,
            List<Header> headers)
            throws IOException {
        int at = beginRecord(offset, timestamp, type, RecordLimits.check(timestamp, key, value, headers));
        end = RecordContent.put(buffer, at, key, value, headers);
    }

    /** Adds the record that a decoder is on, byte for byte. */
    public void append(RecordDecoder record) throws IOException {
        int size = record.contentSize();
        int at = beginRecord(record.offset(), record.timestamp(), record.timestampType(), size);
        record.copyContent(buffer, at);
        end = at + size;
    }

    /** Closes the open batch and hands over all that is buffered. */
    public void flush() throws IOException {
        if (open) {
            finishBatch();
        }
        drain();
    }

    @Override
    public void close() {
        codecs.close();
    }

    /** Writes all of a record but its content, and returns where that goes. */
    private int beginRecord(long offset, long timestamp, TimestampType type, int contentSize) throws IOException {
        boolean brokerTime = type == TimestampType.LOG_APPEND && timestamp != ArchivedRecord.NO_TIMESTAMP;
        if (!open
                || end - batchStart + MAX_PREFIX_BYTES + contentSize > batchBytes
                || offset - batch.baseOffset() > Integer.MAX_VALUE
                || brokerTime != logAppendTime
                // Under LogAppendTime a batch has only one timestamp.
                || (brokerTime && timestamp != baseTimestamp)) {
            nextBatch(offset, timestamp, brokerTime, contentSize);
        }
        ByteBuffer out = buffer;
        long timestampDelta = timestamp - baseTimestamp;
        long offsetDelta = offset - batch.baseOffset();
        int length = 1 + Varints.size(timestampDelta) + Varints.size(offsetDelta) + contentSize;
        int at = Varints.put(out, end, length);
        out.put(at, (byte) 0);
        at = Varints.put(out, Varints.put(out, at + 1, timestampDelta), offsetDelta);
        batch.addRecord(offset, timestamp);
        return at;
    }

    private void nextBatch(long offset, long timestamp, boolean brokerTime, int contentSize) throws IOException {
        if (open) {
            finishBatch();
        }
        int room = Math.max(batchBytes, BatchHeader.BYTES + MAX_PREFIX_BYTES + contentSize) + MAX_GROWTH_BYTES;
        if (room > buffer.capacity() - end || finished.size() == MAX_BATCHES) {
            drain();
        }
        if (room > buffer.capacity()) {
            buffer = ByteBuffer.allocate(room);
        }
        if (finished.size() == tallies.size()) {
            tallies.add(new BatchTally());
        }
        batch = tallies.get(finished.size());
        batch.reset(nextBase == NO_CHAIN || offset - nextBase > Integer.MAX_VALUE ? offset : nextBase);
        batchStart = end;
        end += BatchHeader.BYTES;
        baseTimestamp = timestamp;
        logAppendTime = brokerTime;
        open = true;
    }

    private void finishBatch() throws IOException {
        Compression used = compress();
        batch.close(batch.lastOffset(), end - batchStart);
        BatchHeader.write(buffer, batchStart, batch, baseTimestamp, used, logAppendTime, crc);
        finished.add(batch);
        nextBase = batch.lastOffset() + 1;
        open = false;
    }

    private Compression compress() throws IOException {
        if (compression == Compression.NONE) {
            return compression;
        }
        int start = batchStart + BatchHeader.BYTES;
        ByteBuffer result = codecs.compress(compression, buffer.limit(end).position(start), packed.clear());
        buffer.clear();
        if (result.limit() > end - start + MAX_GROWTH_BYTES) {
            return Compression.NONE;
        }
        buffer.put(start, result, 0, result.limit());
        end = start + result.limit();
        return compression;
    }

    private void drain() throws IOException {
        if (!finished.isEmpty()) {
            sink.write(buffer.position(0).limit(end), finished);
        }
        empty();
    }

    private void empty() {
        finished.clear();
        buffer = reused.clear();
        end = 0;
    }
}
