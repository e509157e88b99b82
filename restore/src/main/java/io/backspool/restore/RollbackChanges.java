package io.backspool.restore;

import io.backspool.internal.query.BufferedRecord;
import io.backspool.internal.query.ExternalSorter;
import io.backspool.internal.query.SortKey;
import io.backspool.restore.RollbackPlan.Example;
import io.backspool.restore.RollbackPlan.Kind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Decides what a rollback sends for each key, and keeps those records, on disk if need be, until they are sent. */
final class RollbackChanges implements AutoCloseable {
    private static final int EXAMPLES = 3;
    private static final Comparator<Example> LOG_ORDER =
            Comparator.comparingInt(Example::partition).thenComparingLong(Example::offset);

    private final boolean undoLate;
    private final ExternalSorter records;
    private final Map<Kind, Long> counts = new EnumMap<>(Kind.class);
    private final Map<Kind, List<Example>> examples = new EnumMap<>(Kind.class);
    private final BitSet partitions = new BitSet();
    private long largestRecord;

    @FunctionalInterface
    interface Sender {
        void send(ProducerRecord<byte[], byte[]> record, long bytes) throws IOException;
    }

    RollbackChanges(boolean undoLate, long memoryBytes) {
        this.undoLate = undoLate;
        records = new ExternalSorter(memoryBytes);
    }

    /** Compares a key's state at the time with that in the topic, whose partition starts at an offset. */
    void add(int partition, long startOffset, RollbackKeys.History key) throws IOException {
        RollbackRecord dated = key.byTimestamp;
        if (dated != null
                && (key.byOffset == null || key.byOffset.offset() < dated.offset())
                && !isSame(value(dated), value(key.byOffset))) {
            count(Kind.LATE, partition, dated);
        }
        RollbackRecord then = value(undoLate ? key.byOffset : dated);
        RollbackRecord now = key.last.inTopic() ? value(key.last) : null;
        if (isSame(then, now)) {
            return;
        }
        if (then == null) {
            send(Kind.REMOVED, partition, key.last.asTombstone());
        } else if (key.last.offset() < startOffset && then.sameContent(key.last)) {
            count(Kind.EXPIRED, partition, then);
        } else {
            send(now == null ? Kind.RETURNED : Kind.CHANGED, partition, then);
        }
    }

    /** A deleted key is the same as one that was never there, whatever headers its tombstone has. */
    private static @Nullable RollbackRecord value(@Nullable RollbackRecord record) {
        return record == null || record.isTombstone() ? null : record;
    }

    private static boolean isSame(@Nullable RollbackRecord one, @Nullable RollbackRecord other) {
        return one == null ? other == null : (other != null && one.sameContent(other));
    }

    private void send(Kind kind, int partition, RollbackRecord record) throws IOException {
        count(kind, partition, record);
        partitions.set(partition);
        largestRecord = Math.max(largestRecord, record.content().length);
        records.add(new BufferedRecord(new SortKey(partition, record.offset(), 0), 0, record.content()));
    }

    private void count(Kind kind, int partition, RollbackRecord record) {
        counts.merge(kind, 1L, Long::sum);
        List<Example> first = examples.computeIfAbsent(kind, none -> new ArrayList<>());
        first.add(new Example(partition, record.key().asReadOnlyBuffer(), record.offset(), record.timestamp()));
        first.sort(LOG_ORDER);
        if (first.size() > EXAMPLES) {
            first.remove(EXAMPLES);
        }
    }

    long count(Kind kind) {
        return counts.getOrDefault(kind, 0L);
    }

    List<Example> examples(Kind kind) {
        return List.copyOf(examples.getOrDefault(kind, List.of()));
    }

    /** The partitions that get records. */
    int[] partitions() {
        return partitions.stream().toArray();
    }

    /** About how many bytes the largest record has. */
    long largestRecord() {
        return largestRecord;
    }

    /** Hands the records over, once, in the order that they had in their partitions. */
    void drain(String topic, LongSupplier clock, Sender sender) throws IOException {
        while (!records.isEmpty()) {
            BufferedRecord next = records.take();
            RollbackRecord record = new RollbackRecord(next.key().middle(), 0, false, next.bytes());
            sender.send(record.to(topic, (int) next.key().major(), clock.getAsLong()), next.bytes().length);
        }
    }

    @Override
    public void close() {
        records.close();
    }
}
