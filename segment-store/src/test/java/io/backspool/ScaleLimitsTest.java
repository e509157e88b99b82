package io.backspool;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Many partitions and many segments, in JVMs with a small heap and few file descriptors. */
class ScaleLimitsTest {
    private static final boolean FULL = Boolean.getBoolean("backspool.full");

    /** Even scaled down, one descriptor for each log, or a write buffer for each partition, would be too many. */
    private static final int PARTITIONS = FULL ? 3_000 : 1_100;

    private static final int SEGMENTS = FULL ? 40_000 : 1_100;
    private static final ForkedJvm.Limits WRITING = new ForkedJvm.Limits("256m", 4096);
    private static final ForkedJvm.Limits READING = new ForkedJvm.Limits("256m", 1024);

    @TempDir
    Path dir;

    @Test
    void thousandsOfPartitionsWriteAndReplay() throws Exception {
        // At full size, each partition gets several full batches.
        int records = FULL ? 40 : 2;
        writeAndReplay(PARTITIONS, records, 1_000, 1 << 30);

        String url = dir.resolve("bucket").toUri().toString();
        ForkedJvm.run(dir, READING, Uploading.class, dir.resolve("store"), url, PARTITIONS, records);
    }

    @Test
    void tensOfThousandsOfSegmentsWriteAndReplay() throws Exception {
        writeAndReplay(1, 2 * SEGMENTS, 400, 1024);
        assertThat(SampleStores.files(dir.resolve("store"), ".log")).hasSize(SEGMENTS);
    }

    @Test
    void mergedReplayDoesNotHoldALargeRecordForEachPartition() throws Exception {
        int partitions = FULL ? 200 : 64;
        writeAndReplay(partitions, 2, 4 << 20, 1 << 30);
        Path copy = SampleStores.copy(dir.resolve("store"), dir.resolve("copy"));
        ForkedJvm.run(dir, READING, Reader.class, dir.resolve("store"), partitions, 2, 4 << 20, copy);
    }

    private void writeAndReplay(int partitions, int records, int bytes, int segmentBytes) throws Exception {
        Path store = dir.resolve("store");
        ForkedJvm.run(dir, WRITING, Writer.class, store, partitions, records, bytes, segmentBytes);
        ForkedJvm.run(dir, READING, Reader.class, store, partitions, records, bytes);
    }

    /** Its first kilobyte does not compress. */
    private static byte[] value(int partition, long offset, int bytes) {
        byte[] noise = new byte[Math.min(bytes, 1024)];
        new SplittableRandom(offset << 16 | partition).nextBytes(noise);
        return Arrays.copyOf(noise, bytes);
    }

    static final class Writer {
        private Writer() {}

        public static void main(String[] args) throws IOException {
            int partitions = Integer.parseInt(args[1]);
            int records = Integer.parseInt(args[2]);
            int bytes = Integer.parseInt(args[3]);
            int run = Math.min(records / 2, 20);
            try (ArchiveWriter writer = ArchiveWriter.open(Path.of(args[0]), Map.of("segment.bytes", args[4]))) {
                for (int first = 0; first < records; first += run) {
                    for (int partition = 0; partition < partitions; partition++) {
                        PartitionAppender appender = writer.partition(SampleStores.TOPIC, partition);
                        for (int offset = first; offset < first + run; offset++) {
                            byte[] value = value(partition, offset, bytes);
                            appender.append(offset, offset, TimestampType.CREATE, null, value, List.of());
                        }
                    }
                }
            }
        }
    }

    static final class Uploading {
        private Uploading() {}

        public static void main(String[] args) throws IOException {
            Bucket bucket = Bucket.at(args[1]);
            assertThat(bucket.sync(Path.of(args[0])).problems()).isEmpty();
            try (Archive archive = Archive.open(bucket.path())) {
                Reader.check(
                        archive, Query.allTopics(), Integer.parseInt(args[2]), 0, Integer.parseInt(args[3]), 1_000);
            }
        }
    }

    static final class Reader {
        private static final Path MAPS = Path.of("/proc/self/maps");

        private Reader() {}

        public static void main(String[] args) throws IOException {
            int partitions = Integer.parseInt(args[1]);
            int records = Integer.parseInt(args[2]);
            int bytes = Integer.parseInt(args[3]);
            List<String> warnings = new ArrayList<>();
            List<Path> stores = Stream.concat(
                            Stream.of(args[0]), Stream.of(args).skip(4))
                    .map(Path::of)
                    .toList();
            try (Archive archive = Archive.open(stores, warnings::add)) {
                assertThat(archive.partitions()).hasSize(partitions * stores.size());
                check(archive, Query.allTopics(), partitions, 0, records, bytes);
                Query window = Query.allTopics().from(Instant.ofEpochMilli(records - 1));
                check(archive, window, partitions, records - 1, records, bytes);
                if (partitions == 1) {
                    seekIntoSegments(archive);
                }
                assertThat(mappingsIn(args[0])).isLessThanOrEqualTo(3 * 256);
            }
            assertThat(mappingsIn(args[0])).isZero();
            assertThat(warnings).isEmpty();
        }

        private static void check(Archive archive, Query query, int partitions, int from, int to, int bytes)
                throws IOException {
            long position = (long) from * partitions;
            try (Replay replay = archive.replay(query)) {
                for (ArchivedRecord record : replay) {
                    int partition = (int) (position % partitions);
                    long offset = position++ / partitions;
                    if (record.partition() != partition
                            || record.offset() != offset
                            || !Arrays.equals(record.value(), value(partition, offset, bytes))) {
                        throw new AssertionError("Not offset " + offset + " of partition " + partition);
                    }
                }
            }
            assertThat(position).isEqualTo((long) to * partitions);
        }

        private static long mappingsIn(String store) throws IOException {
            return Files.exists(MAPS)
                    ? Files.readAllLines(MAPS).stream()
                            .filter(line -> line.contains(store))
                            .count()
                    : 0;
        }

        /** A window that starts inside a segment maps its indexes. These are more than the archive keeps mapped. */
        private static void seekIntoSegments(Archive archive) throws IOException {
            for (int offset = 1; offset < 2 * 300; offset += 2) {
                Query query = Query.allTopics().fromOffset(offset).limit(1);
                try (Replay replay = archive.replay(query)) {
                    assertThat(replay.iterator().next().offset()).isEqualTo(offset);
                }
            }
        }
    }
}
