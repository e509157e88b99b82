package io.backspool.internal.segment;

import io.backspool.internal.record.BatchHeader;
import io.backspool.internal.record.CorruptBatchException;
import java.io.IOException;

/** Finds the next valid batch after a corrupt one, for the scans that skip damage. */
final class NextValidBatchSearch {
    /** Judges the batch that a reader has peeked at, whose header is well formed. */
    @FunctionalInterface
    interface BatchValidator {
        boolean holds() throws IOException, CorruptBatchException;
    }

    private NextValidBatchSearch() {}

    /**
     * Leaves the reader just before the next batch of a store's log that may follow its current, bad one.
     *
     * @param lastOffset the last offset of the log, or {@link BatchReader#UNKNOWN}
     * @return false if there is none
     */
    static boolean skip(BatchReader batches, long lastOffset) throws IOException {
        long lowest = batches.expectedBase();
        if (!search(batches, batches.position(), batches.length(), () -> fits(batches, lowest, lastOffset))) {
            return false;
        }
        batches.seek(batches.position(), batches.length(), batches.baseOffset());
        return true;
    }

    private static boolean fits(BatchReader batches, long lowest, long lastOffset)
            throws IOException, CorruptBatchException {
        long base = batches.baseOffset();
        if (base <= lowest || (lastOffset != BatchReader.UNKNOWN && base > lastOffset)) {
            return false;
        }
        batches.seek(batches.position(), batches.length(), base);
        return batches.next() && batches.agreesWithNext(lastOffset);
    }

    /** Moves the reader to the first valid batch after a bad one. Returns false if none starts before a limit. */
    static boolean search(BatchReader batches, long bad, long limit, BatchValidator validator) throws IOException {
        // The bad batch's own length goes first, because a value inside it may be a copy of some other log's batch.
        if (batches.peek(bad)) {
            long after = bad + BatchHeader.sizeBytes(batches.buffer(), batches.at());
            if (after > bad && batches.peek(after) && isValid(batches, validator)) {
                return true;
            }
        }
        for (long position = bad + 1; position < limit && batches.peek(position); position++) {
            if (isValid(batches, validator)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isValid(BatchReader batches, BatchValidator validator) throws IOException {
        try {
            return BatchHeader.defect(batches.buffer(), batches.at()) == null && validator.holds();
        } catch (CorruptBatchException e) {
            return false;
        }
    }
}
