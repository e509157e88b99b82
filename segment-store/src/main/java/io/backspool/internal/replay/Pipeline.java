package io.backspool.internal.replay;

import io.backspool.internal.reader.Cursor;
import io.backspool.internal.segment.Reading;
import java.util.ArrayList;
import java.util.List;

/** Puts together the stages that a query asks for: filters, last values, and order. */
final class Pipeline {
    private final Criteria query;
    private final Reading reading;
    private final long memoryBytes;
    private final List<Lane.Name> names = new ArrayList<>();
    private final List<Cursor> lanes = new ArrayList<>();

    /** A pipeline whose sorts each hold at most this much in memory. */
    Pipeline(Criteria query, Reading reading, long memoryBytes) {
        this.query = query;
        this.reading = reading;
        this.memoryBytes = memoryBytes;
    }

    /** Adds a lane's records. Lanes come in the order of their names. */
    void add(Lane.Name name, Cursor records) {
        Cursor keyed = Filtering.byKey(records, query.selectedKeys());
        names.add(name);
        // Were headers filtered first, an older value could pass for its key's last.
        lanes.add(query.isLastPerKey() ? keyed : Filtering.byHeaders(keyed, query.selectedHeaders()));
    }

    Cursor build() {
        if (query.isLastPerKey()) {
            return lastValues();
        }
        return switch (query.order()) {
            case MERGED -> Interleaving.of(partitions());
            case OFFSET -> Concatenation.of(lanes);
            case TIME -> new TimeOrder(reading, lanes, memoryBytes);
        };
    }

    private List<Cursor> partitions() {
        List<Cursor> partitions = new ArrayList<>();
        for (int start = 0, end = 1; start < lanes.size(); end++) {
            if (end == lanes.size() || !names.get(end).isOfSamePartition(names.get(start))) {
                partitions.add(Concatenation.of(lanes.subList(start, end)));
                start = end;
            }
        }
        return partitions;
    }

    /** All partitions go through the same sorts, one after another, so that memory does not grow with their number. */
    private Cursor lastValues() {
        Cursor last = Filtering.byHeaders(
                new LastPerKey(reading, Concatenation.of(lanes), memoryBytes), query.selectedHeaders());
        return switch (query.order()) {
            case MERGED -> new Resorting(reading, last, true, memoryBytes);
            case OFFSET -> last;
            case TIME -> new Resorting(reading, last, false, memoryBytes);
        };
    }
}
