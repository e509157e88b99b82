package io.backspool.internal.log;

import io.backspool.internal.io.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.OptionalLong;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The length and checksums around each of the manifest's entries. All is big-endian.
 *
 * <pre>
 * manifest := "BSPM" nonce(8) frame*
 * frame    := length(4) placeCheck(4) entryCheck(4) entry(length)
 * </pre>
 *
 * <p>The nonce is new each time the file is replaced. {@code placeCheck} is the CRC-32C of the nonce, the frame's
 * position (8) and its length, so that neither garbage nor a block of an older manifest passes for a frame. {@code
 * entryCheck} is the CRC-32C of the entry.
 */
final class ManifestFrames {
    static final int FILE_HEADER_BYTES = 12;
    static final int HEADER_BYTES = 12;

    private static final int MAGIC = 0x4253504D;

    private ManifestFrames() {}

    static ByteBuffer fileHeader(long nonce) {
        return ByteBuffer.allocate(FILE_HEADER_BYTES)
                .putInt(MAGIC)
                .putLong(nonce)
                .flip();
    }

    /** The file's nonce, or empty if the file does not start as a manifest does. */
    static OptionalLong nonce(DiskFile file) throws IOException {
        ByteBuffer header = ByteBuffer.allocate(FILE_HEADER_BYTES);
        file.fill(header, 0);
        return header.hasRemaining() || header.getInt(0) != MAGIC
                ? OptionalLong.empty()
                : OptionalLong.of(header.getLong(Integer.BYTES));
    }

    static ByteBuffer frame(long nonce, long position, byte[] entry) {
        return ByteBuffer.allocate(HEADER_BYTES + entry.length)
                .putInt(entry.length)
                .putInt(placeCheck(nonce, position, entry.length))
                .putInt(checksum(entry))
                .put(entry)
                .flip();
    }

    /**
     * The entry that is framed at an index of the buffer, or null if no valid frame starts there.
     *
     * @param position where in the file that is
     */
    static byte @Nullable [] entry(ByteBuffer bytes, int at, long nonce, long position) {
        int room = bytes.limit() - at - HEADER_BYTES;
        int length = room > 0 ? bytes.getInt(at) : 0;
        if (length <= 0 || length > room || bytes.getInt(at + Integer.BYTES) != placeCheck(nonce, position, length)) {
            return null;
        }
        byte[] entry = new byte[length];
        bytes.get(at + HEADER_BYTES, entry);
        return checksum(entry) == bytes.getInt(at + 2 * Integer.BYTES) ? entry : null;
    }

    private static int placeCheck(long nonce, long position, int length) {
        return checksum(ByteBuffer.allocate(2 * Long.BYTES + Integer.BYTES)
                .putLong(nonce)
                .putLong(position)
                .putInt(length)
                .array());
    }

    private static int checksum(byte[] bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        return (int) crc.getValue();
    }
}
