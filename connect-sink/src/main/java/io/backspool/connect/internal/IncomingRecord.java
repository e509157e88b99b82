package io.backspool.connect.internal;

import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.record.RecordLimits;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import io.backspool.model.Header;
import io.backspool.model.TimestampType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** A record that the source has delivered, in the store's terms. It shares the arrays of Connect's record. */
@SuppressWarnings("ArrayRecordComponent") // Never compared or kept, and a copy would cost every record.
record IncomingRecord(
        long offset,
        long timestamp,
        TimestampType timestampType,
        byte @Nullable [] key,
        byte @Nullable [] value,
        List<Header> headers) {

    /**
     * Takes a record at its original offset, whatever a transform has done to it.
     *
     * @throws DataException if a part of it is not bytes, it is beyond the store's limits, or it is flagged to be skipped
     */
    static IncomingRecord of(SinkRecord record) {
        Long given = record.timestamp();
        if (given == null && InvalidTimestamps.isFlagged(record)) {
            throw new DataException(describe(record) + " has a negative timestamp.");
        }
        long timestamp = given == null ? ArchivedRecord.NO_TIMESTAMP : given;
        IncomingRecord arrival = new IncomingRecord(
                record.originalKafkaOffset(),
                timestamp,
                timestamp == ArchivedRecord.NO_TIMESTAMP ? TimestampType.UNKNOWN : timestampType(record),
                bytes(record.key(), "key", record),
                bytes(record.value(), "value", record),
                headers(record));
        try {
            RecordLimits.check(arrival.key, arrival.value, arrival.headers);
        } catch (BadInputException e) {
            throw new DataException(describe(record) + " cannot be archived. " + e.getMessage(), e);
        }
        return arrival;
    }

    private static TimestampType timestampType(SinkRecord record) {
        return record.timestampType() == org.apache.kafka.common.record.TimestampType.LOG_APPEND_TIME
                ? TimestampType.LOG_APPEND
                : TimestampType.CREATE;
    }

    private static List<Header> headers(SinkRecord record) {
        if (record.headers().isEmpty()) {
            return List.of();
        }
        List<Header> headers = new ArrayList<>(record.headers().size());
        for (var header : record.headers()) {
            headers.add(Header.of(header.key(), bytes(header.value(), "header", record)));
        }
        return headers;
    }

    private static byte @Nullable [] bytes(@Nullable Object data, String part, SinkRecord record) {
        if (data == null || data instanceof byte[]) {
            return (byte[]) data;
        }
        if (data instanceof ByteBuffer buffer) {
            byte[] copy = new byte[buffer.remaining()];
            buffer.duplicate().get(copy);
            return copy;
        }
        throw new DataException(describe(record) + " has a " + part + " of type "
                + data.getClass().getName()
                + ", but only bytes can be archived. Set " + part
                + ".converter=org.apache.kafka.connect.converters.ByteArrayConverter, and use only transforms that"
                + " leave bytes.");
    }

    private static String describe(SinkRecord record) {
        return "The record at offset " + record.originalKafkaOffset() + " of " + record.originalTopic() + "-"
                + record.originalKafkaPartition();
    }

    /** The size of the key, value and headers. */
    long sizeBytes() {
        return RecordLimits.size(key, value, headers);
    }

    /** Hashes the whole record, so it is not for the ordinary append. */
    RecordFingerprint fingerprint() {
        return RecordFingerprint.of(offset, timestamp, key, value, headers);
    }
}
