package io.backspool.internal.fetch;

import io.backspool.model.Isolation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;

/** One partition as consumers see it. Thread-safe. Any call may read files. */
public final class ServedPartition {
    ServedPartition() {}

    /** The offsets, with all that a writer has flushed by now. */
    public PartitionOffsets offsets() throws IOException {
        throw new UnsupportedOperationException();
    }

    /** The offsets as they were at most some tens of milliseconds ago. */
    public PartitionOffsets recentOffsets() throws IOException {
        throw new UnsupportedOperationException();
    }

    /**
     * Whether a fetch would bring nothing: no batch and no error. It is cheap enough for a long poll to ask again and
     * again, and may learn of new records some tens of milliseconds late.
     */
    public boolean isIdle(long offset, Isolation isolation) throws IOException {
        throw new UnsupportedOperationException();
    }

    /**
     * The first selected record, by offset, whose timestamp is at or after this one.
     *
     * @throws io.backspool.model.DamageException if damage may hide it
     */
    public Optional<TimedOffset> firstAtOrAfter(long timestamp, Isolation isolation) throws IOException {
        throw new UnsupportedOperationException();
    }

    /**
     * The first of the selected records that have the highest timestamp.
     *
     * @throws io.backspool.model.DamageException if damage may hide it
     */
    public Optional<TimedOffset> highestTimestamp(Isolation isolation) throws IOException {
        throw new UnsupportedOperationException();
    }

    /**
     * Puts whole batches, from the one that has an offset on, between a buffer's position and its limit, and moves the
     * position past them. Bytes between the new position and the limit may be overwritten. No batch is a marker or
     * aborted at this level, so the response lists no aborted transactions.
     */
    public FetchResult fetch(long offset, Isolation isolation, ByteBuffer target) throws IOException {
        throw new UnsupportedOperationException();
    }
}
