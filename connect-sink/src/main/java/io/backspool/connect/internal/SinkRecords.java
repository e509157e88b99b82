package io.backspool.connect.internal;

import io.backspool.internal.ingest.IncomingRecord;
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

/** Converts Connect's records to the store's, without copying their byte arrays. */
public final class SinkRecords {
    /** The header with which {@code SkipInvalidTimestamps} flags a record for the task to skip. */
    public static final String INVALID_TIMESTAMP_HEADER = "backspool.invalid.timestamp";

    private SinkRecords() {}

    /**
     * Takes a record at its original offset, whatever a transform has done to it.
     *
     * @throws DataException if a part of it is not bytes, it is beyond the store's limits, or it is flagged to be
     *     skipped
     */
    static IncomingRecord convert(SinkRecord record) {
        Long given = record.timestamp();
        if (hasInvalidTimestamp(record)) {
            throw new DataException(describe(record) + " has a negative timestamp.");
        }
        long timestamp = given == null ? ArchivedRecord.NO_TIMESTAMP : given;
        IncomingRecord incoming = new IncomingRecord(
                record.originalKafkaOffset(),
                timestamp,
                timestamp == ArchivedRecord.NO_TIMESTAMP ? TimestampType.UNKNOWN : timestampType(record),
                bytes(record.key(), "key", record),
                bytes(record.value(), "value", record),
                headers(record));
        try {
            incoming.checkLimits();
        } catch (BadInputException e) {
            throw new DataException(describe(record) + " cannot be archived. " + e.getMessage(), e);
        }
        return incoming;
    }

    static boolean hasInvalidTimestamp(SinkRecord record) {
        return record.timestamp() == null && record.headers().lastWithName(INVALID_TIMESTAMP_HEADER) != null;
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
}
