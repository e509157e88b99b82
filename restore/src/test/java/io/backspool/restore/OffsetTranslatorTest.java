package io.backspool.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.backspool.Archive;
import io.backspool.ArchiveWriter;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import io.backspool.model.Order;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the translation and its map against a plain model, over real replays of random logs. */
class OffsetTranslatorTest {
    private static final int SEEDS = Integer.getInteger("backspool.seeds", 150);
    private static final int PARTITIONS = 8;
    private static final int END = 120;
    private static final Pattern LINE =
            Pattern.compile("\\{\"topic\":\"old\",\"partition\":(\\d+),\"old_offset\":(\\d+),\"new_topic\":\"new\","
                    + "\"new_offset\":(\\d+),\"records\":(\\d+),\"end\":(true|false)}");

    @TempDir
    Path dir;

    private record Selection(Query query, List<ArchivedRecord> records) {}

    @Test
    void everyOffsetBecomesThatOfTheFirstRestoredRecordAtOrAfterIt() throws IOException {
        List<ArchivedRecord> log = log(new Random(1));
        try (ArchiveWriter writer = ArchiveWriter.open(dir.resolve("store"), Map.of())) {
            for (ArchivedRecord record : log) {
                writer.append(record);
            }
        }
        try (Archive archive = Archive.open(dir.resolve("store"))) {
            for (int seed = 0; seed < SEEDS; seed++) {
                check(archive, log, seed);
            }
        }
    }

    private void check(Archive archive, List<ArchivedRecord> log, int seed) throws IOException {
        Random random = new Random(seed);
        Selection selection = select(log, random);
        long start = random.nextInt(3) * 1000L;
        long[] commits = random.longs(random.nextInt(30), 0, END + 5).toArray();
        Path file = dir.resolve("map.jsonl");
        OffsetTranslator translator;
        try (OffsetMapFile map = OffsetMapFile.create(file);
                Replay replay = archive.replay(selection.query())) {
            translator = new OffsetTranslator(map);
            for (int partition = 0; partition < PARTITIONS; partition++) {
                translator.add("old", partition, "new", start, LongStream.of(commits));
            }
            replay.scan(record -> translator.see(record.topic(), record.partition(), record.offset()));
            translator.finish();
            map.publish();
        }
        List<String> lines = Files.readAllLines(file);
        for (int partition = 0; partition < PARTITIONS; partition++) {
            int number = partition;
            List<Long> restored = selection.records().stream()
                    .filter(record -> record.partition() == number)
                    .map(ArchivedRecord::offset)
                    .toList();
            long[] model = LongStream.range(0, END + 5)
                    .map(old -> start
                            + restored.stream().filter(offset -> offset < old).count())
                    .toArray();
            List<long[]> runs = runs(lines, partition);
            assertThat(LongStream.of(commits)
                            .map(translator.partition("old", partition)::translate)
                            .toArray())
                    .as("seed %d", seed)
                    .isEqualTo(
                            LongStream.of(commits).map(old -> model[(int) old]).toArray());
            assertThat(LongStream.range(0, END + 5)
                            .map(old -> lookUp(runs, old))
                            .toArray())
                    .as("seed %d", seed)
                    .isEqualTo(model);
            assertThat(runs)
                    .hasSize(1
                            + (int) restored.stream()
                                    .filter(offset -> !restored.contains(offset - 1))
                                    .count());
        }
    }

    /** What a sink gets of logs with a trimmed start, markers, aborted transactions and compacted ranges. */
    private static List<ArchivedRecord> log(Random random) {
        List<ArchivedRecord> log = new ArrayList<>();
        for (int partition = 0; partition < PARTITIONS - 1; partition++) {
            for (int offset = partition % 2 * random.nextInt(40); offset < END; offset++) {
                if (random.nextInt(8) < partition) {
                    offset += random.nextBoolean() ? 0 : random.nextInt(6);
                    continue;
                }
                log.add(ArchivedRecord.builder("old", partition)
                        .offset(offset)
                        .timestamp(100 + offset + random.nextInt(20))
                        .key(new byte[] {(byte) random.nextInt(12)})
                        .value(random.nextInt(10) == 0 ? null : new byte[1])
                        .build());
            }
        }
        return log;
    }

    private static Selection select(List<ArchivedRecord> log, Random random) {
        Query query = Query.topics("old").order(random.nextBoolean() ? Order.MERGED : Order.OFFSET);
        Predicate<ArchivedRecord> takes = record -> true;
        if (random.nextBoolean()) {
            long from = 100 + random.nextInt(END);
            long to = from + random.nextInt(END);
            query = query.from(Instant.ofEpochMilli(from)).to(Instant.ofEpochMilli(to));
            takes = record -> record.timestamp() >= from && record.timestamp() < to;
        }
        if (random.nextInt(4) == 0) {
            byte[] key = {(byte) random.nextInt(12)};
            query = query.key(key);
            takes = takes.and(record -> Arrays.equals(record.key(), key));
        }
        List<ArchivedRecord> records = log.stream().filter(takes).toList();
        if (random.nextInt(4) > 0) {
            return new Selection(query, records);
        }
        return new Selection(
                query.lastPerKey(),
                records.stream()
                        .filter(record -> record.value() != null)
                        .filter(record -> records.stream()
                                .noneMatch(later -> later.partition() == record.partition()
                                        && later.offset() > record.offset()
                                        && Arrays.equals(later.key(), record.key())))
                        .toList());
    }

    /** A partition's lines, each as its old offset, new offset and records. */
    private static List<long[]> runs(List<String> lines, int partition) {
        List<long[]> runs = new ArrayList<>();
        for (String line : lines) {
            Matcher fields = LINE.matcher(line);
            assertThat(fields.matches()).as(line).isTrue();
            if (Integer.parseInt(fields.group(1)) == partition) {
                long records = Long.parseLong(fields.group(4));
                assertThat(Boolean.parseBoolean(fields.group(5))).isEqualTo(records == 0);
                runs.add(new long[] {Long.parseLong(fields.group(2)), Long.parseLong(fields.group(3)), records});
            }
        }
        return runs;
    }

    /** The rule that the manual gives. */
    private static long lookUp(List<long[]> runs, long old) {
        long[] run = runs.stream()
                .filter(each -> each[2] == 0 || old < each[0] + each[2])
                .findFirst()
                .orElseThrow();
        return run[1] + Math.min(run[2], Math.max(0, old - run[0]));
    }

    @Test
    void aMapThatIsNotFinishedLeavesTheEarlierFileAndNothingElse() throws IOException {
        Path file = Files.writeString(dir.resolve("map.jsonl"), "earlier");

        try (OffsetMapFile map = OffsetMapFile.create(file)) {
            map.accept(new OffsetTranslator.Run("old", 0, 5, "new", 0, 3));
        }

        assertThat(file).hasContent("earlier");
        assertThat(dir.toFile().list()).containsExactly("map.jsonl");
        assertThatExceptionOfType(BadInputException.class)
                .isThrownBy(() -> OffsetMapFile.create(dir))
                .withMessageContaining("not a regular file");
    }
}
