package io.backspool.internal.batch;

import io.backspool.model.Header;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Enough of a record to know it again. */
public record Fingerprint(long offset, long timestamp, long hash) {
    /** The fingerprint that these fields will have once they are stored. */
    public static Fingerprint of(
            long offset, long timestamp, byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
        return new Fingerprint(offset, timestamp, RecordContent.hash(key, value, headers));
    }

    /** The fingerprint of the record that a decoder is on. */
    public static Fingerprint of(RecordDecoder record) {
        return new Fingerprint(record.offset(), record.timestamp(), record.contentHash());
    }
}
