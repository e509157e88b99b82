package io.backspool.internal.ingest;

import io.backspool.internal.log.SourceFile;
import io.backspool.internal.segment.GenerationDirectory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What the sink knew of a partition's source at an offset commit, beyond what the archived records show.
 *
 * <p>It is kept in a generation's directory. The file is never fsynced: without it, or with an older
 * one, the sink takes every hole since the mark for a jump, which can cost a needless note but cannot hide a loss.
 *
 * <pre>
 * body := groupIsStale(1) lastOffset(8) next(8) stretchStart(8) (first(8) last(8))*
 * </pre>
 *
 * @param lastOffset the store's last record at that time
 * @param next every offset below it is archived, noted, filtered out, another store's, or in one of the jumps
 * @param stretchStart the offset since which this store has received all that the consumer did
 * @param groupIsStale whether the consumer group may still have an offset of the generation before
 * @param jumps the offsets that the consumer has skipped, and that no check has looked into
 */
public record SourcePosition(
        long lastOffset, long next, long stretchStart, boolean groupIsStale, List<OffsetRange> jumps) {
    /** The most jumps that the file holds. */
    public static final int MAX_JUMPS = 1_000;

    private static final int HEADER_BYTES = 1 + 3 * Long.BYTES;
    private static final int JUMP_BYTES = 2 * Long.BYTES;

    /** Empty if the file is missing, corrupt or of a later release. */
    static Optional<SourcePosition> read(GenerationDirectory directory) throws IOException {
        ByteBuffer bytes = SourceFile.POSITION.read(directory).orElse(ByteBuffer.allocate(0));
        if (bytes.remaining() < HEADER_BYTES) {
            return Optional.empty();
        }
        boolean groupIsStale = bytes.get() != 0;
        long lastOffset = bytes.getLong();
        long next = bytes.getLong();
        long stretchStart = bytes.getLong();
        List<OffsetRange> jumps = new ArrayList<>();
        while (bytes.remaining() >= JUMP_BYTES) {
            jumps.add(new OffsetRange(bytes.getLong(), bytes.getLong()));
        }
        return Optional.of(new SourcePosition(lastOffset, next, stretchStart, groupIsStale, jumps));
    }

    void write(GenerationDirectory directory) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(HEADER_BYTES + jumps.size() * JUMP_BYTES);
        bytes.put((byte) (groupIsStale ? 1 : 0));
        bytes.putLong(lastOffset).putLong(next).putLong(stretchStart);
        jumps.forEach(jump -> bytes.putLong(jump.first()).putLong(jump.last()));
        SourceFile.POSITION.write(directory, bytes.flip(), false);
    }
}
