package io.backspool.internal.log;

import io.backspool.internal.config.BucketPath;
import io.backspool.internal.io.IoCallable;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentSource;
import io.backspool.model.Note;
import io.backspool.model.PartitionSummary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One generation of a partition as a query sees it at one moment: its segments with their bounds and notes, and the
 * {@link SegmentSource} of their bytes.
 */
public class LogSnapshot {
    private final SegmentSource source;
    private final ManifestState state;
    private final List<Segment> segments;
    private final List<String> manifestWarnings;
    private final IoCallable<LogSnapshot> latest;
    /** The offsets that other stores, which are read with this one, are known to hold. */
    private final OffsetSet heldElsewhere;

    /** The highest timestamp up to each segment, and the lowest from it on. Both ascend, however late records are. */
    private final long[] highestSoFar;

    private final long[] lowestFromHere;

    /** Readers tell by a snapshot's identity that nothing has changed. */
    private volatile @Nullable LogSnapshot lastAmong;

    /**
     * A snapshot of the segments that a manifest describes.
     *
     * @param manifestWarnings empty unless the state was pieced together without a valid manifest
     * @param latest takes a new snapshot, for a cursor that finds a segment stale
     */
    public LogSnapshot(
            SegmentSource source, ManifestState state, List<String> manifestWarnings, IoCallable<LogSnapshot> latest) {
        this.source = source;
        this.state = state;
        this.manifestWarnings = manifestWarnings;
        this.latest = latest;
        heldElsewhere = new OffsetSet();
        segments = state.segments();
        highestSoFar = new long[segments.size()];
        lowestFromHere = new long[segments.size()];
        long highest = Long.MIN_VALUE;
        long lowest = Long.MAX_VALUE;
        for (int i = 0, back = segments.size() - 1; back >= 0; i++, back--) {
            highest = Math.max(highest, segments.get(i).span().maxTimestamp());
            lowest = Math.min(lowest, segments.get(back).span().minTimestamp());
            highestSoFar[i] = highest;
            lowestFromHere[back] = lowest;
        }
    }

    private LogSnapshot(LogSnapshot log, OffsetSet heldElsewhere) {
        source = log.source;
        state = log.state;
        segments = log.segments;
        manifestWarnings = log.manifestWarnings;
        latest = () -> new LogSnapshot(log.latest(), heldElsewhere);
        highestSoFar = log.highestSoFar;
        lowestFromHere = log.lowestFromHere;
        this.heldElsewhere = heldElsewhere;
    }

    /** A snapshot of a log that has no manifest, as a broker's has none, so that no segment's bounds are known. */
    protected LogSnapshot(SegmentSource source) {
        this(source, ManifestState.EMPTY, List.of(), () -> new LogSnapshot(source));
    }

    /** Which log it is of. */
    public LogLocation location() {
        return source.location();
    }

    /** What reads its segments. */
    public SegmentSource source() {
        return source;
    }

    /** What one reader of these bounds reads through, and then releases. It may fetch ahead. */
    public SegmentSource sourceFor(ReadContext context, ReadBounds bounds) {
        return source;
    }

    /** Its segments, notes and recovery point. */
    public ManifestState state() {
        return state;
    }

    /** Its segments, oldest first. They may reach past its recovery point. */
    public List<Segment> segments() {
        return segments;
    }

    /** What was wrong with the manifest. If anything was, the segments' counts and bounds may be wrong too. */
    public List<String> manifestWarnings() {
        return manifestWarnings;
    }

    /** The same log as it is now. */
    public LogSnapshot latest() throws IOException {
        return latest.call();
    }

    /** No record lies below this offset. */
    public long firstOffset() {
        return segments.isEmpty() ? endOffset() : segments.get(0).baseOffset();
    }

    /** Kafka's log start offset: the {@link #firstOffset}, but for what only compaction has removed below that. */
    public long retainedFrom() {
        return isBrokers() ? firstOffset() : CompactedStart.retainedFrom(state);
    }

    /** The offset after the last. */
    public long endOffset() {
        return state.lastOffset() + 1;
    }

    /** The offsets that it answers for: those from its first to its last, but for what only its bucket holds. */
    public OffsetSet heldOffsets() {
        OffsetSet held = new OffsetSet().add(firstOffset(), endOffset());
        BucketMemo.of(state).ifPresent(memo -> memo.ranges().forEach(range -> held.remove(range.from(), range.to())));
        // The oldest ranges of a long list are merged across segments.
        segments.forEach(segment -> held.add(segment.baseOffset(), segment.lastOffset() + 1));
        return held;
    }

    /** What only its bucket holds, unless that has expired there or a store that is read with it has it. */
    public List<RemoteRange> remoteOnly() {
        BucketMemo memo = BucketMemo.of(state).orElse(null);
        List<RemoteRange> ranges = memo == null ? List.of() : memo.remoteOnly(state);
        if (memo == null || ranges.isEmpty()) {
            return ranges;
        }
        List<RemoteRange> unheld = without(ranges, heldElsewhere);
        return unheld.isEmpty() ? unheld : without(unheld, new OffsetSet().add(0, source.expiredIn(memo.url())));
    }

    private static List<RemoteRange> without(List<RemoteRange> ranges, OffsetSet offsets) {
        return ranges.stream().flatMap(range -> range.without(offsets).stream()).toList();
    }

    /** This snapshot as one of several stores' copies, which may hold what it leaves to its bucket. */
    public LogSnapshot among(List<LogSnapshot> copies) {
        if (BucketMemo.of(state).isEmpty()) {
            return this;
        }
        OffsetSet held = new OffsetSet();
        copies.forEach(copy -> held.add(copy.heldOffsets()));
        LogSnapshot known = lastAmong;
        if (known == null || !known.heldElsewhere.ranges().equals(held.ranges())) {
            known = new LogSnapshot(this, held);
            lastAmong = known;
        }
        return known;
    }

    /** Whether it is a bucket's. */
    public boolean isInBucket() {
        return location().store() instanceof BucketPath;
    }

    /** What it holds. */
    public PartitionSummary summary() throws IOException {
        return LogSummary.ofManifest(this);
    }

    /** What to tell a user who reads within these bounds, apart from the notes. */
    public List<String> warnings(ReadBounds bounds) {
        return List.copyOf(manifestWarnings);
    }

    /** Whether its {@link #warnings} mean that an answer may lack records. */
    protected boolean warnsOfMissingRecords() {
        return false;
    }

    /** Tells a reader of the warnings and notes within these bounds that it has not been told of. */
    public final void warn(ReadContext context, ReadBounds bounds) {
        if (warnsOfMissingRecords()) {
            warnings(bounds).forEach(warning -> context.warnInexact(warning, warning));
        }
        context.warnOnce(warnings(bounds));
        warnOfBucket(context, bounds);
        List<Note> untold = new ArrayList<>();
        for (Note note : state.notes()) {
            if (bounds.overlapsOffsets(note.firstOffset(), note.lastOffset())
                    && (!bounds.isTimed() || isWithinTime(note, bounds))
                    && context.isFirstMention(location() + " has " + note)) {
                untold.add(note);
            }
        }
        ManifestNote.summarize(untold).forEach(notes -> context.warn(location() + " has " + notes + "."));
    }

    /** Tells a reader of what only the bucket holds within these bounds. */
    public final void warnOfBucket(ReadContext context, ReadBounds bounds) {
        List<RemoteRange> wanted =
                remoteOnly().stream().filter(range -> range.overlaps(bounds)).toList();
        if (!wanted.isEmpty()) {
            String url = BucketMemo.of(state).orElseThrow().url();
            long last = wanted.get(wanted.size() - 1).to() - 1;
            context.warnInexact(
                    "bucket of " + location().path(),
                    String.format(
                            Locale.ROOT,
                            "%s: %s %,d to %,d are only in the bucket, and are missing from this answer. Add --store %s to read them.",
                            location(),
                            wanted.size() == 1 ? "offsets" : "some of offsets",
                            wanted.get(0).from(),
                            last,
                            url));
        }
    }

    /** The records within some bounds, up to the end offset. The cursor warns of those that expire first. */
    public final RecordCursor cursor(ReadContext context, ReadBounds bounds) {
        return cursor(
                context,
                bounds,
                change -> change.expired()
                        .ranges()
                        .forEach(range -> context.warnOfExpiry(location(), range.from(), range.to() - 1, "")));
    }

    /** The same, with a listener to judge what is deleted or replaced meanwhile. */
    public DecodingCursor cursor(ReadContext context, ReadBounds bounds, ConcurrentSegmentChange.Listener changes) {
        return new LogCursor(context, this, bounds, changes);
    }

    /** Whether it is a broker's log, which has transactions, and whose {@link #segments} are not known. */
    public boolean isBrokers() {
        return false;
    }

    /** Whether its directory is missing, which its cursor reports as damage. */
    public boolean isDeleted() {
        return state.isDeleted();
    }

    /** The ID of the oldest segment, or 0. */
    public long firstSegmentId() {
        return segments.isEmpty() ? 0 : segments.get(0).id();
    }

    /** The newest record that is known to be durable, if it can be told without reading. */
    public @Nullable RecordFingerprint lastSynced() {
        return state.point().last();
    }

    /** Those offsets of a range that are known, without reading, to have a record each. */
    public OffsetSet denseOffsets(long from, long to) {
        OffsetSet dense = new OffsetSet();
        for (Segment segment : segments.subList(indexOf(from), segments.size())) {
            if (segment.isDense()) {
                dense.add(Math.max(from, segment.baseOffset()), Math.min(to, segment.lastOffset() + 1));
            }
        }
        return dense;
    }

    /**
     * The offsets at which it stands in for another store's copy. Without a bucket, a hole may be a stretch that went to
     * another worker, so only dense offsets count. With one, such a stretch is left to the bucket or noted. But
     * past a worker's mark, a hole may be a jump that another worker has filled in the bucket.
     */
    public OffsetSet completeOffsets() {
        RecordFingerprint mark = state.point().mark();
        return completeOffsets(isInBucket() || mark == null ? Long.MAX_VALUE : mark.offset() + 1);
    }

    /** The same, with the holes below an offset taken for checked. */
    public OffsetSet completeOffsets(long checkedBelow) {
        OffsetSet complete = new OffsetSet();
        if (isInBucket() || BucketMemo.guardedBy(state).isPresent()) {
            complete.add(heldOffsets()).retain(firstOffset(), checkedBelow);
            state.notes().forEach(note -> complete.remove(note.firstOffset(), note.lastOffset() + 1));
        }
        return complete.add(denseOffsets(0, Long.MAX_VALUE));
    }

    /** The offsets of its noted gaps. */
    public OffsetSet gapOffsets() {
        return OffsetSet.noted(state.notes(), Note.Kind.GAP);
    }

    /** The offset up to which compaction has run. The {@code compact} policy's memo starts with it, by the format. */
    public long compactedUpTo() {
        try {
            return Long.parseLong(state.memos().getOrDefault("compact", "0").split(" ", -1)[0]);
        } catch (NumberFormatException e) {
            return endOffset();
        }
    }

    /** Whether compaction is known to have taken in records past the end of some bounds. */
    public boolean isCompactedPast(ReadBounds bounds) {
        long compacted = compactedUpTo();
        return compacted > bounds.toOffset()
                || segments.stream()
                        .anyMatch(segment -> segment.baseOffset() < compacted
                                && segment.span().maxTimestamp() > bounds.maxTimestamp());
    }

    /** The index of the first segment that ends at or after an offset, or the number of segments. */
    public int indexOf(long offset) {
        return firstWhere(index -> segments.get(index).lastOffset() >= offset);
    }

    /** The index before which no segment reaches a time. */
    int firstToReach(long timestamp) {
        return firstWhere(index -> highestSoFar[index] >= timestamp);
    }

    /** Whether this segment and all after it hold only later times. */
    boolean isPast(int index, long timestamp) {
        return lowestFromHere[index] > timestamp;
    }

    private int firstWhere(IntPredicate holds) {
        int low = 0;
        int high = highestSoFar.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (holds.test(middle)) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    /** A note has no times of its own, so the segments on both sides of it stand in. */
    private boolean isWithinTime(Note note, ReadBounds bounds) {
        long lowest = Long.MAX_VALUE;
        long highest = Long.MIN_VALUE;
        int last = Math.min(indexOf(note.lastOffset() + 1), segments.size() - 1);
        for (int i = indexOf(note.firstOffset() - 1); i <= last; i++) {
            lowest = Math.min(lowest, segments.get(i).span().minTimestamp());
            highest = Math.max(highest, segments.get(i).span().maxTimestamp());
        }
        boolean openBefore =
                segments.isEmpty() || note.firstOffset() <= segments.get(0).baseOffset();
        boolean openAfter = note.lastOffset() >= state.lastOffset();
        return bounds.overlaps(openBefore ? 0 : lowest, openAfter ? Long.MAX_VALUE : highest);
    }
}
