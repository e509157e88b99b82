package io.backspool.internal.query;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoredRecord;
import io.backspool.internal.segment.ReadContext;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Sorts lanes by timestamp, lane and offset. It always reads on in the lane whose unread records may be earliest, and
 * gives out a record once no unread one can precede it. So it holds only as much as the timestamps are disordered.
 */
final class TimeOrderCursor implements RecordCursor {
    private static final int RECORDS_PER_TURN = 128;

    private final ReadContext reading;
    private final List<RecordCursor> lanes;
    private final Queue<Feed> feeds = new PriorityQueue<>(Comparator.comparingLong(feed -> feed.floor));
    private final RecordCopier shelf;
    private final ExternalSorter sorter;
    private boolean started;
    private @Nullable StoredRecord current;
    private long lastTimestamp = Long.MIN_VALUE;

    TimeOrderCursor(ReadContext reading, List<RecordCursor> lanes, long memoryBytes) {
        this.reading = reading;
        this.lanes = lanes;
        shelf = new RecordCopier(reading);
        sorter = new ExternalSorter(memoryBytes);
    }

    @Override
    public boolean next() throws IOException {
        for (int rank = 0; !started && rank < lanes.size(); rank++) {
            new Feed(lanes.get(rank), rank).queue();
        }
        started = true;
        while (!feeds.isEmpty() && (sorter.isEmpty() || sorter.lowest().major() >= feeds.element().floor)) {
            feeds.remove().takeTurn();
        }
        if (sorter.isEmpty()) {
            return false;
        }
        current = shelf.show(sorter.take());
        if (current.timestamp() < lastTimestamp) {
            reading.warnOnce(
                    "order of " + current.directory(),
                    "Records of " + current.directory() + " come out of time order, because its index has wrong time"
                            + " bounds. Run `backspool verify`.");
        }
        lastTimestamp = current.timestamp();
        return true;
    }

    @Override
    public StoredRecord record() {
        return requireNonNull(current);
    }

    @Override
    public void close() {
        started = true;
        feeds.clear();
        lanes.forEach(RecordCursor::close);
        sorter.close();
    }

    private final class Feed {
        private final RecordCursor lane;
        private final int rank;
        private long floor;

        /** Whether the lane is on a record that has not been taken yet. */
        private boolean pending;

        Feed(RecordCursor lane, int rank) {
            this.lane = lane;
            this.rank = rank;
        }

        void takeTurn() throws IOException {
            pending = pending || lane.next();
            for (int count = 0; pending && count < RECORDS_PER_TURN; count++) {
                StoredRecord record = lane.record();
                sorter.add(shelf.hold(record, new SortKey(record.timestamp(), rank, record.offset())));
                pending = lane.next();
            }
            if (pending) {
                queue();
                pending = !lane.park();
            }
        }

        void queue() throws IOException {
            floor = lane.floor();
            feeds.add(this);
        }
    }
}
