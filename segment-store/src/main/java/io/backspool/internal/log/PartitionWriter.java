package io.backspool.internal.log;

import io.backspool.internal.config.ProviderException;
import io.backspool.internal.config.TopicSettings;
import io.backspool.internal.io.Closeables;
import io.backspool.internal.io.IoRunnable;
import io.backspool.internal.io.IoTask;
import io.backspool.internal.record.BatchEncoder;
import io.backspool.internal.record.BatchStats;
import io.backspool.internal.record.PendingBatch;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.record.RecordLimits;
import io.backspool.internal.record.UnbatchedRecords;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.model.BadInputException;
import io.backspool.model.DamageException;
import io.backspool.model.Header;
import io.backspool.model.Note;
import io.backspool.model.TimestampType;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The owner of a partition: it holds the lock, and appends to the newest generation. All the partitions of a {@link
 * StoreWriter} are used by one thread at a time, apart from the methods that say otherwise.
 *
 * <p>After an I/O failure it closes itself and releases the lock, and a new writer recovers.
 */
public final class PartitionWriter implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(PartitionWriter.class);

    private final LockedPartition partition;
    private final WriterResources resources;
    private final TopicPartition name;

    private volatile LogWriter log;
    private long lastOffset;

    /** A buffer from the pool, from the first append until the next flush. */
    private @Nullable BatchEncoder encoder;

    /** The records that wait while the pool has no buffer free. Null while there is an encoder. */
    private @Nullable PendingBatch held;

    private @Nullable Lookup lookup;
    private @Nullable IoTask<?> startedSync;
    private boolean closed;
    private @Nullable Exception failure;
    private boolean failureReported;

    /** Reads stored records back. It stays open until the next append, since the sink asks for many in a row. */
    private record Lookup(ReadContext context, OffsetLookup records) {}

    /** Takes over a partition's lock, and recovers its newest generation. */
    PartitionWriter(LockedPartition partition) throws IOException {
        this.partition = partition;
        resources = partition.resources();
        name = partition.name();
        try {
            log = partition.openNewest();
        } catch (IOException | RuntimeException e) {
            Closeables.closeAfter(e, partition);
            throw e;
        }
        lastOffset = log.state().lastOffset();
    }

    /**
     * Adds a record. It may wait in a buffer until the next {@link #flush}.
     *
     * @throws BadInputException if the offset is not above the last, or the record is too large; nothing changes then
     */
    public void append(
            long offset,
            long timestamp,
            TimestampType type,
            byte @Nullable [] key,
            byte @Nullable [] value,
            List<Header> headers)
            throws IOException {
        BatchEncoder batches = encoder;
        if (batches == null) {
            checkOpen();
        }
        RecordLimits.checkOffset(offset);
        if (offset <= lastOffset) {
            throw new BadInputException("Offsets must ascend, but " + log.directory() + " is at " + lastOffset
                    + " and was given " + offset + ".");
        }
        try {
            if (batches == null) {
                appendWithoutEncoder(offset, timestamp, type, key, value, headers);
            } else {
                batches.append(offset, timestamp, type, key, value, headers);
            }
        } catch (IOException | ProviderException e) {
            fail(e);
            throw e;
        }
        lastOffset = offset;
    }

    /** Taking an encoder from another partition ends that one's batch, so it waits until there is a batch to write. */
    private void appendWithoutEncoder(
            long offset,
            long timestamp,
            TimestampType type,
            byte @Nullable [] key,
            byte @Nullable [] value,
            List<Header> headers)
            throws IOException {
        closeLookup();
        EncoderPool encoders = resources.encoders();
        if (encoders.areAllLent()) {
            int size = RecordLimits.check(key, value, headers);
            PendingBatch records = held == null
                    ? new PendingBatch(nextBase(), partition.settings().batchBytes())
                    : held;
            if (records.hasRoomFor(size)) {
                int capacity = records.capacity();
                records.add(offset, timestamp, type, key, value, headers, size);
                held = records;
                if (!records.hasRoomFor(size)) {
                    // The next record would probably be left over for a batch of its own.
                    borrowEncoder();
                } else if (records.capacity() > capacity) {
                    encoders.hold(this, records.capacity() - capacity);
                }
                return;
            }
        }
        borrowEncoder().append(offset, timestamp, type, key, value, headers);
    }

    private long nextBase() {
        return lastOffset < 0 ? BatchEncoder.NO_CHAIN : lastOffset + 1;
    }

    /** Adds finished batches, as a {@link BatchEncoder} that was started after the last offset hands them over. */
    public void appendBatches(ByteBuffer bytes, List<BatchStats> batches) throws IOException {
        if (batches.get(0).baseOffset() <= lastOffset) {
            throw new IllegalArgumentException(log.directory() + " is at " + lastOffset + ", past the batches' start.");
        }
        flushThen(() -> {
            closeLookup();
            log.write(bytes, batches);
        });
        lastOffset = batches.get(batches.size() - 1).lastOffset();
    }

    /** Adds {@link UnbatchedRecords} whose offsets ascend from above the last, and returns their number. */
    public int appendAll(ByteBuffer records) throws IOException {
        checkOpen();
        long last = UnbatchedRecords.lastOffset(records);
        try {
            closeLookup();
            int count = UnbatchedRecords.moveTo(records, encoder == null ? borrowEncoder() : encoder);
            lastOffset = last;
            return count;
        } catch (IOException | ProviderException e) {
            fail(e);
            throw e;
        }
    }

    private BatchEncoder borrowEncoder() throws IOException {
        PendingBatch records = held;
        BatchEncoder borrowed = resources.encoders().lend(this);
        TopicSettings settings = partition.settings();
        borrowed.start(
                log::write,
                settings.compression(),
                settings.batchBytes(),
                records == null ? nextBase() : records.nextBase());
        borrowed.keepKeys(log.indexesKeys());
        encoder = borrowed;
        held = null;
        if (records != null) {
            records.moveTo(borrowed);
        }
        return borrowed;
    }

    /** Flushes for the sake of another partition. A failure waits for this partition's next call. */
    void flushForOthers() {
        try {
            flush();
        } catch (IOException | RuntimeException e) {
            failureReported = false;
        }
    }

    /** Writes what is buffered, so that readers can see it. */
    public void flush() throws IOException {
        flushThen(() -> {});
    }

    /**
     * Flushes, and sends what was written on its way to the disk, so that a later sync has less to wait for. A failure
     * there is thrown by the next sync at the latest.
     */
    public void flushAndWriteBack() throws IOException {
        flushThen(() -> log.startWriteBack());
    }

    /** Makes all records, and the mark, durable. */
    public void sync() throws IOException {
        flushThen(() -> log.sync());
    }

    /**
     * Begins a {@link #sync} in the background, so that many partitions wait for the disk together. Nothing is known to
     * be durable until {@code sync} has returned, which also reports a failure.
     */
    public void startSync() throws IOException {
        flushThen(() -> {
            LogWriter current = log;
            if (current.isDirty()) {
                startedSync = IoTask.start(resources.background(), current::sync);
            }
        });
    }

    /** Does the sync here if no thread has taken it up. */
    private void finishStartedSync() throws IOException {
        IoTask<?> sync = startedSync;
        if (sync != null) {
            startedSync = null;
            sync.finish();
        }
    }

    /** Does what is due by the clock. Call it now and then, also when no records come. */
    public void tick() throws IOException {
        flushThen(() -> log.tick());
    }

    /** The offset of the last record, even if it has expired, or -1. */
    public long lastOffset() {
        return lastOffset;
    }

    /** The last record, even if it has expired. */
    public Optional<RecordFingerprint> last() throws IOException {
        flushThen(() -> log.refreshPoint());
        return Optional.ofNullable(log.point().last());
    }

    /** What the next recovery point says of the source. Its last record may lag behind {@link #last}. */
    public RecoveryPoint point() {
        return log.point();
    }

    /** Changes the {@link #point}. That becomes durable with the next sync, never before the earlier records. */
    public void updatePoint(UnaryOperator<RecoveryPoint> change) throws IOException {
        flushThen(() -> log.updatePoint(change));
    }

    /**
     * The record at an offset, if it is in the logs, or is the last record or the mark.
     *
     * @throws DamageException if it cannot be read
     */
    public Optional<RecordFingerprint> stored(long offset) throws IOException {
        Optional<RecordFingerprint> remembered = (offset == lastOffset ? last() : Optional.ofNullable(point().mark()))
                .filter(record -> record.offset() == offset);
        if (remembered.isPresent() || offset > lastOffset) {
            return remembered;
        }
        return Optional.ofNullable(lookup().at(offset)).map(StoredRecord::fingerprint);
    }

    /**
     * The oldest record in the logs.
     *
     * @throws DamageException if it cannot be read
     */
    public Optional<RecordFingerprint> first() throws IOException {
        return Optional.ofNullable(lookup().atOrAfter(0)).map(StoredRecord::fingerprint);
    }

    private OffsetLookup lookup() throws IOException {
        flush();
        if (lookup == null) {
            LogReader reader = new LogReader(log.directory(), resources.cache());
            ReadContext context = new ReadContext(resources.cache(), LOG::warn, false);
            OffsetLookup.Seek seek =
                    from -> reader.snapshot().cursor(context, ReadBounds.offsets(from, Long.MAX_VALUE));
            lookup = new Lookup(context, new OffsetLookup(seek));
        }
        return lookup.records();
    }

    /** What has been published of this generation. The active segment may have grown since. */
    public ManifestState state() {
        return log.state();
    }

    /** Changes this generation's notes, durably and in one step. */
    public void changeNotes(UnaryOperator<List<Note>> change) throws IOException {
        flushThen(() -> log.change(state -> state.withNotes(change.apply(state.notes()))));
    }

    /** Seals the active segment, and goes on after a later recovery point, which the changed state has. */
    public void skipTo(UnaryOperator<ManifestState> change) throws IOException {
        flushThen(() -> {
            closeLookup();
            log.seal();
            log.change(change);
            lastOffset = log.state().lastOffset();
        });
    }

    /** The directory of the generation that takes the appends. */
    public GenerationDirectory directory() {
        return log.directory();
    }

    /** The number of the generation that takes the appends. */
    public int generation() {
        return log.directory().generation();
    }

    /** Seals this generation, and begins a later one that has no records. */
    public void startGeneration(int generation) throws IOException {
        if (generation <= generation()) {
            throw new BadInputException(
                    name + " is in generation " + generation() + ", and cannot go back to " + generation + ".");
        }
        RecordLimits.checkGeneration(generation);
        flushThen(() -> {
            closeLookup();
            // The old generation is whole and durable before the new one's directory exists.
            log.seal();
            log.sync();
            log = partition.start(generation);
            lastOffset = log.state().lastOffset();
        });
    }

    /** Rebuilds indexes that are missing or have the wrong length. It reads none of the others. */
    public void restoreIndexes() throws IOException {
        new IndexRebuilder(partition, log, /* checksums= */ false).finish();
    }

    /** The lock and all of the partition's generations, for maintenance on any thread. */
    public LockedPartition partition() {
        return partition;
    }

    private void flushThen(IoRunnable step) throws IOException {
        checkOpen();
        try {
            finishStartedSync();
            BatchEncoder batches = held == null ? encoder : borrowEncoder();
            if (batches != null) {
                batches.flush();
                returnEncoder();
                log.endFlush();
            }
            step.run();
        } catch (IOException | RuntimeException e) {
            fail(e);
            throw e;
        }
    }

    private void checkOpen() throws IOException {
        if (failure != null) {
            failureReported = true;
            if (failure instanceof ProviderException provider) {
                throw provider;
            }
            throw new IOException("The writer of " + name + " has failed: " + failure.getMessage(), failure);
        }
        if (closed) {
            throw new IllegalStateException("The writer of " + name + " is closed.");
        }
    }

    private void fail(Exception cause) {
        failure = cause;
        failureReported = true;
        Closeables.closeAfter(cause, this::release);
    }

    private void release() throws IOException {
        closed = true;
        returnEncoder();
        closeLookup();
        partition.close();
    }

    private void returnEncoder() {
        encoder = null;
        held = null;
        resources.encoders().takeBack(this);
    }

    private void closeLookup() {
        if (lookup != null) {
            lookup.records().close();
            lookup.context().close();
            lookup = null;
        }
    }

    /** Syncs, and releases the lock. It throws a failure that no other call has reported. */
    @Override
    public void close() throws IOException {
        if (!closed) {
            sync();
            release();
        } else if (failure != null && !failureReported) {
            checkOpen();
        }
    }
}
