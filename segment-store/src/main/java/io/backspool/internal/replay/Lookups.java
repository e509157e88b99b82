package io.backspool.internal.replay;

import io.backspool.internal.reader.Cursor;
import io.backspool.internal.reader.StoreSnapshot;
import io.backspool.internal.reader.StoreSource;
import io.backspool.internal.segment.Bounds;
import io.backspool.internal.segment.Reading;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import io.backspool.model.ReplayedRecord;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Finds single records in a partition's newest generation. Appends cannot change which record is the first to match, so
 * a lookup starts with the partition as the last one saw it, and looks at it anew only if that fails. Thread-safe.
 */
public final class Lookups {
    private record Key(String topic, int partition) {}

    private final Stores stores;
    private final Map<Key, StoreSource.Prefix> seen = new ConcurrentHashMap<>();

    /** Lookups in an archive's stores. */
    public Lookups(Stores stores) {
        this.stores = stores;
    }

    /** The offset of the first record at or after a time. */
    public OptionalLong offsetAt(String topic, int partition, Instant time) throws IOException {
        Bounds bounds = new Bounds(0, Long.MAX_VALUE, Selection.ceilingMillis(time), Long.MAX_VALUE);
        return first(new Key(topic, partition), bounds, record -> OptionalLong.of(record.offset()))
                .orElse(OptionalLong.empty());
    }

    /** The record at an offset. */
    public Optional<ArchivedRecord> recordAt(String topic, int partition, long offset) throws IOException {
        if (offset < 0) {
            throw new BadInputException("The offset cannot be negative: " + offset + ".");
        }
        return first(
                new Key(topic, partition),
                Bounds.offsets(offset, Math.max(offset, offset + 1)),
                ArchivedRecord::copyOf);
    }

    private <T> Optional<T> first(Key key, Bounds bounds, Function<ReplayedRecord, T> result) throws IOException {
        StoreSource.Prefix known = seen.get(key);
        StoreSnapshot searched = known != null && known.holds() ? known.snapshot() : null;
        Optional<T> found = searched == null ? Optional.empty() : first(searched::cursor, bounds, result);
        if (found.isPresent()) {
            return found;
        }
        StoreSource.Prefix fresh = stores.prefix(key.topic(), key.partition()).orElse(null);
        if (fresh != null) {
            seen.put(key, fresh);
            return fresh.snapshot().equals(searched) ? found : first(fresh.snapshot()::cursor, bounds, result);
        }
        Criteria query = Criteria.DEFAULT.with(draft -> {
            draft.topics = Set.of(key.topic());
            draft.partitions = Set.of(key.partition());
            draft.toOffset = bounds.toOffset();
        });
        List<Lane> lanes = stores.lanes(query, true);
        return lanes.isEmpty()
                ? found
                : first(
                        (reading, wanted) -> lanes.get(lanes.size() - 1).cursor(reading, query, wanted),
                        bounds,
                        result);
    }

    private <T> Optional<T> first(
            BiFunction<Reading, Bounds, Cursor> source, Bounds bounds, Function<ReplayedRecord, T> result)
            throws IOException {
        try (Reading reading = stores.newReading(false);
                Cursor records = source.apply(reading, bounds)) {
            return records.next() ? Optional.of(result.apply(records.record())) : Optional.empty();
        }
    }
}
