package io.backspool.internal.query;

import io.backspool.internal.io.IoCallable;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoredRecord;
import io.backspool.internal.segment.LogLocation;
import java.io.IOException;

/**
 * Starts a query for last values again, with a new end, if compaction overtakes it. Such a query reads all of its input
 * before its first record, so nothing has been given out by then.
 */
final class LastPerKeyRetryCursor implements RecordCursor {
    static final int ATTEMPTS = 5;

    /** Records that an attempt needed have been compacted away. */
    static final class CompactedException extends IOException {
        private static final long serialVersionUID = 1;

        CompactedException(LogLocation directory) {
            super(directory + " was compacted during each of " + ATTEMPTS + " attempts to find the last value of every"
                    + " key. Try again, or read a copy that `backspool checkpoint` has made.");
        }
    }

    private final IoCallable<RecordCursor> start;
    private RecordCursor attempt;
    private int attempts = 1;

    LastPerKeyRetryCursor(IoCallable<RecordCursor> start) throws IOException {
        this.start = start;
        attempt = start.call();
    }

    @Override
    public boolean next() throws IOException {
        while (true) {
            try {
                return attempt.next();
            } catch (CompactedException e) {
                attempt.close();
                if (attempts++ == ATTEMPTS) {
                    throw e;
                }
                attempt = start.call();
            }
        }
    }

    @Override
    public StoredRecord record() {
        return attempt.record();
    }

    @Override
    public void close() {
        attempt.close();
    }
}
