package io.backspool.internal.providers;

import io.backspool.spi.Bytes;
import io.backspool.spi.RecordView;
import io.backspool.spi.RetentionPolicy;
import java.util.Optional;

/** Fills a compaction pass's {@link KeyOffsetMap} from the records below an offset, until the map is full. */
final class KeyOffsetScan implements RetentionPolicy.RecordFilter {
    private final KeyOffsetMap keys;
    private long endOffset;
    private long firstTombstone = -1;
    private long lastTombstone = -1;

    KeyOffsetScan(KeyOffsetMap keys, long limit) {
        this.keys = keys;
        endOffset = limit;
    }

    @Override
    public boolean test(RecordView record) {
        long offset = record.offset();
        if (offset >= endOffset) {
            return false;
        }
        Bytes key = record.key();
        if (key == null) {
            return true;
        }
        if (!keys.put(key, offset)) {
            endOffset = offset;
            return false;
        }
        if (record.value() == null) {
            firstTombstone = firstTombstone < 0 ? offset : firstTombstone;
            lastTombstone = offset;
        }
        return true;
    }

    /** The first offset that the map does not cover. */
    long endOffset() {
        return endOffset;
    }

    /** Where the tombstones that were seen lie. */
    Optional<TombstoneRange> tombstones(long nowMillis) {
        return firstTombstone < 0
                ? Optional.empty()
                : Optional.of(new TombstoneRange(firstTombstone, lastTombstone, nowMillis));
    }
}
