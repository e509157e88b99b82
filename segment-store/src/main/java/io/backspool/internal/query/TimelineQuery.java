package io.backspool.internal.query;

import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoreLogSnapshot;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.model.BadInputException;
import io.backspool.model.Order;
import io.backspool.model.Timeline;
import java.io.IOException;

/** Makes a query's timeline, by shortcuts where nothing but times and offsets decides whether a record counts. */
public final class TimelineQuery {
    private TimelineQuery() {}

    /** Counts what a query selects into an empty histogram. */
    public static Timeline timeline(ReplayPlanner stores, Criteria query, TimestampHistogram histogram)
            throws IOException {
        if (query.follows() || query.speed().isPresent() || query.cursor().isPresent()) {
            throw new BadInputException("A timeline cannot follow, keep a pace or use a cursor.");
        }
        boolean limited = query.limit() < Long.MAX_VALUE;
        try (ReadContext reading = stores.newReading(query)) {
            if (limited
                    || query.isLastPerKey()
                    || !query.selectedKeys().isEmpty()
                    || !query.selectedHeaders().isEmpty()) {
                // Order matters only to a limit, and offset order is the cheapest.
                Criteria ordered = limited ? query : query.with(draft -> draft.order = Order.OFFSET);
                scan(stores.cursor(ordered, reading), query.limit(), histogram);
            } else {
                for (PartitionCopies lane : stores.checkedLanes(query, reading)) {
                    count(lane, reading, query, histogram);
                }
            }
            return histogram.timeline(query.from(), query.to(), reading.isExact());
        }
    }

    private static void count(PartitionCopies lane, ReadContext reading, Criteria query, TimestampHistogram histogram)
            throws IOException {
        ReadBounds bounds = QuerySelection.bounds(query);
        if (lane.copies().size() == 1 && lane.copies().get(0) instanceof StoreLogSnapshot copy) {
            copy.warnings(bounds).forEach(warning -> reading.warnOnce(warning, warning));
            SegmentHistogramScan.add(
                    reading, copy.log(), copy.view(), bounds, histogram, new ExpiryLossCheck(reading, lane, query));
        } else {
            scan(lane.cursor(reading, query, bounds), Long.MAX_VALUE, histogram);
        }
    }

    private static void scan(RecordCursor records, long limit, TimestampHistogram histogram) throws IOException {
        try (records) {
            for (long count = 0; count < limit && records.next(); count++) {
                histogram.add(records.record().timestamp(), 1);
            }
        }
    }
}
