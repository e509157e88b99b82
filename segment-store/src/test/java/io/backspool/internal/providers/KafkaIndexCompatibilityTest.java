package io.backspool.internal.providers;

import static io.backspool.spi.testkit.MemoryIndexFiles.BASE_OFFSET;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.record.BatchEncoder;
import io.backspool.internal.record.BatchStats;
import io.backspool.internal.record.Compression;
import io.backspool.model.TimestampType;
import io.backspool.spi.IndexFormat;
import io.backspool.spi.Settings;
import io.backspool.spi.testkit.MemoryIndexFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Gives the same batches to an index format and to a {@link BrokerSegment}, and compares the files. */
class KafkaIndexCompatibilityTest {
    @TempDir
    Path broker;

    private final MemoryIndexFiles files = new MemoryIndexFiles();
    private final List<BatchStats> batches = new ArrayList<>();
    private final ByteBuffer log = ByteBuffer.allocate(4 << 20);

    @ParameterizedTest
    @CsvSource({
        "kafka, NONE, 4096",
        "kafka, ZSTD, 0",
        "kafka, GZIP, 700",
        "zoned, NONE, 20000",
        "zoned, LZ4, 4096",
        "zoned, SNAPPY, 1"
    })
    void indexesEqualABrokersAcrossReopenings(String format, Compression codec, int interval) throws IOException {
        encodeRandomLog(codec, new Random(interval));

        assertIndexesEqualABrokers(format, interval);

        assertThat(files.get(TimeIndex.SUFFIX)).hasSizeGreaterThan(10 * 12);
    }

    @ParameterizedTest
    @CsvSource({"-1, 9", "0, 4", "1, 4"})
    void entryIsDueOnlyBeyondTheInterval(int overBatchSize, int entries) throws IOException {
        encodeOneToABatch(LongStream.range(0, 10).toArray());

        assertIndexesEqualABrokers("kafka", (int) batches.get(0).sizeBytes() + overBatchSize);

        assertThat(files.get(OffsetIndex.SUFFIX)).hasSize(entries * 8);
    }

    @ParameterizedTest
    @CsvSource({"-1 -1 -1, 0", "0, 1", "-1 0 0, 1", "9 5 1, 1", "1 2 2 3, 2"})
    void sealingAddsATimeEntryOnlyForANewMaximum(String timestamps, int entries) throws IOException {
        encodeOneToABatch(
                Stream.of(timestamps.split(" ")).mapToLong(Long::parseLong).toArray());

        assertIndexesEqualABrokers("zoned", 100);

        assertThat(files.get(TimeIndex.SUFFIX)).hasSize(entries * 12);
    }

    /** Batches of every size, with offset gaps, and timestamps that repeat, run late or are missing. */
    private void encodeRandomLog(Compression codec, Random random) throws IOException {
        long offset = BASE_OFFSET;
        long clock = 1_700_000_000_000L;
        try (BatchEncoder encoder = encoder(codec)) {
            for (int i = 0; i < 3000; i++) {
                offset += 1 + random.nextInt(2) * random.nextInt(20);
                clock += random.nextInt(20) == 0 ? 1000 : 0;
                long timestamp = i < 100 || random.nextInt(10) == 0 ? -1 : clock - 1000L * random.nextInt(3);
                byte[] value = new byte[random.nextInt(500)];
                random.nextBytes(value);
                encoder.append(offset, timestamp, TimestampType.CREATE, null, value, List.of());
                if (random.nextInt(List.of(1, 5, 200).get(i / 500 % 3)) == 0) {
                    encoder.flush();
                }
            }
            encoder.flush();
        }
    }

    private void encodeOneToABatch(long[] timestamps) throws IOException {
        try (BatchEncoder encoder = encoder(Compression.NONE)) {
            for (int i = 0; i < timestamps.length; i++) {
                encoder.append(BASE_OFFSET + i, timestamps[i], TimestampType.CREATE, null, null, List.of());
                encoder.flush();
            }
        }
    }

    private BatchEncoder encoder(Compression codec) {
        BatchEncoder encoder = new BatchEncoder();
        encoder.start(this::keep, codec, BatchEncoder.BATCH_BYTES, BASE_OFFSET);
        return encoder;
    }

    private void keep(ByteBuffer bytes, List<BatchStats> written) {
        long position = log.position();
        for (BatchStats batch : written) {
            BatchStats copy = new BatchStats().at(position);
            copy.reset(batch.baseOffset());
            copy.add(batch);
            batches.add(copy);
            position += batch.sizeBytes();
        }
        log.put(bytes);
    }

    /** Our writer is reopened now and then, and the broker's never: a restart must leave no trace in the files. */
    private void assertIndexesEqualABrokers(String formatName, int interval) throws IOException {
        IndexFormat format = formatName.equals("kafka") ? new KafkaIndexFormat() : new ZonedIndexFormat();
        format.configure(new Interval(interval));
        IndexFormat.Writer writer = format.writer(files.snapshot(0, false));
        Random random = new Random(1);
        try (BrokerSegment segment = new BrokerSegment(broker, BASE_OFFSET, interval)) {
            for (BatchStats batch : batches) {
                if (random.nextInt(20) == 0) {
                    writer = reopen(format, batch.position());
                }
                writer.append(batch);
                segment.append(log.slice((int) batch.position(), (int) batch.sizeBytes()));
            }
            assertSameFiles(segment);

            writer.seal();
            segment.seal();
            assertSameFiles(segment);
        }
    }

    private IndexFormat.Writer reopen(IndexFormat format, long logBytes) throws IOException {
        long indexedBytes = format.reader(files.snapshot(logBytes, false)).indexedBytes();
        IndexFormat.Writer writer = format.writer(files.snapshot(logBytes, false));
        for (BatchStats batch : batches) {
            if (batch.position() >= indexedBytes && batch.position() < logBytes) {
                writer.append(batch);
            }
        }
        return writer;
    }

    private void assertSameFiles(BrokerSegment segment) throws IOException {
        segment.assertIndexesAre(files.get(OffsetIndex.SUFFIX), files.get(TimeIndex.SUFFIX));
    }

    private record Interval(int bytes) implements Settings {
        @Override
        public Optional<String> get(String name) {
            return Optional.empty();
        }

        @Override
        public long getLong(String name, long fallback, long min, long max) {
            return name.equals("index.interval.bytes") ? bytes : fallback;
        }

        @Override
        public double getDouble(String name, double fallback, double min, double max) {
            return fallback;
        }
    }
}
