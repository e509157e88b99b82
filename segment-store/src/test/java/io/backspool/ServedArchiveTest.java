package io.backspool;

import static io.backspool.SampleStores.records;
import static io.backspool.internal.fetch.FetchResult.Status.DAMAGED;
import static io.backspool.internal.fetch.FetchResult.Status.NEEDS_ROOM;
import static io.backspool.internal.fetch.FetchResult.Status.OK;
import static io.backspool.internal.fetch.FetchResult.Status.OUT_OF_RANGE;
import static io.backspool.model.Isolation.READ_COMMITTED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.internal.fetch.FetchResult;
import io.backspool.internal.fetch.PartitionOffsets;
import io.backspool.internal.fetch.ServedArchive;
import io.backspool.internal.fetch.ServedPartition;
import io.backspool.internal.fetch.ServedTopic;
import io.backspool.internal.io.Closeables;
import io.backspool.internal.io.Disk;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.TopicIdLabel;
import io.backspool.internal.log.TopicPartition;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a gateway's consumers see of stores: topics, generations, offsets, pacing, and the bytes of the batches. */
class ServedArchiveTest {
    private static final Map<String, String> PLAIN = Map.of("compression.type", "none");
    private static final long SECOND = 1_000_000_000;

    private final List<String> warnings = new ArrayList<>();
    private final List<Archive> opened = new ArrayList<>();
    private final AtomicLong now = new AtomicLong();

    @TempDir
    private Path store;

    @TempDir
    private Path other;

    @AfterEach
    void close() throws IOException {
        Closeables.closeAll(opened);
    }

    private ServedArchive serve(Query query, Path... stores) throws IOException {
        Archive archive = Archive.open(List.of(stores), warnings::add);
        opened.add(archive);
        return ServedArchive.open(archive, query, false, now::get, 100_000);
    }

    private static ServedPartition orders(ServedArchive served, int partition) throws IOException {
        return served.partition("orders", partition).orElseThrow();
    }

    private static ArchivedRecord.Builder record(int partition, int generation, long offset) {
        return ArchivedRecord.builder("orders", partition)
                .generation(generation)
                .offset(offset)
                .timestamp(generation);
    }

    private void label(int partition, int generation, String id) throws IOException {
        label(store, partition, generation, id);
    }

    private static void label(Path store, int partition, int generation, String id) throws IOException {
        new TopicIdLabel(id, -1)
                .write(StoreDirectory.open(Disk.local(), store)
                        .generation(new TopicPartition("orders", partition), generation));
    }

    @Test
    void batchesGoOutAsStoredUnlessTheSelectionCutsThem() throws IOException {
        SampleStores.write(store, Map.of("compression.type", "zstd"), records(0, 3000));
        FetchConsumer whole = FetchConsumer.of(serve(Query.allTopics(), store));
        whole.drain(5000);
        ByteBuffer log = ByteBuffer.wrap(
                Files.readAllBytes(SampleStores.files(store, ".log").get(0)));
        ByteBuffer sent = ByteBuffer.allocate(log.capacity());
        whole.batches.forEach(batch -> sent.put(batch.duplicate()));
        assertThat(sent.flip()).isEqualTo(log);
        assertThat(whole.bytesInFiles).isEqualTo(log.capacity());

        Query window = Query.allTopics().from(Instant.ofEpochSecond(200)).to(Instant.ofEpochSecond(2800));
        for (ServedArchive served :
                List.of(serve(window, store), serve(window, store, SampleStores.copy(store, other.resolve("copy"))))) {
            FetchConsumer consumer = FetchConsumer.of(served);
            consumer.drain(1 << 20);
            assertThat(consumer.records).isEqualTo(records(200, 2800));
            assertThat(consumer.batches)
                    .hasSizeGreaterThan(10)
                    .filteredOn(batch -> !whole.batches.contains(batch))
                    .hasSize(2);
        }
    }

    @Test
    void storesThatAgreeInDifferentBatchesSendTheBatchesOfOne() throws IOException {
        Map<String, String> compressed = Map.of("compression.type", "lz4");
        SampleStores.write(store, compressed, records(0, 1000));
        SampleStores.write(other, compressed, records(0, 50));
        SampleStores.write(other, compressed, records(50, 1000));
        FetchConsumer alone = FetchConsumer.of(serve(Query.allTopics(), store));
        alone.drain(1 << 20);
        FetchConsumer both = FetchConsumer.of(serve(Query.allTopics(), store, other));
        both.drain(1 << 20);
        assertThat(both.batches).hasSizeGreaterThan(5).isEqualTo(alone.batches);
    }

    @Test
    void aLargeBatchIsReadStraightIntoTheCallersBuffer() throws IOException {
        int size = 9 << 20;
        List<ArchivedRecord> all = List.of(
                record(0, 0, 0).build(),
                record(0, 0, 1).value(new byte[size]).build(),
                record(0, 0, 2).build());
        SampleStores.write(store, PLAIN, all);
        ServedArchive served = serve(Query.allTopics(), store);
        ServedPartition partition = orders(served, 0);
        partition.fetch(2, READ_COMMITTED, ByteBuffer.allocate(100));
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        FetchResult refused = partition.fetch(1, READ_COMMITTED, ByteBuffer.allocate(0));
        assertThat(refused.status()).isEqualTo(NEEDS_ROOM);
        ByteBuffer room = ByteBuffer.allocateDirect(refused.neededBytes());
        assertThat(partition.fetch(1, READ_COMMITTED, room).status()).isEqualTo(OK);
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(size / 2);
        assertThat(room.remaining()).isZero();

        for (ServedArchive archive : List.of(served, serve(Query.allTopics().to(Instant.ofEpochMilli(5)), store))) {
            FetchConsumer consumer = FetchConsumer.of(archive);
            consumer.drain(1000);
            assertThat(consumer.records.equals(all)).isTrue();
        }
    }

    @Test
    void aFetchScansABoundedAmountAndCrossesHolesWithMarkers() throws IOException {
        SampleStores.write(store, PLAIN, records(0, 8000));
        SampleStores.write(store, PLAIN, List.of(SampleStores.record(1L << 40, 1)));
        FetchConsumer consumer = FetchConsumer.of(serve(Query.allTopics().key("key-7000".getBytes(UTF_8)), store));
        assertThat(consumer.poll(1 << 20)).isEqualTo(OK);
        assertThat(consumer.position).isBetween(500L, 1500L);
        assertThat(consumer.drain(1 << 20)).isEqualTo(OK);
        assertThat(consumer.offsets()).containsExactly(7000L);
        assertThat(consumer.position).isEqualTo((1L << 40) + 1);
    }

    @Test
    void aWindowReadsOnlyWhatOverlapsItAndFollowsLateRecords() throws IOException {
        SampleStores.write(store, PLAIN, records(0, 8000));
        ServedArchive served =
                serve(Query.allTopics().from(Instant.ofEpochSecond(4000)).to(Instant.ofEpochSecond(4010)), store);
        assertThat(orders(served, 0).offsets()).isEqualTo(new PartitionOffsets(4000, 4010, 4010));
        SampleStores.write(store, PLAIN, records(8000, 8010));
        assertThat(orders(served, 0).offsets().end()).isEqualTo(4010);
        SampleStores.write(store, PLAIN, List.of(SampleStores.record(8010, 4_005_000)));
        assertThat(orders(served, 0).isIdle(4010, READ_COMMITTED)).isTrue();
        now.addAndGet(SECOND);
        assertThat(orders(served, 0).isIdle(4010, READ_COMMITTED)).isFalse();

        // Five times a fetch's limit lies between the window and its late record.
        FetchConsumer consumer = FetchConsumer.of(served);
        consumer.poll(1 << 20);
        assertThat(consumer.records).hasSize(11);
        assertThat(consumer.position).isEqualTo(8011);
    }

    @Test
    void partitionsThatAreNotHeldAppearEmptyAndLoseNothingWhenTheyTurnUp() throws IOException {
        SampleStores.write(
                store, PLAIN, List.of(record(2, 0, 0).build(), record(1, 0, 0).build()));
        assertThatThrownBy(() -> serve(Query.topics("order"), store)).isInstanceOf(BadInputException.class);
        assertThatThrownBy(() -> serve(Query.allTopics().limit(1), store)).isInstanceOf(BadInputException.class);
        assertThat(orders(serve(Query.allTopics().partitions(2), store), 1)
                        .offsets()
                        .end())
                .isZero();
        ServedArchive served = serve(Query.allTopics(), store);
        served.declare("empty", 2);
        served.declare("__consumer_offsets", 50);
        assertThat(served.topics())
                .containsExactly(
                        new ServedTopic("empty", 2, Optional.empty()), new ServedTopic("orders", 3, Optional.empty()));
        assertThat(served.partition("orders", 3)).isEmpty();
        assertThat(served.partition("../x", -1)).isEmpty();
        FetchConsumer consumer = FetchConsumer.of(served);
        consumer.drain(1000);
        assertThat(warnings).containsExactly("orders-0 appears empty: the archive does not hold it.");

        SampleStores.write(store, PLAIN, records(500, 510));
        SampleStores.write(store, PLAIN, List.of(record(3, 0, 70).build()));
        now.addAndGet(SECOND);
        assertThat(consumer.drain(1000)).isEqualTo(OK);
        assertThat(consumer.records).isEqualTo(records(500, 510));
        assertThat(orders(served, 3).offsets()).isEqualTo(new PartitionOffsets(0, 71, 71));
    }

    @Test
    void theNewestLifeIsServedAndKeptTo() throws IOException {
        // Partition 1 was truncated twice in the old life, and the new life lacks it.
        SampleStores.write(
                store,
                PLAIN,
                List.of(
                        record(0, 0, 7).build(),
                        record(0, 1, 3).build(),
                        record(1, 0, 1).build(),
                        record(1, 1, 1).build(),
                        record(1, 2, 1).build()));
        label(0, 0, "old");
        label(0, 1, "new");
        for (int generation = 0; generation < 3; generation++) {
            label(1, generation, "old");
        }
        ServedArchive served = serve(Query.allTopics(), store);
        assertThat(served.topics()).containsExactly(new ServedTopic("orders", 2, Optional.of("new")));
        assertThat(orders(served, 1).offsets().end()).isZero();
        assertThat(served.generation("orders", 0)).hasValue(1);
        assertThat(served.generation("orders", 1)).isEmpty();
        SampleStores.write(store, PLAIN, List.of(record(0, 2, 90).build()));
        assertThat(orders(served, 0).offsets().end()).isEqualTo(4);
        assertThat(orders(served, 0).offsets().end()).isEqualTo(4);
        assertThat(warnings)
                .satisfiesExactly(
                        warning -> assertThat(warning).contains("several generations"),
                        warning -> assertThat(warning).contains("orders-1 appears empty"),
                        warning -> assertThat(warning).contains("has begun generation 2", "Restart"));

        ServedArchive first = serve(Query.allTopics().generation(0), store);
        assertThat(first.topics()).containsExactly(new ServedTopic("orders", 2, Optional.of("old")));
        assertThat(orders(first, 0).offsets().end()).isEqualTo(8);
    }

    @Test
    void aLifeIsServedFromEveryStoreWhateverItsNumberThere() throws IOException {
        SampleStores.write(
                store, PLAIN, List.of(record(0, 0, 5).build(), record(0, 1, 1).build()));
        label(0, 0, "old");
        label(0, 1, "new");
        SampleStores.write(other, PLAIN, List.of(record(0, 0, 2).build()));
        label(other, 0, 0, "new");
        for (ServedArchive served :
                List.of(serve(Query.allTopics(), store, other), serve(Query.allTopics(), other, store))) {
            FetchConsumer consumer = FetchConsumer.of(served);
            assertThat(consumer.drain(1000)).isEqualTo(OK);
            assertThat(consumer.offsets()).containsExactly(1L, 2L);
            assertThatThrownBy(() -> served.generation("orders", 0)).hasMessageContaining("would mix");
        }
        assertThat(warnings).allMatch(warning -> warning.contains("several generations"));

        // Here one number stands for two lives.
        FetchConsumer consumer = FetchConsumer.of(serve(Query.allTopics().generation(0), store, other));
        assertThat(consumer.drain(1000)).isEqualTo(OK);
        assertThat(consumer.offsets()).hasSize(1);
        assertThat(warnings).last().asString().contains("Serve that store by itself");
    }

    @Test
    void compactionThatEmptiesTheOldestSegmentsLeavesTheStartButRetentionMovesIt() throws IOException {
        Map<String, String> settings = Map.of(
                "segment.bytes", "2000",
                "retention.policy", "compact",
                "delete.retention.ms", "0",
                "min.cleanable.dirty.ratio", "0");
        List<ArchivedRecord> tombstones = LongStream.range(0, 20)
                .mapToObj(offset -> record(0, 0, offset).key(new byte[1]).build())
                .toList();
        SampleStores.write(store, settings, tombstones.subList(0, 1));
        ServedArchive served = serve(Query.allTopics(), store);
        FetchConsumer consumer = FetchConsumer.of(served);
        for (List<ArchivedRecord> more : List.of(tombstones.subList(1, 10), tombstones.subList(10, 20))) {
            SampleStores.write(store, settings, more);
            while (!SampleStores.replay(store).isEmpty()) {
                Cleanup.of(store, settings, topic -> true).execute(step -> {});
            }
        }
        SampleStores.write(store, Map.of("compression.type", "none", "segment.bytes", "2000"), records(25, 200));
        assertThat(SampleStores.files(store, "00000000000000000000.log")).isEmpty();
        assertThat(consumer.drain(1000)).isEqualTo(OK);
        assertThat(consumer.records).isEqualTo(SampleStores.replay(store));
        assertThat(orders(serve(Query.allTopics(), store), 0).offsets().start()).isZero();
        assertThat(warnings).isEmpty();

        Cleanup.of(store, Map.of("retention.bytes", "4000"), topic -> true).execute(step -> {});
        assertThat(orders(served, 0).offsets().start())
                .isEqualTo(SampleStores.replay(store).get(0).offset());
    }

    @Test
    void aNewLifeWithNoRecordsYetIsServedWithAWarningOfTheOldOne() throws IOException {
        SampleStores.write(store, PLAIN, records(0, 10));
        StoreDirectory directory = StoreDirectory.open(Disk.local(), store);
        Files.createDirectories(
                directory.generation(new TopicPartition("orders", 0), 1).path());
        label(0, 1, "new");
        assertThat(orders(serve(Query.allTopics(), store), 0).offsets().end()).isZero();
        assertThat(warnings).singleElement().asString().contains("several generations");
    }

    @Test
    void expiredOffsetsAreOutOfRangeEvenForAViewThatStillListsThem() throws IOException {
        SampleStores.write(store, Map.of("compression.type", "none", "segment.bytes", "20000"), records(0, 1000));
        ServedArchive served = serve(Query.allTopics(), store);
        FetchConsumer consumer = FetchConsumer.of(served);
        Cleanup.of(store, Map.of("retention.bytes", "40000"), topic -> true).execute(step -> {});
        assertThat(consumer.poll(1000)).isEqualTo(OUT_OF_RANGE);
        assertThat(consumer.poll(1000)).isEqualTo(OUT_OF_RANGE);
        assertThat(warnings).singleElement().asString().contains("expired before a consumer");
        assertThat(orders(served, 0).offsets().start())
                .isEqualTo(SampleStores.replay(store).get(0).offset());
    }

    @Test
    void whatOneStoreLosesOrGainsBehindAConsumerIsNotCrossedInSilence() throws IOException {
        SampleStores.write(store, PLAIN, records(0, 10));
        SampleStores.write(other, Map.of("compression.type", "none", "segment.bytes", "20000"), records(20, 1000));
        ServedArchive served = serve(Query.allTopics(), store, other);
        FetchConsumer consumer = FetchConsumer.of(served);
        SampleStores.write(store, PLAIN, records(10, 20));
        assertThat(orders(served, 0).offsets()).isEqualTo(new PartitionOffsets(0, 1000, 1000));
        assertThat(warnings).singleElement().asString().contains("gaining records below the end", "offset 10");

        Cleanup.of(other, Map.of("retention.bytes", "40000"), topic -> true).execute(step -> {});
        assertThat(consumer.drain(100_000)).isEqualTo(OUT_OF_RANGE);
        assertThat(consumer.position).isLessThanOrEqualTo(20);
        assertThat(orders(served, 0).offsets().start())
                .isEqualTo(SampleStores.replay(other).get(0).offset());
        assertThat(warnings).anyMatch(warning -> warning.contains("the others may lack"));
    }

    @Test
    void storesThatDifferAreAnErrorAtThatOffset() throws IOException {
        SampleStores.write(store, PLAIN, records(0, 10));
        List<ArchivedRecord> changed = new ArrayList<>(records(0, 10));
        changed.set(4, SampleStores.record(4, 77));
        SampleStores.write(other, PLAIN, changed);
        FetchConsumer consumer = FetchConsumer.of(serve(Query.allTopics(), store, other));
        assertThat(consumer.drain(10_000)).isEqualTo(DAMAGED);
        assertThat(consumer.records).isEqualTo(records(0, 4));
        assertThat(warnings).singleElement().asString().contains("different records of orders-0", "offset 4");
        consumer.position = 5;
        assertThat(consumer.drain(10_000)).isEqualTo(OK);
        assertThat(consumer.records).hasSize(9);
    }

    @Test
    void aTornTailEndsThePartition() throws IOException {
        Path torn;
        try (ArchiveWriter writer = ArchiveWriter.open(store, PLAIN)) {
            // Enough for a hint, which vouches for bytes that are not synced.
            SampleStores.append(writer, records(0, 45_000));
            writer.flush();
            torn = SampleStores.copy(store, other.resolve("torn"));
        }
        ServedArchive early = serve(Query.allTopics(), torn);
        FetchConsumer surprised = FetchConsumer.of(early);
        SampleStores.flip(SampleStores.files(torn, ".log").get(0), 100_000);
        List<ArchivedRecord> intact = SampleStores.replay(torn);
        assertThat(intact).hasSizeBetween(100, 1000);

        ServedArchive served = serve(Query.allTopics(), torn);
        FetchConsumer consumer = FetchConsumer.of(served);
        assertThat(consumer.drain(50_000)).isEqualTo(OK);
        assertThat(consumer.records).isEqualTo(intact);
        assertThat(consumer.position).isEqualTo(orders(served, 0).offsets().end());

        assertThat(surprised.drain(50_000)).isEqualTo(DAMAGED);
        assertThat(surprised.records).isEqualTo(intact);
        assertThat(warnings).singleElement().asString().contains("torn write");
    }

    @Test
    void aDeletedPartitionIsDamageAndNotEmpty() throws IOException {
        SampleStores.write(store, PLAIN, records(0, 10));
        for (Path file : SampleStores.files(store, "")) {
            Files.delete(file);
        }
        assertThat(FetchConsumer.of(serve(Query.allTopics(), store)).poll(1000)).isEqualTo(DAMAGED);
        assertThat(warnings).anyMatch(warning -> warning.contains("were deleted"));
    }

    @Test
    void oneClockHoldsRecordsBackFromTheFirstFetchOn() throws IOException {
        SampleStores.write(store, PLAIN, records(10, 300));
        SampleStores.write(store, PLAIN, List.of(record(1, 0, 0).timestamp(4000).build()));
        ServedArchive served = serve(Query.allTopics().speed(2), store);
        FetchConsumer consumer = FetchConsumer.of(served);
        now.addAndGet(1000 * SECOND);
        consumer.drain(1 << 20);
        assertThat(consumer.records).isEmpty();
        assertThat(orders(served, 0).offsets().end()).isEqualTo(300);
        now.addAndGet(3 * SECOND - 1);
        assertThat(orders(served, 0).isIdle(consumer.position, READ_COMMITTED)).isTrue();
        now.addAndGet(1);
        assertThat(orders(served, 0).isIdle(consumer.position, READ_COMMITTED)).isFalse();
        consumer.drain(1 << 20);
        assertThat(consumer.records).isEqualTo(records(10, 11));
        now.addAndGet(100 * SECOND);
        consumer.drain(1 << 20);
        assertThat(consumer.records).isEqualTo(records(10, 211));
    }
}
