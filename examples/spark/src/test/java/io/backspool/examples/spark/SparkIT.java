package io.backspool.examples.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.Archive;
import io.backspool.ArchiveWriter;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Holds SQL over Spark's own Kafka source, which reads from {@code backspool serve}, against a replay. */
@Timeout(180)
class SparkIT {
    private static final Instant FROM = Instant.parse("2026-12-25T09:00:00Z");
    private static final Instant TO = Instant.parse("2026-12-25T09:17:00Z");
    private static final Query WINDOW = Query.topics("orders").from(FROM).to(TO);
    private static final int RECORDS = 20_000;
    /** Partition 2 has records only before the window. */
    private static final int IDLE_PARTITION = 2;

    private static Path store;
    private static Path launcher;
    private static SparkSession spark;

    @BeforeAll
    static void start(@TempDir Path dir) throws Exception {
        store = dir.resolve("store");
        fill();
        launcher = ServeProcess.install(Files.createDirectory(dir.resolve("cli")));
        spark = SparkSession.builder()
                .master("local[2]")
                .config("spark.driver.bindAddress", "127.0.0.1")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.ui.enabled", false)
                .config("spark.sql.shuffle.partitions", 2)
                .config("spark.sql.warehouse.dir", dir.resolve("warehouse").toString())
                .getOrCreate();
    }

    @AfterAll
    static void stop() {
        spark.stop();
    }

    /** Two hours of orders from 08:30, with holes in the offsets. One in twenty is up to an hour late. */
    private static void fill() throws IOException {
        Random random = new Random(1);
        long[] offsets = {0, 1_000, 50, 5_000_000_000L};
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of("segment.bytes", "32768"))) {
            for (int i = 0; i < RECORDS; i++) {
                Instant arrival = FROM.minus(Duration.ofMinutes(30)).plusMillis(360L * i);
                int partition = random.nextInt(offsets.length);
                if (partition == IDLE_PARTITION && !arrival.isBefore(FROM)) {
                    continue;
                }
                offsets[partition] += random.nextInt(10) == 0 ? 2 + random.nextInt(50) : 1;
                writer.append(ArchivedRecord.builder("orders", partition)
                        .offset(offsets[partition])
                        .timestamp(arrival.toEpochMilli() - (random.nextInt(20) == 0 ? random.nextInt(3_600_000) : 0))
                        .key(bytes("customer-" + random.nextInt(40)))
                        .value(random.nextInt(50) == 0 ? null : bytes(Integer.toString(random.nextInt(10_000))))
                        .header("source", bytes(random.nextInt(30) == 0 ? "kiosk" : "web"))
                        .header("trace", random.nextBoolean() ? null : bytes("t" + i))
                        .build());
                if (i % 200 == 0) {
                    writer.flush();
                }
            }
        }
    }

    @Test
    void windowWithLateRecordsAndAnEmptyPartition() throws Exception {
        List<ArchivedRecord> replayed = replay(WINDOW);
        assertThat(replayed).extracting(ArchivedRecord::partition).containsOnly(0, 1, 3);
        assertThat(lastOffset(replayed))
                .as("a record of the window came after one of half an hour later")
                .isGreaterThan(replay(Query.topics("orders").partitions(0).from(TO.plusSeconds(1800)))
                        .get(0)
                        .offset());

        try (ServeProcess serve = serve("--from", FROM.toString(), "--to", TO.toString())) {
            assertSqlAgrees(serve, Map.of(), replayed);
            // Spark then cuts partitions at offsets of its own choice, which mostly lie in holes.
            assertSqlAgrees(serve, Map.of("minPartitions", "24"), replayed);
        }
    }

    @Test
    void keyWhoseEndOffsetIsAnUpperBound() throws Exception {
        List<ArchivedRecord> replayed = replay(Query.topics("orders").key(bytes("customer-7")));

        try (ServeProcess serve = serve("--key", "customer-7")) {
            assertThat(endOffset(serve)).isGreaterThan(lastOffset(replayed) + 1);
            assertSqlAgrees(serve, Map.of(), replayed);
        }
    }

    @Test
    void headerInAWindow() throws Exception {
        List<ArchivedRecord> replayed = replay(WINDOW.header("source", bytes("kiosk")));

        try (ServeProcess serve = serve("--from", FROM.toString(), "--to", TO.toString(), "--header", "source=kiosk")) {
            assertThat(endOffset(serve)).isGreaterThan(lastOffset(replayed) + 1);
            assertSqlAgrees(serve, Map.of("minPartitions", "24"), replayed);
        }
    }

    private static void assertSqlAgrees(ServeProcess serve, Map<String, String> options, List<ArchivedRecord> replayed)
            throws Exception {
        spark.read()
                .format("kafka")
                .option("kafka.bootstrap.servers", serve.address())
                .option("subscribe", "orders")
                .option("includeHeaders", true)
                .options(options)
                .load()
                .createOrReplaceTempView("orders");

        List<Row> rows = spark.sql("""
                SELECT topic, partition, offset, unix_millis(timestamp), key, value, headers
                FROM orders ORDER BY partition, offset""").collectAsList();
        List<Row> totals = spark.sql("""
                SELECT string(key), sum(bigint(string(value)))
                FROM orders WHERE value IS NOT NULL GROUP BY 1""").collectAsList();

        assertThat(rows.stream().map(SparkIT::record).toList()).isNotEmpty().isEqualTo(replayed);
        assertThat(totals.stream().collect(toMap(row -> row.getString(0), row -> row.getLong(1))))
                .isEqualTo(replayed.stream()
                        .filter(record -> record.value() != null)
                        .collect(groupingBy(
                                record -> new String(record.key(), UTF_8),
                                summingLong(record -> Long.parseLong(new String(record.value(), UTF_8))))));
        assertThat(serve.output()).doesNotContain("Warning");
    }

    private static ArchivedRecord record(Row row) {
        ArchivedRecord.Builder record = ArchivedRecord.builder(row.getString(0), row.getInt(1))
                .offset(row.getLong(2))
                .timestamp(row.getLong(3))
                .key((byte[]) row.get(4))
                .value((byte[]) row.get(5));
        row.<Row>getList(6).forEach(header -> record.header(header.getString(0), (byte[]) header.get(1)));
        return record.build();
    }

    private static ServeProcess serve(String... selection) throws IOException {
        return new ServeProcess(launcher, store, selection);
    }

    private static List<ArchivedRecord> replay(Query query) throws IOException {
        try (Archive archive = Archive.open(store);
                Replay replay = archive.replay(query)) {
            return replay.stream()
                    .sorted(Comparator.comparingInt(ArchivedRecord::partition)
                            .thenComparingLong(ArchivedRecord::offset))
                    .toList();
        }
    }

    /** Of partition 0, as is {@link #endOffset}. */
    private static long lastOffset(List<ArchivedRecord> records) {
        return records.stream()
                .filter(record -> record.partition() == 0)
                .mapToLong(ArchivedRecord::offset)
                .max()
                .orElseThrow();
    }

    private static long endOffset(ServeProcess serve) throws Exception {
        TopicPartition first = new TopicPartition("orders", 0);
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", serve.address()))) {
            return admin.listOffsets(Map.of(first, OffsetSpec.latest()))
                    .partitionResult(first)
                    .get()
                    .offset();
        }
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
