package io.backspool.cli.internal.restore;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.ReplayedRecord;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * What a restore recognises one of its records by, in the target.
 *
 * @param timestamp negative if the record's timestamp in the target is not known
 */
record Fingerprint(long timestamp, long checksum) {
    static Fingerprint of(ReplayedRecord record, boolean keepsTime) {
        return new Fingerprint(
                keepsTime ? record.timestamp() : ArchivedRecord.NO_TIMESTAMP,
                Payload.of(record).checksum());
    }

    static Fingerprint of(ProducerRecord<byte[], byte[]> record, boolean keepsTime) {
        return new Fingerprint(
                keepsTime ? record.timestamp() : ArchivedRecord.NO_TIMESTAMP,
                Payload.of(record).checksum());
    }

    static Fingerprint of(ConsumerRecord<byte[], byte[]> record) {
        return new Fingerprint(record.timestamp(), Payload.of(record).checksum());
    }

    boolean matches(Fingerprint stored) {
        return checksum == stored.checksum && (timestamp < 0 || timestamp == stored.timestamp);
    }
}
