package io.backspool.connect.internal;

import io.backspool.internal.ingest.ArchivedPartition;
import io.backspool.internal.ingest.ArchivedPartition.Fingerprint;
import io.backspool.internal.ingest.IncomingRecord;
import io.backspool.internal.ingest.OffsetRange;
import io.backspool.model.Note;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Checks a partition against the archive when retention or compaction has removed the mark. The source's first record
 * tells gaps from holes and finds a recreated topic. The records in a window around the mark find a truncation.
 */
final class SourceProbe {
    /** What the tracker does next. */
    enum Step {
        READ_ON,
        SEEK_WINDOW,
        CHECK_LAST,
        COMPARE,
        DONE
    }

    private final ArchivedPartition archive;
    private final SkippedOffsets jumps;
    private final TrackerRules rules;

    private long target;
    private boolean inWindow;
    private boolean startKnown;
    private long sourceStart;

    /** Whether any record has agreed, and whether one has that was archived before the mark. */
    private boolean agreed;

    private boolean confirmed;
    private boolean uncompared;

    /** Whether the source has filtered records below the mark, which shows that retention has not taken the mark. */
    private boolean filtered;

    /** The first offset where the source has a record that the archive should know, and does not. */
    private long firstMismatch = Long.MAX_VALUE;

    SourceProbe(ArchivedPartition archive, SkippedOffsets jumps, TrackerRules rules) {
        this.archive = archive;
        this.jumps = jumps;
        this.rules = rules;
    }

    /** The source still has the mark, so it has lost nothing that came after. */
    void markAgreed() {
        agreed = true;
        confirmed = true;
        startKnown = true;
        jumps.clear();
    }

    boolean hasAgreed() {
        return agreed;
    }

    /** Turns to an offset whose record is gone, and returns where to seek. */
    long aimAt(long offset) {
        target = offset;
        inWindow = startKnown;
        return inWindow ? windowStart() : 0;
    }

    long windowStart() {
        return Math.max(0, target - rules.window());
    }

    /** Takes a record of the source, which is null if it cannot be stored. */
    Step see(long offset, @Nullable IncomingRecord record) throws IOException {
        recordLogStart(offset);
        if (offset > archive.lastOffset() || (record == null && archive.hasGap(OffsetRange.of(offset)))) {
            return after(offset, false);
        }
        Optional<Fingerprint> stored = archive.stored(offset);
        if (stored.isEmpty() || record == null) {
            uncompared |= isOwn(offset);
            if (stored.isPresent()
                    || archive.hasGap(OffsetRange.of(offset))
                    || archive.answersFor(offset, jumps.stretchStart())) {
                firstMismatch = Math.min(firstMismatch, offset);
            }
            return after(offset, false);
        }
        if (!rules.same(archive, stored.get(), record)) {
            return Step.COMPARE;
        }
        agreed = true;
        if (offset <= target) {
            // A record that was archived before the mark confirms all that came earlier.
            confirmed = true;
            firstMismatch = Long.MAX_VALUE;
        }
        return after(offset, true);
    }

    /** Takes an offset whose record was filtered out. */
    Step pass(long offset) throws IOException {
        recordLogStart(offset);
        filtered |= offset <= target && isOwn(offset);
        return after(offset, false);
    }

    /** Records below the stretch may be another store's. */
    private boolean isOwn(long offset) {
        return !rules.fromGroup() || offset >= jumps.stretchStart();
    }

    private void recordLogStart(long offset) throws IOException {
        if (startKnown) {
            return;
        }
        startKnown = true;
        sourceStart = offset;
        jumps.noteLost(sourceStart);
        if (sourceStart > jumps.next()) {
            Note lost = new OffsetRange(jumps.next(), sourceStart - 1).asUnexplained();
            archive.note(lost.kind() == Note.Kind.GAP ? List.of(join(sourceStart), lost) : List.of(lost));
            jumps.moveTo(sourceStart);
        }
    }

    private Step after(long offset, boolean compared) throws IOException {
        if (!inWindow && offset < windowStart() && (compared || offset - sourceStart >= rules.window())) {
            inWindow = true;
            return Step.SEEK_WINDOW;
        }
        boolean done = offset >= archive.lastOffset();
        if (!done && (offset <= target || (!compared && offset - target <= rules.window()))) {
            return Step.READ_ON;
        }
        archive.note(unverifiedJoins(offset, done));
        return done ? Step.DONE : Step.CHECK_LAST;
    }

    private List<Note> unverifiedJoins(long offset, boolean done) throws IOException {
        List<Note> notes = new ArrayList<>();
        boolean mismatch = firstMismatch != Long.MAX_VALUE;
        if (mismatch || (filtered && !confirmed) || (done && uncompared && !agreed)) {
            // The source may have other records from there on, of which the probe has read only a few.
            long first = confirmed ? firstMismatch : sourceStart;
            notes.add(new OffsetRange(first, archive.lastOffset()).as(Note.Kind.UNVERIFIED_JOIN));
        }
        if (done && archive.last().isEmpty()) {
            notes.add(join(offset));
        }
        return notes;
    }

    private static Note join(long offset) {
        return OffsetRange.of(offset).as(Note.Kind.UNVERIFIED_JOIN);
    }
}
