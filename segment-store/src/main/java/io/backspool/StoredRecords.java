package io.backspool;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.io.Disk;
import io.backspool.internal.log.OffsetLookup;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.query.QuerySpec;
import io.backspool.internal.query.ReplayPlanner;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.tools.StoredRecordLookup;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.PartitionSummary;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a store held when an import began. It is read as any reader would, with no lock. */
final class StoredRecords implements StoredRecordLookup, Closeable {
    private static final int MAX_CURSORS = 256;
    private static final Logger LOG = LoggerFactory.getLogger(StoredRecords.class);

    private record Source(String topic, int partition, int generation) {}

    private final Map<TopicPartition, NavigableMap<Integer, Long>> lastOffsets = new HashMap<>();
    /** Least recently used first. */
    private final Map<Source, OffsetLookup> lookups = new LinkedHashMap<>(16, 0.75f, true);

    private @Nullable ReplayPlanner stores;
    private final @Nullable ReadContext context;

    private StoredRecords(@Nullable ReplayPlanner stores) {
        this.stores = stores;
        context = stores == null ? null : stores.newContext(QuerySpec.DEFAULT);
    }

    static StoredRecords none() {
        return new StoredRecords(null);
    }

    static StoredRecords in(Path store) throws IOException {
        // Every seek would repeat the store's warnings.
        Set<String> warned = new HashSet<>();
        ReplayPlanner stores = ReplayPlanner.open(Disk.local(), List.of(store), warning -> {
            if (warned.add(warning)) {
                LOG.warn(warning);
            }
        });
        StoredRecords stored = new StoredRecords(stores);
        try {
            for (PartitionSummary summary : stores.summaries()) {
                stored.lastOffsets
                        .computeIfAbsent(
                                new TopicPartition(summary.topic(), summary.partition()), name -> new TreeMap<>())
                        .put(summary.generation(), summary.lastOffset().orElse(-1));
            }
        } catch (IOException | RuntimeException e) {
            stored.close();
            throw e;
        }
        return stored;
    }

    /** The last offset of each of a partition's generations, or -1 for one that has had no record. */
    NavigableMap<Integer, Long> lastOffsets(TopicPartition partition) {
        return lastOffsets.getOrDefault(partition, Collections.emptyNavigableMap());
    }

    @Override
    public Optional<ArchivedRecord> atOffsetOf(ArchivedRecord wanted) throws IOException {
        Source source = new Source(wanted.topic(), wanted.partition(), wanted.generation());
        OffsetLookup lookup = lookups.computeIfAbsent(source, this::newLookup);
        if (lookups.size() > MAX_CURSORS) {
            requireNonNull(lookups.remove(lookups.keySet().iterator().next())).close();
        }
        return Optional.ofNullable(lookup.at(wanted.offset())).map(ArchivedRecord::copyOf);
    }

    private OffsetLookup newLookup(Source source) {
        Query query =
                Query.topics(source.topic()).partitions(source.partition()).generation(source.generation());
        return new OffsetLookup(
                from -> requireNonNull(stores).cursor(query.fromOffset(from).spec(), requireNonNull(context)));
    }

    @Override
    public void close() throws IOException {
        ReplayPlanner closing = stores;
        stores = null;
        if (closing != null) {
            try (closing) {
                lookups.values().forEach(OffsetLookup::close);
                lookups.clear();
                requireNonNull(context).close();
            }
        }
    }
}
