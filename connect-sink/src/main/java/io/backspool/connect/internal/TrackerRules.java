package io.backspool.connect.internal;

import io.backspool.internal.record.RecordFingerprint;

/**
 * What the connector's settings mean for a {@link SourceTracker}.
 *
 * @param transformed whether arriving records have been through transforms
 * @param failOnChange whether a changed source is an error, and not a new generation
 * @param fromGroup whether the partition's next owner starts at the committed offset, perhaps with another store
 * @param window how many offsets a check reads on either side of a mark that is gone
 */
record TrackerRules(boolean transformed, boolean failOnChange, boolean fromGroup, int window) {
    /** Transforms may have changed since the record was stored, or may never give the same bytes twice. */
    boolean same(ArchivedPartition ledger, RecordFingerprint stored, IncomingRecord record) {
        return stored.offset() == record.offset()
                && stored.timestamp() == record.timestamp()
                && (transformed || ledger.transformed() || stored.equals(record.fingerprint()));
    }
}
