package io.backspool.internal.batch;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import io.backspool.model.Header;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The records that a store accepts. */
public final class RecordLimits {
    /** The most that a record's key, value and headers may hold together. */
    public static final int MAX_RECORD_BYTES = 128 << 20;

    /** The highest offset. One more is still a long. */
    public static final long MAX_OFFSET = Long.MAX_VALUE - 1;

    /** The most that a record's content may take once its lengths are added. */
    static final int MAX_CONTENT_BYTES = MAX_RECORD_BYTES + (1 << 19);

    /** The most that a batch may take, packed or unpacked. */
    static final int MAX_BATCH_BYTES = MAX_RECORD_BYTES + (1 << 20);

    private RecordLimits() {}

    /**
     * Refuses what a store could not hold.
     *
     * @return the size of the key, value and headers once they are encoded
     * @throws BadInputException that names the limit
     */
    public static int check(long timestamp, byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
        if (timestamp < ArchivedRecord.NO_TIMESTAMP) {
            throw new BadInputException("The timestamp " + timestamp + " is before 1970. Kafka allows only -1 there.");
        }
        long size = RecordContent.encodedSize(key, value, headers);
        if (size > MAX_RECORD_BYTES) {
            long raw = RecordContent.rawSize(key, value, headers);
            if (raw > MAX_RECORD_BYTES || size > MAX_CONTENT_BYTES) {
                throw new BadInputException(String.format(
                        Locale.ROOT,
                        "The record has %,d bytes, and the limit is 128 MiB (%,d bytes).",
                        raw > MAX_RECORD_BYTES ? raw : size,
                        MAX_RECORD_BYTES));
            }
        }
        return (int) size;
    }
}
