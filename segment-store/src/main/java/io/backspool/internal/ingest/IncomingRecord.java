package io.backspool.internal.ingest;

import io.backspool.internal.ingest.ArchivedPartition.Fingerprint;
import io.backspool.internal.record.RecordContent;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.record.RecordLimits;
import io.backspool.model.BadInputException;
import io.backspool.model.Header;
import io.backspool.model.TimestampType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A consumed record that is yet to be appended. It shares the consumer's byte arrays. */
@SuppressWarnings("ArrayRecordComponent") // Never compared or kept, and a copy would cost every record.
public record IncomingRecord(
        long offset,
        long timestamp,
        TimestampType timestampType,
        byte @Nullable [] key,
        byte @Nullable [] value,
        List<Header> headers) {

    /** Refuses, with a {@link BadInputException}, a record that no store can hold. */
    public void checkLimits() {
        RecordLimits.check(key, value, headers);
    }

    /** The size of the key, value and headers. */
    public long sizeBytes() {
        return RecordContent.rawSize(key, value, headers);
    }

    /** Hashes the whole record, so it is not for the ordinary append. */
    public Fingerprint fingerprint() {
        return Fingerprint.of(RecordFingerprint.of(offset, timestamp, key, value, headers));
    }
}
