package io.backspool;

import static io.backspool.SampleStores.records;
import static io.backspool.SampleStores.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.io.IoRunnable;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Order;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Replays whose records are compacted or expire between their start and their first read. */
class OvertakenReplayTest {
    private static final Map<String, String> SMALL = Map.of("compression.type", "none", "segment.bytes", "5000");

    @TempDir
    Path store;

    private final List<String> warnings = new ArrayList<>();
    private boolean exact;

    /** One record for each of the first keys. Its timestamp is its offset. */
    private static List<ArchivedRecord> keys(int count, long firstOffset) {
        return IntStream.range(0, count)
                .mapToObj(key -> ArchivedRecord.builder("orders", 0)
                        .offset(firstOffset + key)
                        .timestamp(firstOffset + key)
                        .key(("key-" + key).getBytes(UTF_8))
                        .value(new byte[100])
                        .build())
                .toList();
    }

    private void clean(Map<String, String> settings) throws IOException {
        Cleanup.of(store, settings, topic -> true).execute(step -> {});
    }

    private void writeAgainAndCompact(int keys) throws IOException {
        write(store, SMALL, keys(keys, 100));
        clean(Map.of("retention.policy", "compact"));
    }

    private List<ArchivedRecord> replay(Query query, IoRunnable meanwhile) throws IOException {
        try (Archive archive = Archive.open(List.of(store), warnings::add);
                Replay replay = archive.replay(query)) {
            meanwhile.run();
            List<ArchivedRecord> records = replay.stream().toList();
            exact = replay.isExact();
            return records;
        }
    }

    private void assertExact() {
        assertThat(warnings).isEmpty();
        assertThat(exact).isTrue();
    }

    private void assertInexact(String words) {
        assertThat(warnings).singleElement().asString().contains(words);
        assertThat(exact).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"MERGED,50", "TIME,50", "OFFSET,100"})
    void lastPerKeyHasEveryKey(Order order, int again) throws IOException {
        write(store, SMALL, keys(100, 0));

        assertThat(replay(Query.allTopics().lastPerKey().order(order), () -> writeAgainAndCompact(again)))
                .hasSize(100)
                .containsAll(keys(again, 100));
        assertExact();
    }

    @Test
    void lastPerKeyHasEveryKeyIfCompactionMovesTheLogsStart() throws IOException {
        write(store, Map.of("compression.type", "none"), keys(100, 0));

        assertThat(replay(Query.allTopics().lastPerKey(), () -> {
                    write(store, SMALL, keys(100, 100));
                    clean(Map.of("retention.policy", "compact", "segment.bytes", "2000"));
                }))
                .isEqualTo(keys(100, 100));
        assertExact();
        assertThat(SampleStores.files(store, "00000000000000000000.log")).isEmpty();
    }

    @Test
    void stateAtATimeSaysThatCompactionOvertookIt() throws IOException {
        write(store, SMALL, keys(100, 0));
        replay(Query.allTopics().lastPerKey().to(Instant.ofEpochMilli(100)), () -> writeAgainAndCompact(50));
        assertInexact("compact");
    }

    @Test
    void stateAtATimeSaysThatCompactionHasPassedThatTime() throws IOException {
        write(store, SMALL, keys(100, 0));
        writeAgainAndCompact(50);
        write(store, SMALL, keys(10, 150));

        assertThat(replay(Query.allTopics().lastPerKey().to(Instant.ofEpochMilli(155)), () -> {}))
                .hasSize(100);
        assertExact();
        for (Query early : List.of(
                Query.allTopics().to(Instant.ofEpochMilli(100)),
                Query.allTopics().toOffset(100))) {
            warnings.clear();
            assertThat(replay(early.lastPerKey(), () -> {})).hasSize(50);
            assertInexact("compacted past");
        }
    }

    @Test
    void wholeReplaySaysThatNewerValuesLiePastItsEnd() throws IOException {
        write(store, SMALL, keys(100, 0));
        assertThat(replay(Query.allTopics(), () -> writeAgainAndCompact(50))).hasSize(50);
        assertInexact("compacted");
    }

    @Test
    void compactionThatLeavesEveryKeyInTheAnswerIsNoLoss() throws IOException {
        write(store, SMALL, keys(100, 0));
        write(store, SMALL, keys(50, 100));
        assertThat(replay(Query.allTopics(), () -> clean(Map.of("retention.policy", "compact"))))
                .hasSize(100);
        assertExact();
    }

    @Test
    void mergingSegmentsThatHaveHolesIsNoLoss() throws IOException {
        List<ArchivedRecord> even =
                records(0, 200).stream().filter(each -> each.offset() % 2 == 0).toList();
        write(store, SMALL, even);
        assertThat(replay(Query.allTopics(), () -> {
                    write(store, SMALL, records(200, 210));
                    clean(Map.of("retention.policy", "compact"));
                }))
                .isEqualTo(even);
        assertExact();
    }

    @Test
    void expiryIsALossOnlyWithinTheWindow() throws IOException {
        write(store, SMALL, List.of(SampleStores.record(0, 1_000_000)));
        write(store, SMALL, records(1, 300));
        Query late = Query.allTopics().from(Instant.ofEpochSecond(290));

        assertThat(replay(late, () -> clean(Map.of("retention.bytes", "10000"))))
                .isEqualTo(records(290, 300));
        assertInexact("offsets 0 to 0 expired");
    }
}
