package io.backspool.internal.replay;

import io.backspool.internal.reader.Cursor;
import io.backspool.internal.reader.StoredRecord;
import io.backspool.internal.segment.Bounds;
import io.backspool.internal.segment.LogDirectory;
import io.backspool.internal.segment.Reading;
import io.backspool.model.Order;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Replays from a position to where the archive ends, and, if it follows, again and again. Each round looks at the
 * stores anew, and so needs no special care for rolls, compaction, or new partitions and generations.
 */
final class Rounds implements Cursor {
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Stores stores;
    private final Criteria query;
    private final Reading reading;
    private final Position position;
    private final Waiting waiting;
    private final boolean sorted;
    private final Map<Lane.Name, Long> ends = new HashMap<>();

    private Cursor round;
    private boolean resumesSorting;
    private long lookNanos;

    Rounds(Stores stores, Criteria query, Reading reading, Position position, Waiting waiting) throws IOException {
        this.stores = stores;
        this.query = query;
        this.reading = reading;
        this.position = position;
        this.waiting = waiting;
        sorted = query.order() == Order.TIME;
        if (!sorted) {
            position.endSorting();
        }
        round = begin(stores.lanes(query, true));
    }

    private Cursor begin(List<Lane> lanes) {
        Bounds wanted = Selection.bounds(query);
        Position.Place last = position.last();
        Pipeline pipeline = stores.pipeline(query, reading);
        resumesSorting = last != null;
        ends.clear();
        for (Lane lane : lanes) {
            Lane.Name name = lane.name();
            long start = Math.max(wanted.fromOffset(), position.done().getOrDefault(name, 0L));
            long end = Math.min(
                    Math.min(wanted.toOffset(), lane.endOffset()),
                    resumesSorting ? position.sorting().getOrDefault(name, 0L) : Long.MAX_VALUE);
            warnOfJumps(lane, start, end);
            if (start < end) {
                ends.put(name, end);
                long earliest = last == null || last.timestamp() < 0
                        ? wanted.minTimestamp()
                        : Math.max(wanted.minTimestamp(), last.timestamp());
                Cursor records = lane.cursor(reading, new Bounds(start, end, earliest, wanted.maxTimestamp()));
                pipeline.add(
                        name,
                        last == null
                                ? records
                                : new Filtering(
                                        records,
                                        record -> new Position.Place(record.timestamp(), name, record.offset())
                                                        .compareTo(last)
                                                > 0));
            }
        }
        if (sorted) {
            position.sorting().clear();
            position.sorting().putAll(ends);
        }
        return pipeline.build();
    }

    private void warnOfJumps(Lane lane, long start, long end) {
        Long done = position.done().get(lane.name());
        LogDirectory directory = lane.copies().get(0).directory();
        if (done != null && done > lane.endOffset()) {
            reading.warnOnce(
                    "ahead of " + directory,
                    "The cursor is past the end of " + directory + ". It may belong to another store.");
        } else if (done != null && start < Math.min(end, lane.firstOffset())) {
            reading.warnOfExpiry(directory, start, Math.min(end, lane.firstOffset()) - 1);
        }
    }

    @Override
    public boolean next() throws IOException {
        while (!round.next()) {
            endAtTears();
            ends.forEach((lane, end) -> position.done().merge(lane, end, Math::max));
            position.endSorting();
            // Looking at thousands of partitions takes a while, and should not keep a core busy.
            if (!resumesSorting
                    && !(query.follows() && waiting.until(waiting.nanoTime() + Math.max(POLL_NANOS, 4 * lookNanos)))) {
                return false;
            }
            round.close();
            long before = waiting.nanoTime();
            round = begin(stores.lanes(query, false));
            lookNanos = waiting.nanoTime() - before;
        }
        return true;
    }

    /** A lane ends where a write is torn, because recovery will put other records at those offsets. */
    private void endAtTears() {
        reading.takeTears().forEach((directory, offset) -> {
            Lane.Name lane = Lane.Name.of(directory);
            ends.computeIfPresent(lane, (name, end) -> Math.min(end, offset));
            position.sorting().computeIfPresent(lane, (name, end) -> Math.min(end, offset));
        });
    }

    /** Moves the position past a record that the user now has. */
    void delivered(StoredRecord record) {
        Lane.Name lane = Lane.Name.of(record.directory());
        if (sorted) {
            position.sortedUpTo(new Position.Place(record.timestamp(), lane, record.offset()));
        } else {
            position.done().put(lane, record.offset() + 1);
        }
    }

    Position position() {
        endAtTears();
        return position;
    }

    @Override
    public StoredRecord record() {
        return round.record();
    }

    @Override
    public void close() {
        round.close();
    }
}
