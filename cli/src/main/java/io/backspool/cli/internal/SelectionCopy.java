package io.backspool.cli.internal;

import io.backspool.Archive;
import io.backspool.ArchiveWriter;
import io.backspool.PartitionAppender;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.clusterstate.internal.Snapshot;
import io.backspool.clusterstate.internal.SnapshotHistory;
import io.backspool.clusterstate.internal.SnapshotWriter;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BackspoolException;
import io.backspool.model.PartitionSummary;
import io.backspool.model.ReplayedRecord;
import io.backspool.text.internal.HumanFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/**
 * Copies a selection into a new store at its original offsets, for {@code serve --last-per-key} and {@code
 * --max-messages}. It takes one generation of each topic, as the gateway would.
 */
final class SelectionCopy {
    private final Terminal terminal;
    private final Archive archive;
    private final Query query;
    private final Map<String, Integer> generations = new TreeMap<>();
    private long records;

    SelectionCopy(Terminal terminal, Archive archive, Query query) {
        this.terminal = terminal;
        this.archive = archive;
        this.query = query;
    }

    /** Fills the store, unless it is stopped first, and returns how many records it has. */
    long into(Path store, CompletableFuture<Void> stop) throws IOException {
        // The limit is kept here, since the query's would count other generations' records too.
        try (Replay replay = archive.replay(query.limit(Long.MAX_VALUE));
                ArchiveWriter writer = ArchiveWriter.open(store, Map.of());
                ProgressLine progress = ProgressLine.of(terminal, "Selecting", "records")) {
            var unused = stop.thenRun(replay::stop);
            List<PartitionSummary> partitions = archive.partitions(query);
            chooseGenerations(partitions);
            for (PartitionSummary partition : partitions) {
                writer.partition(partition.topic(), partition.partition());
            }
            long limit = query.limit().orElse(Long.MAX_VALUE);
            replay.scan(record -> {
                if (records < limit && record.generation() == generation(record)) {
                    append(writer, ArchivedRecord.copyOf(record));
                    progress.update(++records, ProgressLine.UNKNOWN);
                }
                if (records == limit) {
                    replay.stop();
                }
            });
            if (!replay.isExact()) {
                terminal.warn("Some records may be missing from what is served. The warnings above say why.");
            }
        }
        if (query.generation().isEmpty()) {
            copySnapshot(store);
        }
        return records;
    }

    private void chooseGenerations(List<PartitionSummary> partitions) {
        partitions.forEach(each ->
                generations.merge(each.topic(), query.generation().orElse(each.generation()), Math::max));
        List<String> recreated = partitions.stream()
                .filter(each -> each.generation() != generations.getOrDefault(each.topic(), 0))
                .map(PartitionSummary::topic)
                .toList();
        if (query.generation().isEmpty() && !recreated.isEmpty()) {
            terminal.warn("Only the newest generation of " + UserText.some(recreated)
                    + " is served. `backspool ls` lists the others, and --generation chooses one.");
        }
    }

    private int generation(ReplayedRecord record) {
        return generations.getOrDefault(record.topic(), 0);
    }

    private static void append(ArchiveWriter writer, ArchivedRecord record) throws IOException {
        PartitionAppender partition = writer.partition(record.topic(), record.partition());
        if (record.offset() < partition.nextOffset()) {
            throw new BackspoolException("The stores have different records at offset " + record.offset() + " of "
                    + HumanFormat.partition(record.topic(), record.partition(), record.generation())
                    + ", and a consumer can be given only one. Serve one store at a time.");
        }
        partition.append(
                record.offset(),
                record.timestamp(),
                record.timestampType(),
                record.key(),
                record.value(),
                record.headers());
    }

    /** The gateway takes topics' settings and partition counts from the store that it serves. */
    private void copySnapshot(Path store) throws IOException {
        Optional<Snapshot> latest;
        try {
            latest = SnapshotHistory.of(archive).latest();
        } catch (BackspoolException | IOException e) {
            terminal.warn("The snapshots cannot be read, so topics are served without their settings. "
                    + ErrorReporter.describe(e));
            return;
        }
        if (latest.isPresent()) {
            Snapshot all = latest.get();
            try (SnapshotWriter writer = SnapshotWriter.open(store, "serve")) {
                writer.write(new Snapshot(all.time(), all.clusterId(), all.topics(), List.of()));
            }
        }
    }
}
