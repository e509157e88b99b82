package io.backspool.connect.internal;

import io.backspool.internal.batch.Fingerprint;
import io.backspool.model.Note;
import java.io.IOException;
import java.util.Optional;

/** What the state table needs of a partition in the store. All of it concerns the current generation. */
interface Ledger {
    /** The offset of the last record, or -1 if there has never been one. */
    long lastOffset();

    /** The oldest record, unless all have expired or damage took it. */
    Optional<Fingerprint> first() throws IOException;

    /** The last record, unless damage took it. */
    Optional<Fingerprint> last() throws IOException;

    /** The last record that was seen to agree with the source. */
    Optional<Fingerprint> mark();

    void mark(Fingerprint record) throws IOException;

    /** The record at an offset, if the store still knows it. */
    Optional<Fingerprint> stored(long offset) throws IOException;

    /** Whether any record went through transforms. */
    boolean transformed();

    void noteTransformed() throws IOException;

    void append(Arrival record) throws IOException;

    /** Records a caveat durably, unless it is there already. */
    void note(Note note) throws IOException;

    /** Starts the next generation, which is empty and has no mark. */
    void startGeneration() throws IOException;
}
