package io.backspool.restore;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * Turns old offsets into new ones, in one pass over a selection. An offset becomes the new offset of the first restored
 * record whose old offset is not lower, or the end if there is none.
 *
 * <p>A partition's records get consecutive offsets from the target's first, which {@link PartitionProgress} checks
 * against every acknowledgement. So counting them is enough, and those that an earlier run sent count like the rest.
 * Only the offsets that were asked for are kept; a listener gets the runs from which any other follows.
 */
final class OffsetTranslator {
    private final Map<String, Map<Integer, Partition>> byTopic = new HashMap<>();
    private final Listener listener;

    /** Is told each partition's runs in ascending order, and last its end, as a run of no records. */
    @FunctionalInterface
    interface Listener {
        /** For a pass that writes no map. */
        Listener NONE = run -> {};

        void accept(Run run) throws IOException;
    }

    /** Records whose offsets are consecutive both in the archive and in the target. */
    record Run(String topic, int partition, long oldOffset, String newTopic, long newOffset, long records) {}

    /** What has been seen of one archived partition. */
    static final class Partition {
        private final String topic;
        private final int number;
        private final String newTopic;
        private final long start;
        private final long[] asked;
        private final long[] answers;
        private int answered;
        private long firstOld = -1;
        private long nextOld;
        private long nextNew;
        private long runRecords;

        private Partition(String topic, int number, String newTopic, long start, long[] asked) {
            this.topic = topic;
            this.number = number;
            this.newTopic = newTopic;
            this.start = start;
            this.asked = asked;
            answers = new long[asked.length];
            nextNew = start;
        }

        /** The new offset for one of those that were asked for. */
        long translate(long oldOffset) {
            int index = Arrays.binarySearch(asked, oldOffset);
            return index < answered ? answers[index] : nextNew;
        }

        /** The old offset of the first restored record, or -1. */
        long firstOld() {
            return firstOld;
        }

        /** The old offset after the last restored record, or 0. */
        long nextOld() {
            return nextOld;
        }

        long records() {
            return nextNew - start;
        }

        /** The new offset after the last restored record. */
        long end() {
            return nextNew;
        }

        private Run lastRecords(long records) {
            return new Run(topic, number, nextOld - records, newTopic, nextNew - records, records);
        }
    }

    OffsetTranslator(Listener listener) {
        this.listener = listener;
    }

    /** Follows a partition whose first record gets the offset {@code start}. */
    void add(String topic, int partition, String newTopic, long start, LongStream asked) {
        byTopic.computeIfAbsent(topic, name -> new HashMap<>())
                .put(
                        partition,
                        new Partition(
                                topic,
                                partition,
                                newTopic,
                                start,
                                asked.sorted().distinct().toArray()));
    }

    /** Counts the next selected record. Those of a partition that is not followed are ignored. */
    void see(String topic, int number, long oldOffset) throws IOException {
        Partition partition = byTopic.getOrDefault(topic, Map.of()).get(number);
        if (partition == null) {
            return;
        }
        if (oldOffset != partition.nextOld) {
            endRun(partition);
        }
        while (partition.answered < partition.asked.length && partition.asked[partition.answered] <= oldOffset) {
            partition.answers[partition.answered++] = partition.nextNew;
        }
        partition.firstOld = partition.firstOld < 0 ? oldOffset : partition.firstOld;
        partition.nextOld = oldOffset + 1;
        partition.nextNew++;
        partition.runRecords++;
    }

    private void endRun(Partition partition) throws IOException {
        if (partition.runRecords > 0) {
            listener.accept(partition.lastRecords(partition.runRecords));
            partition.runRecords = 0;
        }
    }

    /** Tells the listener each partition's last run and its end. */
    void finish() throws IOException {
        for (Map<Integer, Partition> partitions : new TreeMap<>(byTopic).values()) {
            SortedMap<Integer, Partition> sorted = new TreeMap<>(partitions);
            for (Partition partition : sorted.values()) {
                endRun(partition);
                listener.accept(partition.lastRecords(0));
            }
        }
    }

    boolean follows(String topic, int number) {
        return byTopic.getOrDefault(topic, Map.of()).containsKey(number);
    }

    Partition partition(String topic, int number) {
        return requireNonNull(requireNonNull(byTopic.get(topic)).get(number));
    }
}
