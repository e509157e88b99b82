package io.backspool.internal.query;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoredRecord;
import java.io.IOException;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Merges partitions by timestamp. Each keeps its own order, and the one whose next record is earliest goes first. */
final class TimestampMergeCursor implements RecordCursor {
    private final List<RecordCursor> cursors;
    private final Queue<Head> waiting = new PriorityQueue<>();
    private @Nullable Head current;
    private boolean started;

    private TimestampMergeCursor(List<RecordCursor> cursors) {
        this.cursors = cursors;
    }

    /** A tie goes to the cursor that is first in the list. */
    static RecordCursor of(List<RecordCursor> cursors) {
        return cursors.size() == 1 ? cursors.get(0) : new TimestampMergeCursor(cursors);
    }

    @Override
    public boolean next() throws IOException {
        if (!started) {
            started = true;
            for (int rank = 0; rank < cursors.size(); rank++) {
                Head head = new Head(cursors.get(rank), rank);
                if (head.advance()) {
                    enqueue(head);
                }
            }
        } else if (current != null && current.advance()) {
            Head rival = waiting.peek();
            if (rival == null || current.compareTo(rival) < 0) {
                return true;
            }
            enqueue(current);
        }
        current = waiting.poll();
        while (current != null && current.parked) {
            current.parked = false;
            // Its record may have been removed meanwhile, so the cursor takes its place in the queue anew.
            if (current.advance()) {
                waiting.add(current);
            }
            current = waiting.poll();
        }
        return current != null;
    }

    private void enqueue(Head head) {
        head.parked = head.cursor.park();
        waiting.add(head);
    }

    @Override
    public StoredRecord record() {
        return requireNonNull(current).cursor.record();
    }

    @Override
    public void close() {
        current = null;
        waiting.clear();
        cursors.forEach(RecordCursor::close);
    }

    private static final class Head implements Comparable<Head> {
        private final RecordCursor cursor;
        private final int rank;
        private long timestamp;
        private boolean parked;

        Head(RecordCursor cursor, int rank) {
            this.cursor = cursor;
            this.rank = rank;
        }

        boolean advance() throws IOException {
            if (!cursor.next()) {
                return false;
            }
            timestamp = cursor.record().timestamp();
            return true;
        }

        @Override
        public int compareTo(Head other) {
            return timestamp == other.timestamp
                    ? Integer.compare(rank, other.rank)
                    : Long.compare(timestamp, other.timestamp);
        }
    }
}
