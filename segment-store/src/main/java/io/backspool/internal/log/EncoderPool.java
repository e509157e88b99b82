package io.backspool.internal.log;

import io.backspool.internal.record.BatchEncoder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Executor;

/**
 * A few write buffers that any number of partitions take turns with. While none is free, a partition holds its records
 * until they fill a batch, within a budget for all. One thread uses them at a time.
 */
final class EncoderPool implements AutoCloseable {
    private static final int MAX_ENCODERS = 16;

    /** A whole batch for each of a thousand partitions. Batches shrink gradually if there are more. */
    private static final int MAX_HELD_BYTES = 16 << 20;

    private final Executor background;
    private final Deque<BatchEncoder> free = new ArrayDeque<>();

    /** Longest-standing first. */
    private final Map<PartitionWriter, BatchEncoder> lent = new LinkedHashMap<>();

    /** The memory of each partition that holds records, longest-standing first. */
    private final Map<PartitionWriter, Integer> holders = new LinkedHashMap<>();

    private int heldBytes;

    EncoderPool(Executor background) {
        this.background = background;
    }

    boolean areAllLent() {
        return lent.size() == MAX_ENCODERS;
    }

    /** Counts more memory for a partition's held records. Past the budget, partitions flush, maybe this one too. */
    void hold(PartitionWriter holder, int moreBytes) {
        holders.merge(holder, moreBytes, Integer::sum);
        heldBytes += moreBytes;
        while (heldBytes > MAX_HELD_BYTES) {
            PartitionWriter oldest = holders.keySet().iterator().next();
            stopHolding(oldest);
            oldest.flushForOthers();
        }
    }

    private void stopHolding(PartitionWriter holder) {
        Integer bytes = holders.remove(holder);
        heldBytes -= bytes == null ? 0 : bytes;
    }

    /** An encoder, to which the borrower moves the records that it holds. */
    BatchEncoder lend(PartitionWriter borrower) {
        stopHolding(borrower);
        if (areAllLent()) {
            lent.keySet().iterator().next().flushForOthers();
        }
        BatchEncoder encoder = free.isEmpty() ? new BatchEncoder(background) : free.pop();
        lent.put(borrower, encoder);
        return encoder;
    }

    void takeBack(PartitionWriter borrower) {
        stopHolding(borrower);
        BatchEncoder encoder = lent.remove(borrower);
        if (encoder != null) {
            free.push(encoder);
        }
    }

    @Override
    public void close() {
        free.forEach(BatchEncoder::close);
        free.clear();
    }
}
