package io.backspool.internal.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** A local file that the kernel can send to a socket. Unlike a {@link DiskFile}, it is closed by an interrupt. */
public record SendableFile(FileChannel channel) implements ReadableFile {
    /** Opens an existing file for reading. */
    public static SendableFile open(Path file) throws IOException {
        return new SendableFile(FileChannel.open(file));
    }

    @Override
    public int read(ByteBuffer target, long position) throws IOException {
        return channel.read(target, position);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
