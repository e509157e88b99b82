package io.backspool.internal.query;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoredRecord;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.segment.LogDirectory;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Replays from a position to where the archive ends, and, if it follows, again and again. Each round looks at the
 * stores anew, and so needs no special care for rolls, compaction, or new partitions and generations.
 */
final class ResumableCursor implements RecordCursor {
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final ReplayPlanner stores;
    private final Criteria query;
    private final ReadContext reading;
    private final ReplayPosition position;
    private final ReplayWaiter waiting;
    private final GenerationOverlapCheck generations;

    /** The lanes of the current round, until it has finished. */
    private final List<PartitionPass> lanes = new ArrayList<>();

    private final IdentityHashMap<LogDirectory, PartitionPass> byDirectory = new IdentityHashMap<>();

    private final Set<LogDirectory> deleted = new HashSet<>();

    /** Each copy's first segment when its records were last checked. While that stays, it has not been replaced. */
    private final Map<LogDirectory, Long> checked = new HashMap<>();

    private RecordCursor round;
    private boolean resumesSorting;
    private long lookNanos;

    ResumableCursor(
            ReplayPlanner stores, Criteria query, ReadContext reading, ReplayPosition position, ReplayWaiter waiting)
            throws IOException {
        this.stores = stores;
        this.query = query;
        this.reading = reading;
        this.position = position;
        this.waiting = waiting;
        generations = new GenerationOverlapCheck(reading, QuerySelection.bounds(query));
        position.useStores(stores.ids());
        round = begin(stores.lanes(query, true));
    }

    /** A store that has been filled anew from a recreated topic has other records at the offsets that were passed. */
    private void restartIfReplaced(LogSnapshot copy, PartitionPosition lane) throws IOException {
        if (Long.valueOf(copy.firstSegmentId()).equals(checked.get(copy.directory()))) {
            return;
        }
        String id = stores.idOf(copy);
        StorePosition known = lane.sorting().getOrDefault(id, lane.done().get(id));
        RecordFingerprint mark = known == null ? null : known.mark();
        if (mark != null && mark.offset() >= copy.endOffset()) {
            // It can be told once the store has grown that far.
            return;
        }
        checked.put(copy.directory(), copy.firstSegmentId());
        if (mark == null || mark.equals(copy.lastSynced())) {
            return;
        }
        try (OffsetProbe probe = new OffsetProbe(copy, reading, ReadBounds.offsets(mark.offset(), mark.offset() + 1))) {
            StoredRecord held = probe.at(mark.offset());
            if (held != null && !held.fingerprint().equals(mark)) {
                reading.warnInexact(
                        "replaced " + copy.directory().path(),
                        copy.directory() + " in " + copy.directory().store() + " has other records than when it"
                                + " was last read, so it is read from its start, and may repeat some.");
                lane.done().remove(id);
                lane.endSorting();
            }
        }
    }

    private RecordCursor begin(List<PartitionCopies> found) throws IOException {
        for (PartitionCopies lane : found) {
            for (LogSnapshot copy : lane.copies()) {
                restartIfReplaced(copy, position.of(lane.name()));
            }
        }
        generations.check(found);
        resumesSorting =
                found.stream().anyMatch(lane -> position.of(lane.name()).last() != null);
        CursorPipeline pipeline = stores.pipeline(query, reading);
        for (PartitionCopies lane : found) {
            PartitionPass planned =
                    new PartitionPass(reading, query, lane, position.of(lane.name()), stores::idOf, resumesSorting);
            lanes.add(planned);
            planned.open(deleted).ifPresent(records -> {
                pipeline.add(lane.name(), records);
                lane.copies().forEach(copy -> byDirectory.put(copy.directory(), planned));
            });
        }
        return pipeline.build();
    }

    @Override
    public boolean next() throws IOException {
        while (!round.next()) {
            endAtTears();
            lanes.forEach(PartitionPass::finish);
            lanes.clear();
            byDirectory.clear();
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

    private void endAtTears() {
        reading.takeTears().forEach((directory, offset) -> lanes.forEach(lane -> lane.endAtTear(directory, offset)));
    }

    /** Moves the position past a record that the user now has. */
    void delivered(StoredRecord record) {
        requireNonNull(byDirectory.get(record.directory())).delivered(record);
    }

    ReplayPosition position() {
        endAtTears();
        lanes.forEach(PartitionPass::savePosition);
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
