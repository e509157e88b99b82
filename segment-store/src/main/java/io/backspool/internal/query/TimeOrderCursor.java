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
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Sorts generations by timestamp, generation and offset. It always reads on in the generation whose unread records may
 * be earliest, and gives out a record once no unread one can precede it. So it holds only as much as the timestamps are
 * disordered. A turn may end at a record that a filter drops, so an early match need not wait while another generation
 * is searched to its end.
 */
final class TimeOrderCursor implements RecordCursor {
    /** The most that a turn takes, and the step of {@link #endsTurn}. A prime, so that offsets which advance in steps meet its multiples too. */
    private static final int RECORDS_PER_TURN = 127;

    private final ReadContext context;
    private final List<RecordCursor> generations;
    private final Queue<Feed> feeds = new PriorityQueue<>(Comparator.comparingLong(feed -> feed.floor));
    private final Predicate<StoredRecord> isCandidate;
    private final RecordCopier copier;
    private final ExternalSorter sorter;
    private boolean started;
    private @Nullable StoredRecord current;
    private long lastTimestamp = Long.MIN_VALUE;

    TimeOrderCursor(
            ReadContext context,
            List<RecordCursor> generations,
            Predicate<StoredRecord> isCandidate,
            long memoryBytes) {
        this.isCandidate = isCandidate;
        this.context = context;
        this.generations = generations;
        copier = new RecordCopier(context);
        sorter = new ExternalSorter(memoryBytes);
    }

    /**
     * Whether a turn ends at an offset even if its record does not match. Other threads, which drop such records, keep
     * these, so that the turns are the same however much they have helped.
     */
    static boolean endsTurn(long offset) {
        return offset % RECORDS_PER_TURN == 0;
    }

    @Override
    public boolean next() throws IOException {
        for (int rank = 0; !started && rank < generations.size(); rank++) {
            new Feed(generations.get(rank), rank).queue();
        }
        started = true;
        while (!feeds.isEmpty() && (sorter.isEmpty() || sorter.lowest().major() >= feeds.element().floor)) {
            feeds.remove().takeTurn();
        }
        if (sorter.isEmpty()) {
            return false;
        }
        current = copier.view(sorter.take());
        if (current.timestamp() < lastTimestamp) {
            context.warnOnce(
                    "order of " + current.location(),
                    "Records of " + current.location() + " come out of time order, because its index has wrong time"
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
        generations.forEach(RecordCursor::close);
        sorter.close();
    }

    private final class Feed {
        private final RecordCursor generation;
        private final int rank;
        private long floor;

        /** Whether the generation is on a record that has not been taken yet. */
        private boolean pending;

        /** The offset at which this turn starts, or 0 in the first. */
        private long turnStart;

        Feed(RecordCursor generation, int rank) {
            this.generation = generation;
            this.rank = rank;
        }

        void takeTurn() throws IOException {
            pending = pending || generation.next();
            for (int taken = 0; pending; pending = generation.next()) {
                StoredRecord record = generation.record();
                boolean isWanted = isCandidate.test(record);
                if ((isWanted && taken == RECORDS_PER_TURN)
                        || (record.offset() != turnStart && endsTurn(record.offset()))) {
                    turnStart = record.offset();
                    queue();
                    pending = !generation.park();
                    return;
                }
                if (isWanted) {
                    sorter.add(copier.copy(record, new SortKey(record.timestamp(), rank, record.offset())));
                    taken++;
                }
            }
        }

        void queue() throws IOException {
            floor = generation.floor();
            feeds.add(this);
        }
    }
}
