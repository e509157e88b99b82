package io.backspool.restore;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.model.ReplayedRecord;
import io.backspool.spi.Bytes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/** A record's key, value and headers, as Kafka's clients take them. */
final class RecordPayload {
    private static final int BATCH_HEADER_BYTES = 61;

    /** A first record's attributes and deltas. */
    private static final int PREFIX_BYTES = 3;

    private static final int HEADER_OBJECT_BYTES = 64;

    private final byte @Nullable [] key;
    private final byte @Nullable [] value;
    private final List<Header> headers;

    private RecordPayload(byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
        this.key = key;
        this.value = value;
        this.headers = headers;
    }

    static RecordPayload of(ReplayedRecord record) {
        List<Header> headers = new ArrayList<>(record.headerCount());
        for (int i = 0; i < record.headerCount(); i++) {
            headers.add(new RecordHeader(record.headerName(i), copy(record.headerValue(i))));
        }
        return new RecordPayload(copy(record.key()), copy(record.value()), headers);
    }

    static RecordPayload of(ConsumerRecord<byte[], byte[]> record) {
        return new RecordPayload(
                record.key(), record.value(), List.of(record.headers().toArray()));
    }

    static RecordPayload of(ProducerRecord<byte[], byte[]> record) {
        return new RecordPayload(
                record.key(), record.value(), List.of(record.headers().toArray()));
    }

    private static byte @Nullable [] copy(@Nullable Bytes bytes) {
        return bytes == null ? null : bytes.toArray();
    }

    ProducerRecord<byte[], byte[]> to(String topic, int partition, long timestamp) {
        return new ProducerRecord<>(topic, partition, timestamp, key, value, headers.isEmpty() ? null : headers);
    }

    /** Roughly the memory that it takes. */
    long bytes() {
        long bytes = length(key) + length(value);
        for (Header header : headers) {
            bytes += HEADER_OBJECT_BYTES + header.key().length() + length(header.value());
        }
        return bytes;
    }

    private static long length(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }

    /** It tells null from empty, and guards against accident only. */
    long checksum() {
        CRC32C crc = new CRC32C();
        add(crc, key);
        add(crc, value);
        for (Header header : headers) {
            add(crc, header.key().getBytes(UTF_8));
            add(crc, header.value());
        }
        return crc.getValue();
    }

    private static void add(CRC32C crc, byte @Nullable [] bytes) {
        crc.update(ByteBuffer.allocate(Integer.BYTES).putInt(0, bytes == null ? -1 : bytes.length));
        if (bytes != null) {
            crc.update(bytes);
        }
    }

    /** The bytes that a record takes in an uncompressed batch. */
    static long size(ReplayedRecord record) {
        long size = PREFIX_BYTES + field(record.key()) + field(record.value()) + varint(record.headerCount());
        for (int i = 0; i < record.headerCount(); i++) {
            int name = record.headerName(i).getBytes(UTF_8).length;
            size += varint(name) + name + field(record.headerValue(i));
        }
        return varint(size) + size;
    }

    /** The size of a batch with one such record, which is what a broker holds against {@code max.message.bytes}. */
    static long sizeAlone(long recordSize) {
        return BATCH_HEADER_BYTES + recordSize;
    }

    private static long field(@Nullable Bytes bytes) {
        return bytes == null ? 1 : varint(bytes.length()) + bytes.length();
    }

    private static int varint(long value) {
        return (Long.SIZE + 6 - Long.numberOfLeadingZeros(value << 1 | 1)) / 7;
    }
}
