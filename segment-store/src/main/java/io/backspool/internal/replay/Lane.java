package io.backspool.internal.replay;

import io.backspool.internal.reader.Cursor;
import io.backspool.internal.reader.Snapshot;
import io.backspool.internal.segment.Bounds;
import io.backspool.internal.segment.LogDirectory;
import io.backspool.internal.segment.Reading;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** One generation of one partition, in all the stores that have it. */
record Lane(Name name, List<Snapshot> copies) {
    /** Names sort as replays do. */
    record Name(String topic, int partition, int generation) implements Comparable<Name> {
        private static final Comparator<Name> ORDER = Comparator.comparing(Name::topic)
                .thenComparingInt(Name::partition)
                .thenComparingInt(Name::generation);

        static Name of(LogDirectory directory) {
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

    long firstOffset() {
        return copies.stream().mapToLong(Snapshot::firstOffset).min().orElse(0);
    }

    long endOffset() {
        return copies.stream().mapToLong(Snapshot::endOffset).max().orElse(0);
    }

    /** The records that all stores hold within a query's bounds. */
    Cursor cursor(Reading reading, Criteria query, Bounds bounds) {
        LossCheck losses = new LossCheck(reading, this, query);
        if (query.isLastPerKey()) {
            losses.checkLastValues(bounds);
        }
        List<Cursor> cursors = new ArrayList<>();
        for (Snapshot copy : copies) {
            cursors.add(cursor(copy, reading, bounds, losses));
        }
        return Union.of(reading, cursors);
    }

    /** The records of one store, after its warnings. */
    static Cursor cursor(Snapshot copy, Reading reading, Bounds bounds, LossCheck losses) {
        copy.warnings(bounds).forEach(warning -> reading.warnOnce(warning, warning));
        return copy.cursor(reading, bounds, losses);
    }
}
