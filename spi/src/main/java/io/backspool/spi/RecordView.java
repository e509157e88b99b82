package io.backspool.spi;

import org.jspecify.annotations.Nullable;

/** One record, read in place. The view and its {@link Bytes} are reused for the next record, so copy what you keep. */
public interface RecordView {
    /** The offset that the record had in Kafka. */
    long offset();

    /** The timestamp in epoch milliseconds, or -1 if the record has none. */
    long timestamp();

    /** The key, or null if the record has none. */
    @Nullable
    Bytes key();

    /** The value, or null for a tombstone. */
    @Nullable
    Bytes value();

    /** The number of headers, duplicates included. */
    int headerCount();

    /** The name of the header at an index. */
    String headerName(int index);

    /** The value of the header at an index, which may be null. The next call of this method reuses the view. */
    @Nullable
    Bytes headerValue(int index);
}
