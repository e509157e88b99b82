package io.backspool.internal.tools;

import io.backspool.internal.config.TopicSettings;
import io.backspool.internal.log.Manifest;
import io.backspool.internal.log.PartitionWriter;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.StoreWriter;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.record.RecordLimits;
import io.backspool.internal.record.UnbatchedRecords;
import io.backspool.internal.segment.LogLocation;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BackspoolException;
import io.backspool.model.BadInputException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntConsumer;
import java.util.function.LongConsumer;

/** One partition's part of an import. It rejects beforehand any record that the partition's writer would. */
public final class PartitionImport {
    private final TopicPartition name;
    private final TopicSettings settings;
    private final NavigableMap<Integer, Long> storedLastOffsets;
    private final StoredRecords stored;
    private final ImportStagingArea staging;
    private final int storedGeneration;
    private final NavigableMap<Integer, Generation> generations = new TreeMap<>();

    public PartitionImport(
            TopicPartition name, TopicSettings settings, StoredRecords stored, ImportStagingArea staging) {
        this.name = name;
        this.settings = settings;
        this.storedLastOffsets = stored.lastOffsets(name);
        this.stored = stored;
        this.staging = staging;
        this.storedGeneration = storedLastOffsets.isEmpty() ? 0 : storedLastOffsets.lastKey();
    }

    /** Stages a record and returns true, or returns false if it is already stored. */
    public boolean add(ArchivedRecord record) throws IOException {
        Generation generation = generation(record.generation());
        long offset = offsetOf(record, generation);
        boolean isNew = offset > generation.storedLast;
        if (isNew) {
            stage(record, offset, generation);
        } else {
            checkStored(record, generation);
        }
        generation.previous = offset;
        return isNew;
    }

    /**
     * Locks all the partitions that need it, and then writes each. Closing the writer completes their syncs.
     *
     * @param progress is told how many records have been written so far
     */
    public static void commit(
            Collection<PartitionImport> partitions, StoreDirectory store, StoreWriter writer, LongConsumer progress)
            throws IOException {
        List<PartitionImport> needed = new ArrayList<>();
        for (PartitionImport partition : partitions) {
            if (partition.hasNewRecords() || partition.skipsUnsyncedRecords(store)) {
                needed.add(partition);
            }
        }
        // Locking a new partition creates it, so the others, which may refuse, go first.
        needed.sort(Comparator.comparing(PartitionImport::isNew));
        List<PartitionWriter> targets = new ArrayList<>();
        for (PartitionImport partition : needed) {
            targets.add(partition.lock(writer));
        }
        long[] written = {0};
        for (int i = 0; i < needed.size(); i++) {
            needed.get(i).write(targets.get(i), records -> {
                written[0] += records;
                progress.accept(written[0]);
            });
        }
    }

    /** A writer that was killed leaves records that are readable and not durable, until the partition is recovered. */
    private boolean skipsUnsyncedRecords(StoreDirectory store) throws IOException {
        Generation newest = generations.get(storedGeneration);
        if (newest == null || newest.previous < 0) {
            return false;
        }
        Manifest manifest = Manifest.read(store.generation(name, storedGeneration), null);
        return manifest == null || newest.previous > manifest.state().point().lastOffset();
    }

    /** Whether there is anything to write. */
    private boolean hasNewRecords() {
        return generations.values().stream().anyMatch(Generation::hasNewRecords);
    }

    /** Whether the store lacks this partition. */
    private boolean isNew() {
        return storedLastOffsets.isEmpty();
    }

    /** Takes the partition, and makes sure that it still ends where it did when the records were checked. */
    private PartitionWriter lock(StoreWriter store) throws IOException {
        PartitionWriter writer = store.open(name);
        if (writer.generation() != storedGeneration
                || writer.lastOffset() != storedLastOffsets.getOrDefault(storedGeneration, -1L)) {
            throw new BackspoolException(
                    describe(0) + " changed during the import, so no record was written. Import again.");
        }
        return writer;
    }

    /** Writes the new records, oldest generation first, and starts a sync, which closing the store completes. */
    private void write(PartitionWriter target, IntConsumer recordsWritten) throws IOException {
        target.restoreIndexes();
        for (Generation generation : generations.values()) {
            if (generation.hasNewRecords()) {
                if (generation.number > target.generation()) {
                    target.startGeneration(generation.number);
                }
                staging.copy(generation.run, target, recordsWritten);
            }
        }
        target.startSync();
    }

    private Generation generation(int number) {
        RecordLimits.checkGeneration(number);
        Generation generation = generations.get(number);
        if (generation == null) {
            long storedLast = storedLastOffsets.getOrDefault(number, -1L);
            generation = new Generation(number, storedLast, new ImportStagingArea.Run(settings, storedLast));
            generations.put(number, generation);
        }
        return generation;
    }

    private long offsetOf(ArchivedRecord record, Generation generation) {
        long offset = record.offset() == ArchivedRecord.NO_OFFSET
                ? Math.max(generation.previous, generation.storedLast) + 1
                : record.offset();
        RecordLimits.checkOffset(offset);
        if (offset <= generation.previous) {
            throw new BadInputException("Offsets must ascend within a partition, but in " + describe(generation.number)
                    + " offset " + offset + " follows " + generation.previous + ".");
        }
        return offset;
    }

    private void stage(ArchivedRecord record, long offset, Generation generation) throws IOException {
        if (generation.number < storedGeneration) {
            throw new BadInputException("The record is for generation " + generation.number + " of " + describe(0)
                    + ", which has ended. New records must name generation " + storedGeneration + " or later.");
        }
        byte[] key = record.key();
        byte[] value = record.value();
        int size = UnbatchedRecords.PREFIX_BYTES + RecordLimits.check(key, value, record.headers());
        UnbatchedRecords.put(
                staging.reserve(generation.run, size),
                offset,
                record.timestamp(),
                record.timestampType(),
                key,
                value,
                record.headers());
    }

    private void checkStored(ArchivedRecord record, Generation generation) throws IOException {
        ArchivedRecord held = stored.atOffsetOf(record)
                .orElseThrow(() -> new BadInputException(describe(generation.number)
                        + " has no record at offset " + record.offset() + ", and already goes on to offset "
                        + generation.storedLast
                        + ". Records can only be appended, so import into another store."));
        if (!held.equals(record)) {
            throw new BadInputException(describe(generation.number) + " already holds a different record at offset "
                    + record.offset() + ": its " + difference(held, record) + ".");
        }
    }

    private static String difference(ArchivedRecord held, ArchivedRecord given) {
        if (!Arrays.equals(held.value(), given.value())) {
            return "value differs";
        }
        if (!Arrays.equals(held.key(), given.key())) {
            return "key differs";
        }
        if (held.timestamp() != given.timestamp()) {
            return "timestamp is " + held.timestamp() + ", not " + given.timestamp();
        }
        return held.timestampType() == given.timestampType() ? "headers differ" : "timestamp type differs";
    }

    private String describe(int generation) {
        return LogLocation.name(name.topic(), name.partition(), generation);
    }

    private static final class Generation {
        private final int number;
        private final long storedLast;
        private final ImportStagingArea.Run run;
        private long previous = -1;

        Generation(int number, long storedLast, ImportStagingArea.Run run) {
            this.number = number;
            this.storedLast = storedLast;
            this.run = run;
        }

        boolean hasNewRecords() {
            return previous > storedLast;
        }
    }
}
