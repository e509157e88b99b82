package io.backspool.connect.internal;

import io.backspool.internal.ingest.ArchivedPartition;
import io.backspool.internal.ingest.ArchivedPartition.Fingerprint;
import io.backspool.internal.ingest.IncomingRecord;

/**
 * What the connector's settings mean for a {@link SinkOffsetTracker}.
 *
 * @param transformed whether arriving records have been through transforms
 * @param failOnChange whether a changed source is an error, and not a new generation
 * @param fromGroup whether the partition's next owner starts at the committed offset, perhaps with another store
 * @param window how many offsets a check reads on either side of a mark that is gone
 */
record TrackerRules(boolean transformed, boolean failOnChange, boolean fromGroup, int window) {
    /** Transforms may have changed since the record was stored, or may never give the same bytes twice. */
    boolean same(ArchivedPartition archive, Fingerprint stored, IncomingRecord record) {
        return stored.offset() == record.offset()
                && stored.timestamp() == record.timestamp()
                && (transformed || archive.transformed() || stored.equals(record.fingerprint()));
    }
}
