package io.backspool.internal.tools;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.io.Disk;
import io.backspool.internal.log.OffsetLookup;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.query.QuerySpec;
import io.backspool.internal.query.ReplayPlanner;
import io.backspool.internal.segment.ReadContext;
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
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a store held when an import began. It is read as any reader would, with no lock. */
public final class StoredRecords implements Closeable {
    private static final int MAX_CURSORS = 256;
    private static final Logger LOG = LoggerFactory.getLogger(StoredRecords.class);

    private record Source(String topic, int partition, int generation) {}

    private final Map<TopicPartition, NavigableMap<Integer, Long>> lastOffsets = new HashMap<>();
    /** Least recently used first. */
    private final Map<Source, OffsetLookup> lookups = new LinkedHashMap<>(16, 0.75f, true);

    private final ReplayPlanner stores;
    private final ReadContext context;
    private boolean closed;

    /** The records of a store, which has none if it does not exist yet. */
    public StoredRecords(Disk disk, Path store) throws IOException {
        // Every seek would repeat the store's warnings.
        Set<String> warned = new HashSet<>();
        stores = ReplayPlanner.open(disk, StoreDirectory.exists(disk, store) ? List.of(store) : List.of(), warning -> {
            if (warned.add(warning)) {
                LOG.warn(warning);
            }
        });
        context = stores.newContext(QuerySpec.DEFAULT);
        try {
            for (PartitionSummary summary : stores.summaries()) {
                lastOffsets
                        .computeIfAbsent(
                                new TopicPartition(summary.topic(), summary.partition()), name -> new TreeMap<>())
                        .put(summary.generation(), summary.lastOffset().orElse(-1));
            }
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    /** The last offset of each of a partition's generations, or -1 for one that has had no record. */
    NavigableMap<Integer, Long> lastOffsets(TopicPartition partition) {
        return lastOffsets.getOrDefault(partition, Collections.emptyNavigableMap());
    }

    /** The stored record in the place of this one. It is cheap when a partition's offsets ascend. */
    Optional<ArchivedRecord> atOffsetOf(ArchivedRecord wanted) throws IOException {
        Source source = new Source(wanted.topic(), wanted.partition(), wanted.generation());
        OffsetLookup lookup = lookups.computeIfAbsent(source, this::newLookup);
        if (lookups.size() > MAX_CURSORS) {
            requireNonNull(lookups.remove(lookups.keySet().iterator().next())).close();
        }
        return Optional.ofNullable(lookup.at(wanted.offset())).map(ArchivedRecord::copyOf);
    }

    private OffsetLookup newLookup(Source source) {
        QuerySpec generation = QuerySpec.DEFAULT.with(draft -> {
            draft.topics = Set.of(source.topic());
            draft.partitions = Set.of(source.partition());
            draft.generation = OptionalInt.of(source.generation());
        });
        return new OffsetLookup(from -> stores.cursor(generation.with(draft -> draft.fromOffset = from), context));
    }

    @Override
    public void close() throws IOException {
        if (!closed) {
            closed = true;
            try (stores;
                    context) {
                lookups.values().forEach(OffsetLookup::close);
            }
        }
    }
}
