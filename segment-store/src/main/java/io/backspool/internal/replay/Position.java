package io.backspool.internal.replay;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far a replay has got. In offset and merged order that is one offset for each lane. In time order it is a round of
 * sorting: the ends of the lanes that it takes in, and the last record given out. Late records wait for the next round.
 */
final class Position {
    /** A record's place in time order. */
    record Place(long timestamp, Lane.Name lane, long offset) implements Comparable<Place> {
        private static final Comparator<Place> ORDER = Comparator.comparingLong(Place::timestamp)
                .thenComparing(Place::lane)
                .thenComparingLong(Place::offset);

        @Override
        public int compareTo(Place other) {
            return ORDER.compare(this, other);
        }
    }

    /** All that is wanted below these offsets has been given out. */
    private final Map<Lane.Name, Long> done = new HashMap<>();

    private final Map<Lane.Name, Long> sorting = new HashMap<>();
    private @Nullable Place last;

    Map<Lane.Name, Long> done() {
        return done;
    }

    Map<Lane.Name, Long> sorting() {
        return sorting;
    }

    /** The last record of an unfinished round of sorting. */
    @Nullable
    Place last() {
        return last;
    }

    boolean hasMoved() {
        return !done.isEmpty() || last != null;
    }

    void sortedUpTo(Place place) {
        last = place;
    }

    void endSorting() {
        sorting.clear();
        last = null;
    }
}
