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

/**
 * The temporary file to which sorts and imports spill, which is deleted on close or when the process dies. It holds
 * queues of blocks. A queue's blocks are linked in the file, so memory does not grow with them. One thread uses it at a
 * time.
 *
 * <pre>
 * block := next(8) length(4) byte*        (next is the position of the queue's next block, or -1)
 * </pre>
 */
public final class SpillFile implements Closeable {
    /** A channel copies a heap buffer through a direct one of the same size, and keeps that. */
    private static final int SLICE_BYTES = 1 << 20;

    private static final int HEADER_BYTES = Long.BYTES + Integer.BYTES;
    private static final long NO_BLOCK = -1;

    private final FileChannel channel;
    private final ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
    private long length;

    /** Blocks of one file, which are taken in the order in which they were added. */
    public static final class BlockQueue {
        private long first = NO_BLOCK;
        private long last = NO_BLOCK;

        /** Whether there is no block to take. */
        public boolean isEmpty() {
            return first == NO_BLOCK;
        }
    }

    /** An empty file under {@code java.io.tmpdir}. */
    public SpillFile() throws IOException {
        try {
            channel = FileChannel.open(Files.createTempFile("backspool-", ".tmp"), READ, WRITE, DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw explain(e);
        }
    }

    /** Adds what remains in some buffers to a queue, as one block. */
    public void add(BlockQueue queue, ByteBuffer... parts) throws IOException {
        long start = length;
        length += HEADER_BYTES;
        for (ByteBuffer part : parts) {
            length = write(part, length);
        }
        write(
                header.clear()
                        .putLong(NO_BLOCK)
                        .putInt((int) (length - start - HEADER_BYTES))
                        .flip(),
                start);
        if (queue.isEmpty()) {
            queue.first = start;
        } else {
            write(header.clear().putLong(start).flip(), queue.last);
        }
        queue.last = start;
    }

    /** Removes a queue's first block, and returns it in an array of its own. */
    public byte[] take(BlockQueue queue) throws IOException {
        read(header.clear(), queue.first);
        byte[] block = new byte[header.getInt(Long.BYTES)];
        read(ByteBuffer.wrap(block), queue.first + HEADER_BYTES);
        queue.first = header.getLong(0);
        return block;
    }

    /** Writes all that remains in the buffer, and returns the position after it. */
    private long write(ByteBuffer source, long position) throws IOException {
        try {
            long at = position;
            while (source.hasRemaining()) {
                int written = channel.write(slice(source), at);
                source.position(source.position() + written);
                at += written;
            }
            return at;
        } catch (IOException e) {
            throw explain(e);
        }
    }

    /** Fills all that remains of the buffer. */
    private void read(ByteBuffer target, long position) throws IOException {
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
