package io.backspool.internal.tools;

import io.backspool.internal.broker.LegacyMessages;
import io.backspool.internal.broker.ZeroPadding;
import io.backspool.internal.io.Disk;
import io.backspool.internal.io.DiskFile;
import io.backspool.internal.record.BatchHeader;
import io.backspool.internal.record.BatchStats;
import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.record.RecordDecoder;
import io.backspool.internal.segment.BatchReader;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.DumpEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Lists every byte range of one log file for {@code dump}: as a batch, as padding, or as unreadable. */
final class LogDump {
    private final boolean isStore;

    /** The offset after the last batch. */
    private long nextOffset;

    /** Whether the next batch must start at just that offset. A broker's logs have holes between batches. */
    private boolean chained;

    private long maxTimestamp = ArchivedRecord.NO_TIMESTAMP;

    /** A dump of a store's log, or else of a broker's. The base offset may be unknown. */
    LogDump(long baseOffset, boolean isStore) {
        this.isStore = isStore;
        nextOffset = baseOffset;
        chained = isStore && baseOffset != BatchReader.UNKNOWN;
    }

    void read(Disk disk, Path log, Consumer<DumpEntry> out, Consumer<IndexedBatch> found) throws IOException {
        try (DiskFile file = disk.openToRead(log);
                RecordDecoder records = new RecordDecoder()) {
            long length = file.size();
            long zeros = ZeroPadding.start(file::fill, length);
            BatchReader batches = BatchReader.of(file::fill, 0, length, BatchReader.UNKNOWN);
            for (long position = 0; position < length; ) {
                if (position >= zeros) {
                    out.accept(DumpLine.padding(position, length).withProblem(isStore ? "a store pads no log" : null));
                    return;
                }
                try {
                    batches.readAt(position);
                    out.accept(describe(position, batches.buffer(), batches.at(), records, found));
                    position = batches.nextPosition();
                } catch (CorruptBatchException e) {
                    LegacyMessages old = LegacyMessages.at(file::fill, position, length);
                    long next = old == null ? length : old.end();
                    if (old == null && batches.findValidAfter(position, zeros)) {
                        next = batches.position();
                    }
                    out.accept(DumpLine.unreadable(position, next, old == null ? e.reason() : old.reason()));
                    position = next;
                    chained = false;
                }
            }
        }
    }

    private DumpLine describe(
            long position, ByteBuffer buffer, int at, RecordDecoder records, Consumer<IndexedBatch> found)
            throws CorruptBatchException {
        BatchStats batch = new BatchStats();
        batch.read(records, buffer, at, true);
        long lowest = batch.minTimestamp();
        long base = BatchHeader.baseOffset(buffer, at);
        long last = BatchHeader.lastOffset(buffer, at);
        long highest = BatchHeader.maxTimestamp(buffer, at);
        int size = BatchHeader.sizeBytes(buffer, at);
        found.accept(new IndexedBatch(position, position + size, base, last, lowest, highest, maxTimestamp));
        maxTimestamp = Math.max(maxTimestamp, highest);
        DumpLine entry = DumpLine.of(BatchHeader.isControl(buffer, at) ? "control" : "batch")
                .with("position", position)
                .with("bytes", size)
                .with("base_offset", base)
                .with("last_offset", last)
                .with("records", batch.recordCount())
                .with("min_ts", lowest == Long.MAX_VALUE ? ArchivedRecord.NO_TIMESTAMP : lowest)
                .with("max_ts", highest)
                .with("tstype", BatchHeader.isLogAppendTime(buffer, at) ? "logappend" : "create")
                .with("codec", BatchHeader.compression(buffer, at).name().toLowerCase(Locale.ROOT))
                .withProblem(follow(base, last));
        long producer = BatchHeader.producerId(buffer, at);
        return producer < 0
                ? entry
                : entry.with("producer", producer).with("transactional", BatchHeader.isTransactional(buffer, at));
    }

    /** Checks a batch's base offset, which no checksum covers, so that one wrong value makes one problem. */
    private @Nullable String follow(long base, long last) {
        long expected = nextOffset;
        if (chained) {
            nextOffset += last - base + 1;
            return base == expected ? null : "the base offset should be " + expected;
        }
        nextOffset = last + 1;
        chained = isStore && base >= expected;
        return base >= expected ? null : "the base offset should be at least " + expected;
    }

    /**
     * The position, offsets and timestamps of a batch, against which {@link IndexDump} checks index entries.
     *
     * @param minTimestamp {@link Long#MAX_VALUE} if no record has a timestamp
     * @param maxBefore the highest timestamp of the batches before it
     */
    record IndexedBatch(
            long position,
            long end,
            long baseOffset,
            long lastOffset,
            long minTimestamp,
            long maxTimestamp,
            long maxBefore) {}
}
