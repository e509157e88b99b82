package io.backspool;

import static io.backspool.SampleStores.TOPIC;
import static io.backspool.SampleStores.files;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.providers.BrokerSegment;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Gives each log of a store to a broker's segment, and compares the indexes that the two have written. */
class StoredIndexesTest {
    private static final int OPENINGS = 12;
    private static final int RECORDS_PER_OPENING = 150;

    @TempDir
    Path store;

    @TempDir
    Path broker;

    private long offset = 52_000;
    private long clock = 1_700_000_000_000L;

    @ParameterizedTest
    @CsvSource({"kafka, none, 4096", "kafka, gzip, 0", "zoned, zstd, 4096", "zoned, lz4, 700", "zoned, snappy, 9000"})
    void indexesEqualABrokersAcrossRollsAndReopenings(String format, String codec, int interval) throws IOException {
        Map<String, String> settings = Map.of(
                "index.format",
                format,
                "compression.type",
                codec,
                "index.interval.bytes",
                String.valueOf(interval),
                "segment.bytes",
                "100000");
        Random random = new Random(interval);
        for (int i = 0; i < OPENINGS; i++) {
            try (ArchiveWriter writer = ArchiveWriter.open(store, settings)) {
                appendRandomRecords(writer, random);
            }
        }

        assertIndexesEqualABrokers(interval);
        // Several rolls, and far fewer segments than openings: most of those continue a segment.
        assertThat(files(store, ".log")).hasSizeBetween(4, OPENINGS / 2);
        assertThat(Files.size(files(store, ".index").get(0))).isGreaterThan(5 * 8);
        assertThat(Files.size(files(store, ".timeindex").get(0))).isGreaterThan(3 * 12);
    }

    /** Batches of a few records, with offset gaps, and timestamps that repeat, run late or are missing. */
    private void appendRandomRecords(ArchiveWriter writer, Random random) throws IOException {
        for (int i = 0; i < RECORDS_PER_OPENING; i++) {
            offset += 1 + random.nextInt(2) * random.nextInt(20);
            clock += random.nextInt(20) == 0 ? 1000 : 0;
            byte[] value = new byte[random.nextInt(500)];
            random.nextBytes(value);
            ArchivedRecord.Builder record =
                    ArchivedRecord.builder(TOPIC, 0).offset(offset).value(value);
            if (random.nextInt(10) > 0) {
                record.timestamp(clock - 1000L * random.nextInt(3));
            }
            writer.append(record.build());
            if (random.nextInt(4) == 0) {
                writer.flush();
            }
        }
    }

    /** The broker's segment is never reopened: a restart must leave no trace in our files. */
    private void assertIndexesEqualABrokers(int interval) throws IOException {
        List<Path> logs = files(store, ".log");
        for (int i = 0; i < logs.size(); i++) {
            Path log = logs.get(i);
            String base = log.getFileName().toString().replace(".log", "");
            try (BrokerSegment segment = new BrokerSegment(broker, Long.parseLong(base), interval)) {
                segment.append(ByteBuffer.wrap(Files.readAllBytes(log)));
                if (i < logs.size() - 1) {
                    segment.seal();
                }
                segment.assertIndexesAre(
                        Files.readAllBytes(log.resolveSibling(base + ".index")),
                        Files.readAllBytes(log.resolveSibling(base + ".timeindex")));
            }
        }
    }
}
