package io.backspool.internal.importing;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.disk.ScratchFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds many runs of bytes that grow in turn, and gives each back in one piece. When their buffers pass a budget, all
 * move to one temporary file as chunks. A run's chunks are linked in the file, so memory does not grow with the input.
 *
 * <pre>
 * chunk = next:int64 (the position of the run's next chunk, or -1) length:int32 byte*
 * </pre>
 */
public final class Staging implements Closeable {
    private static final int BUDGET_BYTES = 16 << 20;
    private static final int CHUNK_HEADER_BYTES = Long.BYTES + Integer.BYTES;
    private static final int FIRST_BUFFER_BYTES = 256;
    private static final long NO_CHUNK = -1;

    private final List<Run> buffered = new ArrayList<>();
    private long bufferedBytes;
    private @Nullable ScratchFile file;
    private long fileLength;

    /** A buffer with room for this many more bytes of the run. It is valid until the next call. */
    ByteBuffer reserve(Run run, int bytes) throws IOException {
        if (run.buffer != null && run.buffer.remaining() >= bytes) {
            return run.buffer;
        }
        if (bufferedBytes + bytes > BUDGET_BYTES) {
            spill();
        }
        ByteBuffer full = run.buffer;
        ByteBuffer larger;
        if (full == null) {
            larger = ByteBuffer.allocate(CHUNK_HEADER_BYTES + Math.max(bytes, FIRST_BUFFER_BYTES))
                    .position(CHUNK_HEADER_BYTES);
            buffered.add(run);
        } else {
            larger = ByteBuffer.allocate(Math.max(full.position() + bytes, 2 * full.capacity()))
                    .put(full.flip());
            bufferedBytes -= full.capacity();
        }
        bufferedBytes += larger.capacity();
        run.buffer = larger;
        return larger;
    }

    /** Shows a run's bytes in order. Bytes that were put after one {@link #reserve} stay together. */
    void read(Run run, Reader reader) throws IOException {
        ByteBuffer header = ByteBuffer.allocate(CHUNK_HEADER_BYTES);
        for (long at = run.firstChunk; at != NO_CHUNK; at = header.getLong(0)) {
            ScratchFile chunks = requireNonNull(file);
            chunks.read(header.clear(), at);
            ByteBuffer chunk = ByteBuffer.allocate(header.getInt(Long.BYTES));
            chunks.read(chunk, at + CHUNK_HEADER_BYTES);
            reader.read(chunk.flip());
        }
        if (run.buffer != null) {
            reader.read(run.buffer.duplicate().flip().position(CHUNK_HEADER_BYTES));
        }
    }

    @Override
    public void close() throws IOException {
        if (file != null) {
            file.close();
        }
    }

    private void spill() throws IOException {
        for (Run run : buffered) {
            if (file == null) {
                file = ScratchFile.create();
            }
            ByteBuffer chunk = requireNonNull(run.buffer).flip();
            chunk.putLong(0, NO_CHUNK).putInt(Long.BYTES, chunk.limit() - CHUNK_HEADER_BYTES);
            file.write(chunk, fileLength);
            if (run.lastChunk == NO_CHUNK) {
                run.firstChunk = fileLength;
            } else {
                file.write(ByteBuffer.allocate(Long.BYTES).putLong(0, fileLength), run.lastChunk);
            }
            run.lastChunk = fileLength;
            run.buffer = null;
            fileLength += chunk.limit();
        }
        buffered.clear();
        bufferedBytes = 0;
    }

    /** One sequence of bytes: its chunks in the file, then its buffer. */
    static final class Run {
        private long firstChunk = NO_CHUNK;
        private long lastChunk = NO_CHUNK;
        private @Nullable ByteBuffer buffer;
    }

    @FunctionalInterface
    interface Reader {
        void read(ByteBuffer bytes) throws IOException;
    }
}
