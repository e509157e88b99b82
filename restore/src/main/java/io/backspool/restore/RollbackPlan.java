package io.backspool.restore;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;

/**
 * The keys that a rollback would change, as {@link Rollback#plan} has found them. {@link #execute} sends the records.
 * It may hold temporary files, so close it.
 */
public final class RollbackPlan implements AutoCloseable {
    private final RollbackProducer producer;
    private final RollbackChanges changes;
    private final List<RollbackRefusal> forced;
    private final List<String> warnings;
    private boolean spent;

    /** How a key differs from its state at the rollback's time. A key in several partitions counts in each. */
    public enum Kind {
        /** Its value or headers differ from then, so it gets those of then. */
        CHANGED,
        /** It has been deleted since, so it gets the value and headers of then. */
        RETURNED,
        /** It is new, so it gets a tombstone. */
        REMOVED,
        /**
         * Its state at the time depends on a record that is dated before the time, but was written after it. That
         * record counts as earlier unless the request says to {@linkplain RollbackRequest#undoLate undo it}. The key
         * may be of another kind as well.
         */
        LATE,
        /** It is gone only because Kafka has deleted the log's start, perhaps before the time. It gets nothing. */
        EXPIRED
    }

    /**
     * One key of a {@link Kind}, with the place of the record that is sent again, removed, late or expired.
     *
     * @param key read-only
     */
    public record Example(int partition, ByteBuffer key, long offset, long timestamp) {}

    /**
     * How a rollback ended. Unless it has neither a failure nor other writers, make another plan once the archive has
     * caught up.
     *
     * @param sent how many records the cluster acknowledged
     * @param failure why it did not finish, if it did not
     * @param writtenByOthers the partitions that something else wrote to meanwhile
     */
    public record Outcome(long sent, Optional<String> failure, List<Integer> writtenByOthers) {}

    RollbackPlan(
            RollbackProducer producer, RollbackChanges changes, List<RollbackRefusal> forced, List<String> warnings) {
        this.producer = producer;
        this.changes = changes;
        this.forced = List.copyOf(forced);
        this.warnings = List.copyOf(warnings);
    }

    /** How many keys are of a kind. */
    public long count(Kind kind) {
        return changes.count(kind);
    }

    /** The first few keys of a kind. */
    public List<Example> examples(Kind kind) {
        return changes.examples(kind);
    }

    /** How many records it sends. */
    public long records() {
        return count(Kind.CHANGED) + count(Kind.RETURNED) + count(Kind.REMOVED);
    }

    /** The refusals that {@link RollbackRequest#force} has lifted. */
    public List<RollbackRefusal> forced() {
        return forced;
    }

    /** What else a person should know before it is executed. */
    public List<String> warnings() {
        return warnings;
    }

    /**
     * Sends the records. Call it only once. Interrupting the thread stops it.
     *
     * @param progress is told how many records have been sent
     * @throws RollbackRefusedException if the topic has changed since the plan
     */
    public Outcome execute(LongConsumer progress) throws IOException {
        if (spent) {
            throw new IllegalStateException("A plan is executed only once, and before it is closed. Make another.");
        }
        spent = true;
        return producer.run(changes, progress);
    }

    @Override
    public void close() {
        spent = true;
        changes.close();
    }
}
