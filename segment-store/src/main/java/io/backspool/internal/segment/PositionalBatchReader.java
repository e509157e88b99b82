package io.backspool.internal.segment;

import io.backspool.internal.io.Disk;
import io.backspool.internal.io.DiskFile;
import io.backspool.internal.record.BatchHeader;
import io.backspool.internal.record.CorruptBatchException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/** Reads the batch at any file position, for broker logs and dumps. It does not check that offsets are contiguous. */
public final class PositionalBatchReader {
    private static final int BUFFER_BYTES = 256 << 10;

    /** A replay may have thousands of readers at once. */
    private static final int REPLAY_BUFFER_BYTES = 20 << 10;

    private final BatchReader batches;

    /** A reader of the first {@code length} bytes of a file. */
    public PositionalBatchReader(DiskFile file, long length) {
        batches = new BatchReader(ByteBuffer.allocate(BUFFER_BYTES));
        batches.open(file::fill, length);
    }

    /** A reader for a replay. It borrows the open file from the replay's cache for each read. */
    public PositionalBatchReader(ReadContext context, Disk disk, Path file, long length) {
        batches = new BatchReader(ByteBuffer.allocate(REPLAY_BUFFER_BYTES));
        batches.open(
                (target, position) -> {
                    ReadContext.checkInterrupt();
                    context.fill(context.cache().log(disk, file, length), target, position);
                },
                length);
    }

    /** Moves to a position, and returns the base offset that a header there claims, or -1 if none fits there. */
    public long baseOffsetAt(long position) throws IOException {
        return batches.peek(position) ? batches.baseOffset() : -1;
    }

    /** Moves to a position, and returns the size that a header there claims, or -1 if there is no room for one. */
    public long sizeAt(long position) throws IOException {
        return batches.peek(position) ? BatchHeader.sizeBytes(buffer(), at()) : -1;
    }

    /** Moves to the batch at a position before the end, and checks its header and checksum. */
    public void read(long position) throws IOException, CorruptBatchException {
        batches.seek(position, batches.length(), BatchReader.UNKNOWN);
        batches.next();
    }

    /** The buffer that holds the batch. */
    public ByteBuffer buffer() {
        return batches.buffer();
    }

    /** Where in {@link #buffer} the batch starts. */
    public int at() {
        return batches.at();
    }

    /** Where the first valid batch after a bad one starts, or the length of the file if none does before a limit. */
    public long nextValidPosition(long bad, long limit) throws IOException {
        NextValidBatchSearch.BatchValidator reads = () -> {
            read(batches.position());
            return true;
        };
        return NextValidBatchSearch.search(batches, bad, limit, reads) ? batches.position() : batches.length();
    }
}
