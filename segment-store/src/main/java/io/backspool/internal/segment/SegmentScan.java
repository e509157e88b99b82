package io.backspool.internal.segment;

import io.backspool.internal.record.BatchHeader;
import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.record.RangeStats;
import io.backspool.model.Damage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads the batches of a segment that may hold records within a cursor's {@link ReadBounds}. It follows the index for
 * as long as the log agrees with it, and otherwise reads every batch from the last one that it was sure of.
 */
public final class SegmentScan implements AutoCloseable {
    private static final long NONE = -1;

    private final ReadContext context;
    private final SegmentSource source;
    private final ReadBounds bounds;
    private final ByteBuffer buffer;
    private final Input log = new Input();
    private final BatchReader batches;
    private final IndexedByteRanges ranges = new IndexedByteRanges();

    private Segment segment = Segment.empty(0, 0);
    private long fromOffset;
    private @Nullable MinTimestampTable minTimestamps;
    private @Nullable ZoneFloors zoneFloors;

    /** The end of the last batch that was returned, and the base offset of the one that starts there. */
    private long surePosition;

    private long sureBase;

    /** The start of the last batch that was returned, and its base offset. */
    private long validPosition;

    private long validBase;

    /** A position that the index gave and that did not check out. It is either damaged or the index's mistake. */
    private long suspectPosition;

    /** A scan that has no batches until it is opened. */
    public SegmentScan(ReadContext context, SegmentSource source, ReadBounds bounds) {
        this.context = context;
        this.source = source;
        this.bounds = bounds;
        // Past the first few, scans get an empty buffer, and so hold one batch each.
        buffer = Objects.requireNonNullElseGet(context.buffers.take(), () -> ByteBuffer.allocate(0));
        batches = new BatchReader(buffer);
        open(segment, 0);
    }

    /** Switches to a segment, of which nothing below an offset is wanted. */
    public void open(Segment segment, long fromOffset) {
        log.reset();
        this.segment = segment;
        this.fromOffset = fromOffset;
        minTimestamps = null;
        zoneFloors = null;
        suspectPosition = NONE;
        batches.open(log, segment.logBytes());
        KnownPositions.Batch start = context.knownBatch(source, segment, fromOffset);
        goOnFrom(start.position(), start.baseOffset());
        validPosition = start.position();
        validBase = start.baseOffset();
        RangeStats span = segment.span();
        boolean wantsAll = fromOffset <= start.baseOffset()
                && bounds.includes(span.minTimestamp())
                && bounds.includes(span.maxTimestamp());
        boolean byKey = !bounds.keys().isEmpty() && IndexBuilder.mayIndexKeys(segment);
        if (byKey || (!wantsAll && !segment.indexes().isNone())) {
            ranges.reset(byKey);
        }
    }

    /** Stops using the index. */
    private void goOnFrom(long position, long baseOffset) {
        surePosition = position;
        sureBase = baseOffset;
        batches.seek(position, position, baseOffset);
        ranges.only(position, segment.logBytes());
    }

    /** Moves to the next batch, if there is one. After a bad one, call {@link #skipDamage}. */
    public boolean next() throws IOException, CorruptBatchException {
        if (sureBase >= bounds.toOffset()) {
            return false;
        }
        while (!batches.next()) {
            if (ranges.needsPage()) {
                loadPage();
            }
            if (!ranges.next()) {
                return false;
            }
            if (ranges.start() <= surePosition) {
                batches.extend(ranges.end());
            } else if (jump(ranges.start(), ranges.end())) {
                break;
            }
        }
        if (suspectPosition != NONE && (batches.nextPosition() > suspectPosition || isWantedBelowTheFloor())) {
            blameIndexIfWrong();
        }
        if (batches.nextBase() - 1 > segment.lastOffset()) {
            throw new CorruptBatchException("the batch ends past the segment's last offset");
        }
        validPosition = batches.position();
        validBase = batches.baseOffset();
        surePosition = batches.nextPosition();
        sureBase = batches.nextBase();
        return true;
    }

    private void loadPage() throws IOException {
        try {
            context.lookUp(source, segment, reader -> ranges.load(reader, segment, bounds, fromOffset, surePosition));
        } catch (CorruptIndexException e) {
            warnOfIndex(String.valueOf(e.getMessage()));
            goOnFrom(surePosition, sureBase);
        }
    }

    /** Reads the batch at a position that comes from the index, and so may be wrong. */
    private boolean jump(long start, long end) throws IOException {
        batches.seek(start, end, BatchReader.UNKNOWN);
        boolean valid;
        try {
            valid = batches.next() && batches.agreesWithNext(segment.lastOffset()) && !skipsWantedOffsets();
        } catch (CorruptBatchException e) {
            valid = false;
        }
        if (!valid) {
            suspectPosition = start;
            goOnFrom(surePosition, sureBase);
        }
        return valid;
    }

    private boolean skipsWantedOffsets() {
        return batches.position() == ranges.floor() && batches.baseOffset() > fromOffset;
    }

    private boolean isWantedBelowTheFloor() {
        return batches.position() < ranges.floor() && batches.nextBase() > fromOffset;
    }

    private void blameIndexIfWrong() {
        if (batches.position() < suspectPosition || skipsWantedOffsets()) {
            warnOfIndex("The index provider '" + segment.indexes().format() + "' gave a wrong position ("
                    + suspectPosition + ") in " + source.location().log(segment));
        }
        suspectPosition = NONE;
    }

    private void warnOfIndex(String problem) {
        context.warnOnce(
                "index of " + source.location().path(),
                problem + ". The log is scanned instead, which is slower and just as exact.");
    }

    /** Releases the current batch, which {@link #next} then reads again. */
    public void rewind() {
        surePosition = batches.position();
        sureBase = batches.baseOffset();
        batches.rewind();
    }

    /** A lower bound on the wanted timestamps from the current batch to the end of the segment. */
    public long floor() throws IOException {
        if (minTimestamps == null) {
            minTimestamps = MinTimestampTable.of(context, source, segment, bounds);
        }
        return minTimestamps.from(batches.position());
    }

    /** A time before which the current batch has no record, if each is known to have a timestamp, or else -1. */
    public long batchFloor() throws IOException {
        if (zoneFloors == null || !zoneFloors.reaches(batches.position())) {
            zoneFloors = ZoneFloors.of(context, source, segment, batches.position());
        }
        return zoneFloors.of(batches.position(), batches.nextPosition());
    }

    /** Whether the manifest or the index shows that all of the current batch lies within the time bounds. */
    public boolean isWithinTime() {
        return withinTimeUntil(batches.position()) >= batches.nextPosition();
    }

    private long withinTimeUntil(long position) {
        RangeStats span = segment.span();
        if (bounds.isTimed() && !span.allTimed()) {
            // Time bounds ignore the records that have no timestamp.
            return position;
        }
        return bounds.includes(span.minTimestamp()) && bounds.includes(span.maxTimestamp())
                ? segment.logBytes()
                : ranges.insideUntil(position);
    }

    /**
     * Reads the batches after the current one straight into a buffer, and checks them there, for as long as they fit
     * and are known to lie wholly within the bounds. It is only a shortcut: it stops before any trouble, which
     * {@link #next} then meets. There is no current batch afterwards.
     *
     * @return the offset after all that has been passed
     */
    public long copyFollowing(ByteBuffer target) throws IOException {
        long end = Math.min(withinTimeUntil(surePosition), ranges.end());
        int bytes = (int) Math.min(target.remaining(), end - surePosition);
        if (bytes < BatchHeader.BYTES || suspectPosition != NONE || sureBase >= bounds.toOffset()) {
            return sureBase;
        }
        ByteBuffer landing = target.slice(target.position(), bytes);
        long start = surePosition;
        long endOffset = Math.min(bounds.toOffset(), segment.lastOffset() + 1);
        try {
            context.read(source, segment, landing, start);
            BatchReader copied = BatchReader.inPlace(landing.flip(), start, sureBase);
            while (copied.next() && copied.nextBase() <= endOffset) {
                surePosition = copied.nextPosition();
                sureBase = copied.nextBase();
            }
        } catch (CorruptBatchException | StaleSegmentException | NoSuchFileException e) {
            // Most often the buffer just ends within a batch.
        }
        target.position(target.position() + (int) (surePosition - start));
        batches.seek(surePosition, ranges.end(), sureBase);
        return sureBase;
    }

    /** Lets a later short read start at the last valid batch, or after it. */
    public void rememberPosition() {
        context.rememberBatch(source, segment, validBase, validPosition);
        if (surePosition < segment.logBytes()) {
            context.rememberBatch(source, segment, sureBase, surePosition);
        }
    }

    /** The current batch. */
    public BatchReader batch() {
        return batches;
    }

    /** Moves past the current batch, which is bad, and past any more damage that follows it. */
    public Damage skipDamage(CorruptBatchException cause) throws IOException {
        long position = batches.position();
        long first = batches.expectedBase() == BatchReader.UNKNOWN ? batches.baseOffset() : batches.expectedBase();
        if (batches.skipDamage(segment.lastOffset())) {
            goOnFrom(batches.nextPosition(), batches.nextBase());
        } else {
            goOnFrom(segment.logBytes(), segment.lastOffset() + 1);
        }
        if (suspectPosition < surePosition) {
            suspectPosition = NONE;
        }
        String reason = log.missing ? "the file is missing" : cause.reason();
        return new DamagedRange(source.location().log(segment), position, reason, first, sureBase - 1);
    }

    @Override
    public void close() {
        if (log.ahead != null) {
            log.ahead.forget();
            context.readAheads.giveBack(log.ahead);
            log.ahead = null;
        }
        if (buffer.isDirect()) {
            context.buffers.giveBack(buffer);
        }
    }

    /** The current segment's bytes. Those that are read ahead count as read once the scan reaches them. */
    private final class Input implements BatchReader.Source {
        private boolean missing;
        private long countedEnd;
        private @Nullable ReadAhead ahead;

        /** Call it before the segment changes, since another thread may be reading that. */
        void reset() {
            if (ahead != null) {
                ahead.forget();
            }
            missing = false;
            countedEnd = 0;
        }

        @Override
        public void fill(ByteBuffer target, long position) throws IOException {
            int before = target.position();
            try {
                context.read(source, segment, target, position);
            } catch (NoSuchFileException e) {
                missing = true;
            }
            countedEnd = position + target.position() - before;
        }

        @Override
        public @Nullable ByteBuffer room(ByteBuffer header, int at) throws IOException {
            return context.room(header, at);
        }

        @Override
        public @Nullable ReadAhead ahead(long position, int bytes, long end) {
            if (ahead == null
                    && !context.isShortRead()
                    && !source.readsAhead()
                    && end - position > 2L * ReadAhead.BYTES) {
                ahead = context.readAheads.take();
            }
            if (ahead == null
                    || Thread.currentThread().isInterrupted()
                    || !ahead.load((target, at) -> source.readLog(segment, target, at), position, bytes, end)) {
                return null;
            }
            long windowEnd = ahead.windowStart() + ahead.window().limit();
            context.count(Math.max(0, windowEnd - Math.max(position, countedEnd)));
            countedEnd = windowEnd;
            return ahead;
        }
    }
}
