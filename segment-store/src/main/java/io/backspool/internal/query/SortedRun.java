package io.backspool.internal.query;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.io.SpillFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Records that an {@link ExternalSorter} has spilled, in order: written, and then read once. A record that is larger
 * than a block has the next block to itself, so only its key is in memory while it waits for its turn.
 */
final class SortedRun implements Closeable {
    static final int BLOCK_BYTES = 32 << 10;

    /** A record's key, origin and length. */
    private static final int PREFIX_BYTES = 3 * Long.BYTES + 2 * Integer.BYTES;

    /** How many times its records have been merged. */
    final int level;

    private final SpillFile file = new SpillFile();
    private final SpillFile.BlockQueue blocks = new SpillFile.BlockQueue();
    private ByteBuffer block = ByteBuffer.allocate(BLOCK_BYTES);
    private @Nullable SortKey head;

    SortedRun(int level) throws IOException {
        this.level = level;
    }

    void add(BufferedRecord held) throws IOException {
        byte[] bytes = held.bytes();
        if (block.remaining() < PREFIX_BYTES + bytes.length) {
            flush();
        }
        SortKey key = held.key();
        block.putLong(key.major()).putLong(key.middle()).putLong(key.minor());
        block.putInt(held.origin()).putInt(bytes.length);
        if (block.remaining() >= bytes.length) {
            block.put(bytes);
        } else {
            flush();
            file.add(blocks, ByteBuffer.wrap(bytes));
        }
    }

    private void flush() throws IOException {
        if (block.position() > 0) {
            file.add(blocks, block.flip());
            block.clear();
        }
    }

    /** Ends the writing. At least one record must have been added. */
    void rewind() throws IOException {
        flush();
        block.limit(0);
        readHead();
    }

    boolean isEmpty() {
        return head == null;
    }

    SortKey head() {
        return requireNonNull(head);
    }

    BufferedRecord take() throws IOException {
        int origin = block.getInt();
        int length = block.getInt();
        byte[] bytes;
        if (block.hasRemaining()) {
            bytes = new byte[length];
            block.get(bytes);
        } else {
            bytes = file.take(blocks);
        }
        BufferedRecord held = new BufferedRecord(head(), origin, bytes);
        readHead();
        return held;
    }

    private void readHead() throws IOException {
        if (!block.hasRemaining() && !blocks.isEmpty()) {
            block = ByteBuffer.wrap(file.take(blocks));
        }
        head = block.hasRemaining() ? new SortKey(block.getLong(), block.getLong(), block.getLong()) : null;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
