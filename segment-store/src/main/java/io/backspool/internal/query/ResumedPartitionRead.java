package io.backspool.internal.query;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.log.DecodingCursor;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.OffsetSet;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoredRecord;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.model.Order;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One generation in one round of a {@link ResumableCursor}: what each store has that is new, and how much of it the
 * user has had.
 */
final class ResumedPartitionRead {
    private final ReadContext context;
    private final QuerySpec query;
    private final ReadBounds wanted;
    private final PartitionCopies generation;
    private final PartitionPosition position;
    private final boolean sorted;

    /** These three are by store ID. */
    private final Map<String, LogSnapshot> copies = new LinkedHashMap<>();

    private final Map<String, StorePosition> ends = new HashMap<>();
    private final Map<String, StorePosition> starts;

    private @Nullable DeduplicatingCursor union;

    /** In offset order, the last offset given out, and the stores that still have a different record there. */
    private long deliveredOffset = -1;

    private List<LogLocation> differing = List.of();

    /** In offset order, all below this offset has been given out or has not matched. */
    private long passedOffset;

    /** Plans the round. One that resumes a sort takes in just what that did, whatever its own order. */
    ResumedPartitionRead(
            ReadContext context,
            QuerySpec query,
            PartitionCopies generation,
            PartitionPosition position,
            Function<LogSnapshot, String> storeId,
            boolean resumesSorting) {
        this.context = context;
        this.query = query;
        this.generation = generation;
        this.position = position;
        wanted = query.bounds();
        sorted = query.order == Order.TIME;
        position.meet(generation, storeId);
        starts = new HashMap<>(position.done());
        for (LogSnapshot copy : generation.copies()) {
            String id = storeId.apply(copy);
            // A dropped generation 0 stays, empty, while the later ones lie in its directory.
            if (starts.containsKey(id) && !copy.isDeleted() && copy.endOffset() > 0) {
                copies.put(id, copy);
                StorePosition start = reconcile(copy, requireNonNull(starts.get(id)));
                starts.put(id, start);
                long end = Math.max(start.end(), Math.min(wanted.toOffset(), copy.endOffset()));
                ends.put(
                        id,
                        resumesSorting
                                ? position.sorting()
                                        .getOrDefault(id, start)
                                        .upTo(end)
                                        .stillIn(copy, start.end())
                                : start.through(copy, end > wanted.fromOffset() ? end : 0));
            }
        }
        if (resumesSorting) {
            warnIfTheSortIsCutShort();
        } else {
            position.endSorting();
        }
    }

    /** A store only appends and expires. One that has done anything else is not the one that the position is from. */
    private StorePosition reconcile(LogSnapshot copy, StorePosition known) {
        LogLocation directory = copy.location();
        if (known.end() > copy.endOffset()) {
            context.warnInexact(
                    "ahead of " + directory.path(),
                    "The cursor is past the end of " + directory + " in " + directory.store()
                            + ". It may belong to another store.");
            // A store that others have overtaken may never get there, and must not be warned of for ever.
            return generation.endOffset() < known.end() ? known : known.upTo(copy.endOffset());
        }
        if (copy.firstOffset() >= known.first()) {
            return known;
        }
        if (known.first() == known.end()) {
            return StorePosition.at(copy.firstOffset());
        }
        if (wanted.fromOffset() < known.first()) {
            context.warnInexact(
                    "behind " + directory.path(),
                    String.format(
                            Locale.ROOT,
                            "%s in %s has offsets %,d to %,d, which lie before where the cursor began. The cursor does"
                                    + " not go back: use a new cursor to get them.",
                            directory,
                            directory.store(),
                            copy.firstOffset(),
                            known.first() - 1));
        }
        return new StorePosition(copy.firstOffset(), known.end(), known.dense(), known.gaps(), known.mark());
    }

    private void warnIfTheSortIsCutShort() {
        position.sorting().forEach((id, planned) -> {
            StorePosition end = ends.getOrDefault(id, starts.getOrDefault(id, StorePosition.at(0)));
            if (position.last() != null && end.end() < planned.end()) {
                context.warnInexact(
                        "sort of " + generation.name(),
                        generation.copies().get(0).location()
                                + ": the cursor stopped in a sort of more records than this"
                                + " replay reads, so a later one may repeat some of them.");
            }
        });
    }

    /** Warns of what a bucket has below the position. Call it after {@link #open}, which must see the filled gaps. */
    void checkBucket() throws IOException {
        BucketRangeCheck check = new BucketRangeCheck(context, wanted, copies, starts, ends);
        for (String id : copies.keySet()) {
            check.warnOfLeft(id);
            OffsetSet settled = check.settleFilled(id);
            if (!settled.isEmpty()) {
                starts.put(id, start(id).withoutGaps(settled));
                ends.computeIfPresent(id, (same, end) -> end.withoutGaps(settled));
            }
        }
    }

    /**
     * The records that are new in this round, in offset order, if there may be any.
     *
     * @param deleted the missing directories that have been reported, so that a follower reports each once
     */
    Optional<RecordCursor> open(Set<LogLocation> deleted, @Nullable RecordSelection selection) {
        PartitionPosition.Place last = position.last();
        long earliest = last == null || last.timestamp() < 0
                ? wanted.minTimestamp()
                : Math.max(wanted.minTimestamp(), last.timestamp());
        OffsetSet delivered = new OffsetSet();
        starts.values().forEach(start -> delivered.add(start.denseOffsets()));
        ExpiryLossCheck losses = new ExpiryLossCheck(context, generation, query, delivered);
        List<DecodingCursor> cursors = new ArrayList<>();
        long lowest = Long.MAX_VALUE;
        for (Map.Entry<String, LogSnapshot> store : copies.entrySet()) {
            String id = store.getKey();
            LogSnapshot copy = store.getValue();
            long from = Math.max(wanted.fromOffset(), start(id).end());
            long to = requireNonNull(ends.get(id)).end();
            if (from < to) {
                lowest = Math.min(lowest, from);
                losses.expired(copy.location(), from, Math.min(to, copy.firstOffset()));
                ReadBounds bounds = new ReadBounds(from, to, earliest, wanted.maxTimestamp(), query.keys);
                cursors.add(PartitionCopies.cursor(copy, context, bounds, change -> {
                    ends.computeIfPresent(id, (same, end) -> end.after(change));
                    losses.changed(change);
                }));
            }
        }
        for (LogSnapshot copy : generation.copies()) {
            if (copy.isDeleted() && deleted.add(copy.location())) {
                cursors.add(PartitionCopies.cursor(copy, context, wanted, losses));
            }
        }
        if (cursors.isEmpty()) {
            return Optional.empty();
        }
        if (selection != null) {
            cursors.forEach(cursor -> selection.scanAhead(cursor, starts.size() > 1));
        }
        union = cursors.size() == 1 ? null : new DeduplicatingCursor(context, List.copyOf(cursors));
        RecordCursor records = undelivered(union == null ? cursors.get(0) : union, lowest);
        RecordCursor unseen = last == null ? records : new FilteringCursor(records, last::precedes);
        if (selection == null) {
            return Optional.of(unseen);
        }
        return Optional.of(sorted ? selection.candidates(unseen) : new CandidateCursor(unseen, selection));
    }

    private StorePosition start(String storeId) {
        return requireNonNull(starts.get(storeId));
    }

    private RecordCursor undelivered(RecordCursor records, long lowest) {
        List<UndeliveredFilter.Delivered> ahead = new ArrayList<>();
        starts.forEach((id, start) -> {
            if (start.end() > lowest) {
                LogSnapshot copy = copies.get(id);
                // It has no keys: a record that the lookup skipped would pass for one that was cleaned away.
                ReadBounds passed = wanted.withOffsets(lowest, start.end());
                ahead.add(new UndeliveredFilter.Delivered(
                        start,
                        copy == null ? null : new CrossStoreLookup(copy, context, passed),
                        copy == null ? OffsetSet.of(start.gaps()) : start.filledIn(copy)));
            }
        });
        return ahead.isEmpty() ? records : new FilteringCursor(records, new UndeliveredFilter(context, ahead));
    }

    /** Takes note that the user has a record. In offset order, the generation's cursor must still be on it. */
    void delivered(StoredRecord record) {
        if (!sorted) {
            deliveredOffset = record.offset();
            differing = union == null ? List.of() : union.differing();
            return;
        }
        List<Long> hashes = List.of();
        if (union != null) {
            PartitionPosition.Place last = position.last();
            hashes = new ArrayList<>(last != null && last.isAt(record) ? last.hashes() : hashes);
            hashes.add(record.fingerprint().hash());
        }
        position.sortedUpTo(new PartitionPosition.Place(record.timestamp(), record.offset(), hashes));
    }

    /** A store's part ends where a write is torn, because recovery will put other records at those offsets. */
    void endAtTornWrite(LogLocation directory, long offset) {
        copies.forEach((id, copy) -> {
            if (copy.location().equals(directory)) {
                ends.computeIfPresent(
                        id, (same, end) -> end.upTo(Math.max(offset, start(id).end())));
            }
        });
    }

    /** Moves the position past what the user has had so far. */
    void savePosition() {
        if (sorted || !position.sorting().isEmpty()) {
            position.sorting().clear();
            position.sorting().putAll(ends);
        }
        copies.forEach((id, copy) -> {
            long next = Math.max(passedOffset, deliveredOffset + (differing.contains(copy.location()) ? 0 : 1));
            StorePosition start = start(id);
            position.done()
                    .put(
                            id,
                            next <= start.end()
                                    ? start
                                    : requireNonNull(ends.get(id)).upTo(next));
        });
    }

    /** Moves the position past the whole round. */
    void finish() {
        position.done().putAll(ends);
        position.endSorting();
    }

    /**
     * The candidates in offset order. It moves {@link #passedOffset} over the other records, so that a replay which ends
     * early does not leave the next one to scan them again. It is asked for a record only once the last was given out.
     */
    private final class CandidateCursor implements RecordCursor {
        private final RecordCursor records;
        private final RecordSelection selection;

        CandidateCursor(RecordCursor records, RecordSelection selection) {
            this.records = records;
            this.selection = selection;
        }

        @Override
        public boolean next() throws IOException {
            while (records.next()) {
                passedOffset = records.record().offset();
                if (selection.isCandidate(records.record())) {
                    return true;
                }
            }
            passedOffset = Long.MAX_VALUE;
            return false;
        }

        @Override
        public StoredRecord record() {
            return records.record();
        }

        @Override
        public boolean park() {
            return records.park();
        }

        @Override
        public void close() {
            records.close();
        }
    }
}
