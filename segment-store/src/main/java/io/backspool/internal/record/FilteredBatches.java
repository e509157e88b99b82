package io.backspool.internal.record;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Uncompressed copies of batches, each with some or all of its records, which one thread writes and another then decodes
 * in place of the originals. A copy keeps the original's offsets and checksum, by which it is found. A record that is added
 * by itself has a mark, which {@link RecordDecoder#attributes} returns.
 */
public final class FilteredBatches {
    private static final int FIRST_BYTES = 4 << 10;

    private final int maxBytes;
    private ByteBuffer bytes = ByteBuffer.allocate(0);

    /** Where the finished batches end. */
    private int end;

    private int records;
    private boolean full;
    private int found;

    /** An empty list, which never takes more than so many bytes. */
    public FilteredBatches(int maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** Empties it, and keeps its memory. */
    public FilteredBatches clear() {
        end = 0;
        found = 0;
        full = false;
        return this;
    }

    /** Starts a copy of a batch, in place of any that was left unfinished. Returns false if there is no room. */
    public boolean begin(ByteBuffer source, int at) {
        bytes.position(end);
        records = 0;
        if (!reserve(BatchHeader.BYTES)) {
            return false;
        }
        bytes.put(end, source, at, BatchHeader.BYTES).position(end + BatchHeader.BYTES);
        return true;
    }

    /** Adds a decoder's current record. Returns false if there is no room. */
    public boolean add(RecordDecoder record, byte mark) {
        if (!reserve(record.encodedSize())) {
            return false;
        }
        record.copyEncoded(bytes, mark);
        records++;
        return true;
    }

    /** Adds all records of a decoder that has just been opened. Returns false if there is no room. */
    public boolean addAll(RecordDecoder batch) {
        if (!reserve(batch.remainingBytes())) {
            return false;
        }
        records += batch.copyRemaining(bytes);
        return true;
    }

    /** Finishes the copy that was begun. */
    public void finish() {
        BatchHeader.describeFiltered(bytes, end, bytes.position() - end, records);
        end = bytes.position();
    }

    private boolean reserve(int more) {
        if (more > bytes.remaining()) {
            if (more > maxBytes - bytes.position()) {
                full = true;
                return false;
            }
            int wanted = Math.max(bytes.position() + more, Math.max(FIRST_BYTES, 2 * bytes.capacity()));
            bytes = ByteBuffer.allocate(Math.min(wanted, maxBytes)).put(bytes.flip());
        }
        return true;
    }

    /** Whether anything has been refused for lack of room. */
    public boolean isFull() {
        return full;
    }

    /** The memory that it takes. */
    public int capacity() {
        return bytes.capacity();
    }

    /** The copy of a batch, from index 0 on, if there is one. Batches are asked for in their order. */
    public @Nullable ByteBuffer find(ByteBuffer source, int at) {
        while (found < end && BatchHeader.baseOffset(bytes, found) < BatchHeader.baseOffset(source, at)) {
            found += BatchHeader.sizeBytes(bytes, found);
        }
        return found < end && BatchHeader.isSameBatch(bytes, found, source, at)
                ? bytes.slice(found, BatchHeader.sizeBytes(bytes, found))
                : null;
    }
}
