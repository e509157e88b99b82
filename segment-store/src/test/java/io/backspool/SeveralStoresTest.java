package io.backspool;

import static io.backspool.SampleStores.record;
import static io.backspool.SampleStores.records;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.DamageException;
import io.backspool.model.Order;
import io.backspool.model.RecordVisitor;
import io.backspool.model.ReplayedRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Cursors and replays over stores that lag, overlap, disagree or move. */
class SeveralStoresTest {
    private static final Map<String, String> SMALL = Map.of("compression.type", "none", "segment.bytes", "5000");

    @TempDir
    Path temp;

    private Path a;
    private Path b;
    private Query resuming;
    private final List<String> warnings = new ArrayList<>();
    private boolean exact;

    @BeforeEach
    void nameTheFiles() {
        a = temp.resolve("a");
        b = temp.resolve("b");
        resuming = Query.allTopics().cursor(temp.resolve("cursor"));
    }

    private static void write(Path store, List<ArchivedRecord> records) throws IOException {
        SampleStores.write(store, SMALL, records);
    }

    private static void expire(Path store) throws IOException {
        Cleanup.of(store, Map.of("retention.bytes", "6000"), topic -> true).execute(step -> {});
    }

    /** Every other offset, as transaction markers leave them. */
    private static List<ArchivedRecord> even(long from, long to) {
        return records(from, to).stream().filter(each -> each.offset() % 2 == 0).toList();
    }

    private static List<ArchivedRecord> life(int generation, String value, long from, long to) {
        return records(from, to).stream()
                .map(each -> ArchivedRecord.builder("orders", 0)
                        .generation(generation)
                        .offset(each.offset())
                        .timestamp(each.timestamp())
                        .value(value.getBytes(UTF_8))
                        .build())
                .toList();
    }

    private List<ArchivedRecord> run(Query query, Path... stores) throws IOException {
        warnings.clear();
        try (Archive archive = Archive.open(List.of(stores), warnings::add);
                Replay replay = archive.replay(query)) {
            List<ArchivedRecord> records = replay.stream().toList();
            if (query.cursor().isPresent()) {
                replay.commit();
            }
            exact = replay.isExact();
            return records;
        }
    }

    private List<ArchivedRecord> quietly(Query query, Path... stores) throws IOException {
        List<ArchivedRecord> records = run(query, stores);
        assertThat(warnings).isEmpty();
        assertThat(exact).isTrue();
        return records;
    }

    private void assertInexact(String... words) {
        assertThat(warnings).singleElement().asString().contains(words);
        assertThat(exact).isFalse();
    }

    @ParameterizedTest
    @EnumSource(Order.class)
    void cursorGetsWhatALaggingStoreGainsAndNothingTwice(Order order) throws IOException {
        Query query = resuming.order(order);
        write(a, records(0, 10));
        write(b, records(20, 30));
        assertThat(quietly(query, a, b)).hasSize(20);

        write(a, records(10, 20));
        assertThat(quietly(query, a, b)).isEqualTo(records(10, 20));

        write(a, records(20, 35));
        assertThat(quietly(query, b, a)).isEqualTo(records(30, 35));
    }

    @Test
    void followerGetsWhatALaggingStoreGains() throws IOException {
        write(a, records(0, 10));
        write(b, records(20, 30));
        List<ArchivedRecord> seen = new ArrayList<>();
        try (Archive archive = Archive.open(List.of(a, b), warnings::add);
                Replay replay = archive.replay(Query.allTopics().follow())) {
            replay.scan(new RecordVisitor() {
                private boolean written;

                @Override
                public void visit(ReplayedRecord record) {
                    seen.add(ArchivedRecord.copyOf(record));
                    if (record.offset() == 30) {
                        replay.stop();
                    }
                }

                @Override
                public void idle() throws IOException {
                    if (!written) {
                        written = true;
                        write(a, records(10, 31));
                    }
                }
            });
        }
        assertThat(seen).containsExactlyInAnyOrderElementsOf(records(0, 31));
        assertThat(warnings).isEmpty();
    }

    @Test
    void cursorGetsWhatAnAddedStoreHoldsInAnothersHole() throws IOException {
        write(a, records(0, 10));
        write(a, records(20, 30));
        write(b, records(5, 25));
        assertThat(quietly(resuming, a)).hasSize(20);
        assertThat(quietly(resuming, a, b)).isEqualTo(records(10, 20));
    }

    @Test
    void cursorRemembersWhatItHadFromAStoreThatHasExpiredIt() throws IOException {
        write(a, records(0, 10));
        write(b, records(0, 200));
        quietly(resuming, a, b);
        expire(b);
        write(a, records(10, 205));
        assertThat(quietly(resuming, a, b)).isEqualTo(records(200, 205));
    }

    @Test
    void cursorThatCannotTellWhetherItHadARecordGivesItAndSaysSo() throws IOException {
        write(a, even(0, 10));
        write(b, even(0, 400));
        quietly(resuming, a, b);
        expire(b);
        write(a, even(10, 20));
        assertThat(run(resuming, a, b)).isEqualTo(even(10, 20));
        assertInexact("may repeat", "offset 10");
    }

    private void leaveTheRestOfASortToTheLaggingStore() throws IOException {
        write(a, records(0, 200));
        write(b, records(0, 10));
        quietly(resuming.order(Order.TIME).limit(10), a, b);
        write(b, records(10, 200));
        expire(a);
    }

    @Test
    void whatAStoreLosesOfAnUnfinishedSortComesFromOneThatHasGainedIt() throws IOException {
        leaveTheRestOfASortToTheLaggingStore();

        assertThat(run(resuming.order(Order.TIME), a, b)).containsExactlyInAnyOrderElementsOf(records(10, 200));
        assertInexact("may repeat", "offset 10");
    }

    @Test
    void whatAStoreLosesOfAnUnfinishedSortIsALossOnceTheOtherHasLostItToo() throws IOException {
        leaveTheRestOfASortToTheLaggingStore();
        quietly(resuming.order(Order.TIME).limit(1), a, b);
        expire(b);

        run(resuming.order(Order.TIME), a, b);
        assertThat(warnings).anyMatch(warning -> warning.contains("offsets 10 to ") && warning.contains("expired"));
    }

    @ParameterizedTest
    @EnumSource(Order.class)
    void whatAStoreLosesDuringAReplayComesFromOneThatGainsIt(Order order) throws IOException {
        write(a, records(0, 200));
        write(b, records(0, 10));
        List<ArchivedRecord> seen = new ArrayList<>();
        try (Archive archive = Archive.open(List.of(a, b), warnings::add);
                Replay replay = archive.replay(resuming.order(order))) {
            expire(a);
            replay.stream().forEach(seen::add);
            replay.commit();
        }
        assertThat(seen).hasSizeLessThan(200);

        write(b, records(10, 200));
        seen.addAll(run(resuming.order(order), a, b));
        assertThat(seen).containsExactlyInAnyOrderElementsOf(records(0, 200));
    }

    @Test
    void expiryIsALossOnlyWhereNoOtherStoreHasTheRecords() throws IOException {
        write(a, records(0, 200));
        write(b, records(0, 20));
        write(b, records(150, 200));
        Path whole = temp.resolve("whole");
        write(whole, records(0, 200));
        Query other = resuming.cursor(temp.resolve("other"));
        quietly(resuming.limit(5), a, whole);
        quietly(other.limit(5), a, b);
        expire(a);

        assertThat(quietly(resuming, a, whole)).isEqualTo(records(5, 200));
        run(other, a, b);
        assertInexact("expired before");
    }

    @Test
    void expiryOfWhatTheCursorHadFromAnotherStoreIsNoLoss() throws IOException {
        write(a, records(0, 10));
        write(b, records(0, 200));
        quietly(resuming, a, b);
        write(a, records(10, 205));
        expire(a);
        expire(b);
        assertThat(quietly(resuming, a, b)).isEqualTo(records(200, 205));
    }

    @Test
    void expiryInBothStoresDuringAReplayIsALoss() throws IOException {
        write(a, records(0, 200));
        write(b, records(0, 200));
        try (Archive archive = Archive.open(List.of(a, b), warnings::add);
                Replay replay = archive.replay(Query.allTopics())) {
            expire(a);
            expire(b);
            assertThat(replay.stream().count()).isLessThan(200);
            exact = replay.isExact();
        }
        assertInexact("offsets 0 to ", "expired before");
    }

    @Test
    void cursorGoesOnInStoresThatHaveMoved() throws IOException {
        write(a, even(0, 10));
        write(b, even(20, 30));
        quietly(resuming, a, b);
        Path newA = Files.move(a, temp.resolve("new-a"));
        Path newB = Files.move(b, temp.resolve("new-b"));
        write(newA, even(10, 30));
        assertThat(quietly(resuming, newA, newB)).isEqualTo(even(10, 20));
    }

    @Test
    void cursorSaysThatAStoreIsNotTheOneThatItKnew() throws IOException {
        write(a, records(20, 30));
        write(b, records(0, 35));
        quietly(resuming, a);
        assertThat(run(resuming, b)).isEqualTo(records(30, 35));
        assertInexact("offsets 0 to 19", "new cursor");

        write(temp.resolve("short"), records(0, 10));
        assertThat(run(resuming, temp.resolve("short"))).isEmpty();
        assertInexact("past the end");
    }

    @Test
    void cursorStartsAgainInAStoreThatWasFilledFromARecreatedTopic() throws IOException {
        write(a, life(0, "old", 0, 10));
        quietly(resuming, a);
        Files.move(a, b);
        write(a, life(0, "new", 0, 15));

        assertThat(run(resuming, a)).isEqualTo(life(0, "new", 0, 15));
        assertInexact("other records");
        assertThat(quietly(resuming, a)).isEmpty();
    }

    @Test
    void cursorFailsAtADeletedPartitionAndAFollowerReportsItOnce() throws IOException {
        write(a, records(0, 10));
        quietly(resuming, a);
        Files.move(a.resolve("orders-0"), b);

        assertThatThrownBy(() -> run(resuming, a)).isInstanceOf(DamageException.class);
        try (Archive archive = Archive.open(List.of(a), warning -> {});
                Replay replay = archive.replay(Query.allTopics().follow().skipDamaged())) {
            replay.scan(new RecordVisitor() {
                private int waits;

                @Override
                public void visit(ReplayedRecord record) {
                    throw new AssertionError(record);
                }

                @Override
                public void idle() {
                    if (++waits == 4) {
                        replay.stop();
                    }
                }
            });
            assertThat(replay.damage()).hasSize(1);
            assertThat(replay.isExact()).isFalse();
        }
    }

    @ParameterizedTest
    @EnumSource(Order.class)
    void stopBetweenTwoRecordsAtOneOffsetSkipsNeither(Order order) throws IOException {
        List<ArchivedRecord> one = life(0, "one", 0, 3);
        List<ArchivedRecord> other = life(0, "other", 0, 3);
        write(a, one);
        write(b, other);
        Path copy = temp.resolve("copy");
        write(copy, one);
        List<ArchivedRecord> seen = new ArrayList<>();
        for (int run = 0; run < 8; run++) {
            seen.addAll(run(resuming.order(order).limit(1), a, b, copy));
        }
        assertThat(seen)
                .containsExactlyInAnyOrderElementsOf(
                        Stream.concat(one.stream(), other.stream()).toList());
    }

    @Test
    void unfinishedSortIsNotRepeatedInAnotherOrderOrAfterAnotherTopic() throws IOException {
        List<ArchivedRecord> late = List.of(record(0, 400), record(1, 100), record(2, 300), record(3, 200));
        write(a, late);
        write(a, List.of(ArchivedRecord.builder("users", 0).timestamp(1).build()));
        Path cursor = temp.resolve("cursor");
        Query orders = Query.topics("orders").cursor(cursor);

        assertThat(quietly(orders.order(Order.TIME).limit(2), a)).containsExactly(late.get(1), late.get(3));
        assertThat(quietly(Query.topics("users").cursor(cursor).order(Order.TIME), a))
                .hasSize(1);
        assertThat(quietly(orders, a)).containsExactly(late.get(0), late.get(2));
    }

    @Test
    void unfinishedSortThatLosesAStoreSaysThatRecordsMayRepeat() throws IOException {
        write(a, records(0, 10));
        write(b, records(10, 20));
        quietly(resuming.order(Order.TIME).limit(15), a, b);
        assertThat(run(resuming.order(Order.TIME), a)).isEmpty();
        assertInexact("may repeat");
    }

    @Test
    void oneLifeUnderTwoGenerationNumbersIsReported() throws IOException {
        write(a, life(0, "old", 0, 5));
        write(a, life(1, "new", 0, 300));
        write(b, life(0, "new", 10, 20));

        for (Query query : List.of(Query.allTopics(), resuming)) {
            run(query, a, b);
            assertInexact("generation 1", "generation 0", "twice", a.toString(), b.toString());
        }
        try (Archive archive = Archive.open(List.of(a, b), warning -> {})) {
            assertThat(archive.timeline(Query.allTopics(), ZoneOffset.UTC).isExact())
                    .isFalse();
        }
        assertThat(quietly(Query.allTopics().fromOffset(20), a, b)).hasSize(280);
    }

    @Test
    void oneLifeIsReportedEvenIfTheStoresShareOnlyItsStart() throws IOException {
        write(a, life(1, "new", 0, 10));
        write(a, life(1, "new", 400, 410));
        write(b, life(0, "new", 5, 300));
        run(Query.allTopics(), a, b);
        assertInexact("offset 5", "twice");
    }

    @Test
    void recreationThatOneStoreMissedIsReported() throws IOException {
        write(a, life(0, "old", 0, 200));
        write(a, life(1, "new", 0, 400));
        write(b, life(0, "old", 0, 200));
        write(b, life(0, "new", 200, 210));
        run(Query.allTopics(), a, b);
        assertInexact("twice");
    }

    @Test
    void storesThatAgreeOnTheirGenerationsGiveNoWarning() throws IOException {
        // After a truncation, a new generation repeats records of the old one.
        for (Path store : List.of(a, b)) {
            write(store, life(0, "same", 0, 10));
        }
        write(a, life(1, "same", 5, 20));
        assertThat(quietly(Query.allTopics(), a, b)).hasSize(25);
    }
}
