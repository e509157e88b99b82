package io.backspool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import io.backspool.model.LockedException;
import io.backspool.model.Order;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImportTest {
    @TempDir
    Path dir;

    private Path store() {
        return dir.resolve("store");
    }

    private static ArchivedRecord.Builder at(int partition, long offset) {
        return ArchivedRecord.builder("orders", partition)
                .offset(offset)
                .timestamp(1000)
                .value(("v" + offset).getBytes(UTF_8));
    }

    private Import begin() throws IOException {
        return Import.begin(store(), Map.of());
    }

    private void commit(ArchivedRecord.Builder... records) throws IOException {
        try (Import batch = begin()) {
            for (ArchivedRecord.Builder record : records) {
                batch.add(record.build());
            }
            batch.commit();
        }
    }

    private List<ArchivedRecord> stored() throws IOException {
        try (Archive archive = Archive.open(store());
                Replay replay = archive.replay(Query.allTopics().order(Order.OFFSET))) {
            return replay.stream().toList();
        }
    }

    @Test
    void withoutACommitTheStoreIsNotEvenCreated() throws IOException {
        try (Import batch = begin()) {
            batch.add(at(0, 0).build());
        }
        assertThat(store()).doesNotExist();
    }

    @Test
    void overlappingRecordsAreStoredOnce() throws IOException {
        commit(LongStream.range(0, 100).mapToObj(offset -> at(0, offset)).toArray(ArchivedRecord.Builder[]::new));
        try (Import batch = begin()) {
            for (long offset = 50; offset < 150; offset++) {
                batch.add(at(0, offset).build());
            }
            batch.commit();
            assertThat(batch.added()).isEqualTo(50);
            assertThat(batch.skipped()).isEqualTo(50);
        }
        assertThat(stored())
                .isEqualTo(LongStream.range(0, 150)
                        .mapToObj(offset -> at(0, offset).build())
                        .toList());
    }

    @Test
    void aRecordWithNoOffsetFollowsAllOthers() throws IOException {
        commit(at(0, 3), at(0, 7));
        commit(at(0, 3), at(0, ArchivedRecord.NO_OFFSET), at(0, 20), at(0, ArchivedRecord.NO_OFFSET));
        assertThat(stored()).extracting(ArchivedRecord::offset).containsExactly(3L, 7L, 8L, 20L, 21L);
    }

    @Test
    void eachRefusalNamesItsCauseAndLeavesTheImportUsable() throws IOException {
        commit(at(0, 3), at(0, 7));
        try (Import batch = begin()) {
            assertRefused(batch, at(0, 5), "no record at offset 5");
            assertRefused(batch, at(0, 3).value(null), "different record at offset 3: its value differs");
            assertRefused(batch, at(0, 3).timestamp(1000, TimestampType.LOG_APPEND), "timestamp type");
            assertRefused(batch, at(0, 3).header("a", null), "headers differ");
            batch.add(at(0, 3).build());
            batch.add(at(0, 9).build());
            assertRefused(batch, at(0, 9), "offset 9 follows 9");
            assertRefused(batch, at(0, -2), "not -2");
            assertRefused(batch, at(0, Long.MAX_VALUE), "The offset must be");
            assertRefused(batch, at(0, 10).generation(-1), "generation");
            assertRefused(batch, ArchivedRecord.builder("../up", 0), "../up");
            batch.commit();
        }
        assertThat(stored()).extracting(ArchivedRecord::offset).containsExactly(3L, 7L, 9L);
    }

    @Test
    void generationsStayApartAndAnEndedOneTakesNoMore() throws IOException {
        commit(at(0, 0).generation(2), at(0, 5), at(0, 1).generation(2));
        commit(at(0, 5), at(0, 1).generation(2), at(0, 2).generation(2));
        try (Import batch = begin()) {
            assertRefused(batch, at(0, 6), "has ended");
        }
        assertThat(stored())
                .extracting(ArchivedRecord::generation, ArchivedRecord::offset)
                .containsExactly(tuple(0, 5L), tuple(2, 0L), tuple(2, 1L), tuple(2, 2L));
    }

    @Test
    void oneLockedPartitionStopsAllWriting() throws IOException {
        commit(at(0, 0), at(1, 0));
        try (ArchiveWriter other = ArchiveWriter.open(store(), Map.of())) {
            other.partition("orders", 1);
            assertThatThrownBy(() -> commit(at(2, 0), at(0, 1), at(1, 1))).isInstanceOf(LockedException.class);
        }
        assertThat(stored()).containsExactly(at(0, 0).build(), at(1, 0).build());
        assertThat(store().resolve("orders-2")).doesNotExist();
        commit(at(0, 1), at(1, 1));
        assertThat(stored()).hasSize(4);
    }

    @Test
    void aPartitionThatGrewMeanwhileStopsAllWriting() throws IOException {
        commit(at(0, 0), at(1, 0));
        try (Import batch = begin()) {
            batch.add(at(0, 1).build());
            batch.add(at(1, 1).build());
            commit(at(1, 1).value(null));
            assertThatThrownBy(batch::commit).hasMessageContaining("orders-1 changed");
        }
        assertThat(stored())
                .containsExactly(
                        at(0, 0).build(), at(1, 0).build(), at(1, 1).value(null).build());
    }

    @Test
    void interleavedInputLargerThanTheMemoryBudgetArrivesWhole() throws IOException {
        Random random = new Random(1);
        List<ArchivedRecord> records = new ArrayList<>();
        try (Import batch = Import.begin(store(), Map.of("compression.type", "none"))) {
            for (int offset = 0; offset < 10_000; offset++) {
                byte[] value = new byte[offset == 5_000 ? 17 << 20 : random.nextInt(6_000)];
                random.nextBytes(value);
                records.add(at(random.nextInt(5), offset)
                        .value(value)
                        .header("é", null)
                        .build());
                batch.add(records.get(offset));
            }
            batch.commit();
        }
        records.sort(Comparator.comparing(ArchivedRecord::partition));
        assertThat(stored()).isEqualTo(records);
    }

    @Test
    void aLargeImportContinuesStoredLogsWithBatchesThatVerify() throws IOException {
        List<ArchivedRecord> records = new ArrayList<>(List.of(at(0, 7).build(), at(1, 7).build()));
        commit(at(0, 7), at(1, 7));
        Random random = new Random(2);
        try (Import batch = Import.begin(store(), Map.of("segment.bytes", "65536"))) {
            long offset = 7;
            for (int i = 0; i < 30_000; i++) {
                offset += i == 9_000 ? 1L << 32 : 1 + random.nextInt(3);
                // Partition 1 is busy and quiet in turn, so some of its records wait compressed and some do not.
                int partition = i % (i / 10_000 == 1 ? 1_000 : 2) == 0 ? 1 : 2 * random.nextInt(2);
                ArchivedRecord record = at(partition, offset)
                        .generation(partition == 0 && i > 15_000 ? 2 : 0)
                        .timestamp(i % 700 == 0 ? -1 : random.nextInt(1_000_000))
                        .value(("v" + i).repeat(400).getBytes(UTF_8))
                        .build();
                records.add(record);
                batch.add(record);
            }
            long[] reported = {0};
            batch.commit((done, total) -> reported[0] = done);
            assertThat(reported[0]).isEqualTo(30_000);
        }
        records.sort(Comparator.comparing(ArchivedRecord::partition));
        assertThat(stored()).isEqualTo(records);
        try (Archive archive = Archive.open(store())) {
            assertThat(archive.verify().findings()).isEmpty();
        }
    }

    @Test
    void aLargeImportThatIsAbandonedLeavesNoStore() throws IOException {
        try (Import batch = begin()) {
            for (int offset = 0; offset < 5_000; offset++) {
                batch.add(at(0, offset).value(new byte[4_000]).build());
            }
            assertRefused(batch, at(0, 3), "must ascend");
        }
        assertThat(store()).doesNotExist();
    }

    @Test
    void storedRecordsAreRecognisedAcrossMorePartitionsThanStayOpen() throws IOException {
        ArchivedRecord.Builder[] records =
                IntStream.range(0, 520).mapToObj(i -> at(i % 260, i / 260)).toArray(ArchivedRecord.Builder[]::new);
        commit(records);
        commit(records);
        assertThat(stored()).hasSize(520);
    }

    private static void assertRefused(Import batch, ArchivedRecord.Builder record, String cause) {
        assertThatThrownBy(() -> batch.add(record.build()))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(cause);
    }
}
