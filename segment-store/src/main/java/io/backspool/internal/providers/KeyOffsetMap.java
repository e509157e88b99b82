package io.backspool.internal.providers;

import io.backspool.spi.Bytes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The offset map of {@link CompactRetentionPolicy}: the latest offset of each key, within a memory budget. Keys are
 * compared whole, so a hash collision loses no record.
 *
 * <p>Entries ({@code offset:int64 length:int32 key}) fill pages, which are never copied. An open-addressed array finds
 * them: each slot holds a key's hash in its upper half, and its entry's page and position in the lower.
 */
final class KeyOffsetMap {
    private static final long ABSENT = -1;

    private static final int POSITION_BITS = 18;
    private static final int MAX_PAGE_BYTES = 1 << POSITION_BITS;
    private static final int KEY_AT = Long.BYTES + Integer.BYTES;
    private static final long EMPTY = 0;
    private static final long SPREAD = 0x9e3779b97f4a7c15L;

    private final int budgetBytes;
    private final int pageBytes;

    // Whoever produces the keys cannot choose them to collide.
    private final long seed = ThreadLocalRandom.current().nextLong();

    private final List<ByteBuffer> pages = new ArrayList<>();
    private long[] slots = new long[8];
    private long bytesInPages;
    private int size;

    KeyOffsetMap(int budgetBytes) {
        this.budgetBytes = budgetBytes;
        pageBytes = Math.min(MAX_PAGE_BYTES, budgetBytes / 8);
    }

    /**
     * Sets a key's offset, or returns false if there is no room for the key. The first key is taken whatever its size,
     * so that every pass gets somewhere and no key goes uncompacted.
     */
    boolean put(Bytes key, long offset) {
        int hash = hash(key);
        long slot = slots[find(key, hash)];
        if (slot != EMPTY) {
            page(slot).putLong(position(slot), offset);
            return true;
        }
        int length = Math.toIntExact(key.length());
        if (!makeSlot() || !makeRoom(KEY_AT + length)) {
            return false;
        }
        ByteBuffer page = pages.get(pages.size() - 1);
        int position = page.position();
        page.putLong(offset).putInt(length).position(position + KEY_AT + length);
        key.copyTo(0, page.array(), page.arrayOffset() + position + KEY_AT, length);
        // Pages count from 1, so that no slot in use equals EMPTY.
        slots[find(key, hash)] = ((long) hash << Integer.SIZE) | ((long) pages.size() << POSITION_BITS) | position;
        size++;
        return true;
    }

    /** The key's offset, or {@link #ABSENT}. */
    long get(Bytes key) {
        long slot = slots[find(key, hash(key))];
        return slot == EMPTY ? ABSENT : page(slot).getLong(position(slot));
    }

    private boolean makeRoom(int entryBytes) {
        if (!pages.isEmpty() && pages.get(pages.size() - 1).remaining() >= entryBytes) {
            return true;
        }
        int bytes = Math.max(pageBytes, entryBytes);
        if (size > 0 && !fitsBudget(bytes)) {
            return false;
        }
        pages.add(ByteBuffer.allocate(bytes));
        bytesInPages += bytes;
        return true;
    }

    private boolean makeSlot() {
        if (size < slots.length / 4 * 3) {
            return true;
        }
        if (!fitsBudget(2L * slots.length * Long.BYTES)) {
            return false;
        }
        long[] larger = new long[2 * slots.length];
        int mask = larger.length - 1;
        for (long slot : slots) {
            if (slot != EMPTY) {
                int at = hashIn(slot) & mask;
                while (larger[at] != EMPTY) {
                    at = (at + 1) & mask;
                }
                larger[at] = slot;
            }
        }
        slots = larger;
        return true;
    }

    private boolean fitsBudget(long moreBytes) {
        return bytesInPages + (long) slots.length * Long.BYTES + moreBytes <= budgetBytes;
    }

    /** The index of the key's slot, or of the empty one where it belongs. */
    private int find(Bytes key, int hash) {
        int mask = slots.length - 1;
        int at = hash & mask;
        while (slots[at] != EMPTY && !(hashIn(slots[at]) == hash && hasKey(slots[at], key))) {
            at = (at + 1) & mask;
        }
        return at;
    }

    private boolean hasKey(long slot, Bytes key) {
        ByteBuffer page = page(slot);
        int length = page.getInt(position(slot) + Long.BYTES);
        if (length != key.length()) {
            return false;
        }
        int start = position(slot) + KEY_AT;
        int i = 0;
        while (i + Long.BYTES <= length && page.getLong(start + i) == key.getLong(i)) {
            i += Long.BYTES;
        }
        while (i < length && page.get(start + i) == key.getByte(i)) {
            i++;
        }
        return i == length;
    }

    private int hash(Bytes key) {
        long length = key.length();
        long hash = mix(seed + length);
        long i = 0;
        for (; i + Long.BYTES <= length; i += Long.BYTES) {
            hash = mix(hash ^ key.getLong(i));
        }
        long tail = 0;
        for (; i < length; i++) {
            tail = (tail << Byte.SIZE) | Byte.toUnsignedLong(key.getByte(i));
        }
        return (int) mix(hash ^ tail);
    }

    private static long mix(long value) {
        long product = value * SPREAD;
        return Math.multiplyHigh(value, SPREAD) ^ product ^ (product >>> Integer.SIZE);
    }

    private ByteBuffer page(long slot) {
        return pages.get(((int) slot >>> POSITION_BITS) - 1);
    }

    private static int position(long slot) {
        return (int) slot & (MAX_PAGE_BYTES - 1);
    }

    private static int hashIn(long slot) {
        return (int) (slot >>> Integer.SIZE);
    }
}
