package io.backspool;

import static io.backspool.SampleStores.files;
import static io.backspool.SampleStores.records;
import static io.backspool.SampleStores.replay;
import static io.backspool.SampleStores.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.LockedException;
import io.backspool.model.Removal;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CleanupTest {
    private static final Map<String, String> SMALL = Map.of("compression.type", "none", "segment.bytes", "20000");
    private static final Map<String, String> COMPACT = Map.of("retention.policy", "compact");

    @TempDir
    Path store;

    private final List<Removal> steps = new ArrayList<>();

    private static List<ArchivedRecord> updates(int generation, int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> ArchivedRecord.builder("orders", 0)
                        .generation(generation)
                        .offset(i)
                        .timestamp(i)
                        .key(new byte[] {(byte) (i % 10)})
                        .value(new byte[100])
                        .build())
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"retention.policy=compact", "retention.ms=1000", "retention.bytes=50000"})
    void planChangesNothingAndSaysWhatExecutingRemovesInEveryGeneration(String setting) throws IOException {
        write(store, SMALL, updates(0, 1000));
        write(store, SMALL, updates(1, 1000));
        Cleanup cleanup = Cleanup.of(store, Map.of(setting.split("=")[0], setting.split("=")[1]), "orders"::equals);
        List<Removal> planned = new ArrayList<>();

        cleanup.plan(planned::add);
        assertThat(replay(store)).hasSize(2000);
        cleanup.execute(steps::add);

        assertThat(steps).extracting(Removal::generation).containsExactly(0, 1);
        assertThat(steps)
                .extracting(Removal::records)
                .isEqualTo(planned.stream().map(Removal::records).toList());
        assertThat(replay(store))
                .hasSize(2000 - (int) (steps.get(0).records() + steps.get(1).records()));
    }

    @Test
    void lockedPartitionStopsAllOfIt() throws IOException {
        write(store, SMALL, updates(0, 100));
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of())) {
            writer.partition("orders", 1);

            assertThatThrownBy(() -> Cleanup.of(store, COMPACT, topic -> true).execute(steps::add))
                    .isInstanceOf(LockedException.class);
        }
        assertThat(replay(store)).hasSize(100);
    }

    @Test
    void writerCleansOnItsIntervalAndDeletesALogWithItsIndexes() throws IOException {
        Map<String, String> settings = new HashMap<>(SMALL);
        settings.put("retention.bytes", "30000");
        settings.put("retention.check.interval.ms", "20");
        try (ArchiveWriter writer = ArchiveWriter.open(store, settings)) {
            SampleStores.append(writer, records(0, 5000));
            writer.flush();

            await().until(() -> files(store, ".log").size() <= 3);
        }
        assertThat(files(store, "index")).hasSize(3 * files(store, ".log").size());
        List<ArchivedRecord> left = replay(store);
        assertThat(left).hasSizeGreaterThan(200).isEqualTo(records(5000 - left.size(), 5000));
    }

    @Test
    void readerInAnotherProcessSaysWhatExpiredUnderIt() throws IOException {
        write(store, SMALL, updates(0, 2000));

        List<String> lines = readAcross(Map.of("retention.bytes", "50000"));

        List<String> left =
                replay(store).stream().map(record -> "" + record.offset()).toList();
        int warning = lines.size() - left.size() - 1;
        assertThat(lines.subList(0, warning))
                .isEqualTo(IntStream.range(0, warning).mapToObj(String::valueOf).toList());
        assertThat(lines.get(warning).replace(",", ""))
                .contains("offsets " + warning + " to " + (Long.parseLong(left.get(0)) - 1) + " expired");
        assertThat(lines.subList(warning + 1, lines.size())).isEqualTo(left);
    }

    @Test
    void readerInAnotherProcessGoesOnAcrossCompaction() throws IOException {
        write(store, SMALL, updates(0, 2000));

        List<Long> offsets = readAcross(COMPACT).stream().map(Long::valueOf).toList();

        assertThat(offsets)
                .isSorted()
                .doesNotHaveDuplicates()
                .hasSizeLessThan(2000)
                .containsAll(LongStream.range(1990, 2000).boxed().toList());
    }

    /** What a reader prints that waits, after its first record, until the store has been cleaned. */
    private List<String> readAcross(Map<String, String> settings) throws IOException {
        Process reader = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        PausingReader.class.getName(),
                        store.toString())
                .redirectErrorStream(true)
                .start();
        try (BufferedReader out = reader.inputReader(UTF_8)) {
            String first = out.readLine();
            Cleanup.of(store, settings, topic -> true).execute(steps::add);
            reader.getOutputStream().close();
            List<String> lines = Stream.concat(Stream.of(first), out.lines()).toList();
            assertThat(reader.onExit().join().exitValue()).as("%s", lines).isZero();
            return lines;
        } finally {
            reader.destroyForcibly();
        }
    }

    static final class PausingReader {
        public static void main(String[] args) throws IOException {
            try (Archive archive = Archive.open(List.of(Path.of(args[0])), System.out::println);
                    Replay replay = archive.replay(Query.allTopics())) {
                replay.scan(record -> {
                    System.out.println(record.offset());
                    System.in.readAllBytes();
                });
            }
        }
    }
}
