package io.backspool.gateway.internal.fetch;

import static io.backspool.gateway.internal.TestGateway.START;
import static io.backspool.gateway.internal.WireClient.fetchOf;
import static io.backspool.gateway.internal.WireClient.offsetsIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.backspool.Archive;
import io.backspool.ArchiveWriter;
import io.backspool.Query;
import io.backspool.gateway.internal.Gateway;
import io.backspool.gateway.internal.TestGateway;
import io.backspool.gateway.internal.WireClient;
import io.backspool.gateway.internal.net.Limits;
import io.backspool.gateway.internal.net.ListenerSettings;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FetchTest {
    private static final int MIB = 1 << 20;
    private static final Duration POLL = Duration.ofMillis(100);

    @TempDir
    Path store;

    private TestGateway startWithMemory(long recordBytes) throws IOException {
        Duration never = Duration.ofHours(1);
        Limits limits = new Limits(100, MIB, recordBytes, never, never, never);
        return TestGateway.start(store, Query.allTopics(), ListenerSettings.loopback(), limits);
    }

    private static Errors errorOf(PartitionData partition) {
        return Errors.forCode(partition.errorCode());
    }

    private static List<List<Long>> offsets(List<PartitionData> partitions) {
        return partitions.stream().map(WireClient::offsetsIn).toList();
    }

    @Test
    void consumerReadsEveryRecordAtItsOffset() throws IOException {
        TestGateway.write(store, "orders", 3, 20_000);
        try (TestGateway gateway = TestGateway.start(store);
                KafkaConsumer<String, String> consumer =
                        gateway.consumer(Map.of("auto.offset.reset", "earliest", "fetch.max.bytes", 30_000))) {
            consumer.assign(IntStream.range(0, 3)
                    .mapToObj(partition -> new TopicPartition("orders", partition))
                    .toList());
            long[] next = new long[3];
            await().pollInSameThread()
                    .pollInterval(Duration.ZERO)
                    .atMost(Duration.ofSeconds(30))
                    .until(() -> {
                        consumer.poll(POLL).forEach(record -> {
                            assertThat(record.offset()).isEqualTo(next[record.partition()]++);
                            assertThat(record.value()).isEqualTo(record.partition() + "-" + record.offset());
                        });
                        return Arrays.stream(next).sum() == 60_000;
                    });
            assertThat(gateway.warnings()).isEmpty();
        }
    }

    @Test
    void everyVersionGivesRecordsAndOffsetsButZstdNeedsVersion10() throws IOException {
        TestGateway.writeSized(store, "plain", 0, 10, 10);
        TestGateway.write(store, "zstd", 1, 500);
        try (TestGateway gateway = TestGateway.start(store);
                WireClient client = WireClient.connect(gateway)) {
            for (int version = 4; version <= 12; version++) {
                PartitionData plain = first(client.ask(fetchOf("plain", MIB, 0), version, new FetchResponseData()));
                assertThat(offsetsIn(plain)).containsExactly(0L, 1L);
                assertThat(List.of(plain.logStartOffset(), plain.lastStableOffset(), plain.highWatermark()))
                        .containsExactly(version < 5 ? -1L : 0L, 2L, 2L);
                PartitionData zstd = first(client.ask(fetchOf("zstd", MIB, 0), version, new FetchResponseData()));
                assertThat(errorOf(zstd)).isEqualTo(version < 10 ? Errors.UNSUPPORTED_COMPRESSION_TYPE : Errors.NONE);
                assertThat(offsetsIn(zstd)).hasSize(version < 10 ? 0 : 500);
            }
            assertThat(gateway.warnings()).singleElement().asString().contains("zstd-0", "Kafka 2.1");
        }
    }

    private static PartitionData first(FetchResponseData response) {
        return response.responses().get(0).partitions().get(0);
    }

    @Test
    void limitsHoldExceptForTheFirstBatchOfTheResponse() throws IOException {
        TestGateway.writeSized(store, "t", 0, 1000, 1000, 1000);
        TestGateway.writeSized(store, "t", 1, 1000, 6 * MIB);
        try (TestGateway gateway = TestGateway.start(store);
                WireClient client = WireClient.connect(gateway)) {
            assertThat(offsets(client.fetch(fetchOf("t", 2500, 0, 0)))).containsExactly(List.of(0L, 1L), List.of(0L));
            assertThat(offsets(client.fetch(fetchOf("t", MIB, 0, 0).setMaxBytes(2500))))
                    .containsExactly(List.of(0L, 1L), List.of());
            assertThat(offsets(client.fetch(fetchOf("t", 0, 0, 0).setMaxBytes(0))))
                    .containsExactly(List.of(0L), List.of());
            assertThat(offsets(client.fetch(fetchOf("t", MIB, 2, 1)))).containsExactly(List.of(2L), List.of());
            assertThat(offsets(client.fetch(fetchOf("t", MIB, 3, 1)))).containsExactly(List.of(), List.of(1L));
        }
    }

    @Test
    void aTinyLimitGetsPastABatchThatAnotherStoreHoldsInParts(@TempDir Path other) throws IOException {
        TestGateway.writeSized(other, "t", 0, 100, 100, 100);
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of("compression.type", "none"))) {
            for (int offset = 0; offset < 3; offset++) {
                writer.append(ArchivedRecord.builder("t", 0)
                        .offset(offset)
                        .timestamp(TestGateway.START + offset)
                        .value(new byte[100])
                        .build());
            }
        }
        for (List<Path> stores : List.of(List.of(store, other), List.of(other, store))) {
            Archive archive = Archive.open(stores, warning -> {});
            Gateway started =
                    Gateway.start(archive, Query.allTopics(), false, ListenerSettings.loopback(), warning -> {});
            try (TestGateway gateway = new TestGateway(archive, started, List.of());
                    WireClient client = WireClient.connect(gateway)) {
                for (int limit = 1; limit < 500; limit += 50) {
                    assertThat(offsets(client.fetch(fetchOf("t", limit, 0))).get(0))
                            .startsWith(0L);
                }
            }
        }
    }

    @Test
    void anyLimitsAndSizesBringEveryRecordOnceWithinThoseLimits() throws IOException {
        Random random = new Random(1);
        for (int partition = 0; partition < 4; partition++) {
            int[] sizes = random.ints(12, 4, 21)
                    .map(bits -> random.nextInt(1 << bits))
                    .toArray();
            TestGateway.writeSized(store, "t", partition, sizes);
        }
        try (TestGateway gateway = startWithMemory(3 * MIB);
                WireClient client = WireClient.connect(gateway)) {
            for (int round = 0; round < 20; round++) {
                long[] next = new long[4];
                while (Arrays.stream(next).sum() < 48) {
                    int partitionMax = random.nextInt(1 << random.nextInt(23));
                    int max = random.nextInt(1 << random.nextInt(24));
                    List<PartitionData> partitions =
                            client.fetch(fetchOf("t", partitionMax, next).setMaxBytes(max));
                    int records = 0;
                    int bytes = 0;
                    int overLimit = 0;
                    for (PartitionData partition : partitions) {
                        for (long offset : offsetsIn(partition)) {
                            assertThat(offset).isEqualTo(next[partition.partitionIndex()]++);
                            records++;
                        }
                        bytes += partition.records().sizeInBytes();
                        overLimit += partition.records().sizeInBytes() > partitionMax
                                ? offsetsIn(partition).size()
                                : 0;
                    }
                    assertThat(records).isPositive();
                    assertThat(overLimit).isLessThanOrEqualTo(1);
                    assertThat(bytes <= max || records == 1).isTrue();
                }
            }
        }
    }

    @Test
    void noPartitionStarvesWhereTheGatewaysOwnLimitCutsTheResponse() throws IOException {
        for (int partition = 0; partition < 3; partition++) {
            TestGateway.writeSized(store, "t", partition, 100_000);
        }
        try (TestGateway gateway = startWithMemory(MIB);
                WireClient client = WireClient.connect(gateway)) {
            Set<Integer> served = new HashSet<>();
            for (int fetch = 0; fetch < 100; fetch++) {
                List<PartitionData> given = client.fetch(fetchOf("t", MIB, 0, 0, 0)).stream()
                        .filter(partition -> partition.records().sizeInBytes() > 0)
                        .toList();
                assertThat(given).hasSize(1);
                served.add(given.get(0).partitionIndex());
            }
            assertThat(served).containsExactly(0, 1, 2);
        }
    }

    @Test
    void theLastPartitionIsServedWhereAllThatIsAskedJustFits() throws IOException {
        for (int partition = 0; partition < 20; partition++) {
            TestGateway.writeSized(store, "t", partition, 1925, 1925);
        }
        try (TestGateway gateway = TestGateway.start(store);
                WireClient client = WireClient.connect(gateway)) {
            assertThat(offsets(client.fetch(fetchOf("t", 2000, new long[20]).setMaxBytes(40_000))))
                    .hasSize(20)
                    .containsOnly(List.of(0L));
        }
    }

    @Test
    void longPollEndsWhenItsMinimumHasBeenArchivedOrItsTimeIsUp() throws Exception {
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of("compression.type", "none"))) {
            append(writer, 0);
            try (TestGateway gateway = TestGateway.start(store);
                    WireClient client = WireClient.connect(gateway)) {
                client.send(fetchOf("t", MIB, 1).setMinBytes(1500).setMaxWaitMs(30_000), 12);
                append(writer, 1);
                Thread.sleep(200);
                assertThat(client.hasBytes()).isFalse();
                append(writer, 2);
                PartitionData woken = client.receiveFetch().get(0);
                assertThat(offsetsIn(woken)).containsExactly(1L, 2L);
                assertThat(woken.highWatermark()).isEqualTo(3);

                assertThat(offsets(client.fetch(
                                fetchOf("t", MIB, 2).setMinBytes(MIB).setMaxWaitMs(60))))
                        .containsExactly(List.of(2L));
                PartitionData atEnd =
                        client.fetch(fetchOf("t", MIB, 3).setMaxWaitMs(60)).get(0);
                assertThat(List.of(errorOf(atEnd), atEnd.highWatermark(), offsetsIn(atEnd)))
                        .containsExactly(Errors.NONE, 3L, List.of());
            }
        }
    }

    private static void append(ArchiveWriter writer, long offset) throws IOException {
        writer.append(ArchivedRecord.builder("t", 0)
                .offset(offset)
                .timestamp(START)
                .value(new byte[1000])
                .build());
        writer.flush();
    }

    @Test
    void errorsComeWithoutWaitingAndSpareTheOtherPartitions() throws IOException {
        TestGateway.write(store, "t", 3, 2);
        try (TestGateway gateway = TestGateway.start(store);
                WireClient client = WireClient.connect(gateway)) {
            List<PartitionData> partitions =
                    client.fetch(fetchOf("t", MIB, -1, 3, 0, 0).setMinBytes(MIB).setMaxWaitMs(30_000));
            assertThat(partitions)
                    .extracting(FetchTest::errorOf)
                    .containsExactly(
                            Errors.OFFSET_OUT_OF_RANGE,
                            Errors.OFFSET_OUT_OF_RANGE,
                            Errors.NONE,
                            Errors.UNKNOWN_TOPIC_OR_PARTITION);
            assertThat(offsetsIn(partitions.get(2))).containsExactly(0L, 1L);
            assertThat(errorOf(client.fetch(fetchOf("../t", MIB, 0).setMaxWaitMs(30_000))
                            .get(0)))
                    .isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
            FetchRequestData incremental = fetchOf("t", MIB, 0).setSessionId(7).setSessionEpoch(1);
            assertThat(client.ask(incremental, 12, new FetchResponseData()).errorCode())
                    .isEqualTo(Errors.FETCH_SESSION_ID_NOT_FOUND.code());
        }
    }

    @Test
    void batchThatCanNeverFitIsAnError() throws IOException {
        TestGateway.writeSized(store, "t", 0, 2 * MIB, 10);
        try (TestGateway gateway = startWithMemory(MIB);
                WireClient client = WireClient.connect(gateway)) {
            assertThat(errorOf(client.fetch(fetchOf("t", MIB, 0)).get(0))).isEqualTo(Errors.MESSAGE_TOO_LARGE);
            assertThat(gateway.warnings()).singleElement().asString().contains("offset 0 of t-0", "2.0 MiB", "-Xmx");
            assertThat(offsets(client.fetch(fetchOf("t", MIB, 1)))).containsExactly(List.of(1L));
        }
    }

    @Test
    void consumerGetsTheRecordsBeforeDamageAndThenAnError() throws IOException {
        TestGateway.writeSized(store, "t", 0, 1000, 1000, 1000, 1000, 1000);
        Path log = store.resolve("t-0/00000000000000000000.log");
        byte[] bytes = Files.readAllBytes(log);
        bytes[bytes.length / 2] ^= 1;
        Files.write(log, bytes);
        try (TestGateway gateway = TestGateway.start(store);
                KafkaConsumer<String, String> consumer = gateway.consumer(Map.of("auto.offset.reset", "earliest"))) {
            consumer.assign(List.of(new TopicPartition("t", 0)));
            List<Long> read = new ArrayList<>();
            assertThatThrownBy(() -> LongStream.range(0, 200)
                            .forEach(poll -> consumer.poll(POLL).forEach(record -> read.add(record.offset()))))
                    .isInstanceOf(KafkaException.class)
                    .hasMessageContaining("corrupt message when fetching offset 2");
            assertThat(read).containsExactly(0L, 1L);
        }
    }

    @Test
    void logThatCannotBeReadIsAnErrorAndNotAnEmptyAnswer() throws IOException {
        TestGateway.writeSized(store, "t", 0, 1000);
        try (TestGateway gateway = TestGateway.start(store);
                WireClient client = WireClient.connect(gateway)) {
            Path log = store.resolve("t-0/00000000000000000000.log");
            Files.delete(log);
            Files.createDirectory(log);
            assertThat(errorOf(client.fetch(fetchOf("t", MIB, 0)).get(0))).isEqualTo(Errors.CORRUPT_MESSAGE);
            assertThat(gateway.warnings()).anyMatch(warning -> warning.contains("t-0"));
        }
    }
}
