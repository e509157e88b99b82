package io.backspool.internal.io;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;

/** A temporary file to which sorts and imports spill, and which is deleted on close or when the process dies. */
public final class TempFile implements Closeable {
    /** A channel copies a heap buffer through a direct one of the same size, and keeps that. */
    private static final int SLICE_BYTES = 1 << 20;

    private final FileChannel channel;

    private TempFile(FileChannel channel) {
        this.channel = channel;
    }

    /** An empty file under {@code java.io.tmpdir}. */
    public static TempFile create() throws IOException {
        try {
            return new TempFile(
                    FileChannel.open(Files.createTempFile("backspool-", ".tmp"), READ, WRITE, DELETE_ON_CLOSE));
        } catch (IOException e) {
            throw explain(e);
        }
    }

    /** Writes all that remains in the buffer. */
    public void write(ByteBuffer source, long position) throws IOException {
        try {
            for (long at = position; source.hasRemaining(); ) {
                int written = channel.write(slice(source), at);
                source.position(source.position() + written);
                at += written;
            }
        } catch (IOException e) {
            throw explain(e);
        }
    }

    /** Fills all that remains of the buffer. */
    public void read(ByteBuffer target, long position) throws IOException {
        for (long at = position; target.hasRemaining(); ) {
            int read = channel.read(slice(target), at);
            if (read < 0) {
                throw new EOFException("A temporary file ends early, at byte " + at + ".");
            }
            target.position(target.position() + read);
            at += read;
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private static ByteBuffer slice(ByteBuffer buffer) {
        return buffer.slice(buffer.position(), Math.min(buffer.remaining(), SLICE_BYTES));
    }

    private static IOException explain(IOException cause) {
        return new IOException(
                "Cannot write a temporary file in " + System.getProperty("java.io.tmpdir") + " (" + cause
                        + "). Choose another directory with the Java option -Djava.io.tmpdir=DIR.",
                cause);
    }
}
