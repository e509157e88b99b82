package io.backspool.internal.query;

import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.StoredRecord;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How far a replay has got in one generation, store by store, because a store that lags may yet gain offsets that
 * another has passed. Time order goes in rounds of sorting, and late records wait for the next one. An unfinished round
 * is kept as where it ends in each store, and the last record that it gave out.
 */
final class PartitionPosition {
    /** Stands for every store in a position from a version 1 file, until the generation is next read. */
    static final String ANY_STORE = "*";

    /**
     * A place in time order.
     *
     * @param hashes where stores may hold different records at this place, those that were given out; else empty
     */
    record Place(long timestamp, long offset, List<Long> hashes) {
        boolean isAt(StoredRecord record) {
            return record.timestamp() == timestamp && record.offset() == offset;
        }

        boolean precedes(StoredRecord record) {
            if (isAt(record)) {
                return !hashes.isEmpty()
                        && !hashes.contains(record.fingerprint().hash());
            }
            return record.timestamp() == timestamp ? record.offset() > offset : record.timestamp() > timestamp;
        }
    }

    private final SortedMap<String, StorePosition> done = new TreeMap<>();
    private final SortedMap<String, StorePosition> sorting = new TreeMap<>();
    private @Nullable Place last;

    /** By store ID. */
    Map<String, StorePosition> done() {
        return done;
    }

    /** What {@link #done} becomes once the unfinished round of sorting has ended. */
    Map<String, StorePosition> sorting() {
        return sorting;
    }

    @Nullable
    Place last() {
        return last;
    }

    void sortedUpTo(Place place) {
        last = place;
    }

    void endSorting() {
        sorting.clear();
        last = null;
    }

    boolean hasMoved() {
        return last != null || done.values().stream().anyMatch(store -> store.end() > store.first());
    }

    void renameStore(String from, String to) {
        for (Map<String, StorePosition> stores : List.of(done, sorting)) {
            StorePosition moved = stores.remove(from);
            if (moved != null) {
                stores.put(to, moved);
            }
        }
    }

    /** Gives each of a generation's stores a position, if it has none yet. */
    void meet(PartitionCopies generation, Function<LogSnapshot, String> storeId) {
        if (generation.endOffset() == 0) {
            return;
        }
        StorePosition allDone = done.remove(ANY_STORE);
        StorePosition allSorting = sorting.remove(ANY_STORE);
        for (LogSnapshot copy : generation.copies()) {
            // A store that has never had a record may begin anywhere.
            if (copy.endOffset() > 0) {
                StorePosition own = done.computeIfAbsent(
                        storeId.apply(copy),
                        id -> allDone == null
                                ? StorePosition.at(copy.firstOffset())
                                : share(allDone, generation, copy));
                if (allSorting != null) {
                    sorting.put(storeId.apply(copy), own.through(copy, Math.min(allSorting.end(), copy.endOffset())));
                }
            }
        }
    }

    /** One store's part of a position that was common to all. Where that began is not known. */
    private static StorePosition share(StorePosition common, PartitionCopies generation, LogSnapshot copy) {
        if (common.end() < copy.firstOffset() && common.end() >= generation.firstOffset()) {
            return StorePosition.at(copy.firstOffset());
        }
        boolean lags = copy.endOffset() < generation.endOffset();
        return StorePosition.at(0).through(copy, lags ? Math.min(common.end(), copy.endOffset()) : common.end());
    }
}
