package io.backspool.internal.fetch;

import io.backspool.internal.log.ConcurrentSegmentChange;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.OffsetSet;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.model.Isolation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Follows a partition's logs, and works out the {@link PartitionView}s of its {@link ServedPartition}. Thread-safe. */
final class PartitionTracker {
    /** Idle consumers keep a thread busy with a partition for no more than one part in so many of the time. */
    private static final int IDLE_SHARE = 20;

    private record Refreshed(PartitionView view, long startNanos, long validNanos) {}

    private final FetchResources resources;
    private final TopicPartition name;
    private final TopicLife life;

    /** Whether it was not held at the start, so that a consumer may have been waiting for it at offset 0. */
    private final boolean startsAtZero;

    private final @Nullable Isolation fixedIsolation;

    /** Reads nothing, and remembers the notes that have been warned of. */
    private final ReadContext notes;

    private volatile @Nullable Refreshed latest;
    private volatile long firstStart;

    PartitionTracker(
            FetchResources resources,
            TopicPartition name,
            TopicLife life,
            @Nullable Isolation fixedIsolation,
            boolean startsAtZero) {
        this.resources = resources;
        this.name = name;
        this.life = life;
        this.fixedIsolation = fixedIsolation;
        this.startsAtZero = startsAtZero;
        notes = new ReadContext(resources.stores.cache(), resources::warn, true);
    }

    /** A view that is at most some tens of milliseconds old. */
    PartitionView recent() throws IOException {
        Refreshed known = latest;
        return known != null && isRecent(known) ? known.view() : refresh(false);
    }

    /** A view with all that has been flushed. */
    PartitionView fresh() throws IOException {
        return refresh(true);
    }

    /** The latest view, however old it is. */
    @Nullable
    PartitionView last() {
        Refreshed known = latest;
        return known == null ? null : known.view();
    }

    /** The start that was first told. Only retention has moved it since. */
    long firstStart() {
        return firstStart;
    }

    private boolean isRecent(Refreshed known) {
        return resources.nanoTime.getAsLong() - known.startNanos() < known.validNanos();
    }

    private synchronized PartitionView refresh(boolean forced) throws IOException {
        Refreshed known = latest;
        if (known != null && isRecent(known) && (!forced || known.view().isOfBrokers())) {
            return known.view();
        }
        long start = resources.nanoTime.getAsLong();
        PartitionView view = resources.query.selects(name.topic(), name.partition())
                ? read(known == null ? null : known.view())
                : PartitionView.EMPTY;
        // Without an index, finding a broker's end reads a whole segment.
        long rest = view.isOfBrokers() ? IDLE_SHARE * (resources.nanoTime.getAsLong() - start) : 0;
        firstStart = known == null ? view.offsets().start() : firstStart;
        latest = new Refreshed(view, start, Math.max(FetchResources.REFRESH_NANOS, rest));
        return view;
    }

    private PartitionView read(@Nullable PartitionView before) throws IOException {
        List<LogSnapshot> logs = logs(fixedIsolation == null ? Isolation.READ_UNCOMMITTED : fixedIsolation);
        if (before != null
                && logs.equals(before.uncommitted().stream().map(LogCopy::log).toList())) {
            return before;
        }
        List<LogCopy> copies = new ArrayList<>();
        for (LogSnapshot log : logs) {
            LogCopy old = before == null ? null : PartitionView.copyOf(log, before.uncommitted());
            copies.add(old == null || old.isTorn() ? LogCopy.checked(log, resources) : new LogCopy(log));
            log.warn(notes, resources.bounds);
        }
        List<LogCopy> committed = new ArrayList<>(copies);
        if (fixedIsolation == null && logs.stream().anyMatch(LogSnapshot::isBrokers)) {
            committed.removeIf(copy -> copy.log().isBrokers());
            for (LogSnapshot log : logs(Isolation.READ_COMMITTED)) {
                if (log.isBrokers()) {
                    log.warn(notes, resources.bounds);
                    committed.add(new LogCopy(log));
                }
            }
        }
        return new PartitionView(copies, committed, offsets(before, copies, PartitionView.end(committed)));
    }

    private List<LogSnapshot> logs(Isolation isolation) throws IOException {
        resources.prefetchWith(name);
        return life.servedCopies(name, resources.stores.generations(name, isolation));
    }

    private PartitionOffsets offsets(@Nullable PartitionView before, List<LogCopy> copies, long stableEnd)
            throws IOException {
        ReadBounds bounds = resources.bounds;
        long logEnd = Math.min(bounds.toOffset(), PartitionView.end(copies));
        RecordSearch search = new RecordSearch(resources, copies);
        long start =
                before != null ? startAfterRetention(before, copies) : startsAtZero ? 0 : findStart(search, logEnd);
        if (before == null ? startsAtZero : PartitionView.end(before.uncommitted()) == 0) {
            warnOfLateStart(copies);
        }
        PartitionOffsets old = before == null ? PartitionView.EMPTY.offsets() : before.offsets();
        long end = Math.max(start, old.end());
        long from = Math.max(Math.max(end, bounds.fromOffset()), before == null ? 0 : lowestAppended(before, copies));
        if (from < logEnd) {
            boolean isCut = bounds.isTimed() || logEnd < PartitionView.end(copies);
            end = Math.max(end, isCut ? search.end(bounds.withOffsets(from, logEnd)) : logEnd);
        }
        return new PartitionOffsets(start, Math.max(Math.max(start, old.lastStable()), Math.min(end, stableEnd)), end);
    }

    private static long retainedFrom(List<LogCopy> copies) {
        return copies.stream()
                .filter(copy -> copy.end() > 0)
                .mapToLong(copy -> copy.log().retainedFrom())
                .min()
                .orElse(0);
    }

    private void warnOfLateStart(List<LogCopy> copies) {
        if (retainedFrom(copies) > resources.bounds.fromOffset()
                && copies.stream().allMatch(copy -> copy.remote().lacking().isEmpty())) {
            resources.warn(String.format(
                    Locale.ROOT,
                    "%s has turned up, from offset %,d on. Earlier records were not archived, or have expired.",
                    name,
                    retainedFrom(copies)));
        }
    }

    private long findStart(RecordSearch search, long logEnd) throws IOException {
        ReadBounds bounds = resources.bounds;
        long first = retainedFrom(search.copies());
        if (!bounds.isTimed() && bounds.fromOffset() <= first) {
            return Math.min(first, logEnd);
        }
        long from = Math.min(logEnd, Math.max(first, bounds.fromOffset()));
        return search.firstOrBound(bounds.withOffsets(from, logEnd), false).offset();
    }

    /**
     * Moves the start past all selected offsets that a store has lost and no other is sure to hold, since a consumer
     * must not cross them unawares.
     */
    private long startAfterRetention(PartitionView before, List<LogCopy> copies) {
        long start = before.offsets().start();
        OffsetSet lost = new OffsetSet();
        for (LogCopy old : before.uncommitted()) {
            lost.add(expired(old, PartitionView.copyOf(old.log(), copies)));
        }
        if (!lost.isEmpty()) {
            copies.forEach(copy -> lost.remove(copy.completeOffsets()));
        }
        lost.remove(0, Math.max(start, resources.bounds.fromOffset()))
                .remove(resources.bounds.toOffset(), Long.MAX_VALUE);
        long raised =
                lost.ranges().stream().mapToLong(OffsetSet.Range::to).max().orElse(start);
        if (raised > start
                && copies.stream().anyMatch(copy -> copy.log().firstOffset() < Math.min(raised, copy.end()))) {
            resources.warn(
                    "uneven retention of " + name,
                    name + ": retention has taken records from one store that the others may lack, so the partition now"
                            + " starts after them. Restart to serve the older records that the others still hold.");
        }
        return raised;
    }

    private OffsetSet expired(LogCopy old, @Nullable LogCopy now) {
        if (now == null || now.log().isBrokers()) {
            return new OffsetSet()
                    .add(
                            old.log().firstOffset(),
                            now == null ? old.end() : now.log().firstOffset());
        }
        if (now.log().isDeleted()) {
            return new OffsetSet();
        }
        OffsetSet expired = new ConcurrentSegmentChange(old.log(), now.log(), resources.bounds).expired();
        // These came and went between two views. But a log's first record ever may have any offset.
        if (old.end() > 0) {
            expired.add(old.end(), now.log().firstOffset());
        }
        return expired.remove(now.log().retainedFrom(), Long.MAX_VALUE);
    }

    /** The lowest offset that a store has gained. It warns of those that consumers may have passed. */
    private long lowestAppended(PartitionView before, List<LogCopy> copies) {
        long lowest = Long.MAX_VALUE;
        for (LogCopy copy : copies) {
            LogCopy old = PartitionView.copyOf(copy.log(), before.uncommitted());
            long from = Math.max(old == null ? 0 : old.end(), copy.log().firstOffset());
            if (from < copy.end()) {
                lowest = Math.min(lowest, from);
                warnIfLate(copy, from, before);
            }
        }
        return lowest;
    }

    private void warnIfLate(LogCopy copy, long from, PartitionView before) {
        OffsetSet late = new OffsetSet()
                .add(
                        Math.max(from, resources.bounds.fromOffset()),
                        Math.min(copy.end(), before.offsets().end()));
        if (!late.isEmpty()) {
            // A bucket that lags its worker keeps gaining what lies past that worker's mark.
            before.uncommitted().forEach(other -> late.remove(other.presumedCompleteOffsets()));
        }
        if (!late.isEmpty()) {
            resources.warn(
                    "late records in " + copy.log().location().path(),
                    String.format(
                            Locale.ROOT,
                            "%s: %s is gaining records below the end that consumers were told, from offset %,d on. A"
                                    + " consumer that is past them may have missed some. Restart, and read them again.",
                            name,
                            copy.log().location().store(),
                            late.ranges().get(0).from()));
        }
    }
}
