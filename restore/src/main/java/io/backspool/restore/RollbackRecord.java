package io.backspool.restore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.backspool.model.ReplayedRecord;
import io.backspool.spi.Bytes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * A record of the archive or of the topic, in a form that a rollback can compare and spill.
 *
 * @param inTopic whether the topic still holds it
 * @param content the key, the value, and each header's name and value, each after its length, which is -1 for null
 */
@SuppressWarnings("ArrayRecordComponent") // Only sameContent compares it.
record RollbackRecord(long offset, long timestamp, boolean inTopic, byte[] content) {
    private static final int NULL = -1;

    static RollbackRecord of(ReplayedRecord record) {
        List<byte @Nullable []> fields = new ArrayList<>();
        fields.add(copy(record.key()));
        fields.add(copy(record.value()));
        for (int i = 0; i < record.headerCount(); i++) {
            fields.add(record.headerName(i).getBytes(UTF_8));
            fields.add(copy(record.headerValue(i)));
        }
        return new RollbackRecord(record.offset(), record.timestamp(), false, encode(fields));
    }

    static RollbackRecord of(ConsumerRecord<byte[], byte[]> record) {
        List<byte @Nullable []> fields = new ArrayList<>();
        fields.add(record.key());
        fields.add(record.value());
        for (Header header : record.headers()) {
            fields.add(header.key().getBytes(UTF_8));
            fields.add(header.value());
        }
        return new RollbackRecord(record.offset(), record.timestamp(), true, encode(fields));
    }

    private static byte @Nullable [] copy(@Nullable Bytes bytes) {
        return bytes == null ? null : bytes.toArray();
    }

    private static byte[] encode(List<byte @Nullable []> fields) {
        int size = 0;
        for (byte[] field : fields) {
            size += Integer.BYTES + (field == null ? 0 : field.length);
        }
        ByteBuffer content = ByteBuffer.allocate(size);
        for (byte[] field : fields) {
            if (field == null) {
                content.putInt(NULL);
            } else {
                content.putInt(field.length).put(field);
            }
        }
        return content.array();
    }

    private static byte @Nullable [] nextField(ByteBuffer content) {
        int length = content.getInt();
        if (length == NULL) {
            return null;
        }
        byte[] field = new byte[length];
        content.get(field);
        return field;
    }

    boolean hasKey() {
        return ByteBuffer.wrap(content).getInt() != NULL;
    }

    /** A copy of the key, which the record must have. */
    ByteBuffer key() {
        return ByteBuffer.wrap(requireNonNull(nextField(ByteBuffer.wrap(content))));
    }

    boolean isTombstone() {
        ByteBuffer fields = ByteBuffer.wrap(content);
        return fields.getInt(Integer.BYTES + Math.max(0, fields.getInt(0))) == NULL;
    }

    boolean sameContent(RollbackRecord other) {
        return Arrays.equals(content, other.content);
    }

    /** Whether the topic's record at this offset is this archived one. An import may have had no timestamps. */
    boolean isArchivedCopyOf(RollbackRecord other) {
        return sameContent(other) && (timestamp < 0 || timestamp == other.timestamp);
    }

    /** A tombstone for this record's key, with no headers. */
    RollbackRecord asTombstone() {
        List<byte @Nullable []> fields = new ArrayList<>();
        fields.add(key().array());
        fields.add(null);
        return new RollbackRecord(offset, timestamp, inTopic, encode(fields));
    }

    ProducerRecord<byte[], byte[]> to(String topic, int partition, long newTimestamp) {
        ByteBuffer fields = ByteBuffer.wrap(content);
        byte[] key = nextField(fields);
        byte[] value = nextField(fields);
        List<Header> headers = new ArrayList<>();
        while (fields.hasRemaining()) {
            headers.add(new RecordHeader(new String(requireNonNull(nextField(fields)), UTF_8), nextField(fields)));
        }
        return new ProducerRecord<>(topic, partition, newTimestamp, key, value, headers);
    }
}
