package io.backspool.examples.providers;

import io.backspool.spi.Bytes;
import io.backspool.spi.IndexFormat;
import java.io.IOException;
import java.util.Set;

/**
 * The {@code dense} format: an entry for every batch, so that a lookup reads no batch that it does not need.
 *
 * <pre>
 * .dense = entry*
 * entry  = lastOffset:int32 end:int32 minTimestamp:int64 maxTimestamp:int64
 * </pre>
 *
 * <p>The offset is relative to the segment's. A batch starts at the end of the one before it.
 */
public final class DenseIndexFormat implements IndexFormat {
    private static final String SUFFIX = ".dense";
    private static final int END = 4;
    private static final int MIN_TIMESTAMP = 8;
    private static final int MAX_TIMESTAMP = 16;
    private static final int ENTRY_BYTES = 24;

    @Override
    public String name() {
        return "dense";
    }

    @Override
    public Set<String> suffixes() {
        return Set.of(SUFFIX);
    }

    /** An entry depends on its batch alone, so resuming needs no state. */
    @Override
    public Writer writer(Output files) throws IOException {
        Appender file = files.append(SUFFIX);
        return batch -> {
            file.putInt(Math.toIntExact(batch.lastOffset() - files.baseOffset()));
            file.putInt(Math.toIntExact(batch.position() + batch.sizeBytes()));
            file.putLong(batch.minTimestamp());
            file.putLong(batch.maxTimestamp());
        };
    }

    @Override
    public Reader reader(Input files) throws IOException {
        Bytes file = files.read(SUFFIX);
        if (file.length() % ENTRY_BYTES != 0) {
            throw new IOException(SUFFIX + " ends in the middle of an entry");
        }
        return new Entries(file, files.baseOffset(), file.length() / ENTRY_BYTES);
    }

    private record Entries(Bytes file, long baseOffset, long count) implements Reader {
        @Override
        public long indexedBytes() {
            return start(count);
        }

        @Override
        public long floorPosition(long offset) {
            long low = 0;
            long high = count;
            while (low < high) {
                long middle = (low + high) / 2;
                if (baseOffset + file.getInt(middle * ENTRY_BYTES) < offset) {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            return start(low);
        }

        @Override
        public void zones(long min, long max, Zones out) {
            for (long entry = 0; entry < count; entry++) {
                long lowest = file.getLong(entry * ENTRY_BYTES + MIN_TIMESTAMP);
                long highest = file.getLong(entry * ENTRY_BYTES + MAX_TIMESTAMP);
                if (lowest <= max && highest >= min && !out.add(start(entry), start(entry + 1), lowest, highest)) {
                    return;
                }
            }
        }

        private long start(long entry) {
            return entry == 0 ? 0 : file.getInt((entry - 1) * ENTRY_BYTES + END);
        }
    }
}
