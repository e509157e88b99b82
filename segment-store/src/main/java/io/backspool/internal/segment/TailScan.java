package io.backspool.internal.segment;

import io.backspool.internal.io.Disk;
import io.backspool.internal.io.DiskFile;
import io.backspool.internal.record.BatchStats;
import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.record.RangeStats;
import io.backspool.internal.record.RecordDecoder;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.record.SpanAccumulator;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/**
 * The result of scanning a log past its last known end, as recovery does after a crash.
 *
 * @param segment the segment, grown by the valid batches that were found
 * @param last the last record that was found
 * @param fileBytes the length of the file, or {@link Disk#ABSENT}
 * @param damaged whether damage lies between valid batches
 */
public record TailScan(Segment segment, @Nullable RecordFingerprint last, long fileBytes, boolean damaged) {
    /** Reads from the segment's known end up to the first bad batch. */
    public static TailScan ofTail(GenerationDirectory directory, Segment known, long nowMillis) throws IOException {
        return of(directory, known, nowMillis, false);
    }

    /** Reads from the segment's known end to the end of the file, past any damage. */
    public static TailScan pastDamage(GenerationDirectory directory, Segment known, long nowMillis) throws IOException {
        return of(directory, known, nowMillis, true);
    }

    private static TailScan of(GenerationDirectory directory, Segment known, long nowMillis, boolean skipsDamage)
            throws IOException {
        long fileBytes = directory.disk().size(directory.log(known));
        if (fileBytes <= known.logBytes()) {
            return new TailScan(known, null, fileBytes, false);
        }
        SpanAccumulator found = new SpanAccumulator(known.span());
        long end = known.logBytes();
        RecordFingerprint last = null;
        try (DiskFile log = directory.openLog(known);
                RecordDecoder records = new RecordDecoder()) {
            var batches =
                    BatchReader.of(log::fill, end, Math.min(fileBytes, Integer.MAX_VALUE), known.lastOffset() + 1);
            BatchStats batch = new BatchStats();
            for (boolean more = true; more; ) {
                try {
                    more = batches.next(records, batch) && batch.lastOffset() - known.baseOffset() <= Integer.MAX_VALUE;
                    if (more) {
                        found.add(batch);
                        end = batches.nextPosition();
                        last = RecordFingerprint.of(records);
                    }
                } catch (CorruptBatchException e) {
                    more = skipsDamage && batches.skipDamage(BatchReader.UNKNOWN);
                }
            }
        } catch (NoSuchFileException e) {
            return new TailScan(known, null, Disk.ABSENT, false);
        }
        Segment grown =
                last == null ? known : known.grownTo(RangeStats.of(found).reaching(last.offset(), end), nowMillis);
        return new TailScan(grown, last, fileBytes, end > found.sizeBytes());
    }

    /** Whether bytes that make no batch follow the last valid one. */
    public boolean hasTrailingBytes() {
        return fileBytes > segment.logBytes();
    }
}
