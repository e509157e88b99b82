package io.backspool.connect.internal;

import io.backspool.internal.log.OffsetRangeNote;
import io.backspool.model.Note;

/** Consecutive offsets, both ends included. */
record OffsetRange(long first, long last) {
    static OffsetRange of(long offset) {
        return new OffsetRange(offset, offset);
    }

    Note as(Note.Kind kind) {
        return new OffsetRangeNote(kind, first, last);
    }

    /** The note for these offsets, if the source has lost them unseen. One alone is most likely a transaction's marker. */
    Note asUnexplained() {
        return as(first == last ? Note.Kind.UNVERIFIED_JOIN : Note.Kind.GAP);
    }
}
