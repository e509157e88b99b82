package io.backspool.connect.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;

/** A partition on a simulated broker, with its group's offset and all that was ever produced to it. */
final class SimulatedPartition {
    enum Kind {
        PLAIN,
        /** A transform drops it. */
        FILTERED,
        /** The sink cannot store it. */
        REJECTED
    }

    /** A committed record. Its ID is unique, and serves as its timestamp. */
    record Entry(long id, int life, long offset, Kind kind) {}

    final TopicPartition id;
    final NavigableMap<Long, Entry> log = new TreeMap<>();
    final List<Entry> produced = new ArrayList<>();
    long start;
    long end;
    int life;

    /** The group's offset, or -1. */
    long committed = -1;

    SimulatedPartition(TopicPartition id) {
        this.id = id;
    }

    void produce(Kind kind) {
        Entry entry = new Entry(produced.size(), life, end++, kind);
        log.put(entry.offset(), entry);
        produced.add(entry);
    }

    /** Produces a record that no comparison can tell from one of an earlier life. */
    void produceAgain(Entry old) {
        Entry entry = new Entry(old.id(), life, old.offset(), old.kind());
        log.put(entry.offset(), entry);
        produced.add(entry);
        end = entry.offset() + 1;
    }

    /** Takes offsets that a consumer never sees: aborted records and markers. */
    void skip(int offsets) {
        end += offsets;
    }

    void trim(long offset) {
        start = Math.max(start, offset);
        log.headMap(start).clear();
    }

    void truncate(long offset) {
        end = offset;
        log.tailMap(end).clear();
    }

    /** The group keeps its offset, as it does when a running task commits after the topic is gone. */
    void recreate() {
        log.clear();
        start = 0;
        end = 0;
        life++;
    }
}
