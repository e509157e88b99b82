package io.backspool.internal.tools;

import io.backspool.internal.config.TopicSettings;
import io.backspool.internal.io.TempFile;
import io.backspool.internal.log.PartitionWriter;
import io.backspool.internal.record.BatchEncoder;
import io.backspool.internal.record.BatchStats;
import io.backspool.internal.record.RecordSpan;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;

/**
 * The temporary file to which an {@link ImportStagingArea} spills records. Records are compressed into finished batches
 * on their way in, so that a commit only copies them. A log's chunks are linked in the file, so memory does not grow
 * with the input. One thread uses it at a time.
 *
 * <pre>
 * chunk  = next:int64 (the position of the log's next chunk, or -1) length:int32 count:int32 body span{count}
 * body   = batch{count}, or {@link StagedRecordFormat} if count is 0
 * span   = base:int64 last:int64 records:int64 size:int64 minTimestamp:int64 maxTimestamp:int64 allTimed:int8
 * </pre>
 */
final class ImportSpillFile implements Closeable {
    private static final int HEADER_BYTES = Long.BYTES + 2 * Integer.BYTES;
    private static final int SPAN_BYTES = 6 * Long.BYTES + 1;
    private static final long NO_CHUNK = -1;

    /** The last batch of each addition is short, so fewer are left for the commit, which fills its batches. */
    private static final int MIN_BATCHES = 8;

    /** Compressing takes several copies, for which the heap may have no room while a huge line is being read. */
    private static final int MAX_COMPRESSED_BYTES = 32 << 20;

    private final TempFile file = TempFile.create();
    private final BatchEncoder encoder = new BatchEncoder();
    private long length;

    ImportSpillFile() throws IOException {}

    /** Adds {@link StagedRecordFormat} to the end of a chain. */
    void add(Chain chain, ByteBuffer records) throws IOException {
        TopicSettings settings = chain.settings;
        if (records.remaining() / MIN_BATCHES < settings.batchBytes() || records.remaining() > MAX_COMPRESSED_BYTES) {
            chain.lastOffset = StagedRecordFormat.lastOffset(records.duplicate());
            write(chain, records, List.of());
            return;
        }
        encoder.start(
                (bytes, batches) -> {
                    chain.lastOffset = batches.get(batches.size() - 1).lastOffset();
                    write(chain, bytes, batches);
                },
                settings.compression(),
                settings.batchBytes(),
                chain.lastOffset < 0 ? BatchEncoder.NO_CHAIN : chain.lastOffset + 1);
        StagedRecordFormat.append(records, encoder::append);
        encoder.flush();
    }

    /** Appends a chain's records to a partition. */
    void copy(Chain chain, PartitionWriter target, IntConsumer recordsWritten) throws IOException {
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
        for (long at = chain.firstChunk; at != NO_CHUNK; at = header.getLong(0)) {
            file.read(header.clear(), at);
            int bodyBytes = header.getInt(Long.BYTES);
            int count = header.getInt(Long.BYTES + Integer.BYTES);
            ByteBuffer chunk = ByteBuffer.allocate(bodyBytes + count * SPAN_BYTES);
            file.read(chunk, at + HEADER_BYTES);
            ByteBuffer body = chunk.slice(0, bodyBytes);
            if (count == 0) {
                recordsWritten.accept(StagedRecordFormat.append(body, target::append));
            } else {
                List<BatchStats> batches = getSpans(chunk.position(bodyBytes));
                target.appendBatches(body, batches);
                batches.forEach(batch -> recordsWritten.accept((int) batch.recordCount()));
            }
        }
    }

    @Override
    public void close() throws IOException {
        try (file) {
            encoder.close();
        }
    }

    private void write(Chain chain, ByteBuffer body, List<BatchStats> batches) throws IOException {
        long at = length;
        append(ByteBuffer.allocate(HEADER_BYTES)
                .putLong(NO_CHUNK)
                .putInt(body.remaining())
                .putInt(batches.size())
                .flip());
        append(body);
        append(putSpans(batches));
        if (chain.lastChunk == NO_CHUNK) {
            chain.firstChunk = at;
        } else {
            file.write(ByteBuffer.allocate(Long.BYTES).putLong(0, at), chain.lastChunk);
        }
        chain.lastChunk = at;
    }

    private void append(ByteBuffer bytes) throws IOException {
        int size = bytes.remaining();
        file.write(bytes, length);
        length += size;
    }

    private static ByteBuffer putSpans(List<BatchStats> batches) {
        ByteBuffer target = ByteBuffer.allocate(batches.size() * SPAN_BYTES);
        for (BatchStats batch : batches) {
            target.putLong(batch.baseOffset())
                    .putLong(batch.lastOffset())
                    .putLong(batch.recordCount())
                    .putLong(batch.sizeBytes())
                    .putLong(batch.minTimestamp())
                    .putLong(batch.maxTimestamp())
                    .put((byte) (RecordSpan.of(batch).allTimed() ? 1 : 0));
        }
        return target.flip();
    }

    private static List<BatchStats> getSpans(ByteBuffer source) {
        List<BatchStats> batches = new ArrayList<>();
        while (source.hasRemaining()) {
            RecordSpan span = new RecordSpan(
                    source.getLong(),
                    source.getLong(),
                    source.getLong(),
                    source.getLong(),
                    source.getLong(),
                    source.getLong(),
                    source.get() != 0);
            BatchStats batch = new BatchStats();
            batch.reset(span.baseOffset());
            batch.add(span);
            batches.add(batch);
        }
        return batches;
    }

    /** The chunks of one log. */
    static final class Chain {
        private final TopicSettings settings;
        private long lastOffset;
        private long firstChunk = NO_CHUNK;
        private long lastChunk = NO_CHUNK;

        Chain(TopicSettings settings, long lastOffset) {
            this.settings = settings;
            this.lastOffset = lastOffset;
        }
    }
}
