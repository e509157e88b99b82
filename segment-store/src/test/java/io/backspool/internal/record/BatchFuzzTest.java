package io.backspool.internal.record;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.FuzzTarget;
import io.backspool.model.Header;
import io.backspool.model.TimestampType;
import io.backspool.spi.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The input is one batch. Its length and checksum are put right, so that the codecs and the decoder are reached. */
public final class BatchFuzzTest extends FuzzTarget {
    /** One decoder serves all inputs, as one serves a replay that skips damage. */
    private static final RecordDecoder DECODER = new RecordDecoder();

    BatchFuzzTest() {
        super("batch");
    }

    /** Jazzer's way in. */
    public static void fuzzerTestOneInput(byte[] input) {
        decode(input);
    }

    @Override
    protected boolean accepts(byte[] input) {
        return decode(input);
    }

    @Override
    protected List<byte[]> seeds() throws IOException {
        List<byte[]> seeds = new ArrayList<>();
        List<Header> headers = List.of(Header.of("trace", new byte[] {1}), Header.of("é", null));
        for (Compression compression : Compression.values()) {
            try (BatchEncoder encoder = new BatchEncoder()) {
                encoder.start(
                        (bytes, batches) -> {
                            byte[] batch = new byte[bytes.remaining()];
                            bytes.get(batch);
                            seeds.add(batch);
                        },
                        compression,
                        BatchEncoder.BATCH_BYTES,
                        0);
                encoder.append(0, 500, TimestampType.CREATE, new byte[3], new byte[60], headers);
                encoder.append(7, 100, TimestampType.CREATE, null, null, List.of());
                encoder.flush();
                encoder.append(8, 900, TimestampType.LOG_APPEND, null, new byte[200], headers);
                encoder.flush();
            }
        }
        return seeds;
    }

    private static boolean decode(byte[] input) {
        ByteBuffer batch = ByteBuffer.wrap(Arrays.copyOf(input, Math.max(input.length, BatchHeader.BYTES)));
        CRC32C crc = new CRC32C();
        crc.update(batch.array(), 21, batch.limit() - 21);
        batch.putInt(8, batch.limit() - 12).putInt(17, (int) crc.getValue());
        if (BatchHeader.defect(batch, 0) != null) {
            return false;
        }
        assertThat(BatchHeader.checksumMatches(batch, 0, crc)).isTrue();
        try {
            DECODER.open(batch, 0);
            long previous = BatchHeader.baseOffset(batch, 0) - 1;
            int records = 0;
            for (; DECODER.next(); records++) {
                assertThat(DECODER.offset())
                        .isGreaterThan(previous)
                        .isLessThanOrEqualTo(BatchHeader.lastOffset(batch, 0));
                previous = DECODER.offset();
                readContent();
            }
            assertThat(records).isEqualTo(BatchHeader.recordCount(batch, 0));
            return true;
        } catch (CorruptBatchException e) {
            return false;
        }
    }

    private static void readContent() throws CorruptBatchException {
        DECODER.readContent();
        long bytes = copy(DECODER.key()) + copy(DECODER.value());
        for (int i = 0; i < DECODER.headerCount(); i++) {
            bytes += DECODER.headerName(i).length() + copy(DECODER.headerValue(i));
        }
        assertThat(bytes).isLessThan(DECODER.contentSize());
    }

    private static long copy(@Nullable Bytes bytes) {
        return bytes == null ? 0 : bytes.toArray().length;
    }
}
