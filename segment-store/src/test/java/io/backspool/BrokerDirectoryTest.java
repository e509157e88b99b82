package io.backspool;

import static io.backspool.BrokerPartition.checkpoint;
import static io.backspool.BrokerPartition.file;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.DamageException;
import io.backspool.model.Finding;
import io.backspool.model.Isolation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BrokerDirectoryTest {
    private static final Query ALL = Query.topics("t");

    @TempDir
    Path dir;

    private final List<String> warnings = new ArrayList<>();

    private record Written(long offset, long timestamp, long producer) {}

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void windowsAgreeWithAModelWhateverTheIndexesSay(long seed) throws IOException {
        Random random = new Random(seed);
        List<Written> all = new ArrayList<>();
        Set<Written> aborted = new HashSet<>();
        Map<Long, List<Written>> open = new HashMap<>();
        try (BrokerPartition log = new BrokerPartition(dir)) {
            for (int step = 0; step < 400; step++) {
                long producer = random.nextInt(4);
                long[] times = random.longs(1 + random.nextInt(3), step * 10L, step * 10L + 200)
                        .toArray();
                if (open.containsKey(producer) && random.nextInt(4) == 0) {
                    boolean commits = random.nextBoolean();
                    log.end(producer, commits);
                    List<Written> ended = open.remove(producer);
                    aborted.addAll(commits ? List.of() : ended);
                    continue;
                }
                for (int i = 0; i < times.length; i++) {
                    Written record = new Written(log.nextOffset() + i, times[i], producer);
                    all.add(record);
                    if (producer > 0) {
                        open.computeIfAbsent(producer, id -> new ArrayList<>()).add(record);
                    }
                }
                if (producer > 0) {
                    log.transactional(producer, times);
                } else {
                    log.plain(times);
                }
                if (random.nextInt(40) == 0) {
                    log.roll();
                }
                log.skip(random.nextInt(10) / 8);
            }
        }
        long stable = open.values().stream()
                .mapToLong(records -> records.get(0).offset())
                .min()
                .orElse(Long.MAX_VALUE);
        List<Written> committed = all.stream()
                .filter(record -> record.offset() < stable && !aborted.contains(record))
                .toList();

        assertWindows(random, Isolation.READ_COMMITTED, committed);
        assertWindows(random, Isolation.READ_UNCOMMITTED, all);
        garbleIndexes(random);
        assertWindows(random, Isolation.READ_COMMITTED, committed);
    }

    private void assertWindows(Random random, Isolation isolation, List<Written> visible) throws IOException {
        assertThat(offsets(ALL.isolation(isolation)))
                .isEqualTo(visible.stream().map(Written::offset).toList());
        for (int i = 0; i < 20; i++) {
            long from = random.nextInt(4200);
            long to = from + 1 + random.nextInt(1000);
            long first = random.nextBoolean() ? 0 : random.nextInt(700);
            assertThat(offsets(ALL.isolation(isolation)
                            .from(Instant.ofEpochMilli(from))
                            .to(Instant.ofEpochMilli(to))
                            .fromOffset(first)))
                    .isEqualTo(visible.stream()
                            .filter(record ->
                                    record.timestamp() >= from && record.timestamp() < to && record.offset() >= first)
                            .map(Written::offset)
                            .toList());
        }
    }

    private void garbleIndexes(Random random) throws IOException {
        try (Stream<Path> files = Files.list(dir.resolve("t-0"))) {
            for (Path index : files.filter(path -> path.toString().endsWith("index"))
                    .sorted()
                    .toList()) {
                byte[] bytes = Files.readAllBytes(index);
                for (int i = 0; i < bytes.length; i += 1 + random.nextInt(40)) {
                    bytes[i] ^= (byte) (1 << random.nextInt(8));
                }
                Files.write(index, Arrays.copyOf(bytes, random.nextInt(2 * bytes.length + 1)));
            }
        }
    }

    @Test
    void saysHowMuchReadCommittedHides() throws IOException {
        try (BrokerPartition log = new BrokerPartition(dir)) {
            log.transactional(1, 10, 11, 12);
            log.plain(13);
            log.end(1, false);
            log.transactional(2, 14);
            log.plain(15);
        }

        assertThat(offsets(ALL)).containsExactly(3L);
        assertThat(String.join("\n", warnings))
                .contains("hides 3 records of aborted transactions", "hides 2 records from offset 5 on")
                .contains("Use --isolation-level read_uncommitted");
        assertThat(offsets(ALL.isolation(Isolation.READ_UNCOMMITTED))).containsExactly(0L, 1L, 2L, 3L, 5L, 6L);
        assertThat(warnings).isEmpty();
    }

    @Test
    void aLateWindowReadsLittleOfWhatIsBeforeIt() throws IOException {
        try (BrokerPartition log = new BrokerPartition(dir)) {
            for (int time = 0; time < 3000; time++) {
                log.plain(time);
                if (time % 1000 == 999) {
                    log.roll();
                }
            }
        }
        long total = 3 * Files.size(file(dir, 0, ".log"));

        try (Archive archive = open();
                Replay replay = archive.replay(ALL.from(Instant.ofEpochMilli(2990)))) {
            assertThat(replay).hasSize(10);
            assertThat(replay.bytesRead()).isPositive().isLessThan(total / 20);
        }
    }

    @Test
    void leavesOutWhatTheBrokerHasDeleted() throws IOException {
        threeBatches();
        checkpoint(dir, "log-start", 3);
        Files.copy(file(dir, 0, ".log"), file(dir, 0, ".log.deleted"));
        Files.createDirectory(dir.resolve("gone-0.7c49a601cfa34c6d92067548a2729740-delete"));

        assertThat(offsets(ALL)).containsExactly(3L, 4L, 5L);
        try (Archive archive = open()) {
            assertThat(archive.partitions()).singleElement().satisfies(summary -> {
                assertThat(summary.firstOffset()).hasValue(3);
                assertThat(summary.records()).isEqualTo(3);
                assertThat(summary.earliest()).hasValue(Instant.ofEpochMilli(13));
            });
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 60, 61, 100_000})
    void zerosAtTheEndArePadding(int zeros) throws IOException {
        threeBatches();
        Files.write(file(dir, 0, ".log"), new byte[zeros], StandardOpenOption.APPEND);

        assertThat(offsets(ALL)).hasSize(6);
        assertThat(warnings).isEmpty();
    }

    /** The base offset, the length, the magic, the checksum and a value. */
    @ParameterizedTest
    @ValueSource(ints = {0, 6, 7, 11, 16, 18, 100})
    void damageStopsAReplayOrCostsOneBatch(int at) throws IOException {
        int second = threeBatches();
        flip(file(dir, 0, ".log"), second + at);

        assertThatThrownBy(() -> offsets(ALL))
                .isInstanceOf(DamageException.class)
                .hasMessageContainingAll("offsets 2 to 3", "another replica");
        assertThat(offsets(ALL.skipDamaged())).containsExactly(0L, 1L, 4L, 5L);
        try (Archive archive = open()) {
            assertThat(archive.verify().findings())
                    .singleElement()
                    .satisfies(
                            finding -> assertThat(finding.damage().orElseThrow().position())
                                    .isEqualTo(second));
        }
    }

    @Test
    void aCutBatchIsDamageOnlyIfTheBrokerHadSyncedIt() throws IOException {
        threeBatches();
        Path log = file(dir, 0, ".log");
        Files.write(log, Arrays.copyOf(Files.readAllBytes(log), (int) Files.size(log) - 10));
        assertThatThrownBy(() -> offsets(ALL)).hasMessageContaining("offsets 4 to 5");

        checkpoint(dir, "recovery-point", 4);
        assertThat(offsets(ALL)).containsExactly(0L, 1L, 2L, 3L);
        assertThat(warnings).singleElement().asString().contains("had not finished writing");
    }

    @Test
    void aLostAbortIsNotMistakenForTheNextCommit() throws IOException {
        int abort;
        try (BrokerPartition log = new BrokerPartition(dir)) {
            log.transactional(1, 10);
            abort = log.end(1, false);
            log.transactional(1, 11);
            log.end(1, true);
        }
        flip(file(dir, 0, ".log"), abort + 70);

        assertThatThrownBy(() -> offsets(ALL.toOffset(1))).isInstanceOf(DamageException.class);
        assertThat(offsets(ALL.skipDamaged())).containsExactly(2L);
        assertThat(warnings).anyMatch(warning -> warning.contains("1 record of transactions whose outcome is lost"));
    }

    @Test
    void damageToDataLeavesTheRestOfItsTransaction() throws IOException {
        int second;
        try (BrokerPartition log = new BrokerPartition(dir)) {
            log.transactional(1, 10);
            second = log.transactional(1, 11);
            log.end(1, true);
        }
        flip(file(dir, 0, ".log"), second + 100);

        assertThat(offsets(ALL.skipDamaged())).containsExactly(0L);
    }

    @Test
    void refusesAnUnfinishedCompaction() throws IOException {
        threeBatches();
        Files.copy(file(dir, 0, ".log"), file(dir, 0, ".log.swap"));

        assertThatThrownBy(() -> offsets(ALL))
                .isInstanceOf(DamageException.class)
                .hasMessageContainingAll(".log.swap", "middle of a compaction");
        assertThat(offsets(ALL.skipDamaged())).hasSize(6);
    }

    @Test
    void verifyFindsAWrongIndex() throws IOException {
        threeBatches();
        try (Archive archive = open()) {
            assertThat(archive.verify().findings()).isEmpty();
            flip(file(dir, 0, ".timeindex"), 7);
            assertThat(archive.verify().findings()).extracting(Finding::kind).containsExactly(Finding.Kind.INDEX);
        }
    }

    /** Writes offsets 0 to 5, and returns the position of the second batch. */
    private int threeBatches() throws IOException {
        try (BrokerPartition log = new BrokerPartition(dir)) {
            log.plain(10, 11);
            int second = log.plain(12, 13);
            log.plain(14, 15);
            return second;
        }
    }

    private static void flip(Path file, int position) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[position] ^= 1;
        Files.write(file, bytes);
    }

    private Archive open() throws IOException {
        warnings.clear();
        return Archive.open(List.of(dir), warnings::add);
    }

    private List<Long> offsets(Query query) throws IOException {
        List<Long> offsets = new ArrayList<>();
        try (Archive archive = open();
                Replay replay = archive.replay(query)) {
            for (ArchivedRecord record : replay) {
                offsets.add(record.offset());
            }
        }
        return offsets;
    }
}
