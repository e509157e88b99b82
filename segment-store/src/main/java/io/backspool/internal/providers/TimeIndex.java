package io.backspool.internal.providers;

import io.backspool.spi.Bytes;
import io.backspool.spi.IndexFormat;
import java.io.IOException;

/**
 * Kafka's sparse time index.
 *
 * <pre>
 * .timeindex = entry*                                                   big-endian
 * entry      = timestamp(8), relative offset(4)
 * </pre>
 *
 * <p>An entry holds the highest timestamp so far, and the last offset of the first batch that reached it. One is
 * written with each offset entry and when the segment is sealed, provided that the highest timestamp has grown.
 */
public final class TimeIndex extends SortedIndexEntries {
    public static final int ENTRY_BYTES = 12;
    public static final String SUFFIX = ".timeindex";
    static final long NO_TIMESTAMP = -1;

    private static final int RELATIVE_OFFSET = 8;

    /** The entries in some bytes, which are not checked. */
    public TimeIndex(Bytes bytes) {
        super(bytes, ENTRY_BYTES);
    }

    /** Checks only the two ends, so that opening touches two pages. */
    static TimeIndex open(IndexFormat.Input files) throws IOException {
        TimeIndex index = new TimeIndex(files.read(SUFFIX));
        index.requireWholeEntries(SUFFIX);
        int last = index.lastSlot();
        if (last < 0) {
            return index;
        }
        if (index.key(0) < 0
                || index.relativeOffset(0) < 0
                || index.key(last) < index.key(0)
                || index.relativeOffset(last) - index.relativeOffset(0) < last) {
            throw new IOException("the entries of the " + SUFFIX + " file do not ascend");
        }
        return index;
    }

    static void write(IndexFormat.Appender file, long timestamp, int relativeOffset) throws IOException {
        file.putLong(timestamp);
        file.putInt(relativeOffset);
    }

    /** The timestamp. */
    @Override
    public long key(int slot) {
        return longAt(slot, 0);
    }

    public long relativeOffset(int slot) {
        return intAt(slot, RELATIVE_OFFSET);
    }

    long maxTimestamp() {
        return count() == 0 ? NO_TIMESTAMP : key(lastSlot());
    }
}
