package io.backspool.internal.log;

import io.backspool.internal.io.Disk;
import io.backspool.internal.io.DiskFile;
import io.backspool.internal.io.SmallFiles;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.segment.GenerationDirectory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * The small files in a generation's directory in which the sink keeps what it knows of the source.
 *
 * <pre>
 * file := crc(4) version(1) body
 * </pre>
 */
public enum SourceFile {
    /** How far the sink has read. It starts with groupIsStale(1) lastOffset(8) next(8) stretchStart(8). */
    POSITION("source-position"),
    /** The generation's {@link TopicIdLabel}, as it was when the ID became known. Always durable. */
    TOPIC_ID("topic-id"),
    /** The same label with a later offset. A crash may take it. */
    TOPIC_ID_CONFIRMED("topic-id-confirmed"),
    /** The URL of the generation's {@link BucketMemo}, for a manifest that has to be pieced together. Always durable. */
    REMOTE_URL("remote-url");

    private static final byte VERSION = 1;
    private static final int HEADER_BYTES = Integer.BYTES + 1;
    private static final int MAX_BYTES = 16 << 10;

    private final String fileName;

    SourceFile(String fileName) {
        this.fileName = fileName;
    }

    /** Where a generation has this file. */
    public Path path(GenerationDirectory directory) {
        return directory.path().resolve(fileName);
    }

    /** The body, unless the file is missing, corrupt or of a later release. */
    public Optional<ByteBuffer> read(GenerationDirectory directory) throws IOException {
        byte[] file = SmallFiles.read(directory.disk(), path(directory), MAX_BYTES);
        return isValid(file) && file[Integer.BYTES] == VERSION
                ? Optional.of(ByteBuffer.wrap(file).position(HEADER_BYTES).slice())
                : Optional.empty();
    }

    /** Whether the file is there, and fails its checksum. */
    public boolean isCorrupt(GenerationDirectory directory) throws IOException {
        return directory.disk().size(path(directory)) != Disk.ABSENT
                && !isValid(SmallFiles.read(directory.disk(), path(directory), MAX_BYTES));
    }

    /** Replaces the file in one step. Unless that is durable, a crash may leave the old file or a corrupt one. */
    public void write(GenerationDirectory directory, ByteBuffer body, boolean durably) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(HEADER_BYTES + body.remaining());
        bytes.putInt(0).put(VERSION).put(body);
        bytes.putInt(0, checksum(bytes.array())).flip();

        Disk disk = directory.disk();
        Path staged = directory.path().resolve(fileName + ".new");
        disk.delete(staged);
        try (DiskFile file = disk.create(staged)) {
            file.writeAll(bytes, 0);
            if (durably) {
                file.sync();
            }
        }
        disk.rename(staged, path(directory));
        if (durably) {
            disk.syncDirectory(directory.path());
        }
    }

    /**
     * Writes the position of a generation whose records come from a bucket. No check has settled the holes between its
     * mark and its last record, so they are one jump.
     */
    public static void writeUnchecked(GenerationDirectory directory, RecoveryPoint point, long next, long stretchStart)
            throws IOException {
        ByteBuffer body = ByteBuffer.allocate(1 + 5 * Long.BYTES);
        body.put((byte) 0).putLong(point.lastOffset()).putLong(next).putLong(stretchStart);
        RecordFingerprint mark = point.mark();
        if (mark != null && mark.offset() + 1 < point.lastOffset()) {
            body.putLong(mark.offset() + 1).putLong(point.lastOffset() - 1);
        }
        POSITION.write(directory, body.flip(), true);
    }

    /** The offset since which a generation has received all that the sink's consumer did, as far as that is known. */
    public static long stretchStart(GenerationDirectory directory) throws IOException {
        ByteBuffer position = POSITION.read(directory).orElse(ByteBuffer.allocate(0));
        return position.remaining() < 1 + 3 * Long.BYTES ? 0 : position.getLong(1 + 2 * Long.BYTES);
    }

    /** The offset up to which the sink has read the source of a generation that has this last offset. */
    static long nextOffset(GenerationDirectory directory, long lastOffset) throws IOException {
        ByteBuffer position = POSITION.read(directory).orElse(ByteBuffer.allocate(0));
        if (position.remaining() < 1 + 3 * Long.BYTES || position.position(1).getLong() != lastOffset) {
            return lastOffset + 1;
        }
        long next = position.getLong();
        // What lies between the last record and a later stretch went to another store.
        return position.getLong() > lastOffset + 1 ? lastOffset + 1 : Math.max(next, lastOffset + 1);
    }

    static boolean isValid(byte[] file) {
        return file.length >= HEADER_BYTES && ByteBuffer.wrap(file).getInt() == checksum(file);
    }

    static int checksum(byte[] file) {
        CRC32C crc = new CRC32C();
        crc.update(file, Integer.BYTES, file.length - Integer.BYTES);
        return (int) crc.getValue();
    }
}
