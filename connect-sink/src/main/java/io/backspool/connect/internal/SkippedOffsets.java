package io.backspool.connect.internal;

import io.backspool.internal.ingest.ArchivedPartition;
import io.backspool.internal.ingest.ArchivedPartition.Fingerprint;
import io.backspool.internal.ingest.OffsetRange;
import io.backspool.internal.ingest.SourcePosition;
import io.backspool.model.Note;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;

/**
 * Accounts for the offsets that one partition's consumer skips, until a check shows whether the source had lost them.
 *
 * <p>A <em>jump</em> is a run of offsets that was skipped between two polls. A hole within one poll is none: the source
 * still had the record before it. A listed range may include archived records, and then only its holes count. That is
 * how one range stands for all the jumps that a kill has made the task forget, or that are too many to list.
 */
final class SkippedOffsets {

    /** The runtime does not say whether a commit has succeeded, but it is unlikely that this many fail in a row. */
    private static final int COMMITS_TO_REPLACE_STALE_OFFSET = 3;

    private final ArchivedPartition archive;
    private final List<OffsetRange> listed = new ArrayList<>();
    private long firstWide = Long.MAX_VALUE;
    private long next;
    private long stretchStart;
    private int staleCommitsLeft;

    /** Restores the saved position, and takes every hole in what was archived after it for a jump. */
    SkippedOffsets(ArchivedPartition archive) throws IOException {
        this.archive = archive;
        long last = archive.lastOffset();
        long mark = archive.mark().map(Fingerprint::offset).orElse(last);
        Optional<SourcePosition> usable = archive.savedPosition().filter(position -> position.lastOffset() <= last);
        SourcePosition saved =
                usable.orElseGet(() -> new SourcePosition(mark, mark + 1, 0, archive.generation() > 0, List.of()));
        stretchStart = saved.stretchStart();
        staleCommitsLeft = saved.groupIsStale() ? COMMITS_TO_REPLACE_STALE_OFFSET : 0;
        saved.jumps().stream().filter(jump -> jump.last() > mark).forEach(this::add);
        next = saved.lastOffset() == last ? saved.next() : last + 1;
        long forgottenFrom = Math.max(saved.next(), mark + 1);
        if (forgottenFrom < last) {
            add(new OffsetRange(forgottenFrom, last - 1));
        }
    }

    /** The offset after all that the consumer is known to have passed. */
    long next() {
        return next;
    }

    void moveTo(long offset) {
        next = offset;
    }

    /** The offset since which this store has received all that the consumer did. */
    long stretchStart() {
        return stretchStart;
    }

    /** Leaves all below an offset to whoever had the partition before. The partition must have nothing to sync. */
    void startStretch(long offset) throws IOException {
        clear();
        next = offset;
        stretchStart = offset;
        save();
    }

    void startGeneration(long firstOffset) throws IOException {
        staleCommitsLeft = COMMITS_TO_REPLACE_STALE_OFFSET;
        startStretch(firstOffset);
    }

    void add(OffsetRange jump) {
        if (jump.last() > jump.first()) {
            firstWide = Math.min(firstWide, jump.first());
        }
        if (listed.size() < SourcePosition.MAX_JUMPS) {
            listed.add(jump);
        } else {
            OffsetRange newest = listed.get(SourcePosition.MAX_JUMPS - 1);
            listed.set(
                    SourcePosition.MAX_JUMPS - 1,
                    new OffsetRange(Math.min(newest.first(), jump.first()), Math.max(newest.last(), jump.last())));
        }
    }

    boolean isEmpty() {
        return listed.isEmpty();
    }

    /** Where the first jump starts, or else {@link #next}. */
    long first() {
        return listed.stream().mapToLong(OffsetRange::first).reduce(next, Math::min);
    }

    /**
     * Stops short of a jump that no check has resolved, so that the partition's next owner meets it too. A single offset
     * can wait for the regular check if it is most likely a transaction's marker, and the partition stays in this
     * store.
     */
    long committable(TrackerRules rules) {
        return rules.fromGroup() || rules.transformed() ? first() : Math.min(firstWide, next);
    }

    /** Whether a consumer that starts at this offset leaves no hole after what this store has. */
    boolean continuesAt(long offset) {
        long last = archive.lastOffset();
        return offset <= (last < 0 || stretchStart > last ? last + 1 : next);
    }

    /**
     * Notes what the source has lost between the start of a stretch and its own first offset.
     *
     * @param guessed whether the stretch starts at its first record, for want of the group's offset
     */
    void locate(long sourceStart, boolean guessed) throws IOException {
        if (guessed && sourceStart >= next) {
            archive.note(List.of(new OffsetRange(0, next - 1).as(Note.Kind.UNVERIFIED_JOIN)));
        }
        if (sourceStart > next) {
            archive.note(List.of(new OffsetRange(next, sourceStart - 1).asUnexplained()));
            next = sourceStart;
        }
    }

    /** Notes the jumps that lie below the source's first offset. The others are compaction, transactions or filters. */
    void noteLost(long sourceStart) throws IOException {
        List<Note> notes = new ArrayList<>();
        for (OffsetRange jump : listed) {
            if (jump.first() < sourceStart) {
                archive.forEachHole(new OffsetRange(jump.first(), Math.min(jump.last(), sourceStart - 1)), hole -> {
                    if (!archive.hasGap(hole)) {
                        notes.add(hole.asUnexplained());
                    }
                    ArchivedPartition.limit(notes);
                });
            }
        }
        archive.note(notes);
        clear();
    }

    /**
     * Notes all jumps as one join, because their topic is gone before a check could tell. Most are markers and aborted
     * records, since a loss would have shown at the check that follows the next commit.
     */
    void noteUnchecked() throws IOException {
        LongSummaryStatistics offsets = new LongSummaryStatistics();
        for (OffsetRange jump : listed) {
            archive.forEachHole(jump, hole -> {
                if (!archive.hasGap(hole)) {
                    offsets.accept(hole.first());
                    offsets.accept(hole.last());
                }
            });
        }
        if (offsets.getCount() > 0) {
            archive.note(List.of(new OffsetRange(offsets.getMin(), offsets.getMax()).as(Note.Kind.UNVERIFIED_JOIN)));
        }
        clear();
    }

    /** Forgets the jumps, because the source still has a record from before them. */
    void clear() {
        listed.clear();
        firstWide = Long.MAX_VALUE;
    }

    /** Whether the consumer group may still have an offset of the generation before. */
    boolean groupIsStale() {
        return staleCommitsLeft > 0;
    }

    /** Counts a commit, and tells whether it is one of those that replace a stale offset. */
    boolean committing() {
        boolean replaces = groupIsStale();
        staleCommitsLeft = Math.max(0, staleCommitsLeft - 1);
        return replaces;
    }

    /** Saves the position. The partition must have nothing to sync. */
    void save() throws IOException {
        archive.save(new SourcePosition(archive.lastOffset(), next, stretchStart, groupIsStale(), List.copyOf(listed)));
    }
}
