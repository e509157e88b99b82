package io.backspool.connect.internal;

import io.backspool.internal.record.RecordFingerprint;
import io.backspool.model.Note;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** What the state table needs of a partition in the store. All of it concerns the current generation. */
interface ArchivedPartition {
    /** The offset of the last record, or -1 if there has never been one. */
    long lastOffset();

    /** The oldest record, unless all have expired or damage took it. */
    Optional<RecordFingerprint> first() throws IOException;

    /** The last record, unless damage took it. */
    Optional<RecordFingerprint> last() throws IOException;

    /** The last record that was seen to agree with the source. */
    Optional<RecordFingerprint> mark();

    /** The mark's offset, or -1. */
    default long markOffset() {
        return mark().map(RecordFingerprint::offset).orElse(-1L);
    }

    void mark(RecordFingerprint record) throws IOException;

    /** The record at an offset, if the store still knows it. */
    Optional<RecordFingerprint> stored(long offset) throws IOException;

    /** Whether any record went through transforms. */
    boolean transformed();

    void noteTransformed() throws IOException;

    void append(IncomingRecord record) throws IOException;

    /** Records caveats durably and in one step, unless they are there already. */
    void note(List<Note> notes) throws IOException;

    Collection<Note> notes();

    /** Whether one noted gap includes all of these offsets. */
    boolean hasGap(OffsetRange offsets);

    /** Whether it is certain that no record was ever stored at this offset, and no gap is noted there. */
    boolean neverHad(long offset) throws IOException;

    /** Finds each run of offsets in a range that has no record. */
    void forEachHole(OffsetRange range, Consumer<OffsetRange> action) throws IOException;

    /** Makes the records and the mark durable. */
    void sync() throws IOException;

    /** One of the positions that were saved, and not always the latest. */
    Optional<SourcePosition> savedPosition() throws IOException;

    /** Saves a position, but not durably. */
    void save(SourcePosition position) throws IOException;

    int generation();

    /** Starts the next generation, which is empty and has no mark. */
    void startGeneration() throws IOException;
}
