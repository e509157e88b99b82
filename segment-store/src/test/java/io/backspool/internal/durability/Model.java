package io.backspool.internal.durability;

import io.backspool.internal.log.TopicPartition;
import io.backspool.model.ArchivedRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** What a partition was given and what it has acknowledged, in plain lists. It knows nothing of segments. */
final class Model {
    static final long START = 1_000_000;
    static final long RETENTION_MILLIS = 10_000;

    final TopicPartition partition;

    /** All that was appended, less what is known to be gone. */
    final List<ArchivedRecord> records = new ArrayList<>();
    /** The acknowledged notes, each by its first offset. */
    final Set<Position> notes = new HashSet<>();

    Position acknowledged = Position.START;
    Position acknowledgedMark = Position.START;
    long now = START;
    /** Whether policies have run since the store was last looked at, so that records may be missing. */
    boolean cleaning;

    boolean lacksAnIndex;

    Model() {
        this(0);
    }

    private Model(int number) {
        partition = new TopicPartition("orders", number);
    }

    /** The models of a store's partitions. */
    static List<Model> of(int partitions) {
        return IntStream.range(0, partitions).mapToObj(Model::new).toList();
    }

    static List<Model> copies(List<Model> models) {
        return models.stream().map(Model::copy).toList();
    }

    /** Makes up a record, and counts it as offered. Some have no key, and some no value. */
    ArchivedRecord offer(int generation, long offset, int valueBytes, Random random) {
        byte[] value = new byte[valueBytes];
        random.nextBytes(value);
        ArchivedRecord record = ArchivedRecord.builder(partition.topic(), partition.partition())
                .generation(generation)
                .offset(offset)
                .timestamp(now - random.nextInt(3000))
                .key(random.nextInt(6) == 0 ? null : new byte[] {(byte) random.nextInt(8)})
                .value(valueBytes < 1000 && random.nextInt(8) == 0 ? null : value)
                .build();
        records.add(record);
        return record;
    }

    Model copy() {
        Model copy = new Model(partition.partition());
        copy.records.addAll(records);
        copy.notes.addAll(notes);
        copy.acknowledged = acknowledged;
        copy.acknowledgedMark = acknowledgedMark;
        copy.now = now;
        copy.cleaning = cleaning;
        copy.lacksAnIndex = lacksAnIndex;
        return copy;
    }

    /**
     * Checks that a partition that ends here is a prefix with all that was acknowledged, less what policies may take.
     */
    void check(Position end, List<ArchivedRecord> found) {
        if (acknowledged.isAfter(end)) {
            throw new AssertionError("The partition ends at " + end + ", but acknowledged " + acknowledged);
        }
        List<ArchivedRecord> prefix = records.stream()
                .filter(record -> !Position.of(record).isAfter(end))
                .toList();
        if (end.offset() >= 0
                && !end.equals(acknowledged)
                && prefix.stream().map(Position::of).noneMatch(end::equals)) {
            throw new AssertionError("The partition ends at " + end + ", which was never appended");
        }
        int matched = 0;
        for (int i = 0; i < prefix.size(); i++) {
            ArchivedRecord record = prefix.get(i);
            if (matched < found.size() && found.get(matched).equals(record)) {
                matched++;
            } else if (!cleaning || !mayGo(record, found.subList(0, matched), prefix.subList(i + 1, prefix.size()))) {
                throw new AssertionError(record + " is missing or changed in " + found);
            }
        }
        if (matched < found.size()) {
            throw new AssertionError(found.get(matched) + " is there, and should not be");
        }
    }

    private boolean mayGo(ArchivedRecord record, List<ArchivedRecord> keptBefore, List<ArchivedRecord> later) {
        Predicate<ArchivedRecord> sameGeneration = other -> other.generation() == record.generation();
        Predicate<ArchivedRecord> sameKey =
                sameGeneration.and(other -> record.key() != null && Arrays.equals(other.key(), record.key()));
        boolean expired = record.timestamp() <= now - RETENTION_MILLIS
                && keptBefore.stream().noneMatch(sameGeneration);
        boolean spentTombstone = record.key() != null
                && record.value() == null
                && keptBefore.stream().noneMatch(sameKey);
        return expired || spentTombstone || later.stream().anyMatch(sameKey);
    }

    /** From now on the partition must hold just these records: none may go, and none may come back. */
    void settle(Position end, List<ArchivedRecord> found) {
        check(end, found);
        records.clear();
        records.addAll(found);
        acknowledged = end;
        cleaning = false;
    }
}
