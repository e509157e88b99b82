package io.backspool.internal.log;

import io.backspool.internal.segment.LogLocation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Locale;

/**
 * An iterator over a log's checked record batches, for a fetch. It stops at every batch that it reads, wanted or not,
 * so that its user can bound a scan. One thread uses it at a time.
 */
public interface BatchCursor extends AutoCloseable {
    /** The log ends at a corrupt batch that was never synced, short of where its snapshot does. */
    final class TornWriteException extends IOException {
        TornWriteException(LogLocation log, long offset) {
            super(String.format(Locale.ROOT, "%s ends in a torn write from offset %,d on.", log, offset));
        }
    }

    /** Moves to the next batch, if there is one. A cursor that has ended or thrown is done. */
    boolean nextBatch() throws IOException;

    /** Every wanted record below this offset lies in a batch before the current one, or before what was thrown. */
    long passedOffset();

    /** The last offset of the current batch, or -1 before the first. */
    long lastOffset();

    /** Whether the current batch may hold a wanted record. Its bytes and records are to be asked for only then. */
    boolean mayHoldWanted();

    /** The buffer that holds the current batch. */
    ByteBuffer buffer();

    /** Where in {@link #buffer} the batch starts. */
    int at();

    /** Whether all of the current batch is known, without decoding it, to lie within the time bounds. */
    boolean isWithinTime();

    /** A time before which the current batch has no record, if each is known to have a timestamp, or else -1. */
    default long batchFloor() throws IOException {
        return -1;
    }

    /** Decodes the current batch, for its wanted records within a range of offsets. */
    RecordCursor records(long fromOffset, long toOffset);

    /** The one view through which those cursors show their records. */
    StoredRecord record();

    /**
     * Reads any number of the next batches straight into a buffer, all of which lie wholly within the bounds. Call
     * {@link #nextBatch} afterwards.
     *
     * @return the offset after the last of them, or after the current batch if there was none
     */
    default long copyFollowing(ByteBuffer target) throws IOException {
        return lastOffset() + 1;
    }

    /** Lets a later short read start at the last valid batch that this one has found. */
    void rememberPosition();

    @Override
    void close();
}
