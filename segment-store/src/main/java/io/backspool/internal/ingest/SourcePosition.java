package io.backspool.internal.ingest;

import io.backspool.internal.io.Disk;
import io.backspool.internal.io.DiskFile;
import io.backspool.internal.io.SmallFiles;
import io.backspool.internal.segment.GenerationDirectory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * What the sink knew of a partition's source at an offset commit, beyond what the archived records show.
 *
 * <p>It is kept in a generation's directory. The file is never fsynced: without it, or with an older
 * one, the sink takes every hole since the mark for a jump, which can cost a needless note but cannot hide a loss.
 *
 * <pre>
 * file := crc(4) version(1) groupIsStale(1) lastOffset(8) next(8) stretchStart(8) (first(8) last(8))*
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

    /** The name of the file. */
    public static final String FILE_NAME = "source-position";

    private static final byte VERSION = 1;
    private static final int HEADER_BYTES = Integer.BYTES + 2 + 3 * Long.BYTES;
    private static final int JUMP_BYTES = 2 * Long.BYTES;

    /** Empty if the file is missing, corrupt or of a later release. */
    static Optional<SourcePosition> read(GenerationDirectory directory) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(SmallFiles.read(
                directory.disk(), directory.path().resolve(FILE_NAME), HEADER_BYTES + MAX_JUMPS * JUMP_BYTES));
        if (bytes.limit() < HEADER_BYTES || bytes.getInt() != checksum(bytes.array()) || bytes.get() != VERSION) {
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
        bytes.putInt(0).put(VERSION).put((byte) (groupIsStale ? 1 : 0));
        bytes.putLong(lastOffset).putLong(next).putLong(stretchStart);
        jumps.forEach(jump -> bytes.putLong(jump.first()).putLong(jump.last()));
        bytes.putInt(0, checksum(bytes.array())).flip();

        Disk disk = directory.disk();
        Path staged = directory.path().resolve(FILE_NAME + ".new");
        disk.delete(staged);
        try (DiskFile file = disk.create(staged)) {
            file.writeAll(bytes, 0);
        }
        disk.rename(staged, directory.path().resolve(FILE_NAME));
    }

    private static int checksum(byte[] file) {
        CRC32C crc = new CRC32C();
        crc.update(file, Integer.BYTES, file.length - Integer.BYTES);
        return (int) crc.getValue();
    }
}
