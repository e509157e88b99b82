package io.backspool.internal.broker;

import io.backspool.internal.disk.Disk;
import io.backspool.internal.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads the files that a broker keeps beside its logs. */
final class SmallFiles {
    private SmallFiles() {}

    /** A file's bytes, up to a limit. A missing file has none. */
    static byte[] read(Disk disk, Path path, int maxBytes) throws IOException {
        try (DiskFile file = disk.openToRead(path)) {
            ByteBuffer bytes = ByteBuffer.allocate((int) Math.min(file.size(), maxBytes));
            file.fill(bytes, 0);
            return bytes.array();
        } catch (NoSuchFileException e) {
            return new byte[0];
        }
    }
}
