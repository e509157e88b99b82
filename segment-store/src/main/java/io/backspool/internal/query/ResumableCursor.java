package io.backspool.internal.query;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoredRecord;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Replays from a position to where the archive ends, and, if it follows, again and again. Each round looks at the
 * stores anew, and so needs no special care for rolls, compaction, or new partitions and generations.
 */
public final class ResumableCursor implements RecordCursor {
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final ReplayPlanner stores;
    private final QuerySpec query;
    private final ReadContext context;
    private final ReplayPosition position;
    private final ReplayWaiter waiter;
    private final @Nullable RecordSelection selection;
    private final GenerationOverlapCheck overlaps;
    private final GenerationNumberingCheck numbering;

    /** The generations of the current round, until it has finished. */
    private final List<ResumedPartitionRead> generations = new ArrayList<>();

    private final IdentityHashMap<LogLocation, ResumedPartitionRead> byDirectory = new IdentityHashMap<>();

    private final Set<LogLocation> deleted = new HashSet<>();

    /** Each copy's first segment when its records were last checked. While that stays, it has not been replaced. */
    private final Map<LogLocation, Long> checked = new HashMap<>();

    private RecordCursor round;
    private boolean resumesSorting;
    private long lookNanos;

    public ResumableCursor(
            ReplayPlanner stores, QuerySpec query, ReadContext context, ReplayPosition position, ReplayWaiter waiter)
            throws IOException {
        this.stores = stores;
        this.query = query;
        this.context = context;
        this.position = position;
        this.waiter = waiter;
        selection = RecordSelection.of(query, context, stores);
        overlaps = new GenerationOverlapCheck(context, query.bounds());
        numbering = new GenerationNumberingCheck(context, query);
        position.useStores(stores.ids());
        round = begin(stores.generations(query, true, numbering));
    }

    /** A store that has been filled anew from a recreated topic has other records at the offsets that were passed. */
    private void restartIfReplaced(LogSnapshot copy, PartitionPosition generation) throws IOException {
        if (Long.valueOf(copy.firstSegmentId()).equals(checked.get(copy.location()))) {
            return;
        }
        String id = stores.idOf(copy);
        StorePosition known =
                generation.sorting().getOrDefault(id, generation.done().get(id));
        RecordFingerprint mark = known == null ? null : known.mark();
        if (mark != null && mark.offset() >= copy.endOffset()) {
            // It can be told once the store has grown that far.
            return;
        }
        checked.put(copy.location(), copy.firstSegmentId());
        if (mark == null || mark.equals(copy.lastSynced())) {
            return;
        }
        try (CrossStoreLookup probe =
                new CrossStoreLookup(copy, context, ReadBounds.offsets(mark.offset(), mark.offset() + 1))) {
            StoredRecord held = probe.at(mark.offset());
            if (held != null && !held.fingerprint().equals(mark)) {
                context.warnInexact(
                        "replaced " + copy.location().path(),
                        copy.location() + " in " + copy.location().store() + " has other records than when it"
                                + " was last read, so it is read from its start, and may repeat some.");
                generation.done().remove(id);
                generation.endSorting();
            }
        }
    }

    private RecordCursor begin(List<PartitionCopies> found) throws IOException {
        for (PartitionCopies generation : found) {
            for (LogSnapshot copy : generation.copies()) {
                restartIfReplaced(copy, position.of(generation.name()));
            }
        }
        overlaps.check(found);
        resumesSorting = found.stream()
                .anyMatch(generation -> position.of(generation.name()).last() != null);
        Map<PartitionCopies.Name, RecordCursor> cursors = new LinkedHashMap<>();
        for (PartitionCopies generation : found) {
            ResumedPartitionRead planned = new ResumedPartitionRead(
                    context, query, generation, position.of(generation.name()), stores::idOf, resumesSorting);
            generations.add(planned);
            planned.open(deleted, selection).ifPresent(records -> {
                cursors.put(generation.name(), records);
                generation.copies().forEach(copy -> byDirectory.put(copy.location(), planned));
            });
            planned.checkBucket();
        }
        return stores.combine(query, context, cursors);
    }

    @Override
    public boolean next() throws IOException {
        while (nextCandidate()) {
            if (selection == null || selection.accepts(record())) {
                return true;
            }
            // It has been counted, so no later replay is to count it again.
            delivered(record());
        }
        return false;
    }

    private boolean nextCandidate() throws IOException {
        while (!round.next()) {
            endAtTornWrites();
            generations.forEach(ResumedPartitionRead::finish);
            generations.clear();
            byDirectory.clear();
            // Looking at thousands of partitions takes a while, and should not keep a core busy.
            if (!resumesSorting
                    && !(query.follows && waiter.until(waiter.nanoTime() + Math.max(POLL_NANOS, 4 * lookNanos)))) {
                return false;
            }
            round.close();
            long before = waiter.nanoTime();
            round = begin(stores.generations(query, false, numbering));
            lookNanos = waiter.nanoTime() - before;
        }
        return true;
    }

    private void endAtTornWrites() {
        context.takeTornWrites()
                .forEach((directory, offset) ->
                        generations.forEach(generation -> generation.endAtTornWrite(directory, offset)));
    }

    /** Moves the position past a record that the user now has. */
    public void delivered(StoredRecord record) {
        requireNonNull(byDirectory.get(record.location())).delivered(record);
    }

    public ReplayPosition position() {
        endAtTornWrites();
        generations.forEach(ResumedPartitionRead::savePosition);
        return position;
    }

    @Override
    public StoredRecord record() {
        return round.record();
    }

    @Override
    public void close() {
        round.close();
        if (selection != null) {
            selection.release();
        }
    }
}
