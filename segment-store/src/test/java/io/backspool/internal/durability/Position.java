package io.backspool.internal.durability;

import io.backspool.model.ArchivedRecord;

/** How far a partition has come. The offset is -1 in a generation that has no record yet. */
record Position(int generation, long offset) {
    static final Position START = new Position(0, -1);

    static Position of(ArchivedRecord record) {
        return new Position(record.generation(), record.offset());
    }

    boolean isAfter(Position other) {
        return generation == other.generation ? offset > other.offset : generation > other.generation;
    }
}
