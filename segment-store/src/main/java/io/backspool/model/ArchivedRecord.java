package io.backspool.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.backspool.spi.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A record as Kafka held it. Immutable, and safe to keep after the replay has moved on or closed. */
public final class ArchivedRecord {
    /** The timestamp of a record that has none. */
    public static final long NO_TIMESTAMP = -1;

    /** The offset of a record that was built with none. Appending it takes the next offset of its partition. */
    public static final long NO_OFFSET = -1;

    private static final int PREVIEW_BYTES = 80;

    private final String topic;
    private final int partition;
    private final int generation;
    private final long offset;
    private final long timestamp;
    private final TimestampType timestampType;
    private final byte @Nullable [] key;
    private final byte @Nullable [] value;
    private final List<Header> headers;

    private ArchivedRecord(Builder builder) {
        topic = builder.topic;
        partition = builder.partition;
        generation = builder.generation;
        offset = builder.offset;
        timestamp = builder.timestamp;
        timestampType = builder.timestampType;
        key = builder.key;
        value = builder.value;
        headers = List.copyOf(builder.headers);
    }

    /** Starts a record of generation 0 with no offset, timestamp, key, value or headers. */
    public static Builder builder(String topic, int partition) {
        return new Builder(topic, partition);
    }

    /** A copy of the record that a view shows now. */
    public static ArchivedRecord copyOf(ReplayedRecord view) {
        Builder copy = builder(view.topic(), view.partition())
                .generation(view.generation())
                .offset(view.offset())
                .timestamp(view.timestamp(), view.timestampType());
        copy.key = toArray(view.key());
        copy.value = toArray(view.value());
        for (int i = 0; i < view.headerCount(); i++) {
            copy.header(view.headerName(i), toArray(view.headerValue(i)));
        }
        return copy.build();
    }

    private static byte @Nullable [] toArray(@Nullable Bytes bytes) {
        return bytes == null ? null : bytes.toArray();
    }

    /** The topic. */
    public String topic() {
        return topic;
    }

    /** The partition. */
    public int partition() {
        return partition;
    }

    /** Which life of the topic the record is from: 0, and one more each time the topic was recreated. */
    public int generation() {
        return generation;
    }

    /** The offset that the record had in Kafka. Only a record that was built may have {@link #NO_OFFSET}. */
    public long offset() {
        return offset;
    }

    /**
     * The timestamp in epoch milliseconds, or {@link #NO_TIMESTAMP}. Any other negative one is kept and sorted by, but
     * counts as none for windows, timelines and retention, as it does in a broker.
     */
    public long timestamp() {
        return timestamp;
    }

    /** Who set the timestamp. */
    public TimestampType timestampType() {
        return timestampType;
    }

    /** A copy of the key, or null if the record has none. */
    public byte @Nullable [] key() {
        return key == null ? null : key.clone();
    }

    /** A copy of the value, or null for a tombstone. */
    public byte @Nullable [] value() {
        return value == null ? null : value.clone();
    }

    /** The headers, in order and with their duplicates. */
    public List<Header> headers() {
        return headers;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ArchivedRecord that
                && topic.equals(that.topic)
                && partition == that.partition
                && generation == that.generation
                && offset == that.offset
                && timestamp == that.timestamp
                && timestampType == that.timestampType
                && Arrays.equals(key, that.key)
                && Arrays.equals(value, that.value)
                && headers.equals(that.headers);
    }

    @Override
    public int hashCode() {
        return Objects.hash(topic, partition, generation, offset, timestamp);
    }

    @Override
    public String toString() {
        return topic + "-" + partition + (generation == 0 ? "" : "/gen-" + generation) + "@" + offset + " "
                + timestampType + "=" + timestamp + " key=" + preview(key) + " value=" + preview(value)
                + (headers.isEmpty() ? "" : " headers=" + headers);
    }

    static String preview(byte @Nullable [] bytes) {
        if (bytes == null) {
            return "null";
        }
        String start = new String(bytes, 0, Math.min(bytes.length, PREVIEW_BYTES), UTF_8);
        return '"' + start + (bytes.length > PREVIEW_BYTES ? "\"... (" + bytes.length + " bytes)" : "\"");
    }

    /** Builds a record. It copies the arrays that it is given. */
    public static final class Builder {
        private final String topic;
        private final int partition;
        private final List<Header> headers = new ArrayList<>();
        private int generation;
        private long offset = NO_OFFSET;
        private long timestamp = NO_TIMESTAMP;
        private TimestampType timestampType = TimestampType.UNKNOWN;
        private byte @Nullable [] key;
        private byte @Nullable [] value;

        private Builder(String topic, int partition) {
            this.topic = requireNonNull(topic, "topic");
            this.partition = partition;
        }

        /** Sets the generation. */
        public Builder generation(int generation) {
            this.generation = generation;
            return this;
        }

        /** Sets the offset. */
        public Builder offset(long offset) {
            this.offset = offset;
            return this;
        }

        /** Sets a producer's timestamp, in epoch milliseconds. */
        public Builder timestamp(long timestamp) {
            return timestamp(timestamp, TimestampType.CREATE);
        }

        /** Sets the timestamp and its type. The type of {@link #NO_TIMESTAMP} is always unknown, and no other's is. */
        public Builder timestamp(long timestamp, TimestampType type) {
            if (type == TimestampType.UNKNOWN && timestamp != NO_TIMESTAMP) {
                throw new BadInputException("A timestamp of unknown type must be -1, not " + timestamp + ".");
            }
            this.timestamp = timestamp;
            this.timestampType = timestamp == NO_TIMESTAMP ? TimestampType.UNKNOWN : requireNonNull(type, "type");
            return this;
        }

        /** Sets the key. */
        public Builder key(byte @Nullable [] key) {
            this.key = key == null ? null : key.clone();
            return this;
        }

        /** Sets the value. */
        public Builder value(byte @Nullable [] value) {
            this.value = value == null ? null : value.clone();
            return this;
        }

        /** Adds a header after those already added. */
        public Builder header(String name, byte @Nullable [] value) {
            headers.add(Header.of(name, value));
            return this;
        }

        /** The record. */
        public ArchivedRecord build() {
            return new ArchivedRecord(this);
        }
    }
}
