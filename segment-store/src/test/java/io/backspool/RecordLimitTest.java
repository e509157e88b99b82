package io.backspool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.internal.record.BatchHeader;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import io.backspool.model.DamageException;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.zip.CRC32C;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.internals.ByteBufferOutputStream;
import org.apache.kafka.common.utils.internals.ByteUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Records at and past the limit of 128 MiB, in a JVM with a heap of 1 GB. */
class RecordLimitTest {
    private static final boolean FULL = Boolean.getBoolean("backspool.full");
    private static final int LIMIT = 128 << 20;
    private static final ForkedJvm.Limits GIGABYTE = new ForkedJvm.Limits("1g", 1024);

    @TempDir
    Path dir;

    @Test
    void recordAtTheLimitComesBackAndOneByteMoreIsRefused() throws Exception {
        ForkedJvm.run(dir, GIGABYTE, Appending.class, dir, FULL ? "none,gzip,snappy,lz4,zstd" : "zstd");
    }

    @Test
    void batchThatUnpacksToALargerRecordIsRefused() throws Exception {
        ForkedJvm.run(dir, GIGABYTE, Unpacking.class, dir, FULL ? "gzip,snappy,lz4,zstd" : "zstd");
    }

    static final class Appending {
        private Appending() {}

        public static void main(String[] args) throws IOException {
            byte[] value = new byte[LIMIT - 1];
            new SplittableRandom(1).nextBytes(value);
            for (String codec : args[1].split(",", -1)) {
                Path store = Path.of(args[0], codec);
                try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of("compression.type", codec))) {
                    PartitionAppender orders = writer.partition("orders", 0);
                    assertThatThrownBy(() -> orders.append(0, 0, TimestampType.CREATE, new byte[2], value, List.of()))
                            .isInstanceOf(BadInputException.class)
                            .hasMessageContainingAll("134,217,729 bytes", "128 MiB");
                    orders.append(0, 0, TimestampType.CREATE, new byte[1], value, List.of());
                }
                List<ArchivedRecord> read = SampleStores.replay(store);
                assertThat(read.size()).isOne();
                assertThat(Arrays.equals(read.get(0).value(), value)).isTrue();
            }
        }
    }

    static final class Unpacking {
        private Unpacking() {}

        public static void main(String[] args) throws IOException {
            for (String codec : args[1].split(",", -1)) {
                assertThat(SampleStores.replay(store(args[0], codec, LIMIT), Query.allTopics(), new ArrayList<>())
                                .size())
                        .isEqualTo(2);
                for (int bytes : new int[] {LIMIT + 1, 1_000_000_000}) {
                    Path store = store(args[0], codec, bytes);
                    assertThatThrownBy(() -> SampleStores.replay(store, Query.allTopics(), new ArrayList<>())
                                    .size())
                            .isInstanceOf(DamageException.class)
                            .hasMessageContainingAll("00000000000000000000.log", "128 MiB");
                }
            }
        }

        /** A store with no manifest, whose one log holds a batch that Kafka's codec has packed, and a small one. */
        private static Path store(String dir, String codec, int valueBytes) throws IOException {
            Path store = Path.of(dir, codec + valueBytes);
            SampleStores.write(store, Map.of(), List.of());
            Path partition = Files.createDirectory(store.resolve("orders-0"));
            Path log = Files.write(partition.resolve("00000000000000000000.log"), batch(codec, valueBytes));
            ByteBuffer next = MemoryRecords.withRecords(1, Compression.NONE, new SimpleRecord(0, new byte[1]))
                    .buffer();
            Files.write(log, Arrays.copyOf(next.array(), next.limit()), StandardOpenOption.APPEND);
            return store;
        }

        private static byte[] batch(String codec, int valueBytes) throws IOException {
            Compression compression = Compression.of(codec).build();
            ByteBuffer small = MemoryRecords.withRecords(compression, new SimpleRecord(0, new byte[1]))
                    .buffer();
            ByteBufferOutputStream packed = new ByteBufferOutputStream(1 << 20);
            packed.write(small.limit(BatchHeader.BYTES));
            try (OutputStream out = compression.wrapForOutput(packed, (byte) 2)) {
                ByteBuffer prefix = ByteBuffer.allocate(14);
                // The length; the attributes, both deltas and a null key; and the length of the value.
                ByteUtils.writeVarint(valueBytes + 10, prefix);
                ByteUtils.writeVarint(valueBytes, prefix.put(new byte[] {0, 0, 0, 1}));
                out.write(prefix.array());
                byte[] zeros = new byte[1 << 20];
                // One more zero says that there are no headers.
                for (int left = valueBytes + 1; left > 0; left -= zeros.length) {
                    out.write(zeros, 0, Math.min(left, zeros.length));
                }
            }
            byte[] batch = Arrays.copyOf(packed.buffer().array(), packed.position());
            CRC32C crc = new CRC32C();
            crc.update(batch, 21, batch.length - 21);
            ByteBuffer.wrap(batch).putInt(8, batch.length - 12).putInt(17, (int) crc.getValue());
            return batch;
        }
    }
}
