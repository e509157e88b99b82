package io.backspool.internal.query;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.log.DecodingCursor;
import io.backspool.internal.log.ParallelScan;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoredRecord;
import io.backspool.internal.log.Verdict;
import io.backspool.internal.segment.ReadContext;
import io.backspool.model.BackspoolException;
import io.backspool.model.Order;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Applies a query's keys, headers, byte strings and filter to one replay, in two steps. Before the records are put in
 * order, {@link #isCandidate} drops those that do not match. One that the filter could not judge, or failed at, takes
 * its place in the order like a match, and {@link #accepts} deals with it only if the replay gets there.
 *
 * <p>A replay of a bucket has one even if it selects every record, so that other threads decompress for it: one thread
 * cannot keep up with the downloads. A plain scan of a local store goes without, and so allocates nothing.
 */
final class RecordSelection implements FilteringCursor.Filter {
    private final QuerySpec query;
    private final ReadContext context;
    private final RecordMatcher matcher;
    private final ParallelScan scan;

    /** The first thing that the filter threw for each verdict, on any thread. */
    private final Map<Verdict, Throwable> firstThrown = new ConcurrentHashMap<>();

    private RecordSelection(QuerySpec query, ReadContext context, ParallelScan.Settings settings) {
        this.query = query;
        this.context = context;
        matcher = new RecordMatcher(query);
        scan = new ParallelScan(settings, context, query.filtersRecords() ? this::newJudge : null);
    }

    /** Null if the query takes every record within its bounds, and reads no bucket. */
    static @Nullable RecordSelection of(QuerySpec query, ReadContext context, ReplayPlanner planner) {
        return query.filtersRecords() || planner.hasBucket()
                ? new RecordSelection(query, context, planner.scanSettings())
                : null;
    }

    private Function<StoredRecord, Verdict> newJudge() {
        RecordMatcher own = new RecordMatcher(query);
        return record -> judge(own, record);
    }

    private Verdict judge(RecordMatcher own, StoredRecord record) {
        Verdict verdict = own.judge(record);
        if (verdict == Verdict.UNJUDGED || verdict == Verdict.FAILED) {
            firstThrown.putIfAbsent(verdict, own.thrown());
        }
        return verdict;
    }

    /**
     * Lets other threads judge the records ahead of a store's cursor.
     *
     * @param isCompared whether its records are held against another store's, which shows a conflict even among those
     *     that do not match
     */
    void scanAhead(DecodingCursor cursor, boolean isCompared) {
        boolean takesTurns = query.order == Order.TIME;
        cursor.scanAhead(scan, offset -> isCompared || (takesTurns && TimeOrderCursor.endsTurn(offset)));
    }

    /** The candidates among a generation's records. */
    RecordCursor candidates(RecordCursor records) {
        return query.filtersRecords() ? new FilteringCursor(records, this::isCandidate) : records;
    }

    /** Judges a record, unless another thread has, and tells whether it goes into the order. */
    boolean isCandidate(StoredRecord record) {
        if (record.verdict() == Verdict.NONE) {
            record.setVerdict(judge(matcher, record));
        }
        return record.verdict() != Verdict.NO_MATCH;
    }

    /** Whether a candidate that the replay has reached is returned. This throws what the filter threw at it. */
    @Override
    public boolean accepts(StoredRecord record) throws IOException {
        if (record.verdict() == Verdict.UNJUDGED) {
            if (context.countUnjudged() == 1) {
                context.warn(RecordMatcher.describeUnjudged(record, thrownAt(record))
                        + " It is left out, as are any more such records.");
            }
            return false;
        }
        if (record.verdict() == Verdict.FAILED) {
            rethrow(thrownAt(record), record);
        }
        return true;
    }

    /** Only the verdict goes with a record, so the filter is asked again. It may have thrown just the once. */
    private Throwable thrownAt(StoredRecord record) {
        return matcher.judge(record) == record.verdict()
                ? matcher.thrown()
                : requireNonNull(firstThrown.get(record.verdict()));
    }

    private static void rethrow(Throwable thrown, StoredRecord record) throws IOException {
        if (thrown instanceof RuntimeException e) {
            throw e;
        }
        if (thrown instanceof Error e) {
            throw e;
        }
        // Other languages on the JVM throw checked exceptions from a predicate.
        if (thrown instanceof IOException e) {
            throw e;
        }
        throw new BackspoolException(RecordMatcher.describeFailure(record, thrown), thrown);
    }

    /** The records of a replay, out of its candidates in their order. Closing the cursor ends the selection. */
    static RecordCursor reached(RecordCursor candidates, @Nullable RecordSelection selection) {
        return selection == null ? candidates : new FilteringCursor(candidates, selection);
    }

    @Override
    public void release() {
        scan.close();
    }
}
