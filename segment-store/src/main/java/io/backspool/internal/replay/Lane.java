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

    Cursor cursor(Reading reading, Bounds bounds) {
        List<Cursor> cursors = new ArrayList<>();
        for (Snapshot copy : copies) {
            copy.warnings(bounds).forEach(warning -> reading.warnOnce(warning, warning));
            cursors.add(copy.cursor(reading, bounds));
        }
        return Union.of(reading, cursors);
    }
}
