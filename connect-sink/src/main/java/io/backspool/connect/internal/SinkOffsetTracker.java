package io.backspool.connect.internal;

import io.backspool.internal.ingest.ArchivedPartition;
import io.backspool.internal.ingest.ArchivedPartition.Fingerprint;
import io.backspool.internal.ingest.IncomingRecord;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The state machine of one partition: decides which consumed records are appended, and which offset is committed.
 *
 * <p>Connect never says that a topic was recreated, truncated or trimmed. So the tracker asks again for a record that
 * the store has, the <em>mark</em>, and looks at what comes back. It does no I/O of its own. After it has asked for a
 * seek, the caller must withhold the records that were fetched before. After an exception it is of no further use.
 *
 * <p>Inside, a null record is one that cannot be stored.
 */
final class SinkOffsetTracker {
    private static final long NONE = -1;

    private final ArchivedPartition archive;
    private final LongConsumer seek;
    private final TrackerRules rules;
    private final SkippedOffsets jumps;
    private final RecordAppender appender;
    private final SourceIdentity identity;
    private final CheckTimeout timeout = new CheckTimeout();

    private SourceProbe probe;
    private SourceComparison comparison;
    private TrackerState state = TrackerState.FOLLOW;
    private boolean checkDue;

    /** The last offset whose arrival has set off a check or a look at the source's start. */
    private long checkedBefore = NONE;

    /** Whether FOLLOW knows where the consumer starts. */
    private boolean placed;

    /** Whether its first record stands in for the group's offset, which may have been lower. */
    private boolean guessedStart;

    /** Filtered offsets from here on are fetched again after a check, since the consumer has been moved back. */
    private long refetchFrom = Long.MAX_VALUE;

    /** The consumer's position as far as it is known, outside APPEND. */
    private long position;

    /** Whether the next record may have been fetched from a topic that is gone. */
    private boolean refetchFirst;

    /** Whether the last check had no answer. Another is of no use until the source shows a sign of life. */
    private boolean silent;

    /** Whether COMPARE has already gone back to the mark once. */
    private boolean askedAgain;

    /** Unless it is told where to start, it takes up the partition at the next record that arrives. */
    SinkOffsetTracker(ArchivedPartition archive, LongConsumer seek, TrackerRules rules, SourceIdentity identity)
            throws IOException {
        this.archive = archive;
        this.seek = seek;
        this.rules = rules;
        this.identity = identity;
        jumps = new SkippedOffsets(archive);
        appender = new RecordAppender(archive, jumps, rules.transformed());
        probe = new SourceProbe(archive, jumps, rules);
        comparison = new SourceComparison(archive, jumps, rules, false, false);
    }

    TrackerState state() {
        return state;
    }

    /** Takes up the partition where the store stands, wherever the consumer group does. */
    void resume() throws IOException {
        long last = archive.lastOffset();
        if (last == NONE && archive.generation() > 0) {
            if (!identity.beginsTopic()) {
                archive.noteUnknownStart();
            }
            startStretch(0);
        } else if (last == NONE) {
            jumps.startStretch(0);
            seek(TrackerState.APPEND, 0);
        } else {
            if (archive.mark().isEmpty() || jumps.stretchStart() > last + 1) {
                jumps.startStretch(last + 1);
            }
            archive.markFirstIfUnmarked();
            check();
        }
    }

    /** Takes up the partition at the consumer group's offset. The records before it are in this store or another. */
    void follow(long groupOffset) throws IOException {
        if (jumps.continuesAt(groupOffset) || jumps.groupIsStale()) {
            refetchFrom = groupOffset;
            resume();
        } else {
            startStretch(groupOffset);
        }
    }

    /** Starts at this offset, if it has been told of no other. */
    void followIfUnplaced(long offset) throws IOException {
        if (state == TrackerState.FOLLOW && !placed) {
            startStretch(offset);
            guessedStart = offset > 0;
            seek(guessedStart ? TrackerState.LOCATE : TrackerState.FOLLOW, 0);
        }
    }

    private void startStretch(long offset) throws IOException {
        jumps.startStretch(offset);
        placed = true;
        checkedBefore = NONE;
        seek(TrackerState.FOLLOW, offset);
    }

    /** Says that the check interval has passed. A quiet partition puts its check off until a record arrives. */
    void checkSource() {
        if (state != TrackerState.APPEND || archive.lastOffset() == NONE) {
            return;
        }
        if (!silent && (archive.markOffset() < archive.lastOffset() || !jumps.isEmpty())) {
            check();
        } else {
            checkDue = true;
        }
    }

    /** Checks the source now, if a jump keeps offsets from being committed. */
    void checkJumps() {
        if (state == TrackerState.APPEND && !silent && jumps.committable(rules) < jumps.next()) {
            check();
        }
    }

    /** Checks the source now, unless it is being checked or has no record to show. */
    void checkNow() {
        if (state == TrackerState.APPEND && !silent && archive.lastOffset() != NONE) {
            check();
        }
    }

    /** Has an empty generation fetch its first record twice. A seek keeps what the consumer has at that very offset. */
    void refetchFirst() {
        refetchFirst = true;
    }

    /** Starts a generation for a topic that has another ID, and reads that from its start. */
    void recreated(String topicId) throws IOException {
        comparison.startGeneration(topicId, identity.confirmedOffset());
        readFromStart();
    }

    /** Reads the topic into a generation that has just begun, whatever offset the group has from an earlier one. */
    void readFromStart() throws IOException {
        jumps.startGeneration(0);
        startStretch(0);
        refetchFrom = Long.MAX_VALUE;
        guessedStart = false;
        silent = false;
        refetchFirst = true;
    }

    void accept(IncomingRecord record) throws IOException {
        arrive(record.offset(), record);
    }

    /**
     * Takes a record that cannot be stored.
     *
     * @param offsets its offset, and then those of all later such records in this poll, which are noted in one step
     */
    void reject(List<Long> offsets) throws IOException {
        appender.expectRejects(offsets);
        arrive(offsets.get(0), null);
    }

    /** Says that the records of one poll are through. */
    void endPoll() {
        appender.endPoll();
    }

    private void arrive(long offset, @Nullable IncomingRecord record) throws IOException {
        if (refetchFirst && (state == TrackerState.APPEND || placed)) {
            seek(state, state == TrackerState.LOCATE ? 0 : jumps.next());
        } else if (state == TrackerState.APPEND) {
            append(offset, record);
        } else {
            updatePosition(offset + 1);
            switch (state) {
                case FOLLOW -> takeOver(offset, record);
                case LOCATE -> locate(offset, record);
                case ANCHOR -> anchor(offset, record);
                case PROBE -> probe(offset, record);
                default -> compare(offset, record);
            }
        }
        refetchFirst = false;
        appender.arrived();
    }

    /** Says that the runtime has passed on all records below this offset that it did not filter out. */
    void delivered(long next) throws IOException {
        if (state == TrackerState.APPEND) {
            silent &= next == position;
            jumps.moveTo(Math.max(next, jumps.next()));
            refetchFrom = next >= jumps.next() ? Long.MAX_VALUE : refetchFrom;
        } else if (next != position) {
            updatePosition(next);
            passFiltered(next - 1);
        }
    }

    private void passFiltered(long offset) throws IOException {
        if (state == TrackerState.FOLLOW && placed && offset >= jumps.next()) {
            if (offset > jumps.next() && checkedBefore == NONE) {
                checkedBefore = offset;
                seek(TrackerState.LOCATE, 0);
            } else {
                jumps.moveTo(offset + 1);
            }
        } else if (state == TrackerState.LOCATE) {
            locate(offset, null);
        } else if (state == TrackerState.ANCHOR && offset >= archive.markOffset()) {
            probeAround(archive.markOffset());
        } else if (state == TrackerState.PROBE) {
            probeOn(probe.pass(offset));
            skipFiltered();
        }
    }

    private void updatePosition(long next) {
        position = next;
        timeout.restart();
    }

    /**
     * Says that a tick has passed. A source that has no records left never answers a check, and the group's offset
     * would stay at the one that was sought. So the check is put off until a record arrives.
     */
    void tick() {
        if (state.isChecking() && timeout.expires()) {
            checkedBefore = NONE;
            silent = state != TrackerState.LOCATE;
            checkDue = silent;
            seek(silent ? TrackerState.APPEND : TrackerState.FOLLOW, jumps.first());
        } else if (state == TrackerState.COMPARE && comparison.awaitsFirstRecord() && timeout.expiresAtFirstLimit()) {
            // The source may end just where the generation starts, and its records must not wait for another.
            comparison.giveUpFirstRecord();
            seek(TrackerState.COMPARE, 0);
        }
    }

    /** Saves the position, and returns the offset that may be committed, if any. The partition must be synced. */
    OptionalLong synced() throws IOException {
        appender.synced();
        jumps.save();
        boolean known = state == TrackerState.APPEND ? jumps.next() > 0 : state == TrackerState.FOLLOW && placed;
        return known ? OptionalLong.of(jumps.committable(rules)) : OptionalLong.empty();
    }

    /** Says that the offset from {@link #synced} goes to the runtime, and tells whether it replaces a stale one. */
    boolean committing() {
        return jumps.committing();
    }

    private void takeOver(long offset, @Nullable IncomingRecord record) throws IOException {
        if (offset <= archive.lastOffset() || (placed && offset < jumps.next())) {
            // Either the group lags behind this store or the topic has changed, and the mark tells which.
            resume();
        } else if (placed && offset > jumps.next() && !appender.isMidPoll() && offset != checkedBefore) {
            checkedBefore = offset;
            seek(TrackerState.LOCATE, 0);
        } else {
            if (!placed) {
                jumps.startStretch(offset);
                placed = true;
            }
            takeFirst(offset, record);
        }
    }

    private void locate(long sourceStart, @Nullable IncomingRecord record) throws IOException {
        Optional<Fingerprint> own = archive.stored(sourceStart);
        if (record != null && own.isPresent() && !rules.same(archive, own.get(), record)) {
            startComparing(true);
            return;
        }
        jumps.locate(sourceStart, guessedStart);
        guessedStart = false;
        seek(TrackerState.FOLLOW, jumps.next());
    }

    private void append(long offset, @Nullable IncomingRecord record) throws IOException {
        long last = archive.lastOffset();
        if (last == NONE) {
            takeFirst(offset, record);
        } else if (offset <= last || (record != null && offset < jumps.next() && refetchFrom > last + 1)) {
            // A truncation may have cut the filtered records that follow the last, so none of them may be skipped.
            refetchFrom = Math.min(refetchFrom, last + 1);
            check();
        } else if (checkDue && offset > checkedBefore) {
            // Once for each offset, or an interval shorter than a check would let nothing through.
            checkedBefore = offset;
            check();
        } else {
            checkDue = false;
            appender.takeNext(offset, record);
        }
    }

    private void takeFirst(long offset, @Nullable IncomingRecord record) throws IOException {
        appender.takeFirst(offset, record);
        if (record != null) {
            endCheck();
        }
    }

    private void check() {
        probe = new SourceProbe(archive, jumps, rules);
        silent = false;
        identity.checkStarted();
        if (archive.mark().isPresent()) {
            seek(TrackerState.ANCHOR, archive.markOffset());
        } else {
            probeAround(archive.lastOffset());
        }
    }

    private void anchor(long offset, @Nullable IncomingRecord record) throws IOException {
        Fingerprint mark = archive.mark().orElseThrow();
        if (offset > mark.offset() || (offset == mark.offset() && record == null)) {
            probeAround(mark.offset());
        } else if (record == null || !rules.same(archive, mark, record)) {
            startComparing(offset == mark.offset());
        } else {
            probe.markAgreed();
            if (offset == archive.lastOffset()) {
                archive.mark(mark);
                passCheck();
                skipFiltered();
            } else {
                checkLast();
            }
        }
    }

    /** The second half of a check, which finds a truncation above the mark. */
    private void checkLast() throws IOException {
        if (archive.markLast()) {
            seek(TrackerState.ANCHOR, archive.lastOffset());
        } else {
            probeAround(archive.lastOffset());
        }
    }

    private void probeAround(long offset) {
        seek(TrackerState.PROBE, probe.aimAt(offset));
    }

    private void probe(long offset, @Nullable IncomingRecord record) throws IOException {
        probeOn(probe.see(offset, record));
        if (state == TrackerState.APPEND && offset > archive.lastOffset()) {
            appender.takeNext(offset, record);
        } else {
            skipFiltered();
        }
        if (state == TrackerState.APPEND && record != null && jumps.isEmpty()) {
            archive.mark(archive.last().orElseGet(record::fingerprint));
        }
    }

    private void probeOn(SourceProbe.Step step) throws IOException {
        switch (step) {
            case READ_ON -> {}
            case SEEK_WINDOW -> seek(TrackerState.PROBE, probe.windowStart());
            case CHECK_LAST -> checkLast();
            case COMPARE -> startComparing(true);
            case DONE -> {
                archive.markLast();
                passCheck();
            }
        }
    }

    /** Once a check is over, skips filtered records that have come before, but for a window that shows a truncation. */
    private void skipFiltered() {
        long next = Math.min(jumps.next() - rules.window(), refetchFrom);
        if (state == TrackerState.APPEND && next - position > rules.window()) {
            seek(TrackerState.APPEND, next);
        }
    }

    private void startComparing(boolean contradicted) {
        comparison = new SourceComparison(archive, jumps, rules, contradicted, askedAgain);
        identity.comparisonStarted();
        seek(TrackerState.COMPARE, 0);
    }

    private void compare(long offset, @Nullable IncomingRecord record) throws IOException {
        SourceComparison.Verdict verdict = comparison.see(offset, record);
        if (verdict == SourceComparison.Verdict.UNCHANGED) {
            archive.mark(archive.stored(offset).orElseThrow());
            passCheck();
        } else if (verdict == SourceComparison.Verdict.UNSURE) {
            // Only a source that fails to deliver the mark a second time has lost it.
            askedAgain = true;
            check();
        } else if (verdict == SourceComparison.Verdict.SEEK) {
            seek(TrackerState.COMPARE, comparison.seekOffset());
        } else if (verdict == SourceComparison.Verdict.DIVERGED) {
            comparison.startGeneration(offset, !appender.isMidPoll(), identity.confirmedOffset());
            jumps.startGeneration(offset);
            identity.generationStarted(comparison.hasCommonRecords());
            checkedBefore = NONE;
            placed = true;
            state = TrackerState.FOLLOW;
            takeFirst(offset, record);
            archive.sync();
        }
    }

    private void passCheck() {
        identity.checkPassed(state == TrackerState.COMPARE || probe.hasAgreed());
        endCheck();
    }

    private void endCheck() {
        state = TrackerState.APPEND;
        checkDue = false;
        askedAgain = false;
        timeout.resetLimit();
    }

    private void seek(TrackerState next, long offset) {
        state = next;
        updatePosition(offset);
        seek.accept(offset);
    }
}
