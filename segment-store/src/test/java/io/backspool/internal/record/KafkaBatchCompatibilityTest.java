package io.backspool.internal.record;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.TimestampType;
import io.backspool.spi.Bytes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MemoryRecordsBuilder;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds the batch codec to kafka-clients, in both directions. */
class KafkaBatchCompatibilityTest {
    private static final org.apache.kafka.common.record.TimestampType KAFKA_CREATE_TIME =
            org.apache.kafka.common.record.TimestampType.CREATE_TIME;
    private static final org.apache.kafka.common.record.TimestampType KAFKA_LOG_APPEND_TIME =
            org.apache.kafka.common.record.TimestampType.LOG_APPEND_TIME;

    @Property(seed = "1", tries = 150)
    void kafkaReadsWhatWeWrite(
            @ForAll Compression codec, @ForAll long seed, @ForAll @IntRange(min = 1, max = 300) int count)
            throws IOException {
        List<ArchivedRecord> records = SampleRecords.mixed(new Random(seed), count);

        MemoryRecords log = MemoryRecords.readableRecords(encode(codec, records));

        assertThat(log.validBytes()).isEqualTo(log.sizeInBytes());
        assertThat(readByKafka(log)).isEqualTo(records);
        long nextOffset = records.get(0).offset();
        for (RecordBatch batch : log.batches()) {
            List<Record> contents = Utils.toList(batch.iterator());
            assertThat(batch.compressionType().name()).isEqualTo(codec.name());
            assertThat(batch.baseOffset()).isEqualTo(nextOffset);
            assertThat(batch.lastOffset())
                    .isEqualTo(contents.get(contents.size() - 1).offset());
            assertThat(batch.maxTimestamp())
                    .isEqualTo(
                            contents.stream().mapToLong(Record::timestamp).max().orElseThrow());
            nextOffset = batch.nextOffset();
        }
    }

    @Property(seed = "2", tries = 150)
    void weReadWhatKafkaWrites(@ForAll Compression codec, @ForAll long seed, @ForAll boolean direct) throws Exception {
        Random random = new Random(seed);
        List<ArchivedRecord> records = SampleRecords.mixed(random, 1 + random.nextInt(200));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (int from = 0; from < records.size(); ) {
            int to = Math.min(records.size(), from + 1 + random.nextInt(80));
            long brokerTime = random.nextInt(4) == 0 ? random.nextLong(1L << 41) : RecordBatch.NO_TIMESTAMP;
            bytes.write(writtenByKafka(codec, records.subList(from, to), brokerTime, random.nextInt(5)));
            from = to;
        }
        ByteBuffer log = direct ? ByteBuffer.allocateDirect(bytes.size()) : ByteBuffer.allocate(bytes.size());
        log.put(0, bytes.toByteArray());

        assertThat(decode(log.duplicate()))
                .hasSameSizeAs(records)
                .isEqualTo(readByKafka(MemoryRecords.readableRecords(log)));
    }

    @Property(seed = "4")
    void copyingFromADecoderGivesTheSameLogAsEncodingAfresh(
            @ForAll Compression from, @ForAll Compression to, @ForAll long seed) throws Exception {
        List<ArchivedRecord> records = SampleRecords.mixed(new Random(seed), 60);
        ByteBuffer source = encode(from, records);
        ByteArrayOutputStream copy = new ByteArrayOutputStream();
        try (BatchEncoder encoder = encoder(to, copy);
                RecordDecoder decoder = new RecordDecoder()) {
            for (int at = 0; at < source.limit(); at += BatchHeader.sizeBytes(source, at)) {
                decoder.open(source, at);
                while (decoder.next()) {
                    encoder.append(decoder);
                }
            }
            encoder.flush();

            ArchivedRecord last = records.get(records.size() - 1);
            assertThat(decoder.contentHash()).isEqualTo(RecordContent.hash(last.key(), last.value(), last.headers()));
        }

        assertThat(ByteBuffer.wrap(copy.toByteArray())).isEqualTo(encode(to, records));
    }

    @Property(seed = "3")
    void uncompressedBatchIsByteForByteKafkas(@ForAll long seed) throws IOException {
        MemoryRecords log =
                MemoryRecords.readableRecords(encode(Compression.NONE, SampleRecords.mixed(new Random(seed), 40)));

        for (RecordBatch batch : log.batches()) {
            ByteBuffer ours = ByteBuffer.allocate(batch.sizeInBytes());
            batch.writeTo(ours);
            MemoryRecordsBuilder kafka = MemoryRecords.builder(
                    ByteBuffer.allocate(1024),
                    RecordBatch.MAGIC_VALUE_V2,
                    org.apache.kafka.common.compress.Compression.NONE,
                    batch.timestampType(),
                    batch.baseOffset(),
                    batch.timestampType() == KAFKA_LOG_APPEND_TIME ? batch.maxTimestamp() : RecordBatch.NO_TIMESTAMP);
            batch.forEach(record -> kafka.appendWithOffset(record.offset(), record));

            assertThat(ours.array()).isEqualTo(Utils.toArray(kafka.build().buffer()));
        }
    }

    @ParameterizedTest
    @EnumSource
    void recordOfSeveralMebibytesCrossesInBothDirections(Compression codec) throws Exception {
        byte[] noise = new byte[3 << 20];
        new Random(1).nextBytes(noise);
        List<ArchivedRecord> records = List.of(
                ArchivedRecord.builder("orders", 0).offset(7).value(noise).build(),
                ArchivedRecord.builder("orders", 0)
                        .offset(8)
                        .value(new byte[5 << 20])
                        .build());

        assertThat(readByKafka(MemoryRecords.readableRecords(encode(codec, records))))
                .isEqualTo(records);
        assertThat(decode(ByteBuffer.wrap(writtenByKafka(codec, records, RecordBatch.NO_TIMESTAMP, 0))))
                .isEqualTo(records);
    }

    @Test
    void offsetGapsAroundTheWidestDeltaSurvive() throws IOException {
        long widest = Integer.MAX_VALUE;
        List<ArchivedRecord> records = LongStream.of(
                        0, widest, widest + 1, 2 * widest + 2, 4 * widest, Long.MAX_VALUE - 1)
                .mapToObj(offset ->
                        ArchivedRecord.builder("orders", 0).offset(offset).build())
                .toList();

        assertThat(readByKafka(MemoryRecords.readableRecords(encode(Compression.NONE, records))))
                .isEqualTo(records);
    }

    private static BatchEncoder encoder(Compression codec, ByteArrayOutputStream log) {
        BatchEncoder encoder = new BatchEncoder();
        encoder.start(
                (bytes, batches) -> log.write(Utils.toArray(bytes)),
                codec,
                BatchEncoder.BATCH_BYTES,
                BatchEncoder.NO_CHAIN);
        return encoder;
    }

    private static ByteBuffer encode(Compression codec, List<ArchivedRecord> records) throws IOException {
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        try (BatchEncoder encoder = encoder(codec, log)) {
            for (ArchivedRecord r : records) {
                encoder.append(r.offset(), r.timestamp(), r.timestampType(), r.key(), r.value(), r.headers());
            }
            encoder.flush();
        }
        return ByteBuffer.wrap(log.toByteArray());
    }

    private static List<ArchivedRecord> decode(ByteBuffer log) throws CorruptBatchException {
        List<ArchivedRecord> records = new ArrayList<>();
        try (RecordDecoder decoder = new RecordDecoder()) {
            for (int at = 0; at < log.limit(); at += BatchHeader.sizeBytes(log, at)) {
                assertThat(BatchHeader.defect(log, at)).isNull();
                assertThat(BatchHeader.checksumMatches(log, at, new CRC32C())).isTrue();
                decoder.open(log, at);
                while (decoder.next()) {
                    decoder.readContent();
                    ArchivedRecord.Builder record = ArchivedRecord.builder("orders", 0)
                            .offset(decoder.offset())
                            .key(copy(decoder.key()))
                            .value(copy(decoder.value()));
                    for (int i = 0; i < decoder.headerCount(); i++) {
                        record.header(decoder.headerName(i), copy(decoder.headerValue(i)));
                    }
                    records.add(SampleRecords.stamped(record, decoder.timestamp(), decoder.timestampType()));
                }
            }
        }
        return records;
    }

    /** A transactional batch, whose last offset may lie beyond its last record as it does after compaction. */
    private static byte[] writtenByKafka(
            Compression codec, List<ArchivedRecord> records, long brokerTime, int removed) {
        MemoryRecordsBuilder batch = new MemoryRecordsBuilder(
                ByteBuffer.allocate(1024),
                RecordBatch.MAGIC_VALUE_V2,
                org.apache.kafka.common.compress.Compression.of(codec.name().toLowerCase(Locale.ROOT))
                        .build(),
                brokerTime == RecordBatch.NO_TIMESTAMP ? KAFKA_CREATE_TIME : KAFKA_LOG_APPEND_TIME,
                records.get(0).offset(),
                brokerTime,
                /* producerId= */ 42,
                /* producerEpoch= */ (short) 3,
                /* baseSequence= */ 1000,
                /* isTransactional= */ true,
                /* isControlBatch= */ false,
                /* partitionLeaderEpoch= */ 9,
                /* writeLimit= */ Integer.MAX_VALUE);
        for (ArchivedRecord record : records) {
            RecordHeaders headers = new RecordHeaders();
            record.headers().forEach(header -> headers.add(header.name(), header.value()));
            batch.appendWithOffset(
                    record.offset(), record.timestamp(), record.key(), record.value(), headers.toArray());
        }
        batch.overrideLastOffset(records.get(records.size() - 1).offset() + removed);
        return Utils.toArray(batch.build().buffer());
    }

    private static List<ArchivedRecord> readByKafka(MemoryRecords log) {
        List<ArchivedRecord> records = new ArrayList<>();
        for (RecordBatch batch : log.batches()) {
            batch.ensureValid();
            TimestampType type =
                    batch.timestampType() == KAFKA_LOG_APPEND_TIME ? TimestampType.LOG_APPEND : TimestampType.CREATE;
            for (Record read : batch) {
                ArchivedRecord.Builder record = ArchivedRecord.builder("orders", 0)
                        .offset(read.offset())
                        .key(Utils.toNullableArray(read.key()))
                        .value(Utils.toNullableArray(read.value()));
                Arrays.stream(read.headers()).forEach(header -> record.header(header.key(), header.value()));
                records.add(SampleRecords.stamped(record, read.timestamp(), type));
            }
        }
        return records;
    }

    private static byte @Nullable [] copy(@Nullable Bytes bytes) {
        if (bytes == null) {
            return null;
        }
        byte[] copy = new byte[(int) bytes.length()];
        bytes.copyTo(0, copy, 0, copy.length);
        return copy;
    }
}
