package io.backspool;

import static io.backspool.model.Isolation.READ_COMMITTED;
import static io.backspool.model.Isolation.READ_UNCOMMITTED;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.fetch.FetchResult;
import io.backspool.internal.fetch.PartitionOffsets;
import io.backspool.internal.fetch.ServedArchive;
import io.backspool.internal.fetch.ServedPartition;
import io.backspool.internal.fetch.TimedOffset;
import io.backspool.internal.query.ReplayPlanner;
import io.backspool.internal.record.BatchHeader;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Isolation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a gateway's consumers see of a broker's directory. */
class ServedBrokerDirectoryTest {
    private static final ArchivedRecord LIKE = ArchivedRecord.builder("t", 0).build();

    @TempDir
    private Path logDir;

    @Test
    void theConsumersLevelDecidesUnlessOneIsFixed() throws IOException {
        try (BrokerPartition log = new BrokerPartition(logDir)) {
            log.plain(10, 11, 12);
            log.transactional(1, 13, 90);
            log.transactional(2, 15);
            log.end(1, false);
            log.roll();
            log.end(2, true);
            log.plain(18, 9, 20);
            log.transactional(3, 21);
            log.plain(22);
        }
        BrokerPartition.checkpoint(logDir, "log-start", 1);
        try (Archive archive = Archive.open(List.of(logDir), warning -> {})) {
            ServedPartition free = partition(archive, Query.allTopics(), false);
            assertThat(free.offsets()).isEqualTo(new PartitionOffsets(1, 11, 13));
            FetchConsumer committed = drained(free, READ_COMMITTED);
            assertThat(committed.offsets()).containsExactly(1L, 2L, 5L, 8L, 9L, 10L);
            assertThat(BatchHeader.baseOffset(committed.batches.get(0), 0)).isEqualTo(1);
            assertThat(BatchHeader.producerId(committed.batches.get(1), 0)).isEqualTo(2);
            assertThat(free.isIdle(12, READ_COMMITTED)).isTrue();
            assertThat(drained(free, READ_UNCOMMITTED).offsets())
                    .containsExactly(1L, 2L, 3L, 4L, 5L, 8L, 9L, 10L, 11L, 12L);
            assertThat(free.firstAtOrAfter(13, READ_COMMITTED)).contains(new TimedOffset(5, 15));
            assertThat(free.firstAtOrAfter(21, READ_COMMITTED)).isEmpty();
            assertThat(free.highestTimestamp(READ_COMMITTED)).contains(new TimedOffset(10, 20));
            assertThat(free.highestTimestamp(READ_UNCOMMITTED)).contains(new TimedOffset(4, 90));

            ServedPartition fixed = partition(archive, Query.allTopics(), true);
            assertThat(drained(fixed, READ_UNCOMMITTED).records).isEqualTo(committed.records);
            ServedPartition all = partition(archive, Query.allTopics().isolation(READ_UNCOMMITTED), true);
            assertThat(drained(all, READ_COMMITTED).records).hasSize(10);
            ServedPartition window = partition(archive, Query.allTopics().from(Instant.ofEpochMilli(15)), false);
            assertThat(drained(window, READ_COMMITTED).offsets()).containsExactly(5L, 8L, 10L);
        }
    }

    @Test
    void fetchesWithinALongTransactionWithoutAnIndexDoNotRescan() throws IOException {
        try (BrokerPartition log = new BrokerPartition(logDir)) {
            for (int batch = 0; batch < 150; batch++) {
                log.transactional(1, new long[100]);
            }
            log.end(1, true);
        }
        Files.delete(BrokerPartition.file(logDir, 0, ".index"));
        long size = Files.size(BrokerPartition.file(logDir, 0, ".log"));
        MeteredDisk disk = new MeteredDisk();
        try (Archive archive = new Archive(ReplayPlanner.open(disk.disk(), List.of(logDir), warning -> {}))) {
            FetchConsumer consumer =
                    new FetchConsumer(partition(archive, Query.allTopics(), false), READ_COMMITTED, LIKE);
            long before = disk.bytesRead();
            consumer.drain(50_000);
            assertThat(consumer.records).hasSize(15_000);
            assertThat(consumer.fetches).isGreaterThan(30);
            assertThat(disk.bytesRead() - before).isBetween(size, 6 * size);
        }
    }

    @Test
    void damageThatMayHideAMarkerStopsACommittedReadAtItsTransaction() throws IOException {
        int marker;
        try (BrokerPartition log = new BrokerPartition(logDir)) {
            log.plain(1);
            log.transactional(1, 2, 3);
            marker = log.end(1, false);
            log.plain(5);
        }
        SampleStores.flip(BrokerPartition.file(logDir, 0, ".log"), marker + 65);
        try (Archive archive = Archive.open(List.of(logDir), warning -> {})) {
            FetchConsumer consumer =
                    new FetchConsumer(partition(archive, Query.allTopics(), false), READ_COMMITTED, LIKE);
            assertThat(consumer.drain(1000)).isEqualTo(FetchResult.Status.DAMAGED);
            assertThat(consumer.position).isEqualTo(1);
            consumer.position = 4;
            assertThat(consumer.drain(1000)).isEqualTo(FetchResult.Status.OK);
            assertThat(consumer.offsets()).containsExactly(0L, 4L);
        }
    }

    private static ServedPartition partition(Archive archive, Query query, boolean fixesIsolation) throws IOException {
        return ServedArchive.open(archive, query, fixesIsolation, () -> 0, 1 << 20)
                .partition("t", 0)
                .orElseThrow();
    }

    private static FetchConsumer drained(ServedPartition partition, Isolation isolation) throws IOException {
        FetchConsumer consumer = new FetchConsumer(partition, isolation, LIKE);
        assertThat(consumer.drain(300)).isEqualTo(FetchResult.Status.OK);
        assertThat(consumer.position).isEqualTo(partition.offsets().end(isolation));
        return consumer;
    }
}
