package io.backspool.connect.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.connect.sink.SinkRecord;

/** Carries a record whose timestamp the Connect runtime refuses past the runtime, flagged for the task to skip. */
public final class InvalidTimestamps {
    private static final String HEADER = "backspool.invalid.timestamp";

    private InvalidTimestamps() {}

    /** Whether the runtime would fail the task on this record. */
    public static boolean isInvalid(ConsumerRecord<?, ?> record) {
        return record.timestamp() < ConsumerRecord.NO_TIMESTAMP;
    }

    /** The record with no timestamp, and with the flag. */
    public static <K, V> ConsumerRecord<K, V> flagged(ConsumerRecord<K, V> record) {
        Headers headers = new RecordHeaders(record.headers().toArray())
                .add(HEADER, Long.toString(record.timestamp()).getBytes(UTF_8));
        return new ConsumerRecord<>(
                record.topic(),
                record.partition(),
                record.offset(),
                ConsumerRecord.NO_TIMESTAMP,
                record.timestampType(),
                record.serializedKeySize(),
                record.serializedValueSize(),
                record.key(),
                record.value(),
                headers,
                record.leaderEpoch());
    }

    static boolean isFlagged(SinkRecord record) {
        return record.timestamp() == null && record.headers().lastWithName(HEADER) != null;
    }
}
