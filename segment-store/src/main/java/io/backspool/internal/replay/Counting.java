package io.backspool.internal.replay;

import io.backspool.internal.reader.Cursor;
import io.backspool.internal.reader.StoreSnapshot;
import io.backspool.internal.segment.Bounds;
import io.backspool.internal.segment.Reading;
import io.backspool.internal.timeline.Histogram;
import io.backspool.internal.timeline.LogCount;
import io.backspool.model.BadInputException;
import io.backspool.model.Order;
import io.backspool.model.Timeline;
import java.io.IOException;

/** Makes a query's timeline, by shortcuts where nothing but times and offsets decides whether a record counts. */
public final class Counting {
    private Counting() {}

    /** Counts what a query selects into an empty histogram. */
    public static Timeline timeline(Stores stores, Criteria query, Histogram histogram) throws IOException {
        if (query.follows() || query.speed().isPresent() || query.cursor().isPresent()) {
            throw new BadInputException("A timeline cannot follow, keep a pace or use a cursor.");
        }
        boolean limited = query.limit() < Long.MAX_VALUE;
        try (Reading reading = stores.newReading(query)) {
            if (limited
                    || query.isLastPerKey()
                    || !query.selectedKeys().isEmpty()
                    || !query.selectedHeaders().isEmpty()) {
                // Order matters only to a limit, and offset order is the cheapest.
                Criteria ordered = limited ? query : query.with(draft -> draft.order = Order.OFFSET);
                scan(stores.cursor(ordered, reading), query.limit(), histogram);
            } else {
                for (Lane lane : stores.checkedLanes(query, reading)) {
                    count(lane, reading, query, histogram);
                }
            }
            return histogram.timeline(query.from(), query.to(), reading.isExact());
        }
    }

    private static void count(Lane lane, Reading reading, Criteria query, Histogram histogram) throws IOException {
        Bounds bounds = Selection.bounds(query);
        if (lane.copies().size() == 1 && lane.copies().get(0) instanceof StoreSnapshot copy) {
            copy.warnings(bounds).forEach(warning -> reading.warnOnce(warning, warning));
            LogCount.add(reading, copy.log(), copy.view(), bounds, histogram, new LossCheck(reading, lane, query));
        } else {
            scan(lane.cursor(reading, query, bounds), Long.MAX_VALUE, histogram);
        }
    }

    private static void scan(Cursor records, long limit, Histogram histogram) throws IOException {
        try (records) {
            for (long count = 0; count < limit && records.next(); count++) {
                histogram.add(records.record().timestamp(), 1);
            }
        }
    }
}
