package io.backspool.clusterstate.internal;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.clusterstate.internal.ConsumerOffsetsFormat.CommitKey;
import io.backspool.clusterstate.internal.ConsumerOffsetsFormat.UndecodableException;
import io.backspool.clusterstate.internal.GroupPosition.Source;
import io.backspool.internal.broker.CommittedRecordScan;
import io.backspool.internal.log.ArchivingHistory;
import io.backspool.internal.log.LogSummary;
import io.backspool.internal.log.RemoteShare;
import io.backspool.model.Note;
import io.backspool.model.PartitionSummary;
import io.backspool.spi.Bytes;
import io.backspool.spi.RecordView;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One generation of a partition of {@code __consumer_offsets} in one directory, loaded as it stood at some time. */
final class ConsumerOffsetsPartition implements CommittedRecordScan.Listener {
    /** More offsets in a row than aborted transactions are likely to take. */
    private static final int LONG_HOLE = 1000;

    /** Whether compaction has taken the commit that was in force at that time. */
    enum Loss {
        NONE,
        /** Offsets are missing that were more likely an aborted transaction. */
        UNLIKELY,
        POSSIBLE
    }

    /** What the partition says of one key. */
    static final class KeyState {
        /** The last commit by that time. */
        @Nullable
        GroupPosition position;

        /** The offset and time of that commit, or of a tombstone after it; -1 if there is neither. */
        long offset = -1;

        long timestamp = -1;

        /** Null unless the key has a later record, in whose favour the cleaner may have removed the wanted one. */
        @Nullable
        Loss loss;

        private long lastSeen = -1;
    }

    final PartitionSummary summary;
    final Source source;
    final Map<CommitKey, KeyState> entries = new HashMap<>();
    final List<String> problems = new ArrayList<>();
    final List<String> warnings = new ArrayList<>();

    /** The bounds of all its records, the later ones too. */
    long firstOffset = Long.MAX_VALUE;

    long firstTimestamp = Long.MAX_VALUE;
    long lastTimestamp = Long.MIN_VALUE;

    private final List<Note> notes = new ArrayList<>();
    private final long until;
    private long nextOffset;
    private boolean hasPassedTime;

    /** Whether a sink received the records as they came, and whether it had begun to by that time. */
    private boolean isFromSink;

    private boolean wasFollowed;

    /** The last missing offset before that time; the last that cannot be a marker; the last in a long run or a gap. */
    private long lastHole = -1;

    private long lastWideHole = -1;
    private long lastLongHole = -1;

    /** The highest offset whose key has come again. The cleaner leaves no key twice in what it has cleaned. */
    private long lastRepeated = -1;

    private long undecodable;
    private String firstUndecodable = "";

    private ConsumerOffsetsPartition(PartitionSummary summary, Source source, long until) {
        this.summary = summary;
        this.source = source;
        this.until = until;
    }

    /** Loads a partition of a broker's directory, up to and including a timestamp. */
    static ConsumerOffsetsPartition ofBroker(PartitionSummary summary, long until) throws IOException {
        ConsumerOffsetsPartition log = new ConsumerOffsetsPartition(summary, Source.BROKER, until);
        log.problems.addAll(CommittedRecordScan.read(
                summary.store(), summary.topic(), summary.partition(), log, log.warnings::add));
        log.reportUndecodable();
        return log;
    }

    /** Loads a partition from an archive in which these are its only copies. The one that starts first stands for all. */
    static ConsumerOffsetsPartition ofStores(Archive store, List<PartitionSummary> copies, long until)
            throws IOException {
        PartitionSummary summary = Collections.min(
                copies, Comparator.comparingLong(copy -> copy.firstOffset().orElse(Long.MAX_VALUE)));
        ConsumerOffsetsPartition log = new ConsumerOffsetsPartition(summary, Source.ARCHIVE, until);
        copies.forEach(copy -> log.notes.addAll(copy.notes()));
        ArchivingHistory history = ArchivingHistory.of(summary, until);
        log.isFromSink = LogSummary.isFromSink(summary);
        log.wasFollowed = log.isFromSink && history.beganMillis() <= until && history.compactedUpTo() == 0;
        if (log.isFromSink
                && !history.keepsStart()
                && RemoteShare.of(summary).lacking().isEmpty()) {
            log.warnings.add(log.name() + " may have lost its oldest commits to retention, and with them idle groups.");
        }
        if (log.notes.stream().anyMatch(note -> note.kind() == Note.Kind.GAP)) {
            log.warnings.add(log.name() + " has gaps, which `backspool ls` shows. A commit may be missing there.");
        }
        try (Replay replay = store.replay(Query.topics(summary.topic())
                .partitions(summary.partition())
                .generation(summary.generation())
                .skipDamaged())) {
            replay.scan(record -> {
                if (record.offset() > log.nextOffset) {
                    log.removed(log.nextOffset, record.offset() - 1);
                }
                log.nextOffset = record.offset() + 1;
                log.record(record, record.timestamp());
            });
            if (!replay.isExact()) {
                log.problems.addAll(replay.warnings());
            }
        }
        log.reportUndecodable();
        return log;
    }

    boolean hasRecords() {
        return firstOffset != Long.MAX_VALUE;
    }

    @Override
    public void removed(long first, long last) {
        if (!hasPassedTime) {
            lastHole = last;
            lastWideHole = last > first ? last : lastWideHole;
            boolean isGap = notes.stream()
                    .anyMatch(note ->
                            note.kind() == Note.Kind.GAP && note.firstOffset() <= last && note.lastOffset() >= first);
            lastLongHole = isGap || last - first >= LONG_HOLE ? last : lastLongHole;
        }
    }

    @Override
    public void record(RecordView record, long effectiveTimestamp) {
        firstOffset = Math.min(firstOffset, record.offset());
        firstTimestamp = Math.min(firstTimestamp, effectiveTimestamp);
        lastTimestamp = Math.max(lastTimestamp, effectiveTimestamp);
        hasPassedTime |= record.timestamp() > until;
        try {
            Bytes bytes = record.key();
            CommitKey key = ConsumerOffsetsFormat.key(bytes == null ? new byte[0] : bytes.toArray());
            if (key != null) {
                apply(key, record, effectiveTimestamp);
            }
        } catch (UndecodableException e) {
            if (effectiveTimestamp <= until && undecodable++ == 0) {
                firstUndecodable = "offset " + record.offset() + ": " + e.getMessage();
            }
        }
    }

    private void apply(CommitKey key, RecordView record, long effectiveTimestamp) throws UndecodableException {
        KeyState entry = entries.computeIfAbsent(key, absent -> new KeyState());
        lastRepeated = Math.max(lastRepeated, entry.lastSeen);
        entry.lastSeen = record.offset();
        if (effectiveTimestamp > until) {
            if (entry.loss == null) {
                entry.loss = loss(entry);
            }
            return;
        }
        Bytes bytes = record.value();
        long timestamp = effectiveTimestamp;
        if (bytes != null) {
            ConsumerOffsetsFormat.Value value = ConsumerOffsetsFormat.value(key, bytes.toArray());
            timestamp = timestamp < 0 ? value.commitTimestamp() : timestamp;
            entry.position =
                    new GroupPosition(value.commit(), Instant.ofEpochMilli(timestamp), source, Optional.empty());
        } else if (entry.position != null && entry.position.deletedAt().isEmpty()) {
            entry.position = entry.position.deleted(Instant.ofEpochMilli(timestamp));
        }
        entry.offset = record.offset();
        entry.timestamp = timestamp;
        entry.loss = null;
    }

    /**
     * The cleaner takes a key's older records first, so one that it has left has lost no successor. But a sink may have
     * received that one and then fallen behind the cleaner, and it is shown neither markers nor aborted records.
     */
    private Loss loss(KeyState entry) {
        if (entry.offset < 0 && !wasFollowed) {
            return lastHole > lastRepeated ? Loss.POSSIBLE : Loss.NONE;
        }
        long known = Math.max(entry.offset, lastRepeated);
        if (!isFromSink || lastWideHole <= known) {
            return Loss.NONE;
        }
        return lastLongHole > known ? Loss.POSSIBLE : Loss.UNLIKELY;
    }

    private String name() {
        return summary.topic() + "-" + summary.partition() + " in " + summary.store();
    }

    private void reportUndecodable() {
        if (undecodable > 0) {
            problems.add(name() + " has "
                    + (undecodable == 1 ? "a record" : undecodable + " records")
                    + " that cannot be decoded, so a position may be missing or too old. The first is at "
                    + firstUndecodable + ".");
        }
    }
}
