package io.backspool.restore;

import static io.backspool.text.internal.HumanFormat.count;
import static io.backspool.text.internal.HumanFormat.number;

import io.backspool.internal.log.ArchivingHistory;
import io.backspool.restore.RollbackRefusal.Reason;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * A rollback's one pass over a partition. It reads the archive and the topic side by side, passes each key on to {@link
 * RollbackChanges}, and finds the reasons why the archive may lack the state at the time.
 *
 * <p>A <i>hole</i> is a run of offsets at which neither has a committed record. It does harm only if it held a record
 * that Kafka's cleaner removed, before it was archived, in favour of one from after the time.
 */
final class RollbackScan implements AutoCloseable {
    /** Each hole that nothing else explains costs two requests. */
    private static final int MAX_HOLES = 10_000;

    private final TopicPartition id;
    private final Source source;
    private final long timeMillis;
    private final ArchivingHistory history;
    private final Iterator<RollbackRecord> topic;
    private final RollbackKeys keys;
    private final Deque<Hole> holes = new ArrayDeque<>();

    /** Of the holes that were too many to keep, the last that is like a marker and the last that is not. */
    private final Map<Boolean, Hole> forgotten = new TreeMap<>();

    private final LongSummaryStatistics unarchived = new LongSummaryStatistics();
    private final LongSummaryStatistics unseenDeletions = new LongSummaryStatistics();
    private final LongSummaryStatistics untimed = new LongSummaryStatistics();
    private @Nullable RollbackRecord nextInTopic;
    private @Nullable Hole leadingHole;
    private boolean lastIsInTopic;
    private long nextOffset;
    private long nextArchived;
    private long denseUpTo;
    private long afterLastBeforeTime;
    private long agreeing;

    /** The partition in the cluster. */
    interface Source {
        long startOffset();

        /** Its committed records. */
        Iterator<RollbackRecord> records();

        /** Whether a transactional producer is known to write to the topic. */
        boolean isTransactional() throws IOException;

        /** Whether it has a marker or an aborted record at every offset of a hole. */
        boolean fills(Hole hole) throws IOException;
    }

    /**
     * The offsets from one, inclusive, to another, exclusive.
     *
     * @param likeMarker whether it is a single offset at which a marker could not be seen
     */
    record Hole(long from, long to, boolean likeMarker) {
        @Override
        public String toString() {
            return to == from + 1 ? "offset " + number(from) : "offsets " + number(from) + " to " + number(to - 1);
        }
    }

    /** A scan that takes the offsets from {@code cut} on, at least, to have been written after the time. */
    RollbackScan(
            TopicPartition id, Source source, long timeMillis, long cut, ArchivingHistory history, long memoryBytes) {
        this.id = id;
        this.source = source;
        this.timeMillis = timeMillis;
        this.history = history;
        topic = source.records();
        advanceTopic();
        keys = new RollbackKeys(timeMillis, cut, memoryBytes);
    }

    private void advanceTopic() {
        nextInTopic = topic.hasNext() ? topic.next() : null;
    }

    /** Takes the archive's next record. */
    void add(RollbackRecord archived) throws IOException {
        if (archived.offset() < nextArchived) {
            throw otherTopic("The stores hold different records of " + id, archived);
        }
        nextArchived = archived.offset() + 1;
        denseUpTo = archived.offset() == denseUpTo ? nextArchived : denseUpTo;
        addUnarchived(archived.offset());
        RollbackRecord live = nextInTopic;
        if (live == null || live.offset() > archived.offset()) {
            merge(archived);
        } else if (history.transformed() || archived.isArchivedCopyOf(live)) {
            agreeing++;
            merge(live);
            advanceTopic();
        } else {
            throw otherTopic(id + " and the archive hold different records", archived);
        }
    }

    static RollbackRefusedException otherTopic(String finding, RollbackRecord at) {
        return new RollbackRefusedException(Reason.OTHER_TOPIC, finding + " at offset " + number(at.offset()) + ".");
    }

    private void addUnarchived(long below) throws IOException {
        while (nextInTopic != null && nextInTopic.offset() < below) {
            if (nextInTopic.offset() >= history.compactedUpTo()) {
                unarchived.accept(nextInTopic.offset());
            }
            merge(nextInTopic);
            advanceTopic();
        }
    }

    private void merge(RollbackRecord record) throws IOException {
        boolean beforeTime = keys.isBeforeTime(record);
        if (record.offset() > nextOffset) {
            // A marker shows only as long as the topic has the record before it.
            Hole hole = new Hole(nextOffset, record.offset(), record.offset() == nextOffset + 1 && !lastIsInTopic);
            // What the topic held when archiving began was read at once.
            boolean inBacklog = beganInTime() && beforeTime && record.timestamp() < history.beganMillis();
            if (nextOffset == 0) {
                leadingHole = hole;
            } else if (!inBacklog && (nextOffset < keys.cut() || beforeTime || nextOffset == afterLastBeforeTime)) {
                keep(hole);
            }
        }
        nextOffset = record.offset() + 1;
        lastIsInTopic = record.inTopic();
        afterLastBeforeTime = beforeTime ? nextOffset : afterLastBeforeTime;
        keys.add(record);
    }

    private void keep(Hole hole) {
        holes.add(hole);
        if (holes.size() > MAX_HOLES) {
            Hole oldest = holes.remove();
            boolean single = oldest.to() == oldest.from() + 1;
            forgotten.put(single, new Hole(oldest.from(), oldest.to(), single));
        }
    }

    private boolean beganInTime() {
        return history.beganMillis() < timeMillis;
    }

    /** Ends the pass, after the archive's last record. */
    void finish(RollbackChanges changes) throws IOException {
        addUnarchived(Long.MAX_VALUE);
        keys.drain(key -> {
            changes.add(id.partition(), source.startOffset(), key);
            RollbackRecord last = key.last;
            if (!last.inTopic() && !last.isTombstone() && last.offset() >= source.startOffset()) {
                unseenDeletions.accept(last.offset());
            }
            RollbackRecord placed = key.byOffset;
            if (placed != null
                    && placed.timestamp() < 0
                    && (key.byTimestamp == null || key.byTimestamp.offset() < placed.offset())) {
                untimed.accept(placed.offset());
            }
        });
    }

    boolean hasRecordsBeforeTime() {
        return afterLastBeforeTime > 0;
    }

    boolean hasRecordsAfterTime() {
        return keys.cut() < nextOffset;
    }

    /** How many records the archive and the topic both hold. */
    long agreeing() {
        return agreeing;
    }

    /** How many records only the topic holds, beside those that the store's compaction has taken. */
    long unarchived() {
        return unarchived.getCount();
    }

    /**
     * Why the archive may lack the state at the time.
     *
     * @param after the store's history once the pass has ended, since its cleaner may have run meanwhile
     * @param warnings gets what is not enough for a refusal
     */
    List<RollbackRefusal> doubts(ArchivingHistory after, boolean undoLate, List<String> warnings) throws IOException {
        List<RollbackRefusal> doubts = new ArrayList<>();
        long compacted = after.compactedUpTo();
        if (denseUpTo < compacted
                && (keys.cut() < compacted || Math.max(afterLastBeforeTime, after.archivedUpTo()) < compacted)) {
            doubts.add(new RollbackRefusal(
                    Reason.STORE_COMPACTED,
                    "The store has compacted " + id + " past that time, up to offset " + number(compacted) + "."));
        } else {
            missingOffsets(warnings).ifPresent(why -> doubts.add(new RollbackRefusal(Reason.MISSING_OFFSETS, why)));
        }
        if (untimed.getCount() > 0 && !undoLate) {
            doubts.add(new RollbackRefusal(
                    Reason.NO_TIMESTAMP,
                    id + " has " + count(untimed.getCount(), "key") + " whose last record before that time may be one"
                            + " with no timestamp, the first at offset " + number(untimed.getMin()) + "."));
        }
        return doubts;
    }

    private Optional<String> missingOffsets(List<String> warnings) throws IOException {
        if (unarchived.getCount() > 0) {
            return Optional.of("The archive lacks " + count(unarchived.getCount(), "record") + " that " + id
                    + " has, the first at offset " + number(unarchived.getMin())
                    + ": archiving began later, the store's retention has run, or another store has more.");
        }
        if (leadingHole != null && !(history.keepsStart() && beganInTime()) && !isHarmlessNow(leadingHole)) {
            return Optional.of(
                    "The archive lacks " + leadingHole + " of " + id
                            + (history.keepsStart()
                                    ? ": archiving began after that time, and Kafka had removed them."
                                    : ": the store's retention or compaction has removed them, or Kafka had when archiving began."));
        }
        if (unseenDeletions.getCount() > 0) {
            return Optional.of(id + " has lost " + count(unseenDeletions.getCount(), "key")
                    + " to tombstones that were never archived, so it is not known when. The first was last written at"
                    + " offset " + number(unseenDeletions.getMin()) + ".");
        }
        return unexplainedHole(warnings);
    }

    /** A single offset that is most likely a marker is only a warning. */
    private Optional<String> unexplainedHole(List<String> warnings) throws IOException {
        Hole other = firstUnexplained(false);
        Hole hole = other == null ? firstUnexplained(true) : other;
        if (hole == null) {
            return Optional.empty();
        }
        String lacks = "The archive lacks " + hole + " of " + id;
        if (!beganInTime() || !source.isTransactional()) {
            return Optional.of(lacks + (beganInTime() ? ": archiving was behind" : ": archiving began after that time")
                    + ", and Kafka's compaction may have removed values of that time before they were archived.");
        }
        String text = lacks + ", and the topic no longer shows what was there. That is harmless"
                + " unless archiving was stopped or far behind at that time.";
        if (hole.likeMarker()) {
            warnings.add(text);
            return Optional.empty();
        }
        return Optional.of(text);
    }

    private @Nullable Hole firstUnexplained(boolean likeMarker) throws IOException {
        long explainedUpTo = Math.max(history.archivedUpTo(), keys.uncleanedWhenArchived());
        Hole unkept = forgotten.get(likeMarker);
        if (unkept != null && unkept.to() > explainedUpTo && !isBehindCleaner(unkept)) {
            return unkept;
        }
        for (Hole hole : holes) {
            if (hole.likeMarker() == likeMarker && hole.to() > explainedUpTo && !isHarmlessNow(hole)) {
                return hole;
            }
        }
        return null;
    }

    private boolean isHarmlessNow(Hole hole) throws IOException {
        return isBehindCleaner(hole) || (hole.from() >= source.startOffset() && source.fills(hole));
    }

    /** Whether only a cleaner that has not reached the time can have made the hole. */
    private boolean isBehindCleaner(Hole hole) {
        OptionalLong limit = keys.cleanerLimit();
        // The hole just before the cut may itself reach past the time, and have held a tombstone that has expired.
        return limit.isPresent()
                && (limit.getAsLong() < keys.cut() || hole.to() != keys.cut())
                && hole.from() >= source.startOffset();
    }

    @Override
    public void close() {
        keys.close();
    }
}
