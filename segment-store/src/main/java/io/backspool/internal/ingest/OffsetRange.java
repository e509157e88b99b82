package io.backspool.internal.ingest;

import io.backspool.internal.log.ManifestNote;
import io.backspool.model.Note;

/** Consecutive offsets, both ends included. */
public record OffsetRange(long first, long last) {
    /** A single offset. */
    public static OffsetRange of(long offset) {
        return new OffsetRange(offset, offset);
    }

    /** A note of this kind on these offsets. */
    public Note as(Note.Kind kind) {
        return new ManifestNote(kind, first, last);
    }

    /**
     * The note for these offsets, if the source has lost them unseen. One alone is most likely a transaction's marker.
     */
    public Note asUnexplained() {
        return as(first == last ? Note.Kind.UNVERIFIED_JOIN : Note.Kind.GAP);
    }
}
