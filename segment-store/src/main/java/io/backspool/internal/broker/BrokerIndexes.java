package io.backspool.internal.broker;

import io.backspool.internal.io.DiskFile;
import io.backspool.internal.segment.GenerationDirectory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;

/**
 * Searches a broker's offset and time indexes for {@link BrokerBatchScan}. They are read and not mapped, because a
 * broker shrinks them. They have no checksum and may be padded, empty or missing, so an answer is a hint that the
 * caller checks against the log.
 */
final class BrokerIndexes {
    private static final String OFFSETS = ".index";
    private static final String TIMES = ".timeindex";
    private static final int OFFSET_ENTRY_BYTES = 8;
    private static final int TIME_ENTRY_BYTES = 12;

    static final List<String> SUFFIXES = List.of(OFFSETS, TIMES);

    private BrokerIndexes() {}

    /**
     * A time index entry: the batch at this offset has this as its highest timestamp, and no earlier batch has a higher
     * one.
     */
    record TimeEntry(long timestamp, long offset) {}

    /** The position of a batch that starts at or before an offset, or 0. */
    static long position(GenerationDirectory directory, long baseOffset, long offset) throws IOException {
        return floor(directory, baseOffset, OFFSETS, OFFSET_ENTRY_BYTES, entry -> entry.getInt(0), offset - baseOffset)
                .map(entry -> Math.max(0, entry.getInt(Integer.BYTES)))
                .orElse(0);
    }

    /** The last time index entry below a timestamp. */
    static Optional<TimeEntry> timeEntryBelow(GenerationDirectory directory, long baseOffset, long timestamp)
            throws IOException {
        return floor(directory, baseOffset, TIMES, TIME_ENTRY_BYTES, entry -> entry.getLong(0), timestamp - 1)
                .map(entry -> new TimeEntry(entry.getLong(0), baseOffset + entry.getInt(Long.BYTES)));
    }

    private static Optional<ByteBuffer> floor(
            GenerationDirectory directory,
            long baseOffset,
            String suffix,
            int entryBytes,
            ToLongFunction<ByteBuffer> key,
            long most)
            throws IOException {
        ByteBuffer padding = ByteBuffer.allocate(entryBytes);
        ByteBuffer found = null;
        try (DiskFile file = directory.disk().openToRead(directory.file(baseOffset, suffix))) {
            long low = 0;
            long high = file.size() / entryBytes - 1;
            while (low <= high) {
                long middle = (low + high) >>> 1;
                ByteBuffer entry = ByteBuffer.allocate(entryBytes);
                file.fill(entry, middle * entryBytes);
                if (entry.clear().equals(padding) || key.applyAsLong(entry) > most) {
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
