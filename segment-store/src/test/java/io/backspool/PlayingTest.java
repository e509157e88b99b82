package io.backspool;

import static io.backspool.SampleStores.record;
import static io.backspool.SampleStores.records;
import static io.backspool.SampleStores.replay;
import static io.backspool.SampleStores.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.internal.io.IoRunnable;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import io.backspool.model.NewerFormatException;
import io.backspool.model.Order;
import io.backspool.model.RecordVisitor;
import io.backspool.model.ReplayedRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PlayingTest {
    private static final Map<String, String> SMALL = Map.of("compression.type", "none", "segment.bytes", "5000");

    @TempDir
    Path store;

    @TempDir
    Path temp;

    private static ArchivedRecord of(String topic, int generation, long offset, String key) {
        return ArchivedRecord.builder(topic, 0)
                .generation(generation)
                .offset(offset)
                .timestamp(offset)
                .key(key.getBytes(UTF_8))
                .value(new byte[1])
                .build();
    }

    @Test
    void followerSeesRollsCompactionNewPartitionsAndNewGenerations() throws IOException {
        write(store, SMALL, records(0, 10));
        List<ArchivedRecord> later = List.of(of("orders", 1, 0, "a"), of("users", 0, 5, "b"));
        Deque<IoRunnable> changes = new ArrayDeque<>(List.of(
                () -> write(store, SMALL, records(10, 300)),
                () -> {
                    write(store, SMALL, List.of(of("orders", 0, 300, "x"), of("orders", 0, 301, "x")));
                    Cleanup.of(store, Map.of("retention.policy", "compact"), topic -> true)
                            .execute(step -> {});
                },
                () -> write(store, SMALL, later)));
        List<ArchivedRecord> seen = new ArrayList<>();
        List<String> warnings = new ArrayList<>();

        try (Archive archive = Archive.open(List.of(store), warnings::add);
                Replay replay = archive.replay(Query.allTopics().follow())) {
            replay.scan(new RecordVisitor() {
                private int seenAtLastChange;

                @Override
                public void visit(ReplayedRecord record) {
                    seen.add(ArchivedRecord.copyOf(record));
                }

                @Override
                public void idle() throws IOException {
                    if (seen.size() > seenAtLastChange) {
                        seenAtLastChange = seen.size();
                        Objects.requireNonNullElse(changes.poll(), replay::stop).run();
                    }
                }
            });
        }

        assertThat(seen)
                .isEqualTo(Stream.of(records(0, 300), List.of(of("orders", 0, 301, "x")), later)
                        .flatMap(List::stream)
                        .toList());
        assertThat(warnings).isEmpty();
    }

    @Test
    void cursorStandsOnlyAfterRecordsThatWereHandedOutAndCommitted() throws IOException {
        write(store, SMALL, records(0, 10));
        Query query = Query.allTopics().cursor(temp.resolve("cursor"));
        try (Archive archive = Archive.open(store);
                Replay replay = archive.replay(query)) {
            Iterator<ArchivedRecord> records = replay.iterator();
            records.next();
            assertThat(records.hasNext()).isTrue();
            replay.commit();
            records.next();
        }

        assertThat(replay(store, query)).isEqualTo(records(1, 10));
    }

    @ParameterizedTest
    @EnumSource(Order.class)
    void cursorNeitherRepeatsNorSkipsAroundATornWrite(Order order) throws IOException {
        Map<String, String> plain = Map.of("compression.type", "none");
        Path longer = temp.resolve("longer");
        write(store, plain, records(0, 10));
        write(longer, plain, records(0, 10));
        write(longer, plain, records(10, 20));
        Path log = Path.of("orders-0", "00000000000000000000.log");
        byte[] bytes = Files.readAllBytes(longer.resolve(log));
        Files.write(store.resolve(log), bytes);
        Query query = Query.allTopics().order(order).cursor(temp.resolve("cursor"));

        try (Archive archive = Archive.open(store);
                Replay replay = archive.replay(query)) {
            // The unsynced batch is valid when the replay fixes its end, and torn when it is read.
            bytes[bytes.length - 5] ^= 1;
            Files.write(store.resolve(log), bytes);
            assertThat(replay.stream().toList()).isEqualTo(records(0, 10));
            replay.commit();
        }

        assertThat(replayAndCommit(query)).isEmpty();
        write(store, plain, records(10, 15));
        assertThat(replayAndCommit(query)).isEqualTo(records(10, 15));
    }

    private List<ArchivedRecord> replayAndCommit(Query query) throws IOException {
        try (Archive archive = Archive.open(store);
                Replay replay = archive.replay(query)) {
            List<ArchivedRecord> records = replay.stream().toList();
            replay.commit();
            return records;
        }
    }

    @Test
    void cursorSaysWhatExpiredWhileItWasAway() throws IOException {
        write(store, SMALL, records(0, 300));
        Query query = Query.allTopics().cursor(temp.resolve("cursor"));
        try (Archive archive = Archive.open(store);
                Replay replay = archive.replay(query.limit(5))) {
            replay.scan(record -> {});
            replay.commit();
        }
        Cleanup.of(store, Map.of("retention.bytes", "10000"), topic -> true).execute(step -> {});
        List<String> warnings = new ArrayList<>();

        long first = replay(store, query, warnings).get(0).offset();

        assertThat(warnings).singleElement().asString().contains("offsets 5 to " + (first - 1) + " expired");
    }

    @Test
    void cursorWarnsThatItDoesNotGoBackToAnEarlierStart() throws IOException {
        write(store, SMALL, List.of(record(0, 100), record(1, 200), record(2, 300)));
        Query query = Query.allTopics().cursor(temp.resolve("cursor"));
        Query later = query.from(Instant.ofEpochMilli(200)).fromOffset(1);
        for (Query earlier : List.of(later.from(Instant.ofEpochMilli(100)), later.fromOffset(0), query)) {
            replayAndCommit(later);
            List<String> warnings = new ArrayList<>();
            replay(store, later, warnings);
            assertThat(warnings).isEmpty();

            assertThat(replay(store, earlier, warnings)).isEmpty();
            assertThat(warnings).singleElement().asString().contains("does not go back");
        }
    }

    @Test
    void cursorOfAnotherSelectionOrAForeignFileIsRefusedAndKept() throws IOException {
        write(store, SMALL, records(0, 3));
        Path notes = Files.writeString(temp.resolve("notes"), "mine\n");
        Query query = Query.allTopics().cursor(temp.resolve("cursor"));
        replay(store, query);

        assertThatThrownBy(() -> replay(store, query.key(new byte[1]))).hasMessageContaining("another end time, key");
        assertThatThrownBy(() -> replay(store, query.to(Instant.now()))).isInstanceOf(BadInputException.class);
        assertThatThrownBy(() -> replay(store, query.cursor(notes))).hasMessageContaining("not a cursor file");
        assertThatThrownBy(() -> replay(store, query.cursor(temp.resolve("no/such"))))
                .hasMessageContaining("no directory");
        assertThatThrownBy(() -> replay(store, query.lastPerKey())).isInstanceOf(BadInputException.class);
        assertThatThrownBy(() -> replay(store, query.follow().order(Order.TIME)))
                .isInstanceOf(BadInputException.class);
        assertThat(notes).hasContent("mine");
    }

    @Test
    void cursorOfALaterReleaseIsRefusedAsSuchAndKept() throws IOException {
        write(store, SMALL, records(0, 3));
        Path cursor = Files.writeString(temp.resolve("cursor"), "backspool-cursor 3\n");

        assertThatThrownBy(() -> replay(store, Query.allTopics().cursor(cursor)))
                .isInstanceOf(NewerFormatException.class)
                .hasMessageContainingAll("format version 3", "Use a newer release");
        assertThat(cursor).hasContent("backspool-cursor 3");
    }

    @Test
    void findsTheOffsetForATimeAndTheRecordAtAnOffset() throws IOException {
        write(store, SMALL, List.of(record(0, 100), record(2, 300), record(3, 150)));

        try (Archive archive = Archive.open(store)) {
            assertThat(archive.offsetAt("orders", 0, Instant.ofEpochMilli(150))).hasValue(2);
            assertThat(archive.offsetAt("orders", 0, Instant.ofEpochMilli(301))).isEmpty();
            assertThat(archive.recordAt("orders", 0, 3)).contains(record(3, 150));
            assertThat(archive.recordAt("orders", 0, 1)).isEmpty();
            assertThatThrownBy(() -> archive.recordAt("orders", 1, 0)).hasMessageContaining("Known partitions: 0");
        }
    }

    @Test
    void timeOrderStreamsWhereTheZonesAllow() throws IOException {
        write(store, Map.of("compression.type", "none"), records(0, 50_000));

        try (Archive archive = Archive.open(store);
                Replay replay =
                        archive.replay(Query.allTopics().order(Order.TIME).limit(10))) {
            assertThat(replay.stream().toList()).isEqualTo(records(0, 10));
            assertThat(replay.bytesRead()).isLessThan(200_000);
        }
    }
}
