package io.backspool.internal.log;

import io.backspool.internal.record.BatchHeader;
import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.record.FilteredBatches;
import io.backspool.internal.record.RecordDecoder;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.ReadBounds;
import java.nio.ByteBuffer;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Decompresses a few batches that lie ahead of a cursor, and filters them if the query does, on any thread of a {@link
 * ParallelScan}. It reads no file and reports nothing. It stops at the first batch that it cannot finish, which the
 * cursor then decodes itself.
 */
final class ScanTask {
    /** Under half a MiB, from where G1 gives an array a region of its own. */
    static final int MAX_OUTPUT_BYTES = 480 << 10;

    /**
     * What all tasks of one cursor share.
     *
     * @param needsRejected whether the cursor has to see a record although it does not match
     */
    record Scope(LogLocation log, ReadBounds bounds, Predicate<RecordDecoder> needsRejected) {}

    final long firstOffset;
    final long lastOffset;
    final int inputBytes;
    final FilteredBatches output;

    /** How long it ran. */
    long nanos;

    volatile boolean cancelled;

    private final Scope scope;

    ScanTask(Scope scope, long firstOffset, long lastOffset, int inputBytes, FilteredBatches output) {
        this.scope = scope;
        this.firstOffset = firstOffset;
        this.lastOffset = lastOffset;
        this.inputBytes = inputBytes;
        this.output = output;
    }

    /** Scans an input of whole batches, whose headers are well formed. Without a judge it keeps them whole. */
    void run(
            ByteBuffer input,
            RecordDecoder records,
            @Nullable Function<StoredRecord, Verdict> judge,
            BooleanSupplier stopped)
            throws CorruptBatchException {
        long start = System.nanoTime();
        CRC32C crc = new CRC32C();
        StoredRecord record = new StoredRecord(scope.log(), records);
        boolean goesOn = true;
        for (int at = 0; goesOn && at < inputBytes; at += BatchHeader.sizeBytes(input, at)) {
            if (BatchHeader.maxTimestamp(input, at) >= scope.bounds().minTimestamp()) {
                goesOn = !Thread.currentThread().isInterrupted()
                        && BatchHeader.checksumMatches(input, at, crc)
                        && (BatchHeader.isControl(input, at) || copy(input, at, records, record, judge, stopped));
            }
        }
        nanos = System.nanoTime() - start;
    }

    /** Copies what the cursor needs of one batch, and returns whether to go on with the next. */
    private boolean copy(
            ByteBuffer input,
            int at,
            RecordDecoder records,
            StoredRecord record,
            @Nullable Function<StoredRecord, Verdict> judge,
            BooleanSupplier stopped)
            throws CorruptBatchException {
        if (!output.begin(input, at)) {
            return false;
        }
        records.open(input, at);
        if (judge == null) {
            boolean fits = output.addAll(records);
            if (fits) {
                output.finish();
            }
            return fits && !cancelled;
        }
        ReadBounds bounds = scope.bounds();
        boolean failed = false;
        while (records.next()) {
            if (cancelled || stopped.getAsBoolean()) {
                return false;
            }
            if (bounds.overlapsOffsets(records.offset(), records.offset()) && bounds.includes(records.timestamp())) {
                records.readContent();
                // A failure ends the replay, and may have taken a time-out, so the filter is spared the rest.
                Verdict verdict = failed ? Verdict.NONE : judge.apply(record);
                failed |= verdict == Verdict.FAILED;
                boolean needed =
                        verdict != Verdict.NO_MATCH || scope.needsRejected().test(records);
                if (needed && !output.add(records, verdict.code())) {
                    return false;
                }
            }
        }
        output.finish();
        return !failed;
    }
}
