package io.backspool.connect.internal;

import io.backspool.internal.io.Disk;
import io.backspool.internal.io.DiskFile;
import io.backspool.internal.io.SmallFiles;
import io.backspool.internal.segment.LogDirectory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * Keeps a {@link SourcePosition} in a generation's directory. The file is never fsynced: without it, or with an older
 * one, the sink takes every hole since the mark for a jump, which can cost a needless note but cannot hide a loss.
 *
 * <pre>
 * file := crc(4) version(1) groupIsStale(1) lastOffset(8) next(8) stretchStart(8) (first(8) last(8))*
 * </pre>
 */
final class SourcePositionFile {
    static final String NAME = "source-position";

    private static final byte VERSION = 1;
    private static final int HEADER_BYTES = Integer.BYTES + 2 + 3 * Long.BYTES;
    private static final int JUMP_BYTES = 2 * Long.BYTES;

    private SourcePositionFile() {}

    /** Empty if the file is missing, corrupt or of a later release. */
    static Optional<SourcePosition> read(LogDirectory directory) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(SmallFiles.read(
                directory.disk(),
                directory.path().resolve(NAME),
                HEADER_BYTES + SkippedOffsets.MAX_LISTED * JUMP_BYTES));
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

    static void write(LogDirectory directory, SourcePosition position) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(HEADER_BYTES + position.jumps().size() * JUMP_BYTES);
        bytes.putInt(0).put(VERSION).put((byte) (position.groupIsStale() ? 1 : 0));
        bytes.putLong(position.lastOffset()).putLong(position.next()).putLong(position.stretchStart());
        position.jumps().forEach(jump -> bytes.putLong(jump.first()).putLong(jump.last()));
        bytes.putInt(0, checksum(bytes.array())).flip();

        Disk disk = directory.disk();
        Path staged = directory.path().resolve(NAME + ".new");
        disk.delete(staged);
        try (DiskFile file = disk.create(staged)) {
            file.writeAll(bytes, 0);
        }
        disk.rename(staged, directory.path().resolve(NAME));
    }

    private static int checksum(byte[] file) {
        CRC32C crc = new CRC32C();
        crc.update(file, Integer.BYTES, file.length - Integer.BYTES);
        return (int) crc.getValue();
    }
}
