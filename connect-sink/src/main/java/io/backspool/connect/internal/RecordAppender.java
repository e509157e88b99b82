package io.backspool.connect.internal;

import io.backspool.internal.ingest.ArchivedPartition;
import io.backspool.internal.ingest.IncomingRecord;
import io.backspool.internal.ingest.OffsetRange;
import io.backspool.model.Note;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Appends the records that the {@link SinkOffsetTracker} finds new, and accounts for the offsets between them. A
 * null record is one that cannot be stored: its note is durable before the next record is written.
 */
final class RecordAppender {
    private final ArchivedPartition archive;
    private final SkippedOffsets jumps;
    private final boolean transformed;

    /** Whether a record has arrived in this poll already. */
    private boolean midPoll;

    /** The rejected offsets of this poll from the current one on, and whether they have been noted. */
    private List<Long> rejected = List.of();

    private boolean rejectsNoted;

    /** Whether a crash could leave the store with records and no mark, which is taken for an import. */
    private boolean markUnsynced;

    RecordAppender(ArchivedPartition archive, SkippedOffsets jumps, boolean transformed) {
        this.archive = archive;
        this.jumps = jumps;
        this.transformed = transformed;
    }

    boolean isMidPoll() {
        return midPoll;
    }

    void arrived() {
        midPoll = true;
    }

    void expectRejects(List<Long> offsets) {
        rejected = offsets;
    }

    void endPoll() {
        midPoll = false;
        rejectsNoted = false;
    }

    void synced() {
        markUnsynced = false;
    }

    /** Takes the first record of a stretch, and makes it the mark. */
    void takeFirst(long offset, @Nullable IncomingRecord record) throws IOException {
        take(offset, record);
        if (record != null) {
            archive.mark(record.fingerprint());
            markUnsynced = true;
        }
    }

    /** Takes a record that follows others, and lists the jump before it. */
    void takeNext(long offset, @Nullable IncomingRecord record) throws IOException {
        if (!midPoll && offset > jumps.next()) {
            if (markUnsynced) {
                archive.sync();
                markUnsynced = false;
            }
            jumps.add(new OffsetRange(jumps.next(), offset - 1));
        }
        take(offset, record);
    }

    private void take(long offset, @Nullable IncomingRecord record) throws IOException {
        if (record == null) {
            noteRejects();
            // A check delivers the rejects after the last record again.
            jumps.moveTo(Math.max(offset + 1, jumps.next()));
            return;
        }
        if (transformed && !archive.transformed()) {
            archive.noteTransformed();
        }
        archive.append(record);
        jumps.moveTo(offset + 1);
    }

    private void noteRejects() throws IOException {
        if (!rejectsNoted) {
            archive.note(rejected.stream()
                    .map(offset -> OffsetRange.of(offset).as(Note.Kind.GAP))
                    .toList());
            rejectsNoted = true;
        }
    }
}
