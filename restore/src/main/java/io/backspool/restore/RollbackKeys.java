package io.backspool.restore;

import io.backspool.internal.query.BufferedRecord;
import io.backspool.internal.query.ExternalSorter;
import io.backspool.internal.query.SortKey;
import io.backspool.internal.segment.MemoryBudget;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.OptionalLong;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Reduces one partition's records to the few of each key that a rollback needs. Keys that fit in memory are resolved
 * there. Any number more go through a sort by their hash, within which whole keys are compared.
 *
 * <p>The <i>cut</i> is the first offset that is known to have been written at or after the rollback's time.
 */
final class RollbackKeys implements AutoCloseable {
    private static final int KEY_OVERHEAD_BYTES = 160;
    private static final int RECORD_OVERHEAD_BYTES = 64;

    private final long timeMillis;
    private final MemoryBudget.Share share;
    private final ExternalSorter spilled;
    private Map<ByteBuffer, History> held = new HashMap<>();
    private long heldBytes;
    private long cut;
    private long uncleanedWhenArchived;
    private long cleanerLimit = Long.MAX_VALUE;

    /** The records of one key that matter. */
    static final class History {
        /** The last that is dated before the time. */
        @Nullable
        RollbackRecord byTimestamp;

        /** The last before the cut. */
        @Nullable
        RollbackRecord byOffset;

        RollbackRecord last;

        private History(RollbackRecord first) {
            last = first;
        }

        private long bytes() {
            return RECORD_OVERHEAD_BYTES
                    + last.content().length
                    + bytesOfEarlier(byTimestamp)
                    + bytesOfEarlier(byOffset);
        }

        private long bytesOfEarlier(@Nullable RollbackRecord record) {
            return record == null || record.offset() == last.offset()
                    ? 0
                    : RECORD_OVERHEAD_BYTES + record.content().length;
        }
    }

    @FunctionalInterface
    interface Visitor {
        void visit(History key) throws IOException;
    }

    RollbackKeys(long timeMillis, long cut, long memoryBytes) {
        this.timeMillis = timeMillis;
        this.cut = cut;
        share = MemoryBudget.SORTING.newShare(memoryBytes);
        spilled = new ExternalSorter(memoryBytes);
    }

    /** Takes the partition's next record. */
    void add(RollbackRecord record) throws IOException {
        if (record.timestamp() >= timeMillis) {
            cut = Math.min(cut, record.offset());
        }
        if (!record.hasKey()) {
            return;
        }
        hold(record);
        // The key's earlier record may have been spilled, and must still meet this one.
        if (record.offset() == cut && !spilled.isEmpty()) {
            spill(hash(record.key()), record);
        }
        if (!share.allows(heldBytes)) {
            spillAll();
        }
    }

    private void hold(RollbackRecord record) {
        ByteBuffer key = record.key();
        History history = held.get(key);
        if (history == null) {
            history = new History(record);
            held.put(key, history);
            heldBytes += KEY_OVERHEAD_BYTES + key.remaining();
        } else {
            heldBytes -= history.bytes();
            if (history.last.offset() < record.offset() && record.offset() <= cut) {
                uncleanedWhenArchived = Math.max(uncleanedWhenArchived, history.last.offset());
                cleanerLimit = history.last.inTopic() ? Math.min(cleanerLimit, record.offset()) : cleanerLimit;
            }
        }
        history.last = record;
        history.byTimestamp = isBeforeTime(record) ? record : history.byTimestamp;
        history.byOffset = record.offset() < cut ? record : history.byOffset;
        heldBytes += history.bytes();
    }

    boolean isBeforeTime(RollbackRecord record) {
        return record.timestamp() >= 0 && record.timestamp() < timeMillis;
    }

    private void spillAll() throws IOException {
        for (Iterator<Map.Entry<ByteBuffer, History>> keys = held.entrySet().iterator();
                keys.hasNext();
                keys.remove()) {
            Map.Entry<ByteBuffer, History> entry = keys.next();
            long hash = hash(entry.getKey());
            History key = entry.getValue();
            long dated = key.byTimestamp == null ? -1 : key.byTimestamp.offset();
            spill(hash, key.last);
            if (key.byTimestamp != null && dated != key.last.offset()) {
                spill(hash, key.byTimestamp);
            }
            if (key.byOffset != null && key.byOffset.offset() != key.last.offset() && key.byOffset.offset() != dated) {
                spill(hash, key.byOffset);
            }
        }
        heldBytes = 0;
        share.shrinkTo(0);
    }

    private void spill(long hash, RollbackRecord record) throws IOException {
        spilled.add(new BufferedRecord(
                new SortKey(hash, record.offset(), record.timestamp()), record.inTopic() ? 1 : 0, record.content()));
    }

    private static long hash(ByteBuffer key) {
        CRC32C crc = new CRC32C();
        crc.update(key.duplicate());
        return crc.getValue() << Integer.SIZE ^ key.hashCode();
    }

    /** Shows each key once, after the last record has been added. */
    void drain(Visitor visitor) throws IOException {
        if (!spilled.isEmpty()) {
            spillAll();
        }
        visitHeld(visitor);
        while (!spilled.isEmpty()) {
            BufferedRecord next = spilled.take();
            SortKey place = next.key();
            hold(new RollbackRecord(place.middle(), place.minor(), next.origin() == 1, next.bytes()));
            if (spilled.isEmpty() || spilled.lowest().major() != place.major()) {
                visitHeld(visitor);
            }
        }
    }

    private void visitHeld(Visitor visitor) throws IOException {
        for (History key : held.values()) {
            visitor.visit(key);
        }
        // Clearing a table that was once large would take as long for each hash.
        held = new HashMap<>();
    }

    /** The cut so far, or {@link Long#MAX_VALUE}. */
    long cut() {
        return cut;
    }

    /**
     * Kafka's cleaner works from a log's start, and leaves no key twice behind it. So a record that is followed by
     * another of its key, no later than the cut, shows that the cleaner had not passed the cut. This is the highest such
     * offset: whatever the cleaner had removed below it had been replaced before the time.
     */
    long uncleanedWhenArchived() {
        return uncleanedWhenArchived;
    }

    /** If the topic still holds such a record, an offset up to the cut that the cleaner has never passed. */
    OptionalLong cleanerLimit() {
        return cleanerLimit == Long.MAX_VALUE ? OptionalLong.empty() : OptionalLong.of(cleanerLimit);
    }

    @Override
    public void close() {
        spilled.close();
        share.close();
    }
}
