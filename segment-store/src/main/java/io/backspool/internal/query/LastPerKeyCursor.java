package io.backspool.internal.query;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoredRecord;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.MemoryBudget;
import io.backspool.internal.segment.ReadContext;
import io.backspool.spi.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32C;

/**
 * The last record of each key in each partition, unless that is a tombstone, in the order of the input. Keys that fit
 * in memory are settled there. Any number more go through a sort by their hash, within which whole keys are compared.
 */
final class LastPerKeyCursor extends SortingCursor {
    private static final int ENTRY_BYTES = 112;

    private final long memoryBytes;

    /** Reads an input that comes partition by partition. */
    LastPerKeyCursor(ReadContext context, RecordCursor input, long memoryBytes) {
        super(context, input, memoryBytes / 2);
        this.memoryBytes = memoryBytes / 2;
    }

    @Override
    void fill(RecordCursor input, RecordCopier copier, ExternalSorter output) throws IOException {
        try (ExternalSorter byKey = new ExternalSorter(memoryBytes)) {
            try (MemoryBudget.Share share = MemoryBudget.SORTING.newShare(memoryBytes)) {
                collect(input, copier, byKey, share);
            }
            Set<ByteBuffer> seen = new HashSet<>();
            SortKey group = null;
            while (!byKey.isEmpty()) {
                BufferedRecord held = byKey.take();
                if (group == null
                        || group.major() != held.key().major()
                        || group.middle() != held.key().middle()) {
                    seen.clear();
                }
                group = held.key();
                StoredRecord record = copier.view(held);
                if (seen.add(ByteBuffer.wrap(requireNonNull(record.key()).toArray())) && record.value() != null) {
                    output.add(held.at(new SortKey(0, 0, -group.minor())));
                }
            }
        }
    }

    /** Sorts by partition, by the key's hash, and newest first. */
    private void collect(RecordCursor input, RecordCopier copier, ExternalSorter byKey, MemoryBudget.Share share)
            throws IOException {
        Map<ByteBuffer, BufferedRecord> latest = new HashMap<>();
        LogLocation previous = null;
        long partition = 0;
        long bytes = 0;
        for (long sequence = 0; input.next(); sequence++) {
            StoredRecord record = input.record();
            boolean turns = previous != null && !previous.isOfSamePartition(record.directory());
            previous = record.directory();
            partition += turns ? 1 : 0;
            if (turns || !share.allows(bytes)) {
                drain(latest, byKey);
                bytes = 0;
                share.shrinkTo(0);
            }
            Bytes stored = record.key();
            if (stored != null) {
                ByteBuffer key = ByteBuffer.wrap(stored.toArray());
                BufferedRecord held = copier.copy(record, new SortKey(partition, hash(key), -sequence));
                BufferedRecord older = latest.put(key, held);
                bytes += held.weight() + (older == null ? ENTRY_BYTES + stored.length() : -older.weight());
            }
        }
        drain(latest, byKey);
    }

    private static void drain(Map<ByteBuffer, BufferedRecord> latest, ExternalSorter byKey) throws IOException {
        for (Iterator<BufferedRecord> records = latest.values().iterator(); records.hasNext(); records.remove()) {
            byKey.add(records.next());
        }
    }

    private static long hash(ByteBuffer key) {
        CRC32C crc = new CRC32C();
        crc.update(key.duplicate());
        return crc.getValue() << Integer.SIZE ^ key.hashCode();
    }
}
