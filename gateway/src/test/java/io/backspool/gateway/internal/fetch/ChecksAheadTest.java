package io.backspool.gateway.internal.fetch;

import static io.backspool.gateway.internal.WireClient.fetchOf;
import static io.backspool.gateway.internal.WireClient.offsetsIn;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.backspool.ArchiveWriter;
import io.backspool.gateway.internal.TestGateway;
import io.backspool.gateway.internal.WireClient;
import io.backspool.gateway.internal.protocol.Api;
import io.backspool.gateway.internal.protocol.FileBatches;
import io.backspool.gateway.internal.protocol.Lease;
import io.backspool.gateway.internal.protocol.Request;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.StreamSupport;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.requests.ApiVersionsRequest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Fetches that are large enough for the next batches to be checked ahead, and sent from their files. */
class ChecksAheadTest {
    private static final String JAVA =
            new ApiVersionsRequest.Builder().build().data().clientSoftwareName();
    private static final int RECORDS = 400;
    private static final int VALUE_BYTES = 20_000;

    /** It has room for five batches, of one record each. */
    private static final int LIMIT = 110_000;

    @TempDir
    Path store;

    @BeforeEach
    void write() throws IOException {
        try (ArchiveWriter writer =
                ArchiveWriter.open(store, Map.of("compression.type", "none", "segment.bytes", "3000000"))) {
            for (int partition = 0; partition < 2; partition++) {
                for (int offset = 0; offset < RECORDS; offset++) {
                    writer.append(ArchivedRecord.builder("t", partition)
                            .offset(offset)
                            .timestamp(TestGateway.START)
                            .value(value(partition, offset))
                            .build());
                }
            }
        }
    }

    private static byte[] value(int partition, long offset) {
        byte[] value = new byte[VALUE_BYTES];
        Arrays.fill(value, (byte) (2 * offset + partition));
        return value;
    }

    private static FetchResponseData fetch(TestGateway gateway, long offset) {
        Api api = gateway.gateway().apis().stream()
                .filter(each -> each.key() == ApiKeys.FETCH)
                .findFirst()
                .orElseThrow();
        InetSocketAddress client = new InetSocketAddress("127.0.0.1", 1);
        return (FetchResponseData) api.handler()
                .handle(new Request(fetchOf("t", LIMIT, offset), (short) 12, "", JAVA, client, "host", 1))
                .join();
    }

    private static Object recordsOf(FetchResponseData response) {
        return response.responses().get(0).partitions().get(0).records();
    }

    /** The response to a second fetch, once one has come late enough for the check. */
    private static FetchResponseData awaitResponseFromFile(TestGateway gateway) {
        return await().pollInterval(Duration.ZERO)
                .until(
                        () -> {
                            ((Lease) fetch(gateway, 0)).release();
                            Thread.sleep(50);
                            FetchResponseData second = fetch(gateway, 5);
                            if (recordsOf(second) instanceof FileBatches) {
                                return second;
                            }
                            ((Lease) second).release();
                            return null;
                        },
                        Objects::nonNull);
    }

    @Test
    void aFileStaysOpenForItsResponseAndNoLonger() throws Exception {
        try (TestGateway gateway = TestGateway.start(store)) {
            FetchResponseData response = awaitResponseFromFile(gateway);
            FileBatches batches = (FileBatches) recordsOf(response);

            // After a seek back, only the response needs the file.
            FetchResponseData unsent = awaitResponseFromFile(gateway);
            ByteBuffer bytes = ByteBuffer.allocate(batches.sizeInBytes());
            batches.file().read(bytes, batches.position());
            assertThat(offsetsIn(new PartitionData().setRecords(MemoryRecords.readableRecords(bytes.flip()))))
                    .containsExactly(5L, 6L, 7L, 8L, 9L);
            ((Lease) response).release();
            await().until(() -> !batches.file().isOpen());

            // The reader has gone quiet.
            ((Lease) unsent).release();
            await().until(() -> !((FileBatches) recordsOf(unsent)).file().isOpen());
        }
    }

    @Test
    void closingTheGatewayClosesTheFiles() throws IOException {
        FetchResponseData response;
        try (TestGateway gateway = TestGateway.start(store)) {
            response = awaitResponseFromFile(gateway);
            ((Lease) response).release();
        }
        assertThat(((FileBatches) recordsOf(response)).file().isOpen()).isFalse();
    }

    @Test
    void aConsumerThatSeeksAndChangesItsLimitsGetsWhatItAsksFor() throws IOException {
        Random random = new Random(1);
        try (TestGateway gateway = TestGateway.start(store);
                WireClient client = WireClient.connect(gateway)) {
            client.announce(JAVA);
            long[] next = new long[2];
            for (int fetch = 0; fetch < 300; fetch++) {
                for (int partition = 0; partition < 2; partition++) {
                    boolean seeks = next[partition] == RECORDS || random.nextInt(15) == 0;
                    next[partition] = seeks ? random.nextInt(RECORDS) : next[partition];
                }
                int limit = LIMIT + random.nextInt(1 << random.nextInt(21));
                for (PartitionData partition : client.fetch(fetchOf("t", limit, next))) {
                    assertThat(partition.records().sizeInBytes()).isBetween(1, limit);
                    assertThat(partition.highWatermark()).isEqualTo(RECORDS);
                    int index = partition.partitionIndex();
                    ((MemoryRecords) partition.records()).records().forEach(record -> {
                        assertThat(record.offset()).isEqualTo(next[index]++);
                        assertThat(record.value().equals(ByteBuffer.wrap(value(index, record.offset()))))
                                .isTrue();
                    });
                }
            }
            assertThat(gateway.warnings()).isEmpty();
        }
    }

    @Test
    void aLogThatChangesAfterItsCheckReachesOnlyTheClientThatChecksAgain() throws Exception {
        try (TestGateway gateway = TestGateway.start(store)) {
            await().pollInterval(Duration.ZERO).until(() -> getsLateDamage(gateway, JAVA));
            for (String software : List.of("librdkafka", "")) {
                assertThat(getsLateDamage(gateway, software)).isFalse();
            }
        }
    }

    private boolean getsLateDamage(TestGateway gateway, String software) throws Exception {
        try (WireClient client = WireClient.connect(gateway);
                FileChannel log = FileChannel.open(store.resolve("t-0/00000000000000000000.log"), WRITE)) {
            long inOffset7 = 7 * VALUE_BYTES + VALUE_BYTES / 2;
            client.announce(software);
            client.fetch(fetchOf("t", LIMIT, 0));
            Thread.sleep(100);
            log.write(ByteBuffer.allocate(1), inOffset7);
            MemoryRecords fetched =
                    (MemoryRecords) client.fetch(fetchOf("t", LIMIT, 5)).get(0).records();
            log.write(ByteBuffer.wrap(value(0, 7), 0, 1), inOffset7);
            return StreamSupport.stream(fetched.batches().spliterator(), false).anyMatch(batch -> !batch.isValid());
        }
    }

    @Test
    void damageAheadIsAnErrorWhenTheConsumerGetsThereAndNotBefore() throws Exception {
        Path log = store.resolve("t-0/00000000000000000000.log");
        byte[] bytes = Files.readAllBytes(log);
        int batchBytes = ByteBuffer.wrap(bytes).getInt(8) + 12;
        bytes[52 * batchBytes + 1000] ^= 1;
        Files.write(log, bytes);
        try (TestGateway gateway = TestGateway.start(store);
                WireClient client = WireClient.connect(gateway)) {
            client.announce(JAVA);
            long next = 0;
            while (next < 52) {
                assertThat(next < 50 ? gateway.warnings() : List.of()).isEmpty();
                List<Long> offsets =
                        offsetsIn(client.fetch(fetchOf("t", LIMIT, next)).get(0));
                assertThat(offsets).startsWith(next).doesNotContain(52L);
                next += offsets.size();
                Thread.sleep(10);
            }
            assertThat(client.fetch(fetchOf("t", LIMIT, 52)).get(0).errorCode())
                    .isEqualTo(Errors.CORRUPT_MESSAGE.code());
            assertThat(gateway.warnings()).singleElement().asString().contains("t-0");
        }
    }
}
