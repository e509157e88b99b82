package io.backspool.connect.internal;

import io.backspool.internal.ingest.ArchivedPartition;
import io.backspool.internal.ingest.ArchivedPartition.Fingerprint;
import io.backspool.internal.ingest.IncomingRecord;
import io.backspool.internal.ingest.OffsetRange;
import io.backspool.model.BackspoolException;
import io.backspool.model.Note;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a recreated or truncated partition from its log start offset, to find where it diverges from the archive. */
final class SourceComparison {
    /** What a record of the source shows. */
    enum Verdict {
        /** Nothing yet. */
        READ_ON,
        /** The store lacks it, but may have cleaned it away, and no record has differed so far. */
        UNSURE,
        /** The pass goes on at {@link #seekOffset}. */
        SEEK,
        DIVERGED,
        /** All up to the last archived record is the same after all. */
        UNCHANGED
    }

    private final ArchivedPartition archive;
    private final SkippedOffsets jumps;
    private final TrackerRules rules;
    private final boolean contradicted;
    private final boolean askedAgain;

    private long sourceStart = Long.MAX_VALUE;

    /** The offset after the last equal record, and whether rejected records have come since. */
    private long equalUntil;

    private boolean rejectsSince;

    /** Whether the source has records before the generation's first, and whether that one is awaited to confirm them. */
    private boolean sawPrefix;

    private boolean awaitsFirstRecord;
    private long seekOffset;

    /**
     * Starts a pass.
     *
     * @param contradicted whether a record has differed, and not merely come out of turn
     * @param askedAgain whether the source has failed to deliver the mark a second time
     */
    SourceComparison(
            ArchivedPartition archive,
            SkippedOffsets jumps,
            TrackerRules rules,
            boolean contradicted,
            boolean askedAgain) {
        this.askedAgain = askedAgain;
        this.archive = archive;
        this.jumps = jumps;
        this.rules = rules;
        this.contradicted = contradicted;
    }

    /** Takes a record of the source, which is null if it cannot be stored. */
    Verdict see(long offset, @Nullable IncomingRecord record) throws IOException {
        sourceStart = Math.min(sourceStart, offset);
        long last = archive.lastOffset();
        Optional<Fingerprint> stored = offset > last ? Optional.empty() : archive.stored(offset);
        boolean same = stored.isPresent() && record != null && rules.same(archive, stored.get(), record);
        if (awaitsFirstRecord) {
            awaitsFirstRecord = false;
            if (!same || offset > archive.markOffset()) {
                seekOffset = 0;
                return Verdict.SEEK;
            }
        }
        if (record == null && offset < last && archive.hasGap(OffsetRange.of(offset))) {
            rejectsSince = true;
            return Verdict.READ_ON;
        }
        if (!same) {
            return stored.isPresent() || offset >= archive.markOffset() ? Verdict.DIVERGED : lacking(offset);
        }
        equalUntil = offset + 1;
        rejectsSince = false;
        if (offset < last) {
            return Verdict.READ_ON;
        }
        jumps.noteLost(sourceStart);
        if (contradicted) {
            // The record that differed has since left the source, and the proof of a change went with it.
            archive.note(List.of(OffsetRange.of(offset).as(Note.Kind.UNVERIFIED_JOIN)));
        }
        return Verdict.UNCHANGED;
    }

    /** The store lacks a record below the mark. It may have expired here, or lie in an earlier generation. */
    private Verdict lacking(long offset) throws IOException {
        if (!contradicted && !askedAgain) {
            return Verdict.UNSURE;
        }
        // With no record to show, as when its bucket is away, the generation may have begun anywhere.
        long first = archive.first().map(Fingerprint::offset).orElse(Long.MAX_VALUE);
        if (offset < first && !sawPrefix) {
            sawPrefix = true;
            awaitsFirstRecord = first < archive.markOffset();
            seekOffset = first;
        }
        return awaitsFirstRecord ? Verdict.SEEK : Verdict.DIVERGED;
    }

    boolean awaitsFirstRecord() {
        return awaitsFirstRecord;
    }

    /** Goes on without the generation's first record. The pass starts again at offset 0. */
    void giveUpFirstRecord() {
        awaitsFirstRecord = false;
    }

    long seekOffset() {
        return seekOffset;
    }

    boolean hasCommonRecords() {
        return equalUntil > 0;
    }

    /** Closes the generation with its notes, and starts an empty one, because the topic has another ID. */
    void startGeneration(String topicId, long confirmedOffset) throws IOException {
        closeGeneration("The topic was recreated: its ID is now " + topicId, confirmedOffset);
        jumps.noteUnchecked();
        archive.startGeneration(topicId);
    }

    private void closeGeneration(String change, long trustedOffset) throws IOException {
        if (rules.failOnChange()) {
            throw new BackspoolException(change + ". Set " + SinkConfig.ON_SOURCE_CHANGE
                    + "=new-generation to archive it beside the old records.");
        }
        if (trustedOffset < archive.lastOffset()) {
            archive.note(List.of(new OffsetRange(trustedOffset + 1, archive.lastOffset()).as(Note.Kind.DOUBTFUL)));
        }
    }

    /**
     * Closes the generation with its notes, and starts the next.
     *
     * @param jumped whether the record where the source diverges was the first of its poll
     * @param confirmedOffset as {@link SourceIdentity#confirmedOffset}
     */
    void startGeneration(long offset, boolean jumped, long confirmedOffset) throws IOException {
        closeGeneration(
                "The topic was recreated or truncated: its record at offset " + offset
                        + " is not the one in the archive",
                Math.min(archive.markOffset(), confirmedOffset));
        // A source with no record in common says nothing of where the old one started.
        jumps.noteLost(hasCommonRecords() ? sourceStart : Long.MAX_VALUE);
        // The source's records from here on may be in an earlier generation, or in this one after a join.
        boolean mayRepeat = (sawPrefix && equalUntil == 0 && archive.generation() > 0)
                || archive.notes().stream()
                        .anyMatch(note -> note.kind() == Note.Kind.UNVERIFIED_JOIN
                                && note.firstOffset() <= offset
                                && offset <= note.lastOffset());
        archive.startGeneration();
        if (mayRepeat) {
            archive.note(List.of(OffsetRange.of(offset).as(Note.Kind.UNVERIFIED_JOIN)));
        }
        if (offset > equalUntil && (rejectsSince || jumped)) {
            OffsetRange skipped = new OffsetRange(equalUntil, offset - 1);
            archive.note(List.of(rejectsSince ? skipped.as(Note.Kind.GAP) : skipped.asUnexplained()));
        }
    }
}
