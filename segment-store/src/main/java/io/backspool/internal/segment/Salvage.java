package io.backspool.internal.segment;

import io.backspool.internal.batch.BadBatchException;
import io.backspool.internal.batch.BatchHeader;
import java.io.IOException;

/** Finds where a log goes on after damage. */
final class Salvage {
    private Salvage() {}

    /**
     * Leaves the reader just before the next sound batch after its current, bad one.
     *
     * @param lastOffset the last offset of the log, or {@link BatchReader#UNKNOWN}
     * @return false if there is none
     */
    static boolean skip(BatchReader batches, long lastOffset) throws IOException {
        long bad = batches.position();
        long lowest = batches.expectedBase();
        // The bad batch's own length goes first, because a value inside it may be a copy of some other log's batch.
        if (batches.peek(bad)) {
            long after = bad + BatchHeader.sizeBytes(batches.buffer(), batches.at());
            if (after > bad && batches.peek(after) && stopsAt(batches, lowest, lastOffset)) {
                return true;
            }
        }
        for (long position = bad + 1; batches.peek(position); position++) {
            if (stopsAt(batches, lowest, lastOffset)) {
                return true;
            }
        }
        return false;
    }

    private static boolean stopsAt(BatchReader batches, long lowest, long lastOffset) throws IOException {
        if (BatchHeader.defect(batches.buffer(), batches.at()) != null) {
            return false;
        }
        long position = batches.position();
        long base = batches.baseOffset();
        if (base <= lowest || (lastOffset != BatchReader.UNKNOWN && base > lastOffset)) {
            return false;
        }
        batches.seek(position, batches.length(), base);
        try {
            if (!batches.next() || !batches.agreesWithNext(lastOffset)) {
                return false;
            }
        } catch (BadBatchException e) {
            return false;
        }
        batches.seek(position, batches.length(), base);
        return true;
    }
}
