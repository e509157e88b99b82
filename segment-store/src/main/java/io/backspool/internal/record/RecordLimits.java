package io.backspool.internal.record;

import io.backspool.model.BadInputException;
import io.backspool.model.Header;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The limits on record size, offset and generation that appends and imports enforce. */
public final class RecordLimits {
    /** The most that a record's key, value and headers may hold together. */
    static final int MAX_RECORD_BYTES = 128 << 20;

    /** The highest offset. One more is still a long. */
    public static final long MAX_OFFSET = Long.MAX_VALUE - 1;

    /** The most that a record's content may take once its lengths are added. */
    private static final int MAX_CONTENT_BYTES = MAX_RECORD_BYTES + (1 << 19);

    /** The most that a batch may take, compressed or not. */
    static final int MAX_BATCH_BYTES = MAX_RECORD_BYTES + (1 << 20);

    private static final int MAX_GENERATION = 999_999_999;

    private RecordLimits() {}

    /** Rejects, with a {@link BadInputException}, a generation that no directory can be named after. */
    public static void checkGeneration(int generation) {
        if (generation < 0) {
            throw new BadInputException("The generation cannot be negative: " + generation + ".");
        }
        if (generation > MAX_GENERATION) {
            throw new BadInputException(
                    "The generation " + generation + " is above the limit of " + MAX_GENERATION + ".");
        }
    }

    /** Rejects, with a {@link BadInputException}, an offset that no record can have. */
    public static void checkOffset(long offset) {
        if (offset < 0 || offset > MAX_OFFSET) {
            throw new BadInputException("The offset must be from 0 to " + MAX_OFFSET + ", not " + offset + ".");
        }
    }

    /**
     * Rejects what a store could not hold.
     *
     * @return the size of the key, value and headers once they are encoded
     * @throws BadInputException that names the limit
     */
    public static int check(byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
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
