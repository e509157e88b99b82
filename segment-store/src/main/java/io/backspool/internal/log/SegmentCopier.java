package io.backspool.internal.log;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.config.ProviderException;
import io.backspool.internal.config.TopicSettings;
import io.backspool.internal.io.AppendFiles;
import io.backspool.internal.io.Closeables;
import io.backspool.internal.io.Disk;
import io.backspool.internal.providers.ZonedIndexFormat;
import io.backspool.internal.record.BatchEncoder;
import io.backspool.internal.record.BatchHeader;
import io.backspool.internal.record.BatchStats;
import io.backspool.internal.record.Compression;
import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.record.RecordDecoder;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.IndexBuilder;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentWriter;
import io.backspool.spi.IndexFormat;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Copies records from any log into new segments in a directory, for an upload and for a checkpoint of a bucket. A batch
 * goes as it is, unless the range cuts it, it does not continue the offsets, or it is one of a trickle's tiny ones. One
 * thread uses it at a time, for any number of copies.
 */
public final class SegmentCopier implements Closeable {
    private static final int TINY_BYTES = 1024;
    private static final int TINY_RECORDS = 16;

    private final AppendFiles files;
    private final BatchEncoder encoder = new BatchEncoder();
    private final RecordDecoder decoder = new RecordDecoder();
    private final BatchStats stats = new BatchStats();
    /** Batches that have been indexed, and wait to be written together. */
    private final ByteBuffer unwritten = ByteBuffer.allocateDirect(256 << 10);

    private final List<Segment> finished = new ArrayList<>();
    private @Nullable Target target;
    private @Nullable SegmentWriter current;
    private @Nullable RecordFingerprint last;
    /** The codec of the batches that the encoder is making, or null while it holds no record. */
    private @Nullable Compression codec;

    private long nextBase;
    private long firstAppendMillis;
    private long lastAppendMillis;
    private long bytes;

    private record Target(GenerationDirectory directory, TopicSettings settings, IndexFormat format, boolean durable) {}

    /** A copier with no copy under way. */
    public SegmentCopier(Disk disk) {
        files = new AppendFiles(disk);
    }

    /** Drops any unfinished copy, and starts one into a directory that has no segments. It is fsynced if durable. */
    public void start(GenerationDirectory directory, TopicSettings settings, boolean durable) throws IOException {
        abandon();
        target = new Target(directory, settings, settings.newIndexFormat(), durable);
        stats.keepingKeys(IndexBuilder.indexesKeys(target.format()));
    }

    /** Ends the current segment. The next starts at this offset, and has these append times. */
    public void roll(long baseOffset, long firstMillis, long lastMillis) throws IOException {
        flushEncoder();
        seal();
        nextBase = baseOffset;
        firstAppendMillis = firstMillis;
        lastAppendMillis = lastMillis;
    }

    /** Adds those records of a cursor's current batch that are new and lie below an offset. */
    public void add(BatchCursor batches, long toOffset) throws IOException {
        if (!batches.mayHoldWanted()) {
            return;
        }
        ByteBuffer buffer = batches.buffer();
        int at = batches.at();
        boolean tiny =
                BatchHeader.sizeBytes(buffer, at) < TINY_BYTES && BatchHeader.recordCount(buffer, at) < TINY_RECORDS;
        if (!tiny
                && BatchHeader.baseOffset(buffer, at) == nextBase
                && batches.lastOffset() < toOffset
                && describe(batches)) {
            write(buffer.slice(at, (int) stats.sizeBytes()), stats);
            nextBase = batches.lastOffset() + 1;
            return;
        }
        Compression compression = BatchHeader.compression(buffer, at);
        try (RecordCursor records = batches.records(nextBase, toOffset)) {
            while (records.next()) {
                add(records.record(), compression);
            }
        }
    }

    /**
     * An upload need not decompress a batch whose zone shows that it is not the segment's oldest: the segment's bounds stay
     * exact, and a zone's may be wider. A batch that cannot be decoded is left to its cursor, which reports the damage.
     */
    private boolean describe(BatchCursor batches) throws IOException {
        flushEncoder();
        ByteBuffer buffer = batches.buffer();
        int at = batches.at();
        Target into = requireNonNull(target);
        if (current != null && !into.durable() && into.format() instanceof ZonedIndexFormat) {
            long floor = batches.batchFloor();
            stats.readHeader(buffer, at, floor);
            if (floor >= current.minTimestamp() && current.canTake(stats, Integer.MAX_VALUE)) {
                return true;
            }
        }
        try {
            stats.read(decoder, buffer, at, false);
            return true;
        } catch (CorruptBatchException e) {
            return false;
        } finally {
            decoder.clear();
        }
    }

    /** Adds a record, unless one at its offset has been added. */
    public void add(StoredRecord record, Compression compression) throws IOException {
        if (record.offset() < nextBase) {
            return;
        }
        if (compression != codec) {
            flushEncoder();
            encoder.start(this::writeEncoded, compression, BatchEncoder.BATCH_BYTES, nextBase);
            encoder.keepKeys(IndexBuilder.indexesKeys(requireNonNull(target).format()));
            codec = compression;
        }
        record.copyTo(encoder);
        nextBase = record.offset() + 1;
    }

    private void flushEncoder() throws IOException {
        if (codec != null) {
            codec = null;
            encoder.flush();
        }
    }

    private void writeEncoded(ByteBuffer buffer, List<BatchStats> batches) throws IOException {
        if (IndexBuilder.indexesKeys(requireNonNull(target).format())) {
            BatchStats.readMissingKeys(buffer, batches);
        }
        int at = 0;
        for (BatchStats batch : batches) {
            write(buffer.slice(at, (int) batch.sizeBytes()), batch);
            at += (int) batch.sizeBytes();
        }
    }

    private void write(ByteBuffer batch, BatchStats described) throws IOException {
        Target into = requireNonNull(target);
        if (current != null && !current.canTake(described, Integer.MAX_VALUE)) {
            seal();
        }
        if (current == null) {
            current = SegmentWriter.create(
                    files, into.directory(), Segment.empty(described.baseOffset(), firstAppendMillis), into.format());
        }
        current.index(described, lastAppendMillis);
        bytes += batch.remaining();
        if (batch.remaining() > unwritten.remaining()) {
            current.write(unwritten.flip());
            unwritten.clear();
        }
        if (batch.remaining() > unwritten.remaining()) {
            current.write(batch);
        } else {
            unwritten.put(batch);
        }
    }

    private void seal() throws IOException {
        SegmentWriter segment = current;
        if (segment == null) {
            return;
        }
        segment.write(unwritten.flip());
        unwritten.clear();
        finished.add(segment.seal());
        ProviderException failure = segment.failure();
        if (failure != null) {
            throw failure;
        }
        last = segment.lastRecord();
        if (requireNonNull(target).durable()) {
            segment.sync();
        }
        current = null;
        segment.close();
    }

    /** The offset after the last record that has been added. */
    public long nextOffset() {
        return nextBase;
    }

    /** About how long the copy's logs are. */
    public long bytes() {
        return bytes;
    }

    /** The segments of the copy, which are none if it has no record, and the last record. */
    public record Copy(List<Segment> segments, @Nullable RecordFingerprint last) {}

    /** Ends the copy. */
    public Copy finish() throws IOException {
        flushEncoder();
        seal();
        return new Copy(List.copyOf(finished), last);
    }

    /** Drops any unfinished copy, and closes its files. */
    public void abandon() throws IOException {
        SegmentWriter unfinished = current;
        current = null;
        codec = null;
        last = null;
        bytes = 0;
        nextBase = 0;
        finished.clear();
        unwritten.clear();
        if (unfinished != null) {
            unfinished.close();
        }
    }

    @Override
    public void close() throws IOException {
        encoder.close();
        decoder.close();
        Closeables.closeAll(List.<Closeable>of(this::abandon, files));
    }
}
