package io.backspool.spi.testkit;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A record whose key and value are UTF-8 text. */
public final class SampleRecord {
    private final long offset;
    private final long timestamp;
    private final @Nullable String key;
    private final @Nullable String value;

    /** A record with no headers. A timestamp of -1 means that it has none. */
    public SampleRecord(long offset, long timestamp, @Nullable String key, @Nullable String value) {
        this.offset = offset;
        this.timestamp = timestamp;
        this.key = key;
        this.value = value;
    }

    /** The offset. */
    public long offset() {
        return offset;
    }

    /** The timestamp, or -1 for none. */
    public long timestamp() {
        return timestamp;
    }

    /** The key, or null for none. */
    public @Nullable String key() {
        return key;
    }

    /** The value, or null for a tombstone. */
    public @Nullable String value() {
        return value;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SampleRecord that
                && offset == that.offset
                && timestamp == that.timestamp
                && Objects.equals(key, that.key)
                && Objects.equals(value, that.value);
    }

    @Override
    public int hashCode() {
        return Objects.hash(offset, timestamp, key, value);
    }

    @Override
    public String toString() {
        return key + "=" + value + " at offset " + offset + " and time " + timestamp;
    }
}
