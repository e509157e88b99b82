package io.backspool.internal.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** A local file that the kernel can send to a socket. Unlike a {@link DiskFile}, it is closed by an interrupt. */
public record SendableFile(FileChannel channel) implements Closeable {
    /** Opens an existing file for reading. */
    public static SendableFile open(Path file) throws IOException {
        return new SendableFile(FileChannel.open(file));
    }

    /** Reads until the buffer is full or the file ends. */
    public void fill(ByteBuffer target, long position) throws IOException {
        long origin = position - target.position();
        int count = 0;
        while (count >= 0 && target.hasRemaining()) {
            count = channel.read(target, origin + target.position());
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
