package io.backspool.internal.query;

import static java.util.Objects.requireNonNullElse;

import io.backspool.internal.log.OffsetRanges.Range;
import io.backspool.internal.record.RecordFingerprint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A {@link ReplayPosition} as lines of a {@link CursorFile}. LANE is a topic, a partition and a generation. MARK is an
 * offset, a timestamp and a hash, and has the offset -1 if there is none.
 *
 * <pre>
 * stores STORE...
 * done LANE STORE FIRST END MARK (FROM TO)...       for each store of each generation
 * sorting LANE STORE FIRST END MARK (FROM TO)...    the same, at the end of an unfinished round in time order
 * last LANE OFFSET TIMESTAMP HASH...                that round's last record of the generation
 * </pre>
 *
 * Version 1 has one position for all stores, and one last record for all generations:
 *
 * <pre>
 * done LANE END
 * sorting LANE END
 * last LANE OFFSET TIMESTAMP
 * </pre>
 *
 * A line that fits neither is refused with an {@link IllegalArgumentException}.
 */
final class PositionFormat {
    private static final int LANE_END = 4;
    private static final RecordFingerprint NO_MARK = new RecordFingerprint(-1, 0, 0);

    private PositionFormat() {}

    static void write(ReplayPosition position, StringBuilder text) {
        text.append("stores ").append(String.join(" ", position.stores())).append('\n');
        position.generations().forEach((name, generation) -> {
            String words = " " + name.topic() + " " + name.partition() + " " + name.generation() + " ";
            write("done" + words, generation.done(), text);
            write("sorting" + words, generation.sorting(), text);
            PartitionPosition.Place last = generation.last();
            if (last != null) {
                text.append("last" + words + last.offset() + " " + last.timestamp());
                last.hashes().forEach(hash -> text.append(' ').append(hash));
                text.append('\n');
            }
        });
    }

    private static void write(String start, Map<String, StorePosition> stores, StringBuilder text) {
        stores.forEach((id, store) -> {
            text.append(start + id + " " + store.first() + " " + store.end());
            RecordFingerprint mark = requireNonNullElse(store.mark(), NO_MARK);
            text.append(" " + mark.offset() + " " + mark.timestamp() + " " + mark.hash());
            store.dense().forEach(range -> text.append(" " + range.from() + " " + range.to()));
            text.append('\n');
        });
    }

    static ReplayPosition read(List<String> lines) {
        ReplayPosition position = new ReplayPosition();
        for (String line : lines) {
            List<String> words = List.of(line.split(" ", -1));
            if (words.get(0).equals("stores")) {
                position.useStores(words.subList(1, words.size()));
                continue;
            }
            require(words.size() > LANE_END + 1);
            PartitionPosition generation = position.of(name(words));
            if (words.get(0).equals("last")) {
                List<Long> numbers = numbers(words, LANE_END);
                generation.sortedUpTo(new PartitionPosition.Place(
                        numbers.get(1), numbers.get(0), numbers.subList(2, numbers.size())));
            } else {
                stores(generation, words.get(0)).put(words.get(LANE_END), store(numbers(words, LANE_END + 1)));
            }
        }
        return position;
    }

    private static StorePosition store(List<Long> numbers) {
        require(numbers.size() >= 5 && numbers.size() % 2 == 1);
        RecordFingerprint mark = new RecordFingerprint(numbers.get(2), numbers.get(3), numbers.get(4));
        List<Range> dense = new ArrayList<>();
        for (int i = 5; i < numbers.size(); i += 2) {
            dense.add(new Range(numbers.get(i), numbers.get(i + 1)));
        }
        return new StorePosition(numbers.get(0), numbers.get(1), dense, mark.equals(NO_MARK) ? null : mark);
    }

    static ReplayPosition readVersionOne(List<String> lines) {
        ReplayPosition position = new ReplayPosition();
        for (String line : lines) {
            List<String> words = List.of(line.split(" ", -1));
            boolean isLast = words.get(0).equals("last");
            require(words.size() == LANE_END + (isLast ? 2 : 1));
            List<Long> numbers = numbers(words, LANE_END);
            if (isLast) {
                sortedUpTo(position, name(words), numbers.get(0), numbers.get(1));
            } else {
                stores(position.of(name(words)), words.get(0))
                        .put(PartitionPosition.ANY_STORE, new StorePosition(0, numbers.get(0), List.of(), null));
            }
        }
        return position;
    }

    /**
     * Records with one timestamp come generation by generation, so earlier generations have had all of theirs, and
     * later ones none.
     */
    private static void sortedUpTo(ReplayPosition position, PartitionCopies.Name last, long offset, long timestamp) {
        position.generations().forEach((name, generation) -> {
            if (!generation.sorting().isEmpty()) {
                long others = name.compareTo(last) < 0 ? Long.MAX_VALUE : -1;
                generation.sortedUpTo(
                        new PartitionPosition.Place(timestamp, name.equals(last) ? offset : others, List.of()));
            }
        });
    }

    private static Map<String, StorePosition> stores(PartitionPosition generation, String kind) {
        require(kind.equals("done") || kind.equals("sorting"));
        return kind.equals("done") ? generation.done() : generation.sorting();
    }

    private static PartitionCopies.Name name(List<String> words) {
        return new PartitionCopies.Name(words.get(1), Integer.parseInt(words.get(2)), Integer.parseInt(words.get(3)));
    }

    private static List<Long> numbers(List<String> words, int from) {
        return words.stream().skip(from).map(Long::valueOf).toList();
    }

    private static void require(boolean valid) {
        if (!valid) {
            throw new IllegalArgumentException("not a line of a cursor");
        }
    }
}
