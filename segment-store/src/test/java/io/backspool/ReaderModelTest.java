package io.backspool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.Order;
import io.backspool.model.RecordVisitor;
import io.backspool.model.ReplayedRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Queries, a cursor and following, over stores that lag, overlap, expire and are compacted meanwhile. Each answer has
 * every record once or says that it may not, and stores that lose nothing give no warning.
 */
class ReaderModelTest {
    private static final int SEEDS =
            Integer.getInteger("backspool.seeds", Boolean.getBoolean("backspool.full") ? 480 : 12);
    private static final int STEPS = 24;
    private static final Comparator<ArchivedRecord> BY_OFFSET = Comparator.comparingInt(ArchivedRecord::partition)
            .thenComparingInt(ArchivedRecord::generation)
            .thenComparingLong(ArchivedRecord::offset);
    private static final Pattern EXPIRED =
            Pattern.compile("orders-(\\d)( \\(generation 1\\))?: offsets ([\\d,]+) to ([\\d,]+) expired before");

    /** A query, and the same as a plain test. */
    private record Selection(Query query, Predicate<ArchivedRecord> test, boolean hasEnd) {
        List<ArchivedRecord> of(Collection<ArchivedRecord> records) {
            return records.stream().filter(test).sorted(BY_OFFSET).toList();
        }

        Selection and(Query narrower, Predicate<ArchivedRecord> also, boolean ends) {
            return new Selection(narrower, test.and(also), hasEnd || ends);
        }
    }

    private record Answer(List<ArchivedRecord> records, List<String> warnings, boolean exact) {}

    @TempDir
    Path temp;

    private Random random;
    private ModelStores stores;
    private Archive archive;
    private final List<String> warnings = new ArrayList<>();

    private final Set<ArchivedRecord> delivered = new HashSet<>();
    private final Set<ArchivedRecord> owed = new HashSet<>();
    private final List<String> cursorWarnings = new ArrayList<>();

    /** For each log that the cursor has met, how many records it had been given by then. */
    private final Map<ModelStores.Log, Integer> met = new HashMap<>();

    static IntStream seeds() {
        return IntStream.range(0, SEEDS);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyAnswerIsExactOrSaysThatItIsNot(int seed) throws IOException {
        random = new Random(seed * 7919L);
        ModelStores.Traits traits = new ModelStores.Traits((seed & 1) != 0, (seed & 2) != 0, (seed & 4) != 0);
        stores = new ModelStores(temp, 1 + seed / 8 % 3, traits, random);
        Selection followed = selection(100);
        try (Archive opened = Archive.open(stores.paths(), warnings::add)) {
            archive = opened;
            for (int step = 0; step < STEPS; step++) {
                switch (random.nextInt(6)) {
                    case 0 -> checkQuery(selection(0));
                    case 1 -> checkLastPerKey(selection(0));
                    case 2, 3 -> runCursor(followed, random.nextInt(120), random.nextInt(12) == 0);
                    default -> stores.change();
                }
            }
            checkThatTheCursorHadEverything(followed);
        }
    }

    private Selection selection(int endFurther) {
        Selection chosen = new Selection(Query.allTopics(), record -> true, false);
        int from = stores.somewhere() / 2;
        int to = from + stores.somewhere() + endFurther;
        chosen = switch (random.nextInt(8)) {
            case 0 -> chosen.and(chosen.query().from(Instant.ofEpochMilli(from)), r -> r.timestamp() >= from, false);
            case 1 ->
                chosen.and(
                        chosen.query().from(Instant.ofEpochMilli(from)).to(Instant.ofEpochMilli(to)),
                        r -> r.timestamp() >= from && r.timestamp() < to,
                        true);
            case 2 ->
                chosen.and(
                        chosen.query().fromOffset(from).toOffset(to), r -> r.offset() >= from && r.offset() < to, true);
            default -> chosen;
        };
        Set<String> keys = Set.of(ModelStores.key(random.nextInt(10)), ModelStores.key(10 + random.nextInt(10)));
        Query keyed = chosen.query();
        for (String key : keys) {
            keyed = keyed.key(key.getBytes(UTF_8));
        }
        return random.nextInt(5) == 0 ? chosen.and(keyed, record -> keys.contains(key(record)), false) : chosen;
    }

    private static String key(ArchivedRecord record) {
        return new String(requireNonNull(record.key()), UTF_8);
    }

    private Order anyOrder() {
        return Order.values()[random.nextInt(Order.values().length)];
    }

    /** Reads a replay while the stores change. A follower stops after a few waits. */
    private Answer read(Replay replay, boolean changing) throws IOException {
        List<ArchivedRecord> records = new ArrayList<>();
        replay.scan(new RecordVisitor() {
            private int waits;

            @Override
            public void visit(ReplayedRecord record) throws IOException {
                records.add(ArchivedRecord.copyOf(record));
                if (changing && random.nextInt(100) == 0) {
                    stores.change();
                }
            }

            @Override
            public void idle() throws IOException {
                stores.change();
                if (++waits == 3) {
                    replay.stop();
                }
            }
        });
        Answer answer = new Answer(records, List.copyOf(warnings), replay.isExact());
        warnings.clear();
        assertThat(answer.warnings().isEmpty())
                .as("exact: %s", answer.warnings())
                .isEqualTo(answer.exact());
        assertThat(answer.exact() || stores.removals() > 0)
                .as("stores that have lost nothing warn: %s", answer.warnings())
                .isTrue();
        return answer;
    }

    private void changeAFewTimes() throws IOException {
        for (int count = random.nextInt(3); count > 0; count--) {
            stores.change();
        }
    }

    private void checkQuery(Selection selection) throws IOException {
        Set<ArchivedRecord> held = stores.held();
        List<ArchivedRecord> expected = selection.of(held);
        int removals = stores.removals();
        Order order = anyOrder();
        Answer answer;
        try (Replay replay = archive.replay(selection.query().order(order))) {
            changeAFewTimes();
            answer = read(replay, true);
        }
        assertOrdered(answer.records(), order);
        assertThat(without(answer.records(), expected)).as("not selected").isEmpty();
        List<ArchivedRecord> missing = without(expected, answer.records());
        if (removals == stores.removals()) {
            assertThat(missing).isEmpty();
            assertThat(answer.warnings()).isEmpty();
        }
        boolean saidCompacted = answer.warnings().stream().anyMatch(warning -> warning.contains("compacted"));
        assertThat(missing)
                .as("missing in silence, beside %s", answer.warnings())
                .allMatch(record -> isSaidToHaveExpired(record, answer.warnings())
                        || (stores.compacted().contains(record)
                                && (saidCompacted
                                        || selection.hasEnd()
                                        || hasNewerValue(record, held, newer -> true))));
    }

    private static boolean hasNewerValue(
            ArchivedRecord record, Set<ArchivedRecord> held, Predicate<ArchivedRecord> such) {
        return held.stream()
                .filter(such)
                .anyMatch(other -> other.partition() == record.partition()
                        && key(other).equals(key(record))
                        && BY_OFFSET.compare(other, record) > 0);
    }

    private void checkLastPerKey(Selection selection) throws IOException {
        List<List<ArchivedRecord>> states = new ArrayList<>(List.of(state(selection)));
        Order order = anyOrder();
        Answer answer;
        try (Replay replay = archive.replay(selection.query().lastPerKey().order(order))) {
            changeAFewTimes();
            states.add(state(selection));
            answer = read(replay, true);
        }
        assertOrdered(answer.records(), order);
        if (answer.exact()) {
            assertThat(states)
                    .contains(answer.records().stream().sorted(BY_OFFSET).toList());
        }
    }

    /** Compaction must not show, except where a key's newer record is dated before the window. */
    private List<ArchivedRecord> state(Selection selection) {
        Set<ArchivedRecord> held = stores.held();
        Set<ArchivedRecord> all = stores.uncompacted();
        return lastValues(selection.of(all).stream()
                .filter(record -> held.contains(record)
                        || !hasNewerValue(
                                record,
                                all,
                                newer -> newer.timestamp() < record.timestamp()
                                        && !selection.test().test(newer)))
                .toList());
    }

    private static List<ArchivedRecord> lastValues(List<ArchivedRecord> byOffset) {
        Map<String, ArchivedRecord> last = new HashMap<>();
        byOffset.forEach(record -> last.put(record.partition() + key(record), record));
        return last.values().stream()
                .filter(record -> record.value() != null)
                .sorted(BY_OFFSET)
                .toList();
    }

    private static void assertOrdered(List<ArchivedRecord> records, Order order) {
        assertThat(new HashSet<>(records)).as("distinct records").hasSameSizeAs(records);
        switch (order) {
            case OFFSET -> assertThat(records).isSortedAccordingTo(BY_OFFSET);
            case TIME ->
                assertThat(records)
                        .isSortedAccordingTo(Comparator.comparingLong(ArchivedRecord::timestamp)
                                .thenComparing(BY_OFFSET));
            case MERGED ->
                assertThat(records.stream()
                                .sorted(Comparator.comparingInt(ArchivedRecord::partition))
                                .toList())
                        .isSortedAccordingTo(BY_OFFSET);
        }
    }

    /** Some runs end without a commit, as a crash would, and so count for nothing. */
    private void runCursor(Selection selection, int limit, boolean follows) throws IOException {
        Query query = selection.query().cursor(temp.resolve("cursor"));
        query = follows ? query.follow() : query.order(anyOrder()).limit(limit);
        List<Path> paths = new ArrayList<>(stores.paths());
        Collections.shuffle(paths, random);
        meetTheStores();
        try (Archive reopened = Archive.open(paths, warnings::add);
                Replay replay = reopened.replay(query)) {
            if (random.nextInt(3) == 0) {
                changeAFewTimes();
            }
            Answer answer = read(replay, true);
            if (random.nextInt(6) > 0) {
                replay.commit();
                take(answer, selection);
            }
        }
    }

    /** A cursor answers for what a log holds when they first meet, and for all that the log is given afterwards. */
    private void meetTheStores() {
        owed.addAll(stores.held());
        stores.appended().forEach((log, records) -> met.putIfAbsent(log, records.size()));
        met.forEach((log, count) ->
                requireNonNull(stores.appended().get(log)).stream().skip(count).forEach(owed::add));
    }

    private void take(Answer answer, Selection selection) {
        cursorWarnings.addAll(answer.warnings());
        boolean saidRepeats = answer.warnings().stream().anyMatch(warning -> warning.contains("may repeat"));
        for (ArchivedRecord record : answer.records()) {
            assertThat(selection.test()).accepts(record);
            assertThat(delivered.add(record) || saidRepeats)
                    .as("%s comes twice in silence", record)
                    .isTrue();
        }
    }

    private void checkThatTheCursorHadEverything(Selection selection) throws IOException {
        meetTheStores();
        Query query = selection.query().cursor(temp.resolve("cursor")).order(anyOrder());
        try (Replay replay = archive.replay(query)) {
            take(read(replay, false), selection);
            replay.commit();
        }
        assertThat(without(selection.of(stores.held()), delivered))
                .as("skipped, though a store still has them")
                .isEmpty();
        assertThat(without(selection.of(owed), delivered))
                .as("skipped in silence, beside %s", cursorWarnings)
                .allMatch(record -> stores.compacted().contains(record) || isSaidToHaveExpired(record, cursorWarnings));
        try (Replay replay = archive.replay(query)) {
            assertThat(read(replay, false)).isEqualTo(new Answer(List.of(), List.of(), true));
        }
    }

    private static boolean isSaidToHaveExpired(ArchivedRecord record, List<String> warnings) {
        return warnings.stream()
                .map(EXPIRED::matcher)
                .filter(Matcher::find)
                .anyMatch(range -> Integer.parseInt(range.group(1)) == record.partition()
                        && (range.group(2) == null ? 0 : 1) == record.generation()
                        && record.offset() >= Long.parseLong(range.group(3).replace(",", ""))
                        && record.offset() <= Long.parseLong(range.group(4).replace(",", "")));
    }

    private static List<ArchivedRecord> without(List<ArchivedRecord> records, Collection<ArchivedRecord> others) {
        Set<ArchivedRecord> taken = new HashSet<>(others);
        return records.stream().filter(record -> !taken.contains(record)).toList();
    }
}
