package io.backspool.restore;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.ReplayedRecord;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * What a restore recognises one of its records by, in the target.
 *
 * @param timestamp negative if the record's timestamp in the target is not known
 */
record SentRecordHash(long timestamp, long checksum) {
    static SentRecordHash of(ReplayedRecord record, boolean keepsTime) {
        return new SentRecordHash(
                keepsTime ? record.timestamp() : ArchivedRecord.NO_TIMESTAMP,
                RecordPayload.of(record).checksum());
    }

    static SentRecordHash of(ProducerRecord<byte[], byte[]> record, boolean keepsTime) {
        return new SentRecordHash(
                keepsTime ? record.timestamp() : ArchivedRecord.NO_TIMESTAMP,
                RecordPayload.of(record).checksum());
    }

    static SentRecordHash of(ConsumerRecord<byte[], byte[]> record) {
        return new SentRecordHash(record.timestamp(), RecordPayload.of(record).checksum());
    }

    boolean matches(SentRecordHash stored) {
        return checksum == stored.checksum && (timestamp < 0 || timestamp == stored.timestamp);
    }
}
