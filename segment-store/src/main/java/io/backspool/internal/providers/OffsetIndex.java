package io.backspool.internal.providers;

import io.backspool.spi.Bytes;
import io.backspool.spi.IndexFormat;
import java.io.IOException;

/**
 * Kafka's sparse offset index.
 *
 * <pre>
 * .index = entry*                                                       big-endian
 * entry  = relative offset(4), position(4)
 * </pre>
 *
 * <p>An entry holds a batch's <em>last</em> offset, less the segment's base offset, and the position of its start. A
 * batch gets one if it starts more than the index interval after the previous entry's batch, or after the log's start.
 */
public final class OffsetIndex extends SortedIndexEntries {
    public static final int ENTRY_BYTES = 8;
    public static final String SUFFIX = ".index";

    private static final int POSITION = 4;

    /** The entries in some bytes, which are not checked. */
    public OffsetIndex(Bytes bytes) {
        super(bytes, ENTRY_BYTES);
    }

    /** Checks only the two ends, so that opening touches two pages. */
    static OffsetIndex open(IndexFormat.Input files) throws IOException {
        OffsetIndex index = new OffsetIndex(files.read(SUFFIX));
        index.requireWholeEntries(SUFFIX);
        int last = index.lastSlot();
        if (last < 0) {
            return index;
        }
        if (index.key(0) < 0
                || index.position(0) < 0
                || index.key(last) - index.key(0) < last
                || index.position(last) - index.position(0) < last) {
            throw new IOException("the entries of the " + SUFFIX + " file do not ascend");
        }
        if (index.position(last) >= files.logBytes()) {
            throw new IOException("the " + SUFFIX + " file points to byte " + index.position(last) + " of a log of "
                    + files.logBytes() + " bytes");
        }
        return index;
    }

    static void write(IndexFormat.Appender file, int relativeOffset, int position) throws IOException {
        file.putInt(relativeOffset);
        file.putInt(position);
    }

    /** The relative offset. */
    @Override
    public long key(int slot) {
        return intAt(slot, 0);
    }

    /** Slot -1 stands for the start of the log. */
    public long position(int slot) {
        return slot < 0 ? 0 : intAt(slot, POSITION);
    }
}
