package io.backspool.internal.broker;

import io.backspool.internal.providers.OffsetIndex;
import io.backspool.internal.providers.SortedIndexEntries;
import io.backspool.internal.providers.TimeIndex;
import io.backspool.internal.record.BufferBytes;
import io.backspool.internal.segment.IndexFile;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentSource;
import io.backspool.spi.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Searches a broker's offset and time indexes for {@link BrokerBatchScan}, reading an entry at a time. They have no
 * checksum and may be padded, empty or missing, so an answer is a hint that the caller checks against the log.
 */
record BrokerIndexes(SegmentSource source, Segment segment) {
    static final List<String> SUFFIXES = List.of(OffsetIndex.SUFFIX, TimeIndex.SUFFIX);

    /**
     * A time index entry: the batch at this offset has this as its highest timestamp, and no earlier batch has a higher
     * one.
     */
    record TimeEntry(long timestamp, long offset) {}

    /** The position of a batch that starts at or before an offset, or 0. */
    long position(long offset) throws IOException {
        return floor(OffsetIndex.SUFFIX, OffsetIndex.ENTRY_BYTES, OffsetIndex::new, offset - segment.baseOffset())
                .map(entry -> Math.max(0, entry.position(0)))
                .orElse(0L);
    }

    /** The last time index entry below a timestamp. */
    Optional<TimeEntry> timeEntryBelow(long timestamp) throws IOException {
        return floor(TimeIndex.SUFFIX, TimeIndex.ENTRY_BYTES, TimeIndex::new, timestamp - 1)
                .map(entry -> new TimeEntry(entry.key(0), segment.baseOffset() + entry.relativeOffset(0)));
    }

    /** The last entry before the padding whose key is at or below the target, as an index of that one entry. */
    private <T extends SortedIndexEntries> Optional<T> floor(
            String suffix, int entryBytes, Function<Bytes, T> parser, long target) throws IOException {
        ByteBuffer padding = ByteBuffer.allocate(entryBytes);
        T found = null;
        try (IndexFile file = source.openIndex(segment, suffix)) {
            long low = 0;
            long high = file.length() / entryBytes - 1;
            while (low <= high) {
                long middle = (low + high) >>> 1;
                // A copy, which outlives the open file.
                ByteBuffer bytes = ByteBuffer.allocate(entryBytes).put(file.read(middle * entryBytes, entryBytes));
                T entry = parser.apply(new BufferBytes().show(bytes, 0, entryBytes));
                if (bytes.clear().equals(padding) || entry.key(0) > target) {
                    high = middle - 1;
                } else {
                    found = entry;
                    low = middle + 1;
                }
            }
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
        return Optional.ofNullable(found);
    }
}
