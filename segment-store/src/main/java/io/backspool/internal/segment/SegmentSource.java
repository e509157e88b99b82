package io.backspool.internal.segment;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.Optional;

/**
 * Where a query gets the bytes of one log's segments: from a store, from a broker's directory, or from anything else
 * that can read a range. Thread-safe.
 */
public interface SegmentSource {
    /** Which log this is. */
    LogLocation location();

    /**
     * Reads a segment's log from a position on, until the buffer is full or the log ends.
     *
     * @throws NoSuchFileException if the log is lost
     * @throws StaleSegmentException if the segment has expired or been replaced
     */
    void readLog(Segment segment, ByteBuffer target, long position) throws IOException;

    /** As {@link #readLog}, but it ends where the bytes would have to be requested or waited for. */
    default void peekLog(Segment segment, ByteBuffer target, long position) throws IOException {
        readLog(segment, target, position);
    }

    /**
     * Opens one of a segment's indexes.
     *
     * @throws NoSuchFileException if there is none with this suffix
     */
    IndexFile openIndex(Segment segment, String suffix) throws IOException;

    /** Whether the log still has the segment, so that what was read under its names was its own. */
    default boolean lists(Segment segment) throws IOException {
        return true;
    }

    /** Whether the segment's log is there at its full length. A timeline asks before it counts without reading. */
    default boolean isComplete(Segment segment) throws IOException {
        return true;
    }

    /** The ID of the topic that the log holds, if it is known. */
    default Optional<String> topicId() throws IOException {
        return Optional.empty();
    }

    /** The offset up to which the topic had been read when the log had this last offset. */
    default long nextOffset(long lastOffset) throws IOException {
        return lastOffset + 1;
    }

    /** How long one of a segment's files is, for a check that it has no bytes to spare. It is 0 if it cannot have. */
    default long size(Segment segment, String suffix) throws IOException {
        return 0;
    }

    /** The offset below which retention has deleted the records that the log leaves to a bucket, as far as is known. */
    default long expiredIn(String bucketUrl) {
        return 0;
    }

    /** Forgets a segment's bytes if they may have been corrupted on their way here, and says whether it did. */
    default boolean discard(Segment segment) {
        return false;
    }

    /** Whether it has the next bytes at hand by itself, so that a thread of the scan's would only copy them once more. */
    default boolean readsAhead() {
        return false;
    }

    /** Says that the cursor for which this source was made has ended. */
    default void release() {}
}
