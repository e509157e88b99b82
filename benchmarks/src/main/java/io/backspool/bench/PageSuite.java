package io.backspool.bench;

import io.backspool.internal.record.BufferBytes;
import io.backspool.spi.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Random;
import java.util.function.LongUnaryOperator;

/** The pages of a growing offset index that lookups near its tail touch, beside those of a plain binary search. */
final class PageSuite implements Suite {
    /** A 1 GiB segment has this many at most. */
    private static final int ENTRIES = 1 << 18;

    private static final int ENTRY_BYTES = 8;
    private static final int ENTRIES_PER_PAGE = 512;
    private static final int RECORDS_PER_ENTRY = 32;
    private static final int LOG_BYTES_PER_ENTRY = 4096;
    private static final int NEWEST_ENTRIES = 1000;
    private static final int LOOKUPS = 100;
    private static final String PEER = "plain search";

    private interface Search {
        /** Returns what finds the position for an offset. */
        LongUnaryOperator open(Bytes index) throws IOException;
    }

    private record Pages(Samples touched, Samples cold) {}

    @Override
    public void run(Lab lab) throws IOException {
        ByteBuffer index = ByteBuffer.allocate(Math.max(8 * ENTRIES_PER_PAGE, lab.scaled(ENTRIES)) * ENTRY_BYTES);
        for (int entry = 0; index.hasRemaining(); entry++) {
            index.putInt(entry * RECORDS_PER_ENTRY).putInt(entry * LOG_BYTES_PER_ENTRY);
        }
        Pages ours = count(index, bytes -> new IndexFiles(bytes, new BufferBytes()).open()::floorPosition);
        Pages plain = count(index, bytes -> offset -> searchPlainly(bytes, offset));
        lab.compare("pages touched by lookups near the tail", "pages", ours.touched(), PEER, plain.touched(), 1);
        lab.compare("of those, untouched one page of growth earlier", "pages", ours.cold(), PEER, plain.cold(), 1);
    }

    /** Grows the index from half its size, a page at a time, and looks up recent offsets at each size. */
    private static Pages count(ByteBuffer index, Search search) throws IOException {
        Pages counts = new Pages(new Samples(), new Samples());
        Random random = new Random(5);
        int full = index.capacity() / ENTRY_BYTES;
        BitSet earlier = new BitSet();
        for (int entries = full / 2; entries <= full; entries += ENTRIES_PER_PAGE) {
            BitSet pages = new BitSet();
            LongUnaryOperator lookup =
                    search.open(new PageRecorder(new BufferBytes().show(index, 0, entries * ENTRY_BYTES), pages));
            // Opening checks both ends of the file, which is no part of a lookup.
            pages.clear();
            for (int i = 0; i < LOOKUPS; i++) {
                long offset =
                        (long) entries * RECORDS_PER_ENTRY - 1 - random.nextInt(NEWEST_ENTRIES * RECORDS_PER_ENTRY);
                Lab.check("The position", lookup.applyAsLong(offset), offset / RECORDS_PER_ENTRY * LOG_BYTES_PER_ENTRY);
            }
            if (!earlier.isEmpty()) {
                counts.touched().add(pages.cardinality());
                counts.cold().add((double)
                        pages.stream().filter(page -> !earlier.get(page)).count());
            }
            earlier.clear();
            earlier.or(pages);
        }
        return counts;
    }

    private static long searchPlainly(Bytes index, long offset) {
        long low = 0;
        long high = index.length() / ENTRY_BYTES;
        while (high - low > 1) {
            long middle = (low + high) / 2;
            if (index.getInt(middle * ENTRY_BYTES) <= offset) {
                low = middle;
            } else {
                high = middle;
            }
        }
        return index.getInt(low * ENTRY_BYTES + Integer.BYTES);
    }
}
