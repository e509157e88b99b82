package io.backspool.connect.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.ingest.IncomingRecord;
import io.backspool.model.Note;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Runs the state table against a simulated topic and consumer, through seeded histories. */
class SinkOffsetTrackerModelTest {
    private static final int HISTORIES = 1_500;

    private enum Event {
        PRODUCE,
        POLL,
        CHECK,
        SYNC,
        CRASH,
        TRIM,
        COMPACT,
        RECREATE
    }

    @Test
    void crashesAloneLeaveAnExactCopyWithNoNotes() throws IOException {
        for (int seed = 0; seed < HISTORIES; seed++) {
            History history = new History(seed).run();
            assertThat(history.archive.generations).as("seed %d", seed).hasSize(1);
            assertThat(history.archive.current().records).as("seed %d", seed).isEqualTo(history.topic);
            assertThat(history.archive.current().notes).as("seed %d", seed).isEmpty();
        }
    }

    @Test
    void trimmingAndCompactionAreNeverTakenForANewTopic() throws IOException {
        for (int seed = 0; seed < HISTORIES; seed++) {
            History history = new History(seed).run(Event.TRIM, Event.COMPACT);
            InMemoryPartition.Generation current = history.archive.current();
            assertThat(history.archive.generations).as("seed %d", seed).hasSize(1);
            assertThat(current.records).as("seed %d", seed).containsAllEntriesOf(history.topic);
            for (Note note : current.notes) {
                if (note.kind() == Note.Kind.GAP) {
                    assertThat(current.records.subMap(note.firstOffset(), note.lastOffset() + 1))
                            .as("seed %d", seed)
                            .isEmpty();
                }
            }
        }
    }

    @Test
    void recreatedTopicIsArchivedWholeAndApartOrElseReported() throws IOException {
        int apart = 0;
        for (int seed = 0; seed < 4 * HISTORIES; seed++) {
            History history = new History(seed).run(Event.TRIM, Event.COMPACT, Event.RECREATE);
            if (history.evidenceRemoved) {
                continue;
            }
            InMemoryPartition.Generation newest = history.archive.current();
            if (!hasJoin(newest)) {
                assertThat(newest.records).as("seed %d", seed).containsAllEntriesOf(history.topic);
                apart += history.archive.generations.size() > 1 ? 1 : 0;
            }
            for (InMemoryPartition.Generation generation : history.archive.generations) {
                assertThat(hasJoin(generation) || livesBeyondDoubt(generation) <= 1)
                        .as("seed %d mixes two topics silently", seed)
                        .isTrue();
            }
        }
        assertThat(apart).as("histories that ended in a clean new generation").isGreaterThan(HISTORIES);
    }

    private static boolean hasJoin(InMemoryPartition.Generation generation) {
        return generation.notes.stream().anyMatch(note -> note.kind() == Note.Kind.UNVERIFIED_JOIN);
    }

    private static long livesBeyondDoubt(InMemoryPartition.Generation generation) {
        long doubtfulFrom = generation.notes.stream()
                .filter(note -> note.kind() == Note.Kind.DOUBTFUL)
                .mapToLong(Note::firstOffset)
                .min()
                .orElse(Long.MAX_VALUE);
        return generation.records.headMap(doubtfulFrom).values().stream()
                .map(record -> record.value()[0])
                .distinct()
                .count();
    }

    /** A topic whose values tell its lives apart, and a consumer that resets to the earliest offset. */
    private static final class History {
        final InMemoryPartition archive = new InMemoryPartition();
        final NavigableMap<Long, IncomingRecord> topic = new TreeMap<>();

        /** Whether a new topic has lost all records that differ from archived ones. It then looks like the old one. */
        boolean evidenceRemoved;

        private final Random random;
        private SinkOffsetTracker tracker;
        private byte life;
        private long end;
        private long position;
        private boolean seeking;

        History(int seed) throws IOException {
            random = new Random(seed);
            restart();
        }

        History run(Event... hazards) throws IOException {
            for (int step = 0; step < 120; step++) {
                int roll = random.nextInt(100);
                if (roll < 5 && hazards.length > 0) {
                    apply(hazards[random.nextInt(hazards.length)]);
                } else {
                    apply(roll < 55 ? Event.POLL : Event.values()[random.nextInt(Event.CRASH.ordinal() + 1)]);
                }
            }
            // Traffic goes on, and two more check intervals pass.
            for (int round = 0; round < 3; round++) {
                tracker.checkSource();
                do {
                    produce();
                } while (end <= archive.lastOffset() + 1);
                drain();
            }
            return this;
        }

        private void apply(Event event) throws IOException {
            switch (event) {
                case PRODUCE -> produce();
                case POLL -> poll();
                case CHECK -> tracker.checkSource();
                case SYNC -> archive.sync();
                case CRASH -> {
                    archive.crash(random);
                    restart();
                }
                case TRIM -> {
                    long start = random.nextLong(end + 1);
                    remove(offset -> offset < start);
                }
                case COMPACT -> remove(offset -> random.nextInt(3) == 0);
                case RECREATE -> {
                    topic.clear();
                    end = 0;
                    life++;
                    for (int bursts = random.nextInt(20); bursts > 0; bursts--) {
                        produce();
                    }
                }
            }
        }

        private void remove(Predicate<Long> gone) {
            topic.keySet().removeIf(gone);
            List<IncomingRecord> older = archive.current().records.values().stream()
                    .filter(record -> record.value()[0] != life)
                    .toList();
            evidenceRemoved |=
                    !older.isEmpty() && older.stream().noneMatch(record -> topic.containsKey(record.offset()));
        }

        private void produce() {
            for (int count = 1 + random.nextInt(6); count > 0; count--) {
                topic.put(end, new IncomingRecord(end, end, TimestampType.CREATE, null, new byte[] {life}, List.of()));
                end++;
            }
            // A transaction's marker takes an offset.
            end += random.nextInt(4) == 0 ? 1 : 0;
        }

        private boolean poll() throws IOException {
            seeking = false;
            position = position > end ? 0 : position;
            List<IncomingRecord> batch = topic.tailMap(position).values().stream()
                    .limit(1 + random.nextInt(12))
                    .toList();
            for (IncomingRecord record : batch) {
                if (!seeking) {
                    position = record.offset() + 1;
                    tracker.accept(record);
                }
            }
            tracker.endPoll();
            return !batch.isEmpty();
        }

        private void drain() throws IOException {
            for (int polls = 0; poll(); polls++) {
                assertThat(polls).as("polls without reaching the end").isLessThan(10_000);
            }
        }

        private void restart() throws IOException {
            tracker = new SinkOffsetTracker(
                    archive,
                    offset -> {
                        position = offset;
                        seeking = true;
                    },
                    new TrackerRules(false, false, false, 20),
                    SourceIdentity.UNKNOWN);
            tracker.resume();
        }
    }
}
