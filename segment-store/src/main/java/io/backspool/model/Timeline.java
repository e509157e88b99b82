package io.backspool.model;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** How many records a query selects in each stretch of time. Only the store implements this interface. */
public interface Timeline {
    /** The length of a bucket. */
    Duration bucket();

    /**
     * Adjoining intervals in ascending order, which cover the query's window or, where that is open, reach as far as
     * the records do. Each is a bucket, cut to the window; but a silence of more than 48 buckets is one interval. The
     * list is empty if no record has a timestamp.
     */
    List<Interval> intervals();

    /** The number of selected records that have no timestamp, and so lie in no interval. */
    long untimed();

    /** Whether the counts are exact. If not, a warning has said why, such as that records expired meanwhile. */
    default boolean isExact() {
        return true;
    }

    /** The number of records that the query's filter could not judge. They are in no count. */
    default long unjudged() {
        return 0;
    }

    /** The number of records in a stretch of time. Only the store implements this interface. */
    interface Interval {
        /** The start, inclusive. */
        Instant start();

        /** The end, exclusive. */
        Instant end();

        /** The number of records. */
        long records();
    }
}
