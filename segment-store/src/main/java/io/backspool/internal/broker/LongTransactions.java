package io.backspool.internal.broker;

import java.util.ArrayList;
import java.util.List;

/**
 * The outcomes of a log's latest long transactions, which the {@link TransactionResolver}s of its cursors share. Without
 * them, each fetch within such a transaction would read on to its marker. Thread-safe.
 */
final class LongTransactions {
    /** A marker that is found within so many bytes is not worth remembering. */
    static final int MIN_BYTES = 64 << 10;

    private static final int MAX_TRANSACTIONS = 256;

    private record Transaction(long fromOffset, TransactionMarker marker) {}

    private volatile List<Transaction> known = List.of();

    /** Records that a marker ends all of its producer's batches from an offset on. */
    synchronized void add(long fromOffset, TransactionMarker marker) {
        List<Transaction> more = new ArrayList<>(known.subList(known.size() / MAX_TRANSACTIONS, known.size()));
        more.add(new Transaction(fromOffset, marker));
        known = more;
    }

    TransactionResolver.Outcome outcome(long producerId, long offset) {
        for (Transaction transaction : known) {
            TransactionMarker marker = transaction.marker();
            if (marker.producerId() == producerId && transaction.fromOffset() <= offset && offset < marker.offset()) {
                return marker.commits() ? TransactionResolver.Outcome.COMMITTED : TransactionResolver.Outcome.ABORTED;
            }
        }
        return TransactionResolver.Outcome.UNKNOWN;
    }
}
