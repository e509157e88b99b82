package io.backspool.internal.query;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.io.TempFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Sorted records in a temporary file: written, and then read once. Only the next one's key is kept in memory. */
final class SortedRunFile implements Closeable {
    static final int BUFFER_BYTES = 32 << 10;

    private static final int KEY_BYTES = 3 * Long.BYTES;
    private static final int FIELD_BYTES = 2 * Integer.BYTES + 2 * Long.BYTES + 1;

    private final TempFile file = TempFile.create();
    private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);
    private final int level;
    private long length;
    private long readUpTo;
    private @Nullable SortKey head;

    /** An empty run, for records that have been merged this many times. */
    SortedRunFile(int level) throws IOException {
        this.level = level;
    }

    int level() {
        return level;
    }

    void add(BufferedRecord held) throws IOException {
        if (buffer.remaining() < KEY_BYTES + FIELD_BYTES + (long) held.content().length) {
            flush();
        }
        buffer.putLong(held.key().major())
                .putLong(held.key().middle())
                .putLong(held.key().minor());
        buffer.putInt(held.content().length)
                .putInt(held.origin())
                .putLong(held.offset())
                .putLong(held.timestamp());
        buffer.put((byte) (held.logAppendTime() ? 1 : 0));
        if (buffer.remaining() >= held.content().length) {
            buffer.put(held.content());
        } else {
            flush();
            write(ByteBuffer.wrap(held.content()));
        }
    }

    private void flush() throws IOException {
        write(buffer.flip());
        buffer.clear();
    }

    private void write(ByteBuffer bytes) throws IOException {
        long position = length;
        length += bytes.remaining();
        file.write(bytes, position);
    }

    /** Ends the writing. At least one record must have been added. */
    void rewind() throws IOException {
        flush();
        buffer.limit(0);
        readHead();
    }

    boolean isEmpty() {
        return head == null;
    }

    SortKey head() {
        return requireNonNull(head);
    }

    BufferedRecord take() throws IOException {
        byte[] content = new byte[buffer.getInt()];
        BufferedRecord held = new BufferedRecord(
                head(), buffer.getInt(), buffer.getLong(), buffer.getLong(), buffer.get() != 0, content);
        int buffered = Math.min(content.length, buffer.remaining());
        buffer.get(content, 0, buffered);
        file.read(ByteBuffer.wrap(content).position(buffered), readUpTo);
        readUpTo += content.length - buffered;
        readHead();
        return held;
    }

    private void readHead() throws IOException {
        if (buffer.remaining() < KEY_BYTES + FIELD_BYTES) {
            int count = (int) Math.min(buffer.compact().remaining(), length - readUpTo);
            file.read(buffer.limit(buffer.position() + count), readUpTo);
            readUpTo += count;
            buffer.flip();
        }
        head = buffer.hasRemaining() ? new SortKey(buffer.getLong(), buffer.getLong(), buffer.getLong()) : null;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
