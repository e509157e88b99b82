package io.backspool;

import static io.backspool.BrokerPartition.checkpoint;
import static io.backspool.BrokerPartition.file;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.DamageException;
import io.backspool.model.DumpEntry;
import io.backspool.model.Finding;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.storage.internals.log.ProducerStateManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a broker's directory lacks, or holds in a form that cannot be read, is never passed over in silence. */
class IncompleteBrokerDirectoryTest {
    private static final Query ALL = Query.topics("t");
    private static final String[] SEGMENT = {".log", ".index", ".timeindex"};

    @TempDir
    Path dir;

    private final List<String> warnings = new ArrayList<>();

    @ParameterizedTest
    @CsvSource({
        "0,     false, 0, 1",
        "2,     false, 2, 3",
        "4,     false, 4, 5",
        "0 2 4, false, 0, 5",
        "2,     true,  2, 3",
        "4,     true,  4, 5",
        "0 2 4, true,  0, 5"
    })
    void missingLogsAreDamage(String bases, boolean withIndexes, long first, long last) throws IOException {
        threeSegments();
        for (String base : bases.split(" ")) {
            delete(Long.parseLong(base), withIndexes ? SEGMENT : new String[] {".log"});
        }

        assertUnreadable(first, last, 6, "lacks offsets " + first + " to " + last);
    }

    @Test
    void aLogThatIsCutBetweenBatchesIsDamage() throws IOException {
        threeSegments();
        delete(2, SEGMENT);
        Files.createFile(file(dir, 2, ".log"));

        assertUnreadable(2, 3, 6, "lacks offsets 2 to 3");
    }

    @Test
    void theIndexesOfARunningBrokersLastLogShowThatItIsMissing() throws IOException {
        threeSegments();
        checkpoint(dir, "recovery-point", 4);
        checkpoint(dir, "replication", 6);
        delete(4, ".log");

        assertUnreadable(4, 5, 6, "lacks offsets 4 to 5");
    }

    @Test
    void aHighWatermarkPastTheEndMakesAReplayToTheEndInexact() throws IOException {
        threeSegments();
        checkpoint(dir, "replication", 9);

        assertThat(offsets(ALL)).hasSize(6);
        assertThat(warnings).singleElement().asString().contains("offsets 6 to 8", "high watermark");
        assertThat(isExact(ALL)).isFalse();
        assertThat(isExact(ALL.toOffset(6))).isTrue();
    }

    @Test
    void indexesShowAMissingLogEvenWhereCompactionHasBeen() throws IOException {
        threeSegments();
        checkpoint(dir, "cleaner", 4);
        delete(2, ".log");
        assertUnreadable(2, 3, 6, "lacks offsets 2 to 3");

        delete(2, ".index", ".timeindex");
        assertThat(offsets(ALL)).containsExactly(0L, 1L, 4L, 5L);
        assertThat(warnings).isEmpty();
    }

    /** A follower copies the holes of its leader's log, and has no checkpoint until its own cleaner has run. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aGapBesideACompactedLogIsOnlyAWarning(boolean holeComesFirst) throws IOException {
        log(0, batch(0), batch(holeComesFirst ? 2 : 1));
        log(10, batch(10), batch(holeComesFirst ? 11 : 12));

        assertThat(offsets(ALL)).hasSize(4);
        assertThat(warnings).singleElement().asString().contains("to 9", "compacted");
        assertThat(findings()).isEmpty();
    }

    @Test
    void whatTheBrokerHasDeletedIsNotMissing() throws IOException {
        threeSegments();
        checkpoint(dir, "log-start", 3);
        delete(0, ".log");

        assertThat(offsets(ALL)).containsExactly(3L, 4L, 5L);
        assertThat(warnings).isEmpty();
        assertThat(findings()).isEmpty();
    }

    @Test
    void anAbortInAMissingLogIsNotMistakenForTheNextCommit() throws IOException {
        try (BrokerPartition log = new BrokerPartition(dir)) {
            log.transactional(1, 10);
            log.roll();
            log.end(1, false);
            log.roll();
            log.transactional(1, 11);
            log.end(1, true);
        }
        delete(1, SEGMENT);

        assertThat(offsets(ALL.skipDamaged())).containsExactly(2L);
    }

    @Test
    void aTransactionWhoseMarkerIsGoneWithoutATraceMakesAReplayInexact() throws IOException {
        try (BrokerPartition log = new BrokerPartition(dir)) {
            log.transactional(1, 10);
            log.roll();
            log.end(1, true);
            log.roll();
            log.plain(11);
        }
        delete(1, SEGMENT);
        checkpoint(dir, "cleaner", 2);
        ProducerStateManager.writeSnapshot(file(dir, 3, ".snapshot").toFile(), Map.of(), false);

        assertThat(isExact(ALL)).isFalse();
        assertThat(warnings).singleElement().asString().contains("outcome is lost");
    }

    @Test
    void verifyNamesThePartitionsThatTheCheckpointListsAndTheCopyLacks() throws IOException {
        threeSegments();
        Files.writeString(dir.resolve("recovery-point-offset-checkpoint"), "0\n3\nt 0 6\nt 1 7\nempty 0 0\n");

        assertThat(findings()).isEmpty();
        assertThat(warnings).singleElement().asString().contains("t-1").doesNotContain("t-0", "empty-0");
    }

    @ParameterizedTest
    @CsvSource({"0, none", "1, none", "0, gzip", "1, gzip"})
    void oldMessagesAreNamedAsUnsupportedWhereverTheyLie(byte magic, String codec) throws IOException {
        String cause = "message format " + magic;
        log(0, threeRecords(magic, codec, 0), batch(3));
        assertUnreadable(0, 2, 4, cause);

        log(0, batch(0), threeRecords(magic, codec, 1));
        assertUnreadable(1, 3, 4, cause);

        log(0, batch(0));
        log(1, threeRecords(magic, codec, 1), threeRecords(magic, codec, 4));
        assertUnreadable(1, 6, 7, cause);
        List<DumpEntry> dumped = new ArrayList<>();
        Dump.read(file(dir, 1, ".log"), dumped::add);
        assertThat(dumped)
                .singleElement()
                .extracting(DumpEntry::problem)
                .asString()
                .contains(cause);
    }

    @Test
    void aFormatByteThatIsFlippedIsStillDamage() throws IOException {
        byte[] flipped = batch(1);
        flipped[16] = 0;
        log(0, batch(0), flipped, batch(2));

        assertUnreadable(1, 1, 3, "is damaged");
    }

    @Test
    void aWholeLastBatchThatCannotBeDecodedIsNoTornWrite() throws IOException {
        byte[] malformed = batch(1);
        malformed[61] = 0x7e;
        log(0, batch(0), withChecksum(malformed));

        assertUnreadable(1, 1, 2, "malformed record");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void offsetsInTieredStorageAreAWarning(boolean checkpointed) throws IOException {
        threeSegments();
        delete(0, SEGMENT);
        assertThat(offsets(ALL)).hasSize(4);
        assertThat(warnings).isEmpty();

        if (checkpointed) {
            checkpoint(dir, "log-start", 0);
        } else {
            Files.writeString(dir.resolve("t-0/leader-epoch-checkpoint"), "0\n2\n0 0\n3 4\n");
        }

        assertThat(offsets(ALL)).hasSize(4);
        assertThat(warnings).singleElement().asString().contains("offsets 0 to 1", "tiered storage");
        assertThat(findings()).isEmpty();
        assertThat(warnings).singleElement().asString().contains("tiered storage");
        assertThat(offsets(ALL.fromOffset(2))).hasSize(4);
        assertThat(warnings).isEmpty();
    }

    @Test
    void aHeaderNameThatIsNotUtf8IsAWarning() throws IOException {
        byte[] named = batch(1, new RecordHeader("ok", null), new RecordHeader("name", new byte[] {-1}));
        named[new String(named, ISO_8859_1).indexOf("name")] = (byte) 0xe9;
        log(0, batch(0, new RecordHeader("é\uFFFD", null)), withChecksum(named));

        assertThat(offsets(ALL.toOffset(1))).hasSize(1);
        assertThat(warnings).isEmpty();
        assertThat(offsets(ALL)).hasSize(2);
        assertThat(warnings).singleElement().asString().contains("offset 1 ", "header name", "not UTF-8");
    }

    /** The cleaner of Kafka 3.8 indexes the last record that it keeps, though that record's batch keeps its end. */
    @ParameterizedTest
    @CsvSource({"3, true", "4, true", "5, true", "9, true", "2, false", "6, false", "11, false"})
    void anIndexEntryMayNameAnyOffsetOfItsBatchOrALaterOne(int offset, boolean valid) throws IOException {
        byte[] first = threeRecords((byte) 2, "none", 0);
        log(0, first, threeRecords((byte) 2, "none", 3), threeRecords((byte) 2, "none", 8));
        Files.write(
                file(dir, 0, ".index"),
                ByteBuffer.allocate(8).putInt(offset).putInt(first.length).array());

        assertThat(findings()).hasSize(valid ? 0 : 1);
        assertThat(offsets(ALL.fromOffset(4))).containsExactly(4L, 5L, 8L, 9L, 10L);
    }

    /** Every way of reading names just these offsets, and the others below {@code end} can be had. */
    private void assertUnreadable(long first, long last, long end, String cause) throws IOException {
        assertThat(findings()).singleElement().satisfies(finding -> {
            assertThat(finding.message()).contains(cause);
            assertThat(finding.damage().orElseThrow().firstOffset()).isEqualTo(first);
            assertThat(finding.damage().orElseThrow().lastOffset()).isEqualTo(last);
        });
        assertThat(warnings).isEmpty();
        for (Query query : List.of(ALL, ALL.from(Instant.ofEpochMilli(1)), ALL.fromOffset(last))) {
            assertThatThrownBy(() -> offsets(query))
                    .isInstanceOf(DamageException.class)
                    .hasMessageContaining(cause);
        }
        try (Archive archive = open()) {
            assertThatThrownBy(() -> archive.timeline(ALL, ZoneOffset.UTC)).hasMessageContaining(cause);
        }
        List<Long> before = LongStream.range(0, first).boxed().toList();
        List<Long> after = LongStream.range(last + 1, end).boxed().toList();
        assertThat(offsets(ALL.toOffset(first))).isEqualTo(before);
        assertThat(offsets(ALL.fromOffset(last + 1))).isEqualTo(after);
        assertThat(offsets(ALL.skipDamaged()))
                .hasSize(before.size() + after.size())
                .containsAll(before)
                .containsAll(after);
    }

    private void threeSegments() throws IOException {
        try (BrokerPartition log = new BrokerPartition(dir)) {
            for (int time = 10; time < 16; time += 2) {
                log.roll();
                log.plain(time, time + 1);
            }
        }
    }

    private void delete(long base, String... suffixes) throws IOException {
        for (String suffix : suffixes) {
            Files.delete(file(dir, base, suffix));
        }
    }

    private void log(long base, byte[]... batches) throws IOException {
        Files.createDirectories(dir.resolve("t-0"));
        Files.writeString(dir.resolve("meta.properties"), "version=1\n");
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Arrays.stream(batches).forEach(bytes::writeBytes);
        Files.write(file(dir, base, ".log"), bytes.toByteArray());
    }

    private static byte[] batch(long offset, Header... headers) {
        return bytes(MemoryRecords.withRecords(
                offset, Compression.NONE, new SimpleRecord(10, (byte[]) null, new byte[1], headers)));
    }

    /** The second is larger than any buffer that reads it. */
    private static byte[] threeRecords(byte magic, String codec, long offset) {
        SimpleRecord small = new SimpleRecord(10, new byte[1]);
        return bytes(MemoryRecords.withRecords(
                magic,
                offset,
                Compression.of(codec).build(),
                TimestampType.CREATE_TIME,
                small,
                new SimpleRecord(10, new byte[100_000]),
                small));
    }

    private static byte[] bytes(MemoryRecords records) {
        byte[] bytes = new byte[records.sizeInBytes()];
        records.buffer().get(bytes);
        return bytes;
    }

    private static byte[] withChecksum(byte[] batch) {
        CRC32C crc = new CRC32C();
        crc.update(batch, 21, batch.length - 21);
        return ByteBuffer.wrap(batch).putInt(17, (int) crc.getValue()).array();
    }

    private Archive open() throws IOException {
        warnings.clear();
        return Archive.open(List.of(dir), warnings::add);
    }

    private List<Finding> findings() throws IOException {
        try (Archive archive = open()) {
            return archive.verify().findings();
        }
    }

    private boolean isExact(Query query) throws IOException {
        try (Archive archive = open();
                Replay replay = archive.replay(query)) {
            replay.scan(record -> {});
            return replay.isExact();
        }
    }

    private List<Long> offsets(Query query) throws IOException {
        try (Archive archive = open();
                Replay replay = archive.replay(query)) {
            return replay.stream().map(ArchivedRecord::offset).toList();
        }
    }
}
