package io.backspool.bench;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/** What the kernel alone costs one thread: as many bytes as a log holds, moved 256 KiB at a time, with no records. */
final class BareFile {
    private static final int CHUNK_BYTES = 256 << 10;

    private BareFile() {}

    /** Times writing the bytes as "append", and reading and checksumming them as "scan". */
    static void measure(Path directory, Costs costs, long bytes, int records) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocateDirect(CHUNK_BYTES);
        CRC32C crc = new CRC32C();
        long length = Math.max(1, bytes / CHUNK_BYTES) * CHUNK_BYTES;
        try (FileChannel file = FileChannel.open(directory.resolve("bare"), CREATE_NEW, READ, WRITE)) {
            costs.time("append", records, length, () -> {
                long position = 0;
                while (position < length) {
                    position += file.write(buffer.clear(), position);
                }
                return position;
            });
            file.force(true);
            costs.time("scan", records, length, () -> {
                long position = 0;
                while (file.read(buffer.clear(), position) > 0) {
                    position += buffer.position();
                    crc.update(buffer.flip());
                }
                return position;
            });
        }
    }
}
