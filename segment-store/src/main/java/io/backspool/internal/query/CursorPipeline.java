package io.backspool.internal.query;

import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.segment.ReadContext;
import java.util.ArrayList;
import java.util.List;

/** Puts together the stages that a query asks for: filters, last values, and order. */
final class CursorPipeline {
    private final QuerySpec query;
    private final ReadContext context;
    private final long memoryBytes;
    private final List<PartitionCopies.Name> names = new ArrayList<>();
    private final List<RecordCursor> generations = new ArrayList<>();

    /** A pipeline whose sorts each hold at most this much in memory. */
    CursorPipeline(QuerySpec query, ReadContext context, long memoryBytes) {
        this.query = query;
        this.context = context;
        this.memoryBytes = memoryBytes;
    }

    /** Adds a generation's records. Generations come in the order of their names. */
    void add(PartitionCopies.Name name, RecordCursor records) {
        RecordCursor keyed = FilteringCursor.byKey(records, query.keys);
        names.add(name);
        // Were headers filtered first, an older value could pass for its key's last.
        generations.add(query.lastPerKey ? keyed : FilteringCursor.byHeaders(keyed, query.headers));
    }

    RecordCursor build() {
        if (query.lastPerKey) {
            return lastValues();
        }
        return switch (query.order) {
            case MERGED -> TimestampMergeCursor.of(partitions());
            case OFFSET -> ConcatenatingCursor.of(generations);
            case TIME -> new TimeOrderCursor(context, generations, memoryBytes);
        };
    }

    private List<RecordCursor> partitions() {
        List<RecordCursor> partitions = new ArrayList<>();
        for (int start = 0, end = 1; start < generations.size(); end++) {
            if (end == generations.size() || !names.get(end).isOfSamePartition(names.get(start))) {
                partitions.add(ConcatenatingCursor.of(generations.subList(start, end)));
                start = end;
            }
        }
        return partitions;
    }

    /** All partitions go through the same sorts, one after another, so that memory does not grow with their number. */
    private RecordCursor lastValues() {
        RecordCursor last = FilteringCursor.byHeaders(
                new LastPerKeyCursor(context, ConcatenatingCursor.of(generations), memoryBytes), query.headers);
        return switch (query.order) {
            case MERGED -> new ResortingCursor(context, last, true, memoryBytes);
            case OFFSET -> last;
            case TIME -> new ResortingCursor(context, last, false, memoryBytes);
        };
    }
}
