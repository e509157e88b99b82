package io.backspool.internal.fetch;

import io.backspool.internal.log.LogReader;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentSource;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Damage;
import io.backspool.model.DamageException;
import io.backspool.model.Isolation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One partition as consumers see it. Thread-safe. Any call may read files. */
public final class ServedPartition {
    /** How often a read starts again because segments were replaced under it. */
    private static final int MAX_ATTEMPTS = 10;

    private static final int MAX_HELD = 256;

    private record Position(long offset, Isolation isolation) {}

    private record Highest(PartitionOffsets offsets, Optional<TimedOffset> record) {}

    @FunctionalInterface
    private interface Search {
        Optional<TimedOffset> in(PartitionView view) throws IOException;
    }

    private final FetchResources resources;
    private final TopicPartition name;
    private final PartitionTracker tracker;
    private final @Nullable FetchClock clock;

    /** The timestamps of the records that fetches have lately found not to be due. */
    private final Map<Position, Long> held = new ConcurrentHashMap<>();

    private final Map<Isolation, Highest> highest = new ConcurrentHashMap<>();

    ServedPartition(
            FetchResources resources, TopicPartition name, PartitionTracker tracker, @Nullable FetchClock clock) {
        this.resources = resources;
        this.name = name;
        this.tracker = tracker;
        this.clock = clock;
    }

    /** The offsets, with all that a writer has flushed by now. */
    public PartitionOffsets offsets() throws IOException {
        return tracker.fresh().offsets();
    }

    /** The offsets as they were at most some tens of milliseconds ago. */
    public PartitionOffsets recentOffsets() throws IOException {
        return tracker.recent().offsets();
    }

    /**
     * Whether a fetch would bring nothing: no batch and no error. It is cheap enough for a long poll to ask again and
     * again, and may learn of new records some tens of milliseconds late.
     */
    public boolean isIdle(long offset, Isolation isolation) throws IOException {
        PartitionView view = tracker.recent();
        PartitionOffsets offsets = view.offsets();
        if (offset < offsets.start()
                || offset > offsets.end()
                || (view.hasDeletedCopy() && !resources.query.skipsDamaged)) {
            return false;
        }
        if (offset >= offsets.end(isolation)) {
            return true;
        }
        Long timestamp = held.get(new Position(offset, isolation));
        return clock != null && timestamp != null && !clock.isDue(timestamp);
    }

    /**
     * The first selected record, by offset, whose timestamp is at or after this one.
     *
     * @throws io.backspool.model.DamageException if damage may hide it
     */
    public Optional<TimedOffset> firstAtOrAfter(long timestamp, Isolation isolation) throws IOException {
        return search(view -> {
            ReadBounds all = bounds(view, isolation, view.offsets().start());
            long lowest = Math.max(Math.max(0, timestamp), all.minTimestamp());
            return new RecordSearch(resources, view.copies(isolation))
                    .firstSelected(new ReadBounds(all.fromOffset(), all.toOffset(), lowest, all.maxTimestamp()));
        });
    }

    /**
     * The first of the selected records that have the highest timestamp.
     *
     * @throws io.backspool.model.DamageException if damage may hide it
     */
    public Optional<TimedOffset> highestTimestamp(Isolation isolation) throws IOException {
        return search(view -> {
            // A broker's log is read whole for this, so the answer is kept while the offsets stay the same.
            Highest known = highest.get(isolation);
            if (known != null && view.isOfBrokers() && known.offsets().equals(view.offsets())) {
                return known.record();
            }
            Optional<TimedOffset> found = new RecordSearch(resources, view.copies(isolation))
                    .highest(bounds(view, isolation, view.offsets().start()));
            highest.put(isolation, new Highest(view.offsets(), found));
            return found;
        });
    }

    private Optional<TimedOffset> search(Search search) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                return search.in(tracker.fresh());
            } catch (MergedBatches.OvertakenException e) {
                if (attempt == MAX_ATTEMPTS) {
                    throw e;
                }
            } catch (DamageException e) {
                warnOf(e);
                throw e;
            }
        }
    }

    /** Has a bucket begin the download for a {@link #fetch} that is about to follow. Run the result after that fetch. */
    public Runnable prefetch(long offset, Isolation isolation) {
        PartitionView view = tracker.last();
        if (!resources.stores.hasBucket() || view == null) {
            return () -> {};
        }
        ReadBounds wanted = bounds(view, isolation, offset).withKeys(resources.query.keys);
        try (ReadContext context = new ReadContext(resources.stores.cache(), warning -> {}, true)) {
            List<SegmentSource> sources = view.copies(isolation).stream()
                    .map(LogCopy::log)
                    .filter(LogSnapshot::isInBucket)
                    .map(log -> log.sourceFor(context, wanted))
                    .toList();
            return () -> sources.forEach(SegmentSource::release);
        }
    }

    /**
     * Checks about so many bytes from an offset on, if a fetch there would bring them just as they lie in one log. Only
     * synced batches count, since a writer's recovery may cut others off and write over them.
     */
    public Optional<CheckedRun> check(long offset, Isolation isolation, int bytes) throws IOException {
        PartitionView view = tracker.recent();
        LogSnapshot log = onlyLog(view, offset, isolation);
        if (log == null || !(log.source() instanceof LogReader reader)) {
            return Optional.empty();
        }
        ReadBounds wanted = bounds(view, isolation, offset);
        long end = Math.min(wanted.toOffset(), log.state().point().lastOffset() + 1);
        Segment segment = segmentAt(log, offset);
        return offset < end && segment != null
                ? CheckedRun.check(resources, reader, segment, wanted.withOffsets(offset, end), bytes)
                : Optional.empty();
    }

    /** Whether a fetch would still bring a run's batches: none has expired or been replaced, and no store has joined. */
    public boolean stillServes(CheckedRun run, Isolation isolation) throws IOException {
        LogSnapshot log = onlyLog(tracker.recent(), run.firstOffset(), isolation);
        Segment segment = log == null ? null : segmentAt(log, run.firstOffset());
        return segment != null && segment.id() == run.segment().id();
    }

    private static @Nullable Segment segmentAt(LogSnapshot log, long offset) {
        int index = log.indexOf(offset);
        return index < log.segments().size() ? log.segments().get(index) : null;
    }

    /** The one log that has all records from an offset on, if they are served unfiltered and unpaced. */
    private @Nullable LogSnapshot onlyLog(PartitionView view, long offset, Isolation isolation) {
        List<LogCopy> copies = view.copies(isolation);
        boolean isPlain = copies.size() == 1
                && copies.get(0).remote().lacking().isEmpty()
                && clock == null
                && !resources.query.filtersRecords()
                && offset >= Math.max(view.offsets().start(), resources.bounds.fromOffset());
        return isPlain ? copies.get(0).log() : null;
    }

    /**
     * Puts whole batches, from the one that has an offset on, between a buffer's position and its limit, and moves the
     * position past them. Bytes between the new position and the limit may be overwritten. No batch is
     * aborted at this level, so the response lists no aborted transactions.
     */
    public FetchResult fetch(long offset, Isolation isolation, ByteBuffer target) throws IOException {
        if (clock != null) {
            clock.start();
        }
        PartitionView view = tracker.recent();
        if (offset >= view.offsets().end(isolation)) {
            view = tracker.fresh();
        }
        int position = target.position();
        try {
            for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
                FetchResult result = fetch(view, offset, isolation, target);
                if (result != null) {
                    return result;
                }
                view = tracker.fresh();
            }
        } catch (IOException | RuntimeException e) {
            target.position(position);
            throw e;
        }
        return new FetchResult(FetchResult.Status.OK, view.offsets(), 0);
    }

    /** Null if the view is out of date. */
    private @Nullable FetchResult fetch(PartitionView view, long offset, Isolation isolation, ByteBuffer target)
            throws IOException {
        PartitionOffsets offsets = view.offsets();
        if (offset < offsets.start() || offset > offsets.end()) {
            warnIfExpired(offset, offsets);
            return new FetchResult(FetchResult.Status.OUT_OF_RANGE, offsets, 0);
        }
        if (offset >= offsets.end(isolation) && !view.hasDeletedCopy()) {
            return new FetchResult(FetchResult.Status.OK, offsets, 0);
        }
        long start = Math.max(offsets.start(), resources.bounds.fromOffset());
        ReadBounds wanted = bounds(view, isolation, offset).withKeys(resources.query.keys);
        try (FetchWriter writer = new FetchWriter(resources, clock, target, start, offset);
                MergedBatches batches = new MergedBatches(resources, view.copies(isolation), wanted)) {
            writer.fill(batches);
            hold(new Position(writer.nextOffset(), isolation), writer.heldTimestamp());
            if (writer.size() > 0) {
                return new FetchResult(FetchResult.Status.OK, offsets, 0);
            }
            if (writer.neededBytes() > 0) {
                return new FetchResult(FetchResult.Status.NEEDS_ROOM, offsets, writer.neededBytes());
            }
            return withoutBatches(view, offset, isolation, writer.failure());
        }
    }

    private @Nullable FetchResult withoutBatches(
            PartitionView view, long offset, Isolation isolation, @Nullable Exception failure) {
        if (failure instanceof MergedBatches.OvertakenException) {
            return null;
        }
        long logEnd = PartitionView.end(view.copies(isolation));
        if (failure instanceof DamageException damage) {
            warnOf(damage);
        } else if (failure != null) {
            resources.warn(
                    "torn write in " + name,
                    failure.getMessage() + " Consumers get an error there until the sink has archived those offsets"
                            + " again. Restart to serve the partition up to there.");
        } else if (offset >= logEnd && offset < view.offsets().end(isolation)) {
            resources.warn(String.format(
                    Locale.ROOT,
                    "%s has lost its last records, from offset %,d on. Consumers get an error there until they are"
                            + " archived again. Restart to serve the partition up to there.",
                    name,
                    logEnd));
        } else {
            return new FetchResult(FetchResult.Status.OK, view.offsets(), 0);
        }
        return new FetchResult(FetchResult.Status.DAMAGED, view.offsets(), 0);
    }

    /** The selection from an offset on, up to the end, or to where the logs end if they have lost records since. */
    private ReadBounds bounds(PartitionView view, Isolation isolation, long offset) {
        long end = Math.min(view.offsets().end(isolation), PartitionView.end(view.copies(isolation)));
        long from = Math.max(offset, Math.min(end, resources.bounds.fromOffset()));
        return resources.bounds.withOffsets(from, end);
    }

    private void hold(Position next, long timestamp) {
        if (timestamp != ArchivedRecord.NO_TIMESTAMP) {
            if (held.size() >= MAX_HELD) {
                held.clear();
            }
            held.put(next, timestamp);
        }
    }

    private void warnOf(DamageException e) {
        Damage damage = e.damage();
        resources.warn(
                "damage in " + damage.file() + " up to " + damage.lastOffset(),
                e.getMessage() + " Consumers of " + name + " get an error there, and go on if they seek past it.");
    }

    private void warnIfExpired(long offset, PartitionOffsets offsets) {
        if (offset < offsets.start() && offset >= tracker.firstStart()) {
            resources.warn(String.format(
                    Locale.ROOT,
                    "%s: the offsets below %,d expired before a consumer reached them. It is told that it is out of"
                            + " range.",
                    name,
                    offsets.start()));
        }
    }

    /** The timestamp of the first selected record, or -1. Where that lies far in, one on the way stands in. */
    long firstTimestamp() throws IOException {
        PartitionView view = tracker.fresh();
        ReadBounds all = bounds(view, Isolation.READ_UNCOMMITTED, view.offsets().start());
        ReadBounds timed =
                new ReadBounds(all.fromOffset(), all.toOffset(), Math.max(0, all.minTimestamp()), all.maxTimestamp());
        RecordSearch search = new RecordSearch(resources, view.uncommitted());
        RecordSearch.Found found = search.firstOrBound(timed, true);
        if (found.record() == null) {
            found = search.firstOrBound(timed.withOffsets(found.offset(), timed.toOffset()), false);
        }
        TimedOffset record = found.record();
        return record == null ? ArchivedRecord.NO_TIMESTAMP : record.timestamp();
    }
}
