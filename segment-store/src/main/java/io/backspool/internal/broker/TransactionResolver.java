package io.backspool.internal.broker;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.record.RecordDecoder;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.model.Damage;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Finds whether transactions committed or aborted, by reading ahead of a {@link BrokerCursor} to their markers. A
 * broker's {@code .txnindex} would save that, but it has no checksum, and a copy that lacks it would show aborted
 * records as committed.
 */
final class TransactionResolver {
    private final ReadContext context;
    private final BrokerBatchScan ahead;
    private final RecordDecoder records;
    private final Consumer<Damage> damageListener;

    /** The markers between the cursor and the scan, in order, and the same by producer. */
    private final Queue<TransactionMarker> markers = new ArrayDeque<>();

    private final Map<Long, Queue<TransactionMarker>> byProducer = new HashMap<>();

    /** The damage in the same part of the log that may have taken a marker. */
    private final Deque<Damage> damage = new ArrayDeque<>();

    enum Outcome {
        COMMITTED,
        ABORTED,
        UNKNOWN
    }

    /** A resolver for a log, with a listener that is told of the damage that leaves one unknown. */
    TransactionResolver(ReadContext context, BrokerLog log, Consumer<Damage> damageListener) {
        this.context = context;
        this.damageListener = damageListener;
        records = context.newDecoder();
        ahead = new BrokerBatchScan(context, log, ReadBounds.ALL, (found, mayHideMarker) -> {
            if (mayHideMarker) {
                damage.add(found);
            }
        });
    }

    /** As {@link #of(BrokerBatchScan)}, but a marker that lies far ahead is looked for only once by all cursors. */
    Outcome of(BrokerBatchScan batch, LongTransactions known) throws IOException {
        Outcome outcome = known.outcome(batch.producerId(), batch.baseOffset());
        if (outcome == Outcome.UNKNOWN) {
            long before = context.bytesRead();
            outcome = of(batch);
            if (outcome != Outcome.UNKNOWN && context.bytesRead() - before > LongTransactions.MIN_BYTES) {
                known.add(batch.baseOffset(), marker(batch));
            }
        }
        return outcome;
    }

    /** The outcome for the batch that a scan is on. The scan must never move back. */
    Outcome of(BrokerBatchScan batch) throws IOException {
        forgetBefore(batch.baseOffset());
        if (ahead.nextOffset() < batch.nextOffset()) {
            ahead.catchUp(batch);
        }
        Long producer = batch.producerId();
        while (!byProducer.containsKey(producer) && damage.isEmpty() && ahead.next()) {
            TransactionMarker marker = TransactionMarker.at(ahead, records);
            if (marker != null) {
                markers.add(marker);
                byProducer
                        .computeIfAbsent(marker.producerId(), id -> new ArrayDeque<>())
                        .add(marker);
            }
        }
        Queue<TransactionMarker> own = byProducer.get(producer);
        if (own != null
                && (damage.isEmpty()
                        || own.element().offset() < damage.element().firstOffset())) {
            return own.element().commits() ? Outcome.COMMITTED : Outcome.ABORTED;
        }
        if (!damage.isEmpty()) {
            damageListener.accept(damage.element());
        }
        return Outcome.UNKNOWN;
    }

    /** When the transaction ended that {@link #of} has just found committed or aborted. */
    long markerTimestamp(BrokerBatchScan batch) {
        return marker(batch).timestamp();
    }

    private TransactionMarker marker(BrokerBatchScan batch) {
        return requireNonNull(byProducer.get(batch.producerId())).element();
    }

    /** Releases the batch that was last read ahead. */
    void release() {
        ahead.release();
        records.release();
    }

    private void forgetBefore(long offset) {
        while (!markers.isEmpty() && markers.element().offset() < offset) {
            byProducer.computeIfPresent(markers.remove().producerId(), (id, own) -> {
                own.remove();
                return own.isEmpty() ? null : own;
            });
        }
        damage.removeIf(found -> found.firstOffset() <= offset);
    }
}
