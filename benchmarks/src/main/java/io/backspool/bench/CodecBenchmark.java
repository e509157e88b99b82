package io.backspool.bench;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.record.BatchEncoder;
import io.backspool.internal.record.BatchHeader;
import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.record.RecordDecoder;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MemoryRecordsBuilder;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.internals.BufferSupplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Uncompressed 16 KiB batches of 100-byte values, in memory, beside kafka-clients. Both sides reuse their buffers. */
@State(Scope.Thread)
@OperationsPerInvocation(CodecBenchmark.RECORDS)
public class CodecBenchmark {
    static final int RECORDS = 1500;

    private static final int BUFFER_BYTES = 256 << 10;
    private static final Header[] NO_HEADERS = {};

    private final Workload workload = Workload.ofRandomValues(RECORDS, 100);
    private final long rightDigest = workload.digest(0, Long.MAX_VALUE);
    private final BatchEncoder encoder = new BatchEncoder();
    private final RecordDecoder decoder = new RecordDecoder();
    private final CRC32C crc = new CRC32C();
    private final BufferSupplier buffers = BufferSupplier.create();
    private final ByteBuffer kafkaBatch = ByteBuffer.allocate(Workload.BATCH_BYTES);
    /** What both decoders read. It is direct, as a buffer that a file is read into would be. */
    private final ByteBuffer batches = ByteBuffer.allocateDirect(BUFFER_BYTES);

    private long encodedBytes;

    /** Encodes the input of the decoders. */
    @Setup
    public void prepare() throws IOException {
        encodeTo((bytes, tallies) -> batches.put(bytes));
        batches.flip();
    }

    @Benchmark
    public long encode() throws IOException {
        encodeTo((bytes, tallies) -> encodedBytes += bytes.remaining());
        return encodedBytes;
    }

    @Benchmark
    public long encodeInKafka() {
        encodeInKafkaTo(bytes -> encodedBytes += bytes.remaining());
        return encodedBytes;
    }

    @Benchmark
    public long decode() throws CorruptBatchException {
        long digest = 0;
        for (int at = 0; at < batches.limit(); at += BatchHeader.sizeBytes(batches, at)) {
            if (BatchHeader.defect(batches, at) != null || !BatchHeader.checksumMatches(batches, at, crc)) {
                throw new IllegalStateException("The batch at byte " + at + " is damaged");
            }
            decoder.open(batches, at);
            while (decoder.next()) {
                decoder.readContent();
                digest += Workload.digestOf(
                        decoder.offset(), requireNonNull(decoder.value()).length());
            }
        }
        return digest;
    }

    @Benchmark
    public long decodeInKafka() {
        long digest = 0;
        for (RecordBatch batch :
                MemoryRecords.readableRecords(batches.duplicate()).batches()) {
            batch.ensureValid();
            try (var records = batch.streamingIterator(buffers)) {
                while (records.hasNext()) {
                    Record record = records.next();
                    digest += Workload.digestOf(record.offset(), record.valueSize());
                }
            }
        }
        return digest;
    }

    /** Has both decoders read both encoders' output. It comes last, so that the JIT has seen only the timed code. */
    @TearDown
    public void check() throws IOException, CorruptBatchException {
        try (encoder;
                decoder) {
            batches.clear();
            encodeTo((bytes, tallies) -> batches.put(bytes));
            checkDecoders("Backspool");
            batches.clear();
            encodeInKafkaTo(batches::put);
            checkDecoders("Kafka");
        }
    }

    private void checkDecoders(String writer) throws CorruptBatchException {
        batches.flip();
        Lab.check("Backspool's digest of " + writer + "'s batches", decode(), rightDigest);
        Lab.check("Kafka's digest of " + writer + "'s batches", decodeInKafka(), rightDigest);
    }

    private void encodeTo(BatchEncoder.Sink sink) throws IOException {
        encoder.start(sink, io.backspool.internal.record.Compression.NONE, Workload.BATCH_BYTES, 0);
        for (int i = 0; i < RECORDS; i++) {
            encoder.append(i, workload.time(i), TimestampType.CREATE, workload.key(), workload.value(i), List.of());
        }
        encoder.flush();
    }

    private void encodeInKafkaTo(Consumer<ByteBuffer> sink) {
        int next = 0;
        while (next < RECORDS) {
            MemoryRecordsBuilder batch = MemoryRecords.builder(
                    kafkaBatch.clear(),
                    Compression.NONE,
                    org.apache.kafka.common.record.TimestampType.CREATE_TIME,
                    next);
            while (next < RECORDS
                    && batch.hasRoomFor(workload.time(next), workload.key(), workload.value(next), NO_HEADERS)) {
                batch.append(workload.time(next), workload.key(), workload.value(next));
                next++;
            }
            sink.accept(batch.build().buffer());
        }
    }
}
