package io.backspool.internal.record;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.backspool.model.Header;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The smallest object takes 16 bytes, so less than one byte to a record leaves room only for a few to a batch. */
class AllocationTest {
    private static final int RECORDS = 50_000;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final byte[] KEY = {1, 2, 3, 4};
    private static final byte[] VALUE = new byte[20];
    private static final List<Header> HEADERS = List.of(Header.of("trace", KEY), Header.of("größe", KEY));

    private final ByteBuffer log = ByteBuffer.allocateDirect(RECORDS * 80);
    private final CRC32C crc = new CRC32C();
    private long fieldsRead;

    private interface Work {
        void run() throws Exception;
    }

    @ParameterizedTest
    @EnumSource
    void encodingAllocatesNothingPerRecord(Compression codec) throws Exception {
        try (BatchEncoder encoder = new BatchEncoder()) {
            assertThat(allocatedBySecondRun(() -> encode(encoder, codec))).isLessThan(RECORDS);
        }
    }

    @ParameterizedTest
    @EnumSource
    void decodingAllocatesNothingPerRecord(Compression codec) throws Exception {
        try (BatchEncoder encoder = new BatchEncoder();
                RecordDecoder decoder = new RecordDecoder()) {
            encode(encoder, codec);

            assertThat(allocatedBySecondRun(() -> decode(decoder))).isLessThan(RECORDS);
            assertThat(fieldsRead).isEqualTo(RECORDS * (2L + 2 * HEADERS.size()));
        }
    }

    @Test
    void measurementSeesAnAllocation() throws Exception {
        assertThat(allocatedBySecondRun(() -> log.put(0, new byte[RECORDS]))).isGreaterThanOrEqualTo(RECORDS);
    }

    /** The first run loads classes and grows the reused buffers. */
    private static long allocatedBySecondRun(Work work) throws Exception {
        work.run();
        long before = THREADS.getCurrentThreadAllocatedBytes();
        work.run();
        return THREADS.getCurrentThreadAllocatedBytes() - before;
    }

    private void encode(BatchEncoder encoder, Compression codec) throws IOException {
        log.clear();
        encoder.start((bytes, batches) -> log.put(bytes), codec, BatchEncoder.BATCH_BYTES, BatchEncoder.NO_CHAIN);
        for (int i = 0; i < RECORDS; i++) {
            encoder.append(i, i, TimestampType.CREATE, KEY, VALUE, HEADERS);
        }
        encoder.flush();
        log.flip();
    }

    private void decode(RecordDecoder decoder) throws CorruptBatchException {
        fieldsRead = 0;
        for (int at = 0; at < log.limit(); at += BatchHeader.sizeBytes(log, at)) {
            if (BatchHeader.defect(log, at) == null && BatchHeader.checksumMatches(log, at, crc)) {
                decoder.open(log, at);
            }
            while (decoder.next()) {
                decoder.readContent();
                count(decoder.key());
                count(decoder.value());
                for (int i = 0; i < decoder.headerCount(); i++) {
                    count(decoder.headerName(i));
                    count(decoder.headerValue(i));
                }
            }
        }
    }

    private void count(@Nullable Object field) {
        fieldsRead += field == null ? 0 : 1;
    }
}
