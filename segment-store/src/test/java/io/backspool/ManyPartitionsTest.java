package io.backspool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.log.PartitionWriter;
import io.backspool.internal.log.StoreWriter;
import io.backspool.internal.log.TopicPartition;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Appends that take turns among more partitions than a writer has write buffers. */
class ManyPartitionsTest {
    @TempDir
    Path dir;

    private final MeteredDisk space = new MeteredDisk();

    @ParameterizedTest
    @CsvSource({"17, 2000, false", "100, 1000, true", "1000, 300, false"})
    void recordTakesLittleMoreSpaceThanAmongSixteenPartitions(int partitions, int records, boolean shuffled)
            throws IOException {
        double few = bytesPerRecord(16, records, shuffled);

        assertThat(bytesPerRecord(partitions, records, shuffled)).isLessThan(1.3 * few);
    }

    private double bytesPerRecord(int partitions, int records, boolean shuffled) throws IOException {
        Path store = dir.resolve("store-" + partitions);
        Random random = new Random(1);
        try (StoreWriter writer = open(store, Map.of())) {
            List<PartitionWriter> writers = open(writer, partitions);
            for (int i = 0; i < partitions * records; i++) {
                PartitionWriter next = writers.get(shuffled ? random.nextInt(partitions) : i % partitions);
                long offset = next.lastOffset() + 1;
                String value = "{\"order\":" + random.nextInt(1_000_000)
                        + ",\"event\":\"payment_received\",\"currency\":\"EUR\",\"gateway\":\"primary\"}";
                next.append(offset, offset, TimestampType.CREATE, null, value.getBytes(UTF_8), List.of());
            }
        }
        return logBytes(store) / (double) (partitions * records);
    }

    @Test
    void recordsThatWaitForABufferTakeBoundedMemory() throws IOException {
        int partitions = 1500;
        int records = 14;
        try (StoreWriter writer = open(dir, Map.of("compression.type", "none"))) {
            List<PartitionWriter> writers = open(writer, partitions);
            for (int offset = 0; offset < records; offset++) {
                for (PartitionWriter next : writers) {
                    next.append(offset, offset, TimestampType.CREATE, null, new byte[1000], List.of());
                }
            }

            assertThat(1000L * partitions * records - logBytes(dir)).isLessThan(17 << 20);
        }
        try (Archive archive = Archive.open(dir);
                Replay replay = archive.replay(Query.allTopics())) {
            assertThat(replay.stream().count()).isEqualTo((long) partitions * records);
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 1024", "2, 1000000"})
    void everyRecordComesBackAsItWasAppended(long seed, String segmentBytes) throws IOException {
        Random random = new Random(seed);
        List<ArchivedRecord> model = new ArrayList<>();
        try (StoreWriter writer = open(dir, Map.of("segment.bytes", segmentBytes))) {
            List<PartitionWriter> writers = open(writer, 25);
            for (int i = 0; i < 4000; i++) {
                int partition = random.nextInt(writers.size());
                PartitionWriter next = writers.get(partition);
                ArchivedRecord record = anyRecord(partition, next.lastOffset(), random);
                append(next, record);
                model.add(record);
                if (random.nextInt(50) == 0) {
                    assertThatThrownBy(() -> append(next, record)).isInstanceOf(BadInputException.class);
                    assertThat(next.last().orElseThrow().offset()).isEqualTo(record.offset());
                }
            }
        }
        Comparator<ArchivedRecord> order =
                Comparator.comparingInt(ArchivedRecord::partition).thenComparingLong(ArchivedRecord::offset);
        assertThat(SampleStores.replay(dir).stream().sorted(order).toList())
                .isEqualTo(model.stream().sorted(order).toList());
    }

    private static ArchivedRecord anyRecord(int partition, long lastOffset, Random random) {
        byte[] value = new byte[random.nextInt(100) == 0 ? random.nextInt(20_000) : random.nextInt(200)];
        random.nextBytes(value);
        return ArchivedRecord.builder(SampleStores.TOPIC, partition)
                .offset(lastOffset + 1 + (random.nextInt(200) == 0 ? 1L << 32 : random.nextInt(3)))
                .timestamp(
                        random.nextInt(1000), random.nextInt(10) == 0 ? TimestampType.LOG_APPEND : TimestampType.CREATE)
                .key(random.nextBoolean() ? null : new byte[] {(byte) partition})
                .value(random.nextInt(10) == 0 ? null : value)
                .header("trace", new byte[random.nextInt(3)])
                .build();
    }

    private static void append(PartitionWriter writer, ArchivedRecord record) throws IOException {
        writer.append(
                record.offset(),
                record.timestamp(),
                record.timestampType(),
                record.key(),
                record.value(),
                record.headers());
    }

    private StoreWriter open(Path store, Map<String, String> settings) throws IOException {
        return StoreWriter.open(space.disk(), InstantSource.system(), store, StoreSettings.parse(settings));
    }

    private static List<PartitionWriter> open(StoreWriter writer, int partitions) throws IOException {
        List<PartitionWriter> writers = new ArrayList<>();
        for (int partition = 0; partition < partitions; partition++) {
            writers.add(writer.open(new TopicPartition(SampleStores.TOPIC, partition)));
        }
        return writers;
    }

    private static long logBytes(Path store) throws IOException {
        try (Stream<Path> files = Files.walk(store)) {
            return files.filter(file -> file.toString().endsWith(".log"))
                    .mapToLong(file -> file.toFile().length())
                    .sum();
        }
    }
}
