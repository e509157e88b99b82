package io.backspool.internal.providers;

import io.backspool.spi.Bytes;
import io.backspool.spi.IndexFormat;
import java.io.IOException;

/**
 * The index that {@link ZonedIndexFormat} adds to Kafka's: the timestamp range of each zone, or byte range, of a log.
 *
 * <pre>
 * .zoneindex = entry*                                                   big-endian
 * entry      = end position(4), lowest timestamp(8), highest timestamp(8)
 * </pre>
 *
 * <p>The offset index draws the boundaries: zone <i>n</i> ends where offset entry <i>n</i> points, and starts where the
 * zone before it ends. Sealing adds a last zone that ends with the log. The bounds ignore records that have no
 * timestamp, and are both -1 if no record has one.
 */
public final class ZoneIndex extends SortedIndexEntries {
    public static final int ENTRY_BYTES = 20;
    public static final String SUFFIX = ".zoneindex";

    private static final int MIN_TIMESTAMP = 4;
    private static final int MAX_TIMESTAMP = 12;

    /** The entries in some bytes, which are not checked. */
    public ZoneIndex(Bytes bytes) {
        super(bytes, ENTRY_BYTES);
    }

    /** Checks only that the zones are as many, and end at the same byte, as Kafka's indexes call for. */
    static ZoneIndex open(IndexFormat.Input files, KafkaIndexReader kafka) throws IOException {
        ZoneIndex index = new ZoneIndex(files.read(SUFFIX));
        index.requireWholeEntries(SUFFIX);
        int expected = kafka.offsetEntries() + (files.sealed() && files.logBytes() > 0 ? 1 : 0);
        long end = index.end(index.lastSlot());
        if (index.count() != expected || end != kafka.indexedBytes()) {
            throw new IOException("the " + SUFFIX + " file has " + index.count() + " zones up to byte " + end
                    + ", but should have " + expected + " up to byte " + kafka.indexedBytes());
        }
        return index;
    }

    static void write(IndexFormat.Appender file, int end, long minTimestamp, long maxTimestamp) throws IOException {
        file.putInt(end);
        file.putLong(minTimestamp);
        file.putLong(maxTimestamp);
    }

    /** The end position. */
    @Override
    public long key(int slot) {
        return intAt(slot, 0);
    }

    /** Slot -1 ends at the start of the log. */
    long end(int slot) {
        return slot < 0 ? 0 : key(slot);
    }

    public long minTimestamp(int slot) {
        return longAt(slot, MIN_TIMESTAMP);
    }

    public long maxTimestamp(int slot) {
        return longAt(slot, MAX_TIMESTAMP);
    }
}
