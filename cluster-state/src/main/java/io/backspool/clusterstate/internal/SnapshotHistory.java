package io.backspool.clusterstate.internal;

import io.backspool.Archive;
import io.backspool.clusterstate.internal.history.PollCursor;
import io.backspool.clusterstate.internal.history.SnapshotMerger;
import io.backspool.internal.config.SnapshotTopic;
import io.backspool.internal.snapshots.SnapshotLogReader;
import io.backspool.model.DamageException;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The snapshots in an archive's stores, as they were when this was made, with all writers merged by time. Reading
 * throws a {@link DamageException} at damage. Snapshots of more than one cluster cause a warning of the archive's.
 */
public final class SnapshotHistory {
    /** The reserved topic that holds the history. */
    public static final String TOPIC = SnapshotTopic.NAME;

    private final List<SnapshotLogReader> logs;

    private SnapshotHistory(List<SnapshotLogReader> logs) {
        this.logs = logs;
    }

    /** The history of an archive, which must stay open while it is read. It is empty if no store has snapshots. */
    public static SnapshotHistory of(Archive archive) throws IOException {
        return new SnapshotHistory(SnapshotLogReader.allOf(archive));
    }

    /** The newest snapshot. */
    public Optional<Snapshot> latest() throws IOException {
        return at(Instant.MAX);
    }

    /** The newest snapshot at or before a time. */
    public Optional<Snapshot> at(Instant time) throws IOException {
        return newest(time, snapshot -> true);
    }

    /**
     * The newest snapshot at or before a time that meets a condition, which is asked of each in turn, going back. That
     * is also how to find the last state of a topic that has been recreated since: ask for its ID.
     */
    public Optional<Snapshot> newest(Instant time, Predicate<Snapshot> condition) throws IOException {
        List<PollCursor> writers = cursors(time);
        while (!writers.isEmpty()) {
            SnapshotMerger merger = new SnapshotMerger(writers);
            Snapshot snapshot = merger.snapshot();
            if (condition.test(snapshot)) {
                merger.warnOfOtherClusters();
                return Optional.of(snapshot);
            }
            // Copies of a store hold the same poll, and step back together.
            long last = writers.stream()
                    .mapToLong(writer -> writer.state().time())
                    .max()
                    .orElseThrow();
            for (PollCursor writer : writers) {
                if (writer.state().time() == last) {
                    writer.back();
                }
            }
            writers.removeIf(writer -> !writer.hasPoll());
        }
        return Optional.empty();
    }

    /** A time as a record's timestamp, however far it lies outside their range. */
    static long millis(Instant time) {
        if (time.isBefore(Instant.EPOCH)) {
            return -1;
        }
        return time.isBefore(Instant.ofEpochMilli(Long.MAX_VALUE)) ? time.toEpochMilli() : Long.MAX_VALUE;
    }

    private List<PollCursor> cursors(Instant time) throws IOException {
        List<PollCursor> cursors = new ArrayList<>();
        if (!time.isBefore(Instant.EPOCH)) {
            for (SnapshotLogReader log : logs) {
                cursors.add(new PollCursor(log, millis(time)));
            }
        }
        cursors.removeIf(cursor -> !cursor.hasPoll());
        return cursors;
    }
}
