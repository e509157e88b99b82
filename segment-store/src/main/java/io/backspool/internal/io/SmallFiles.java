package io.backspool.internal.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads and writes whole files that fit in memory, such as a broker's checkpoint files. */
public final class SmallFiles {
    private SmallFiles() {}

    /** A file's bytes, up to a limit. A missing file has none. */
    public static byte[] read(Disk disk, Path path, int maxBytes) throws IOException {
        try (DiskFile file = disk.openToRead(path)) {
            byte[] bytes = new byte[(int) Math.min(file.size(), maxBytes)];
            file.fill(ByteBuffer.wrap(bytes), 0);
            return bytes;
        } catch (NoSuchFileException e) {
            return new byte[0];
        }
    }

    /** Creates a file, which must not exist, and makes its contents durable. The caller syncs its name. */
    public static void create(Disk disk, Path path, ByteBuffer... parts) throws IOException {
        try (DiskFile file = disk.create(path)) {
            long position = 0;
            for (ByteBuffer part : parts) {
                int bytes = part.remaining();
                file.writeAll(part, position);
                position += bytes;
            }
            file.sync();
        }
    }

    /** Creates a directory in {@code java.io.tmpdir} that only this user can read. The caller deletes it. */
    public static Path createTemporaryDirectory(String prefix) throws IOException {
        return Files.createTempDirectory(prefix);
    }
}
