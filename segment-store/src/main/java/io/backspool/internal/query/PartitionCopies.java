package io.backspool.internal.query;

import io.backspool.internal.log.ConcurrentSegmentChange;
import io.backspool.internal.log.DecodingCursor;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One generation of one partition, in all the stores that have it. */
public record PartitionCopies(Name name, List<LogSnapshot> copies) {
    /** Names sort as replays do. */
    public record Name(String topic, int partition, int generation) implements Comparable<Name> {
        private static final Comparator<Name> ORDER = Comparator.comparing(Name::topic)
                .thenComparingInt(Name::partition)
                .thenComparingInt(Name::generation);

        static Name of(LogLocation directory) {
            return new Name(directory.topic(), directory.partition(), directory.generation());
        }

        boolean isOfSamePartition(Name other) {
            return partition == other.partition && topic.equals(other.topic);
        }

        @Override
        public int compareTo(Name other) {
            return ORDER.compare(this, other);
        }
    }

    /** Each store's logs of a partition's generations, in their order. */
    public static Collection<List<LogSnapshot>> byStore(List<PartitionCopies> generations) {
        return generations.stream()
                .flatMap(generation -> generation.copies().stream())
                .collect(Collectors.groupingBy(log -> log.location().store(), LinkedHashMap::new, Collectors.toList()))
                .values();
    }

    long firstOffset() {
        return copies.stream().mapToLong(LogSnapshot::firstOffset).min().orElse(0);
    }

    long endOffset() {
        return copies.stream().mapToLong(LogSnapshot::endOffset).max().orElse(0);
    }

    /** The records that all stores hold within a query's bounds, but for some that lack its keys. */
    RecordCursor cursor(ReadContext context, QuerySpec query, ReadBounds bounds) {
        return cursor(context, query, bounds, null);
    }

    /** The same, for a caller that goes on to apply a selection: records that do not match it may be left out. */
    RecordCursor cursor(ReadContext context, QuerySpec query, ReadBounds bounds, @Nullable RecordSelection selection) {
        ExpiryLossCheck losses = new ExpiryLossCheck(context, this, query);
        if (query.lastPerKey) {
            losses.checkLastValues(bounds);
        }
        List<RecordCursor> cursors = new ArrayList<>();
        for (LogSnapshot copy : copies) {
            DecodingCursor records = cursor(copy, context, bounds.withKeys(query.keys), losses);
            if (selection != null) {
                selection.scanAhead(records, copies.size() > 1);
            }
            cursors.add(records);
        }
        return DeduplicatingCursor.of(context, cursors);
    }

    /** The records of one store, after its warnings. */
    static DecodingCursor cursor(
            LogSnapshot copy, ReadContext context, ReadBounds bounds, ConcurrentSegmentChange.Listener changes) {
        copy.warn(context, bounds);
        return copy.cursor(context, bounds, changes);
    }
}
