package io.backspool.clusterstate.internal;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.clusterstate.internal.ConsumerOffsetsFormat.Key;
import io.backspool.clusterstate.internal.ConsumerOffsetsFormat.UndecodableException;
import io.backspool.clusterstate.internal.GroupPosition.Source;
import io.backspool.internal.broker.CommittedRecordScan;
import io.backspool.model.PartitionSummary;
import io.backspool.spi.Bytes;
import io.backspool.spi.RecordView;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One generation of a partition of {@code __consumer_offsets} in one directory, loaded as it stood at some time. */
final class ConsumerOffsetsPartition implements CommittedRecordScan.Listener {
    /** What the partition says of one key. */
    static final class Entry {
        /** The last commit by that time. */
        @Nullable
        GroupPosition position;

        /** The offset and time of that commit, or of a tombstone after it; -1 if there is neither. */
        long offset = -1;

        long timestamp = -1;

        /** Whether the key has a later record, and whether compaction may have taken the wanted one in its favour. */
        boolean hasLater;

        boolean mayBeCompacted;

        private long lastSeen = -1;
    }

    final PartitionSummary summary;
    final Source source;
    final Map<Key, Entry> entries = new HashMap<>();
    final List<String> problems = new ArrayList<>();
    final List<String> warnings = new ArrayList<>();

    /** The bounds of all its records, the later ones too. */
    long firstOffset = Long.MAX_VALUE;

    long firstTimestamp = Long.MAX_VALUE;
    long lastTimestamp = Long.MIN_VALUE;

    private final long until;
    private long nextOffset;
    private boolean hasPassedTime;

    /** The last missing offset before that time, and the last in a run that is too long to be a marker. */
    private long lastHole = -1;

    private long lastWideHole = -1;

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

    /** Loads a partition from an archive that consists of its store alone. */
    static ConsumerOffsetsPartition ofStore(Archive store, PartitionSummary summary, long until) throws IOException {
        ConsumerOffsetsPartition log = new ConsumerOffsetsPartition(summary, Source.ARCHIVE, until);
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
            (replay.isExact() ? log.warnings : log.problems).addAll(replay.warnings());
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
            Key key = ConsumerOffsetsFormat.key(bytes == null ? new byte[0] : bytes.toArray());
            if (key != null) {
                apply(key, record, effectiveTimestamp);
            }
        } catch (UndecodableException e) {
            if (effectiveTimestamp <= until && undecodable++ == 0) {
                firstUndecodable = "offset " + record.offset() + ": " + e.getMessage();
            }
        }
    }

    private void apply(Key key, RecordView record, long effectiveTimestamp) throws UndecodableException {
        Entry entry = entries.computeIfAbsent(key, absent -> new Entry());
        lastRepeated = Math.max(lastRepeated, entry.lastSeen);
        entry.lastSeen = record.offset();
        if (effectiveTimestamp > until) {
            if (!entry.hasLater) {
                entry.hasLater = true;
                entry.mayBeCompacted = mayHaveLostCommit(entry);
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
        entry.hasLater = false;
        entry.mayBeCompacted = false;
    }

    /**
     * A broker's cleaner takes a key's older records first, so one that is left has lost no successor. A store may have
     * received that one before the cleaner ran, and cannot tell a single removed record from a marker.
     */
    private boolean mayHaveLostCommit(Entry entry) {
        if (entry.offset < 0) {
            return lastHole > lastRepeated;
        }
        return source == Source.ARCHIVE && lastWideHole > Math.max(entry.offset, lastRepeated);
    }

    private void reportUndecodable() {
        if (undecodable > 0) {
            problems.add(summary.topic() + "-" + summary.partition() + " in " + summary.store() + " has "
                    + (undecodable == 1 ? "a record" : undecodable + " records")
                    + " that cannot be decoded, so a position may be missing or too old. The first is at "
                    + firstUndecodable + ".");
        }
    }
}
