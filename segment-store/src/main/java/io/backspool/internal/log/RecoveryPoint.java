package io.backspool.internal.log;

import io.backspool.internal.record.RecordFingerprint;
import org.jspecify.annotations.Nullable;

/**
 * The offset up to which a log is fsynced, with what the sink knows of its source there.
 *
 * @param lastOffset that offset, or -1
 * @param last the record there, unless damage took it
 * @param mark the last record that the sink saw to agree with its source
 * @param transformed whether any record went through a Connect transform
 */
public record RecoveryPoint(
        long lastOffset,
        @Nullable RecordFingerprint last,
        @Nullable RecordFingerprint mark,
        boolean transformed) {
    static final RecoveryPoint START = new RecoveryPoint(-1, null, null, false);

    /** This point, moved to another last record. */
    public RecoveryPoint at(long offset, @Nullable RecordFingerprint record) {
        return new RecoveryPoint(offset, record, mark, transformed);
    }

    /** The mark's offset, or -1. */
    public long markOffset() {
        return mark == null ? -1 : mark.offset();
    }

    /** This point with another mark. */
    public RecoveryPoint marked(RecordFingerprint record) {
        return new RecoveryPoint(lastOffset, last, record, transformed);
    }

    /** This point, once a record has gone through a transform. */
    public RecoveryPoint asTransformed() {
        return new RecoveryPoint(lastOffset, last, mark, true);
    }
}
