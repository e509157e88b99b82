package io.backspool.internal.record;

import io.backspool.model.Header;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Identifies a record without holding its content, so that the sink can compare a stored record with the topic's. */
public record RecordFingerprint(long offset, long timestamp, long hash) {
    /** The fingerprint that these fields will have once they are stored. */
    public static RecordFingerprint of(
            long offset, long timestamp, byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
        return new RecordFingerprint(offset, timestamp, RecordContent.hash(key, value, headers));
    }

    /** The fingerprint of the record that a decoder is on. */
    public static RecordFingerprint of(RecordDecoder record) {
        return new RecordFingerprint(record.offset(), record.timestamp(), record.contentHash());
    }
}
